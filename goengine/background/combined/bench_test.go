package combined

import (
	"testing"

	"psaa/goengine/background"
	"psaa/goengine/chip"
)

func BenchmarkModel(b *testing.B) {
	for _, data := range []dataset{latinSquare, clariom} {
		a, scans := data.read(b, 1)
		d := newDesign(b, a, scans[0], chip.MismatchesAuto)
		f, scan, out := newFitter(b, d), validateScan(b, scans[0]), background.NewEstimate(d.ProbeCount())
		state := f.model.AppendState(nil)
		b.Run(data.name+"/New", func(b *testing.B) {
			for b.Loop() {
				_, err := newModel(b, d, 1)
				requireNoError(b, err)
			}
		})
		b.Run(data.name+"/Restore", func(b *testing.B) {
			for b.Loop() {
				_, err := Restore(b.Context(), d, state, 1)
				requireNoError(b, err)
			}
		})
		b.Run(data.name+"/Fit", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				requireNoError(b, f.Fit(scan, out))
			}
		})
	}
}
