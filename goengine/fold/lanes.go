package fold

import "unsafe"

// cell holds the lower bounds for the subsequence i..j.
//
//nolint:unused // the kernel uses the fields
type cell[V vector] struct {
	closed                       V // if i and j pair
	half, terminal, internal     V // closed, plus the pair's term in an enclosing loop of that kind
	minOneBranch, minTwoBranches V // inside a multiloop, as in multiTables
}

// position holds the values for one base.
//
//nolint:unused // the kernel uses the fields
type position[V vector] struct {
	letter V // the base's entry in baseSets, and above it the base; 0 beyond the ends of a probe

	// This base's contribution, as i and as j, to the offsets of a cell's records and to its complement mask.
	closingI, enclosedI, complementMaskI V
	closingJ, enclosedJ, complementMaskJ V

	// For this i in the current column: the offsets, and the best inner pair of any long loop.
	closing, enclosed                V
	longLoop, longBulge5, longBulge3 V

	// The bases before this one, as in prefixRow. before is min(prefix, 0).
	prefix V
	ending [dangleModeCount]V
	before V
}

const (
	// margin is how far the kernel reads beyond the ends of a probe.
	margin       = 2
	columnCells  = MaxLength + margin + 1 // odd, to spread columns over the cache
	maxLaneCount = len(vectorAVX512{})
)

// laneTables are the kernel's input and output. Cells too short for a hairpin stay infinite.
type laneTables[V vector] struct {
	cells     [margin + MaxLength][columnCells]cell[V] // at [margin+j][i]
	positions [margin + MaxLength + 16]position[V]     // letters are read sixteen at a time
	minEntry  V                                        // the minimum entry
	lengths   V
	strands   [maxLaneCount]strand
}

// laneSolver folds one probe per lane. The kernel computes lower bounds on each probe's
// tables, and a traceback with true energies verifies the result. If the traceback fails,
// or the bounds may have underflowed int16, exactSolver folds the probe again.
type laneSolver[V vector] struct {
	tables laneTables[V]
	terms  *boundTerms[V]
	kernel kernel[V]
	exact  *exactSolver
	traces []tracer[int16]
}

func newLaneImplementation[V vector](name string, fill kernel[V]) implementation {
	return implementation{name, func(m *Model) func() solver {
		terms := newBoundTerms[V](m)
		return func() solver { return newLaneSolver(m, terms, fill) }
	}}
}

func newLaneSolver[V vector](m *Model, terms *boundTerms[V], fill kernel[V]) *laneSolver[V] {
	lanes := len(terms.infinite)
	f := &laneSolver[V]{terms: terms, kernel: fill, exact: newExactSolver(m), traces: make([]tracer[int16], lanes)}
	cells, positions := asSlice[V](&f.tables.cells), &f.tables.positions
	for i := range cells {
		cells[i] = terms.infinite
	}
	for i := range positions {
		positions[i].prefix = terms.infinite
		for dangleMode := range dangleModeCount {
			positions[i].ending[dangleMode] = terms.infinite
		}
	}
	positions[margin-1].before = terms.infinite // no base can dangle before the first

	cellWords, positionWords := int(unsafe.Sizeof(cell[V]{})/2), int(unsafe.Sizeof(position[V]{})/2)
	for lane := range f.traces {
		f.traces[lane] = tracer[int16]{
			model:  m,
			closed: asSlice[int16](&f.tables.cells)[margin*columnCells*cellWords+lane:],
			prefix: asSlice[int16](positions)[margin*positionWords+int(unsafe.Offsetof(position[V]{}.prefix)/2)+lane:],
			stride: cellWords, columnStride: columnCells * cellWords, prefixStride: positionWords, endingStride: lanes,
		}
	}
	return f
}

// asSlice returns the memory of a table that consists of one element type as a slice.
func asSlice[Element vector | int16, Table any](table *Table) []Element {
	var element Element
	return unsafe.Slice((*Element)(unsafe.Pointer(table)), unsafe.Sizeof(*table)/unsafe.Sizeof(element))
}

func (f *laneSolver[V]) getLaneCount() int { return len(f.traces) }

func (f *laneSolver[V]) foldEach(sequences []string, results []Result) {
	lanes := f.getLaneCount()
	for from := 0; from < len(sequences); from += lanes {
		batch := sequences[from:min(from+lanes, len(sequences))]
		f.fill(batch)
		for lane := range batch {
			result, isVerified := f.verifyTraceback(lane)
			if !isVerified {
				result = f.exact.fold(&f.tables.strands[lane])
			}
			results[from+lane] = result
		}
	}
}

func (f *laneSolver[V]) fill(batch []string) {
	t, maxLength := &f.tables, minSpan+1
	t.lengths = broadcast[V](0)
	for lane, sequence := range batch {
		s := &t.strands[lane]
		s.encode(sequence)
		t.lengths[lane], maxLength = int16(s.length), max(maxLength, s.length)
	}
	f.kernel(t, f.terms, maxLength)
}

func (f *laneSolver[V]) isInRange(lane int) bool {
	return int32(f.tables.minEntry[lane]) > f.terms.floor
}

func (f *laneSolver[V]) verifyTraceback(lane int) (Result, bool) {
	if f.tables.strands[lane].length == 0 {
		return Result{}, true
	}
	if !f.isInRange(lane) {
		return Result{}, false
	}
	return f.traces[lane].traceStructure(&f.tables.strands[lane])
}
