package parallel

import (
	"cmp"
	"context"
	"sync"
)

// Stages are the three steps that RunOrdered applies to each item.
// An item owns one slot from Read to Emit, after which a later item reuses it.
type Stages[Slot any] struct {
	Read func(ctx context.Context, item int, slot *Slot) error // sequential, in order
	Work func(ctx context.Context, item int, slot *Slot) error // concurrent
	Emit func(item int, slot *Slot) error                      // sequential, in order
	// SlotCount defaults to the number of workers. Extra slots let a worker continue while an earlier item is unfinished.
	SlotCount int
}

// RunOrdered streams itemCount items through the stages, in memory that does not grow with itemCount.
func RunOrdered[Slot any](ctx context.Context, threads, itemCount int, stages Stages[Slot]) error {
	workerCount := min(ResolveThreadCount(threads), itemCount)
	freeSlots := make(chan *Slot, cmp.Or(stages.SlotCount, workerCount))
	for range cap(freeSlots) {
		freeSlots <- new(Slot)
	}
	var (
		readMutex, emitMutex    sync.Mutex
		readCount, emittedCount int
		finished                = map[int]*Slot{}
	)
	readNext := func(ctx context.Context) (int, *Slot, error) {
		readMutex.Lock()
		defer readMutex.Unlock()
		if readCount >= itemCount || ctx.Err() != nil {
			return 0, nil, nil
		}
		select {
		case <-ctx.Done():
			return 0, nil, nil
		case slot := <-freeSlots:
			item := readCount
			readCount = itemCount // stops the other workers if Read fails
			if err := stages.Read(ctx, item, slot); err != nil {
				return 0, nil, err
			}
			readCount = item + 1
			return item, slot, nil
		}
	}
	emitFinished := func(item int, slot *Slot) error {
		emitMutex.Lock()
		defer emitMutex.Unlock()
		finished[item] = slot
		for slot = finished[emittedCount]; slot != nil; slot = finished[emittedCount] {
			delete(finished, emittedCount)
			if err := stages.Emit(emittedCount, slot); err != nil {
				return err
			}
			emittedCount++
			freeSlots <- slot
		}
		return nil
	}
	return RunWorkers(ctx, workerCount, func(ctx context.Context, _ int) error {
		for {
			item, slot, err := readNext(ctx)
			if slot == nil {
				return err
			}
			if err := stages.Work(ctx, item, slot); err != nil {
				return err
			}
			if err := emitFinished(item, slot); err != nil {
				return err
			}
		}
	})
}
