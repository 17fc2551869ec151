package goengine

import (
	"fmt"
	"runtime/debug"

	"psaa/goengine/internal/memory"
	"psaa/goengine/internal/parallel"
)

// Measured sizes in bytes, by cell of the chip or by probe.
const (
	runtimeBytes = 30 << 20

	annotationBytesPerProbe = 195 // at the peak of reading a probe table and building its design
	designBytesPerProbe     = 70
	scanBytesPerCell        = 9
	pmBytesPerProbe         = 8
	estimateBytesPerProbe   = 16

	// The summarization's state for the batch, for each chip in flight, and after the last chip.
	batchBytesPerProbe, sampleBytesPerProbe, rankBytesPerProbe, finalBytesPerProbe = 16, 6, 36, 105
	// The same for the QC measures of a report or a reference.
	qcBatchBytesPerCell, qcChipBytesPerCell, qcFinalBytesPerCell = 21, 12, 21
)

// memoryEstimate is the memory of a run as a function of the number of chips in flight.
type memoryEstimate struct{ fixedBytes, chipBytes, finalBytes int64 }

func (m memoryEstimate) getMinimum() int64 { return m.fixedBytes + max(m.chipBytes, m.finalBytes) }

func (m memoryEstimate) countChipsWithin(bytes int64) int {
	return int(min(max((bytes-m.fixedBytes)/m.chipBytes, 1), 2*MaxThreads))
}

func (o Options) estimateMemory(task Task, cellCount, probeCount int) memoryEstimate {
	entry, cells, probes := o.getModelEntry(), int64(cellCount), int64(probeCount)
	m := memoryEstimate{fixedBytes: runtimeBytes + designBytesPerProbe*probes, chipBytes: scanBytesPerCell*cells + pmBytesPerProbe*probes}
	if entry.isSequenceBased {
		modelBytes, fitterBytes := entry.estimateMemory(cellCount, probeCount)
		m.fixedBytes += modelBytes
		m.chipBytes += fitterBytes + estimateBytesPerProbe*probes
	}
	switch {
	case task == TaskFit:
	case entry.isSequenceBased && o.Normalize && !task.isByRow():
		m.chipBytes += sampleBytesPerProbe * probes
	default:
		m.chipBytes += rankBytesPerProbe * probes
	}
	if task == TaskExpression || task == TaskReference || task == TaskReport {
		m.fixedBytes += batchBytesPerProbe * probes
		m.finalBytes = (finalBytesPerProbe - batchBytesPerProbe) * probes
	}
	if task == TaskReference || task == TaskReport {
		m.fixedBytes += qcBatchBytesPerCell * cells
		m.chipBytes += qcChipBytesPerCell * cells
		m.finalBytes += qcFinalBytesPerCell * cells
	}
	return m
}

// checkMemory returns an error unless the limit of the process allows liveBytes, plus garbage and fragmentation.
func checkMemory(liveBytes int64, cellCount int) error {
	requiredBytes := liveBytes + liveBytes/5
	if limit := memory.GetLimit(); requiredBytes > limit.Bytes {
		return fmt.Errorf("%w: chips of %d cells need about %d MB on one thread, and %s is %d MB",
			ErrInsufficientMemory, cellCount, requiredBytes/1e6, limit.Source, limit.Bytes/1e6)
	}
	return nil
}

func (e *Engine) estimateMemory(task Task) memoryEstimate {
	return e.options.estimateMemory(task, e.design.CellCount(), e.design.ProbeCount())
}

// planWorkers returns the number of chips to process concurrently, and the number to hold in memory.
// It uses at most 1 GB for each thread, and leaves a fifth of the process's limit for garbage.
func (e *Engine) planWorkers(task Task) (workerCount, slotCount int) {
	const maxBytesPerThread, maxExtraSlotBytes = 1e9, 64e6
	threadCount, estimate := parallel.ResolveThreadCount(e.options.Threads), e.estimateMemory(task)
	slotCount = min(estimate.countChipsWithin(memory.GetLimit().Bytes/5*4), e.estimateMemory(TaskExpression).countChipsWithin(int64(threadCount)*maxBytesPerThread))
	if estimate.chipBytes > maxExtraSlotBytes {
		slotCount = min(slotCount, threadCount)
	}
	return min(slotCount, threadCount), min(slotCount, threadCount+threadCount/2)
}

// getWorkerCount returns the number of chips whose QC measures can be computed concurrently.
func (e *Engine) getWorkerCount() int {
	workerCount, _ := e.planWorkers(TaskReport)
	return workerCount
}

// minLargeCellCount is the size of chip from which garbage takes gigabytes, if the collector waits until the heap has doubled.
const minLargeCellCount = 1 << 21

// collectGarbage frees the buffers of a finished stage on a large chip.
func collectGarbage(cellCount int) {
	if cellCount >= minLargeCellCount {
		debug.FreeOSMemory()
	}
}

// limitGarbage applies memory.LimitGarbage on a large chip.
func limitGarbage(cellCount int) (restore func()) {
	if cellCount < minLargeCellCount {
		return func() {}
	}
	return memory.LimitGarbage()
}
