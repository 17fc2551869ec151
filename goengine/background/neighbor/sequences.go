package neighbor

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"psaa/goengine/chip"
	"psaa/goengine/internal/parallel"
)

// Eq. 3 is linear in 48 features: for each dinucleotide, the sums of 1, t and t² over its positions t.
// Each sum is feature 16*power + dinucleotide. The 18 parameters form a rank-1 matrix in that space.
const (
	dinucleotideCount = 16
	powerCount        = 3
	featureCount      = powerCount * dinucleotideCount

	// A k-mer has 4 bases, and so 3 dinucleotide steps. Consecutive k-mers overlap by 1 base.
	stepsPerKmer = 3
	kmerCount    = 256
)

// sequences holds the MM of each probe. The k-mers of irregular probes are zero.
type sequences struct {
	stepCount, kmersPerProbe int
	kmers                    []uint8
}

func newSequences(d *chip.Design) *sequences {
	s := &sequences{stepCount: d.Length - 1, kmersPerProbe: (d.Length + stepsPerKmer - 2) / stepsPerKmer}
	s.kmers = make([]uint8, d.ProbeCount()*s.kmersPerProbe)
	var mm []byte
	for probe, pm := range d.Sequence {
		if !d.Regular[probe] {
			continue
		}
		mm = append(chip.AppendMismatch(mm[:0], pm), "AA"...) // pads the last k-mer
		kmers := s.getKmers(int32(probe))
		for w := range kmers {
			// Reversed, so that the first base is the most significant, as in GetDinucleotide.
			bases := mm[w*stepsPerKmer:]
			kmers[w] = uint8(chip.PackKmer(string([]byte{bases[3], bases[2], bases[1], bases[0]})))
		}
	}
	return s
}

func (s *sequences) getKmers(probe int32) []uint8 {
	return s.kmers[int(probe)*s.kmersPerProbe:][:s.kmersPerProbe]
}

// getDinucleotideIndex extracts step, which is counted along the probe, from the k-mer that contains it.
func getDinucleotideIndex(kmer uint8, step int) int {
	return int(kmer >> getShift(step) % dinucleotideCount)
}

func getShift(step int) uint8 { return uint8(2*(stepsPerKmer-1-step%stepsPerKmer)) & 7 }

// getBasis returns 1, t and t² for step. t is k - k_m of Eq. 3 divided by half the probe length, for numerical conditioning.
func (s *sequences) getBasis(step int) [powerCount]float64 {
	t := (float64(step+1) - s.getHalfLength()) / s.getHalfLength()
	return [powerCount]float64{1, t, t * t}
}

func (s *sequences) getHalfLength() float64 { return float64(s.stepCount+1) / 2 }

// sequenceGram holds the sums of products of the features.
type sequenceGram [featureCount * featureCount]float64

// computeGram counts co-occurrences of dinucleotides at pairs of steps, which is several times cheaper than multiplying features.
func (s *sequences) computeGram(probes []int32) *sequenceGram {
	byKmer := make([][]uint8, s.kmersPerProbe)
	for w := range byKmer {
		byKmer[w] = make([]uint8, len(probes))
		for i, probe := range probes {
			byKmer[w][i] = s.kmers[int(probe)*s.kmersPerProbe+w]
		}
	}
	var half sequenceGram
	var counts [dinucleotideCount][kmerCount]int32
	for first := range s.stepCount {
		var weighted [powerCount][dinucleotideCount * dinucleotideCount]float64
		for second := first; second < s.stepCount; second++ {
			if second == first || second%stepsPerKmer == 0 {
				countCooccurrences(&counts, byKmer[first/stepsPerKmer], first, byKmer[second/stepsPerKmer])
			}
			basis := s.getBasis(second)
			if second == first {
				floats.Scale(0.5, basis[:])
			}
			for pairIndex, count := range marginalizeToStep(&counts, second) {
				for power, weight := range basis {
					weighted[power][pairIndex] += weight * float64(count)
				}
			}
		}
		for row, weight := range s.getBasis(first) {
			for power := range powerCount {
				for pairIndex, sum := range &weighted[power] {
					half[(row*dinucleotideCount+pairIndex/dinucleotideCount)*featureCount+power*dinucleotideCount+pairIndex%dinucleotideCount] += weight * sum
				}
			}
		}
	}
	gram := new(sequenceGram)
	for i := range featureCount {
		for j := range featureCount {
			gram[i*featureCount+j] = half[i*featureCount+j] + half[j*featureCount+i]
		}
	}
	return gram
}

// countCooccurrences cross-tabulates one step of first with the k-mers of second, which covers 3 steps in one pass.
func countCooccurrences(counts *[dinucleotideCount][kmerCount]int32, first []uint8, step int, second []uint8) {
	clear(counts[:])
	shift := getShift(step)
	for i, kmer := range second[:len(first)] {
		counts[first[i]>>shift%dinucleotideCount][kmer]++
	}
}

// marginalizeToStep reduces the k-mers of countCooccurrences to one step.
func marginalizeToStep(counts *[dinucleotideCount][kmerCount]int32, step int) (marginal [dinucleotideCount * dinucleotideCount]int32) {
	shift := getShift(step)
	for first := range counts {
		for kmer, count := range &counts[first] {
			marginal[uint8(first)*dinucleotideCount+uint8(kmer)>>shift%dinucleotideCount] += count
		}
	}
	return marginal
}

func (s *sequences) computeGramInBlocks(ctx context.Context, probes []int32, threads int) (*sequenceGram, error) {
	const blockSize = 1 << 15
	blockGrams := make([]*sequenceGram, (len(probes)+blockSize-1)/blockSize)
	err := parallel.RunBlocks(ctx, threads, len(probes), blockSize, func(_, from, to int) error {
		blockGrams[from/blockSize] = s.computeGram(probes[from:to])
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, blockGram := range blockGrams[1:] {
		floats.Add(blockGrams[0][:], blockGram[:])
	}
	return blockGrams[0], nil
}

// tabulateScores returns each k-mer's contribution to ln background, given a coefficient for each feature.
func (s *sequences) tabulateScores(coefficients []float64) [][kmerCount]float64 {
	scores := make([][kmerCount]float64, s.kmersPerProbe)
	for step := range s.stepCount {
		for power, weight := range s.getBasis(step) {
			for kmer := range kmerCount {
				scores[step/stepsPerKmer][kmer] += weight * coefficients[power*dinucleotideCount+getDinucleotideIndex(uint8(kmer), step)]
			}
		}
	}
	return scores
}
