package goengine_test

import (
	"context"
	"errors"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"testing"

	"psaa/goengine"
	"psaa/goengine/chip"
	"psaa/goengine/spill"
)

func TestCancelingStopsTheRunAndLeavesNoFile(t *testing.T) {
	e := simulateChips(t)
	options := goengine.DefaultOptions()
	options.Threads = 1
	engine, temporaryDirectory := e.openEngine(t, options), t.TempDir()
	t.Setenv("TMPDIR", temporaryDirectory)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	doneCount := 0
	_, err := engine.Run(ctx, goengine.Request{Task: goengine.TaskExpression, Batch: e.newBatch(), Progress: func(_ string, done, _ int) {
		if files := must(os.ReadDir(temporaryDirectory))(t); len(files) > 0 {
			t.Errorf("a kill now would leave %v", files)
		}
		if doneCount = done; done == 2 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || doneCount != 2 {
		t.Errorf("%v after %d chips", err, doneCount)
	}
}

func TestMemoryDoesNotGrowWithTheChipCount(t *testing.T) {
	const chipCount = 2000
	e := simulateChips(t)
	batch := goengine.Batch{Open: func(ctx context.Context, i int) (goengine.Loader, error) {
		return e.newBatch().Open(ctx, i%len(e.scans))
	}}
	for i := range chipCount {
		batch.Names = append(batch.Names, strconv.Itoa(i))
	}
	measureHeap := func() int {
		var memStats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memStats)
		return int(memStats.HeapAlloc)
	}
	options := newOptions(goengine.ModelNone)
	options.Threads = 2
	engine := e.openEngine(t, options)
	before, growth, emittedCount := measureHeap(), 0, 0
	must(engine.Run(t.Context(), goengine.Request{
		Task: goengine.TaskExpression, Batch: batch,
		Progress: func(_ string, done, total int) {
			if total == chipCount && done >= chipCount-1 {
				growth = max(growth, measureHeap()-before)
			}
		},
		Emit: func(goengine.Result) error { emittedCount++; return nil },
	}))(t)
	if batchBytes := 4 * chipCount * len(e.annotation.Probes); emittedCount != chipCount || growth <= 0 || growth > batchBytes/4 {
		t.Errorf("%d chips were emitted, and memory grew by %d bytes; the batch has %d", emittedCount, growth, batchBytes)
	}
}

// The file is sparse, so the test needs no disk space.
func TestSpillAddressesMoreThan32Bits(t *testing.T) {
	const rows, lastChip = 1 << 22, 1 << 10
	matrix := must(spill.New[uint32](rows))(t)
	defer matrix.Close()
	for _, column := range []int{0, lastChip / 2, lastChip} {
		must(column, matrix.Write(column, rows-1, []uint32{uint32(column) + 1}))(t)
	}
	actual := make([]uint32, lastChip+1)
	must(actual, matrix.ReadRows(rows-1, rows, actual))(t)
	if actual[0] != 1 || actual[1] != 0 || actual[lastChip/2] != lastChip/2+1 || actual[lastChip] != lastChip+1 {
		t.Errorf("read %v", slices.Compact(actual))
	}
}

func TestWorkersFollowTheMemoryLimit(t *testing.T) {
	e := loadRealChip(t, "binary-u95av2", u95Table).selectChips(make([]int, 12)...)
	options := newOptions(goengine.ModelNone)
	options.Threads = 8
	engine := e.openEngine(t, options)
	countSlots := func(limit int64) (int, error) {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
		var slots sync.Map
		batch := goengine.Batch{Names: e.names, Open: func(_ context.Context, i int) (goengine.Loader, error) {
			return func(scan *chip.Intensities) error { slots.Store(scan, true); *scan = e.scans[i]; return nil }, nil
		}}
		_, err := engine.Run(t.Context(), goengine.Request{Task: goengine.TaskFit, Batch: batch})
		count := 0
		for range slots.Range {
			count++
		}
		return count, err
	}
	if unlimited, limited := must(countSlots(math.MaxInt64))(t), must(countSlots(80e6))(t); unlimited < 8 || limited > 4 {
		t.Errorf("%d chips in flight without a limit, and %d within 80 MB", unlimited, limited)
	}
	count, err := countSlots(40e6)
	requireError(t, err, "409600 cells need about", "GOMEMLIMIT is 40 MB")
	if requireKind(t, err, goengine.KindResourceExhausted); count > 0 {
		t.Error("a chip was read before the error")
	}
}
