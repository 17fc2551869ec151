package cel

import (
	"testing"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio/filetest"
)

func readAndValidate(t *testing.T, f File) error {
	scan, err := readScan(f)
	if err != nil {
		return err
	}
	if header := filetest.Must(ReadHeader(f)); len(scan.Values) != header.Columns*header.Rows {
		t.Errorf("%d values under the header %+v", len(scan.Values), header)
	}
	_ = new(chip.ValidatedScan).Validate(scan) // indexes the cells by the masks
	return nil
}

func FuzzTextCEL(f *testing.F) {
	filetest.FuzzReader(f, readAndValidate, encodeTextCEL(generateScan(4, 3)))
}

func FuzzBinaryCEL(f *testing.F) {
	filetest.FuzzReader(f, readAndValidate, encodeBinaryCEL(generateScan(2, 3)))
}

func FuzzConsoleCEL(f *testing.F) {
	filetest.FuzzReader(f, readAndValidate, encodeConsoleCEL(generateScan(2, 3)))
}
