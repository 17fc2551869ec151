package affinity

import (
	"math/bits"

	"psaa/goengine/chip"
	"psaa/goengine/fold"
)

const (
	baseCount      = len(chip.Bases)
	kmerLength     = 4 // bases per byte
	kmerCount      = 256
	maxKmersPerRow = chip.MaxLength / kmerLength
	maxColumnCount = chip.MaxLength * baseCount
	bitsPerBase    = 2
)

// matrix is the design matrix of Eq. 5 and 6, with a row per probe and the column 4*position + base.
//
// With S the 0/1 matrix of bases, and P that of paired bases with each row scaled by its depth,
// the matrix is S - (1-tb) P. Only the sequences and the paired columns are stored.
type matrix struct {
	length, kmersPerRow int
	kmers               []uint8

	// Row r has the paired columns paired[pairedStart[r]:pairedStart[r+1]]. All three are nil for nm.
	dG          []float64
	paired      []uint8
	pairedStart []int32
}

// newMatrix leaves the rows of irregular probes zero. folds may be nil.
func newMatrix(d *chip.Design, sequences []string, folds []fold.Result) *matrix {
	x := &matrix{length: d.Length, kmersPerRow: (d.Length + kmerLength - 1) / kmerLength}
	x.kmers = make([]uint8, len(sequences)*x.kmersPerRow)
	for row, sequence := range sequences {
		if d.Regular[row] {
			kmers := x.getRow(int32(row))
			for i := range kmers {
				kmers[i] = uint8(chip.PackKmer(sequence[i*kmerLength : min((i+1)*kmerLength, len(sequence))]))
			}
		}
	}
	if folds == nil {
		return x
	}
	x.dG = make([]float64, len(sequences))
	x.pairedStart = make([]int32, len(sequences)+1)
	for row, sequence := range sequences {
		if x.dG[row] = folds[row].GetDG(); d.Regular[row] && x.dG[row] < 0 {
			for mask := folds[row].GetPairedMask(); mask != 0; mask &= mask - 1 {
				k := bits.TrailingZeros64(mask)
				x.paired = append(x.paired, uint8(k*baseCount)+chip.BaseCode[sequence[k]])
			}
		}
		x.pairedStart[row+1] = int32(len(x.paired))
	}
	return x
}

func (x *matrix) getColumnCount() int { return x.length * baseCount }

func (x *matrix) getRow(r int32) []uint8 { return x.kmers[int(r)*x.kmersPerRow:][:x.kmersPerRow] }

func (x *matrix) getPairedColumns(r int32) []uint8 {
	return x.paired[x.pairedStart[r]:x.pairedStart[r+1]]
}

// getColumn returns the column that kmer selects at position k.
func getColumn(kmer uint8, k uint) uint8 {
	return uint8(k)*uint8(baseCount) + kmer>>(k%kmerLength*bitsPerBase)&3
}

// computeBaseGram returns the upper triangle of S'S over rows, using bit sets of 64 rows.
func (x *matrix) computeBaseGram(rows []int32) []float64 {
	const blockWords = 32
	n := x.getColumnCount()
	gram := make([]float64, n*n)
	bitSets := make([][blockWords]uint64, n)
	for ; len(rows) > 0; rows = rows[min(len(rows), 64*blockWords):] {
		clear(bitSets)
		for i, r := range rows[:min(len(rows), 64*blockWords)] {
			kmers, slot, bit := x.getRow(r), uint(i)/64%blockWords, uint64(1)<<(uint(i)%64)
			for k := range uint(x.length) {
				bitSets[getColumn(kmers[k/kmerLength], k)][slot] |= bit
			}
		}
		for i := range n {
			for j := i; j < n; j++ {
				count, first, second := 0, &bitSets[i], &bitSets[j]
				for w := range blockWords {
					count += bits.OnesCount64(first[w] & second[w])
				}
				gram[i*n+j] += float64(count)
			}
		}
	}
	return gram
}

// computeFoldGrams returns P'S, followed by the upper triangle of P'P.
func (x *matrix) computeFoldGrams(rows []int32, cutoff float64) []float64 {
	n := x.getColumnCount()
	cross, square := make([][maxColumnCount]float64, n), make([][maxColumnCount]float64, n)
	bases := make([]uint8, x.length)
	for _, r := range rows {
		paired := x.getPairedColumns(r)
		if len(paired) == 0 {
			continue
		}
		kmers, weight := x.getRow(r), computeDepth(x.dG[r], cutoff)
		for k := range uint(len(bases)) {
			bases[k] = getColumn(kmers[k/kmerLength], k)
		}
		for first, i := range paired {
			addToColumns(&cross[i], bases, weight)
			addToColumns(&square[i], paired[first:], weight*weight)
		}
	}
	grams := make([]float64, 0, 2*n*n)
	for _, line := range append(cross, square...) {
		grams = append(grams, line[:n]...)
	}
	return grams
}

func addToColumns(sums *[maxColumnCount]float64, columns []uint8, value float64) {
	for _, c := range columns {
		sums[c] += value
	}
}

// computeBaseSums returns S'y, accumulated by k-mer. y is by probe.
func (x *matrix) computeBaseSums(rows []int32, y []float64) []float64 {
	var byKmer [maxKmersPerRow][kmerCount]float64
	for _, r := range rows {
		value := y[r]
		for w, kmer := range x.getRow(r) {
			byKmer[w%maxKmersPerRow][kmer] += value
		}
	}
	sums := make([]float64, x.getColumnCount())
	for k := range uint(x.length) {
		for kmer, sum := range &byKmer[k/kmerLength] {
			sums[getColumn(uint8(kmer), k)] += sum
		}
	}
	return sums
}

// computeFoldSums returns P'y.
func (x *matrix) computeFoldSums(rows []int32, y []float64, cutoff float64) []float64 {
	var sums [maxColumnCount]float64
	for _, r := range rows {
		if paired := x.getPairedColumns(r); len(paired) > 0 {
			addToColumns(&sums, paired, y[r]*computeDepth(x.dG[r], cutoff))
		}
	}
	return sums[:x.getColumnCount()]
}

// predict multiplies every row by the coefficients.
func (x *matrix) predict(out, coefficients []float64, a Attenuation) {
	var byKmer [maxKmersPerRow][kmerCount]float64
	for k := range uint(x.length) {
		for kmer := range kmerCount {
			byKmer[k/kmerLength][kmer] += coefficients[getColumn(uint8(kmer), k)]
		}
	}
	for r := range out {
		sum := 0.0
		for w, kmer := range x.getRow(int32(r)) {
			sum += byKmer[w%maxKmersPerRow][kmer]
		}
		if a.Tb < 1 {
			pairedSum := 0.0
			for _, c := range x.getPairedColumns(int32(r)) {
				pairedSum += coefficients[c]
			}
			if pairedSum != 0 {
				sum -= (1 - a.computeTheta(x.dG[r])) * pairedSum
			}
		}
		out[r] = sum
	}
}
