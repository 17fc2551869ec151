package cel

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"testing"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/internal/shareddata"
)

func BenchmarkReadCEL(b *testing.B) {
	for name, pattern := range map[string]string{
		"text gzip":    "data/brain-u95av2/GSM317649.CEL.gz",
		"text":         "data/brain-u95av2/GSM317649.CEL.gz",
		"binary":       "data/binary-u95av2/*.CEL",
		"console gzip": "data/clariom-s/*.CEL.gz",
	} {
		b.Run(name, func(b *testing.B) {
			f := File{Path: shareddata.Path(b, pattern)}
			if name == "text" {
				filetest.Must(0, fileio.Read(f, nil, func(s *fileio.Stream) (err error) {
					f.Data, err = s.ReadAll()
					return err
				}))
			}
			var scan chip.Intensities
			b.ReportAllocs()
			for b.Loop() {
				if err := Read(f, &scan); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkReadHeader(b *testing.B) {
	f := File{Path: shareddata.Path(b, "data/brain-u95av2/GSM317649.CEL.gz")}
	for b.Loop() {
		filetest.Must(ReadHeader(f))
	}
}

// BenchmarkGunzip is the baseline: it only decompresses the text CEL, with the standard library.
func BenchmarkGunzip(b *testing.B) {
	compressed := filetest.Must(os.ReadFile(shareddata.Path(b, "data/brain-u95av2/GSM317649.CEL.gz")))
	for b.Loop() {
		filetest.Must(io.Copy(io.Discard, filetest.Must(gzip.NewReader(bytes.NewReader(compressed)))))
	}
}
