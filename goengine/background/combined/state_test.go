package combined

import (
	"runtime"
	"slices"
	"testing"

	"psaa/goengine/background"
	"psaa/goengine/chip"
)

func TestRestoredModelYieldsSameEstimate(t *testing.T) {
	skipIfShort(t)
	for _, c := range []fixture{defaultFixture, {2000, 10, 30, false, 200}} {
		f, scan := c.prepareFitter(t)
		restored, err := Restore(t.Context(), f.model.design, background.Cacheable(f.model).AppendState(nil), 1)
		requireNoError(t, err)
		if !isEqual(fitScan(t, f, scan), fitScan(t, restored.NewFitter().(*fitter), scan)) {
			t.Errorf("%v: the restored model returns a different estimate", c)
		}
	}
}

func TestRestoreRejectsInvalidState(t *testing.T) {
	f, _ := fixture{600, 10, 25, true, 0}.prepareFitter(t)
	state := f.model.AppendState(nil)
	for name, invalid := range map[string][]byte{
		"empty": nil, "truncated": state[:len(state)-1], "extended": slices.Concat(state, []byte{0}), "other version": slices.Concat([]byte{^state[0]}, state[1:]),
	} {
		if m, err := Restore(t.Context(), f.model.design, invalid, 1); err == nil || m != nil {
			t.Errorf("%s: expected an error and no model", name)
		}
	}
}

func measureHeap() int64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return int64(memory.HeapAlloc)
}

func TestEstimateMemoryBoundsTheHeap(t *testing.T) {
	for _, data := range []dataset{brain, clariom} {
		a, scans := data.read(t, 1)
		d := newDesign(t, a, scans[0], chip.MismatchesAuto)
		scan, out := validateScan(t, scans[0]), background.NewEstimate(d.ProbeCount())
		start := measureHeap()
		m, err := newModel(t, d, 0)
		requireNoError(t, err)
		runtime.GC() // releases the folding solvers from their sync.Pool
		withModel := measureHeap()
		f := m.NewFitter()
		requireNoError(t, f.Fit(scan, out))
		withFitter := measureHeap()
		runtime.KeepAlive([]any{f, out, scan})

		modelBytes, fitterBytes := EstimateMemory(d.CellCount(), d.ProbeCount())
		for name, sizes := range map[string][2]int64{"model": {withModel - start, modelBytes}, "fitter": {withFitter - withModel, fitterBytes}} {
			if t.Log(data.name, name, sizes); sizes[0] > sizes[1] || 2*sizes[0] < sizes[1] {
				t.Errorf("%s: the %s uses %d bytes, and the estimate is %d", data.name, name, sizes[0], sizes[1])
			}
		}
	}
}
