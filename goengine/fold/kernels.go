package fold

//go:generate go run -C ../internal/kernelgen . fold ../../fold

// vector holds one value for each probe in a batch.
type vector interface {
	vector128 | vectorAVX2 | vectorAVX512
}

type (
	vector128    [8]int16
	vectorAVX2   [16]int16
	vectorAVX512 [32]int16
)

// kernel fills the tables with lower bounds, from their strands.
// length, that of the longest probe, must exceed minSpan.
type kernel[V vector] func(tables *laneTables[V], terms *boundTerms[V], length int)
