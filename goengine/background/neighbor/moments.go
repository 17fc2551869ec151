package neighbor

import "gonum.org/v1/gonum/mat"

// The variables of the cost: the features, the five neighbors in the order of p1 to p5, and ln MM.
const (
	neighborCount     = 5
	observationLength = neighborCount + 1
	responseIndex     = featureCount + neighborCount
	variableCount     = featureCount + observationLength

	parameterCount = 1 + neighborCount + dinucleotideCount + powerCount - 1
)

// observation holds the log intensities of one pair: its neighbors, then its MM.
type observation [observationLength]float64

// runningSum is a count of pairs and the sum of their observations.
type runningSum struct {
	pairCount float64
	sums      observation
}

// accumulator collects the sufficient statistics of the intensities in one pass.
type accumulator struct {
	byKmer   [][kmerCount]runningSum
	products [observationLength]observation // upper triangle
}

func (a *accumulator) reset(s *sequences) {
	a.byKmer = append(a.byKmer[:0], make([][kmerCount]runningSum, s.kmersPerProbe)...)
	a.products = [observationLength]observation{}
}

// add is unrolled by hand, because it dominates the time of a fit.
func (a *accumulator) add(kmers []uint8, r *observation) {
	r0, r1, r2, r3, r4, r5 := r[0], r[1], r[2], r[3], r[4], r[5]
	addScaled := func(dst *observation, scale float64) {
		dst[0] += scale * r0
		dst[1] += scale * r1
		dst[2] += scale * r2
		dst[3] += scale * r3
		dst[4] += scale * r4
		dst[5] += scale * r5
	}
	for w, kmer := range kmers {
		t := &a.byKmer[w][kmer]
		t.pairCount++
		addScaled(&t.sums, 1)
	}
	for i, value := range r {
		addScaled(&a.products[i], value)
	}
}

// moments holds the means and the centered sums of products of the variables, over the training pairs.
type moments struct {
	pairCount float64
	mean      [variableCount]float64
	scatter   *mat.SymDense
}

func (a *accumulator) computeMoments(s *sequences, gram *sequenceGram) *moments {
	m := &moments{scatter: mat.NewSymDense(variableCount, nil)}
	var sums [variableCount]float64
	for _, t := range &a.byKmer[0] {
		m.pairCount += t.pairCount
		for j, sum := range t.sums {
			sums[featureCount+j] += sum
		}
	}
	var cross [featureCount]observation
	for step := range s.stepCount {
		for power, weight := range s.getBasis(step) {
			for kmer, t := range &a.byKmer[step/stepsPerKmer] {
				feature := power*dinucleotideCount + getDinucleotideIndex(uint8(kmer), step)
				sums[feature] += weight * t.pairCount
				for j, sum := range t.sums {
					cross[feature][j] += weight * sum
				}
			}
		}
	}
	for i := range variableCount {
		m.mean[i] = sums[i] / m.pairCount
		for j := i; j < variableCount; j++ {
			var product float64
			switch {
			case j < featureCount:
				product = gram[i*featureCount+j]
			case i < featureCount:
				product = cross[i][j-featureCount]
			default:
				product = a.products[i-featureCount][j-featureCount]
			}
			m.scatter.SetSym(i, j, product-m.mean[i]*sums[j])
		}
	}
	return m
}
