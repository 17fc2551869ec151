package parallel

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func TestPanicsBecomeErrors(t *testing.T) {
	if err := <-Go(func() error { panic("injected") }); !errors.Is(err, ErrPanic) {
		t.Errorf("Go: %v", err)
	}
	if err := RunBlocks(t.Context(), 3, 10, 1, func(_, _, _ int) error { panic("injected") }); !errors.Is(err, ErrPanic) {
		t.Errorf("Blocks: %v", err)
	}
}

func TestBlocksCoverEachItemOnce(t *testing.T) {
	for _, n := range []int{0, 1, 7, 100} {
		visits := make([]int, n)
		err := RunBlocks(t.Context(), 4, n, 7, func(_, from, to int) error {
			for i := from; i < to; i++ {
				visits[i]++
			}
			return nil
		})
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d itemCount: %v, %v", n, visits, err)
		}
	}
}

func TestOrderedKeepsOrderInFewSlots(t *testing.T) {
	const itemCount, threads = 500, 4
	var read, emitted []int
	slots := map[*int]bool{}
	err := RunOrdered(t.Context(), threads, itemCount, Stages[int]{
		SlotCount: threads + 2,
		Read: func(_ context.Context, item int, slot *int) error {
			read, slots[slot], *slot = append(read, item), true, item
			return nil
		},
		Work: func(_ context.Context, item int, slot *int) error {
			for range rand.New(rand.NewPCG(uint64(item), 0)).IntN(20) {
				runtime.Gosched()
			}
			*slot *= 2
			return nil
		},
		Emit: func(_ int, slot *int) error {
			emitted = append(emitted, *slot/2)
			return nil
		},
	})
	if err != nil || len(emitted) != itemCount || !slices.IsSorted(emitted) || !slices.Equal(read, emitted) {
		t.Errorf("read %v, emitted %v: %v", read, emitted, err)
	}
	if len(slots) != threads+2 {
		t.Errorf("%d slots for %d threads", len(slots), threads)
	}
}

func TestOrderedStopsAtAFailureInAnyStage(t *testing.T) {
	failure := errors.New("failure")
	for failingStage := range 3 {
		failAt := func(stage, item int) error {
			if stage == failingStage && item == 5 {
				return failure
			}
			return nil
		}
		last := -1
		err := RunOrdered(t.Context(), 3, 1000, Stages[int]{
			Read: func(_ context.Context, item int, _ *int) error { return failAt(0, item) },
			Work: func(_ context.Context, item int, _ *int) error { return failAt(1, item) },
			Emit: func(item int, _ *int) error { last = item; return failAt(2, item) },
		})
		if !errors.Is(err, failure) || last > 5 {
			t.Errorf("stage %d: %v after item %d", failingStage, err, last)
		}
	}
}
