package vec

import "math"

// A sequence is packed at 2 bits per base, with the first base least significant, and read as overlapping k-mers.
const (
	KmerLength = 4
	KmerCount  = 1 << (2 * KmerLength)
	MaxBases   = 32
)

// FeatureCount is the length of one sample's row of features. Scan fills the first UnitCount.
const FeatureCount = UnitCount + 4

// Tables holds an embedding for each k-mer and for each k-mer position.
// The first Width elements of an embedding are product channels, and the others additive channels.
//
// A product channel is a partition function: the sum, over all runs of consecutive k-mers, of the product of
// the run's Kmer values and the Position value of its last k-mer. An additive channel sums Kmer * Position over k-mers.
type Tables struct {
	Kmer     [KmerCount]Units
	Position [MaxBases]Units
}

// ExpProductChannels copies src to dst, applying Exp to the product channels.
func ExpProductChannels(dst, src []Units) { active.expProductChannels(dst[:len(src)], src) }

func expProductChannelsGo(dst, src []Units) {
	for i := range src {
		dst[i] = src[i]
		expGo(dst[i][:Width], src[i][:Width])
	}
}

// Scan holds the inputs, outputs and gradients of a batch of sequences.
type Scan struct {
	Codes         []uint64 // the length is a positive multiple of Width
	PositionCount int      // k-mers per sequence

	// Outputs of Forward, by sample.
	Features []float32 // rows that start with the logarithms of the product channels, then the additive channels
	Sums     []Lanes   // the product channels
	Totals   []float32 // the sum of Sums
	States   []Lanes   // PositionCount per sample, in a kernel-specific order; nil unless Backward follows

	// Inputs of Backward, by sample.
	FeatureGradients []Units
	TotalGradients   []float32
}

func (s *Scan) checkShape(isBackward bool) {
	n := len(s.Codes)
	isValid := n > 0 && n%Width == 0 && s.PositionCount > 0 && s.PositionCount+KmerLength-1 <= MaxBases &&
		len(s.Features) >= n*FeatureCount && len(s.Sums) >= n && len(s.Totals) >= n &&
		(len(s.States) >= n*s.PositionCount || s.States == nil && !isBackward) &&
		(!isBackward || len(s.FeatureGradients) >= n && len(s.TotalGradients) >= n)
	if !isValid {
		panic("vec: invalid shape in Scan")
	}
}

// Forward computes the channels of each sequence.
func (s *Scan) Forward(tables *Tables) {
	s.checkShape(false)
	active.scanForward(s, tables)
}

// Backward adds to gradient. For the product channels of Kmer, the gradient is with respect to their logarithms.
func (s *Scan) Backward(tables, gradient *Tables) {
	s.checkShape(true)
	active.scanBackward(s, tables, gradient)
}

func scanForwardGo(s *Scan, tables *Tables) {
	for i, code := range s.Codes {
		var state, sum, additive Lanes // state sums the runs that end at this position
		for position := range s.PositionCount {
			embedding, weight := &tables.Kmer[uint8(code>>(2*position))], &tables.Position[position]
			for lane := range Width {
				z := state[lane]*embedding[lane] + embedding[lane]
				state[lane] = z
				sum[lane] += z * weight[lane]
				additive[lane] += embedding[Width+lane] * weight[Width+lane]
			}
			if s.States != nil {
				s.States[i*s.PositionCount+position] = state
			}
		}
		features := s.Features[i*FeatureCount:]
		s.Sums[i], s.Totals[i] = sum, 0
		for lane, z := range sum {
			features[lane], features[Width+lane] = float32(math.Log(float64(z))), additive[lane]
			s.Totals[i] += z
		}
	}
}

func scanBackwardGo(s *Scan, tables, gradient *Tables) {
	for i, code := range s.Codes {
		var sumGradient, carry Lanes
		for lane := range Width {
			sumGradient[lane] = s.FeatureGradients[i][lane]/s.Sums[i][lane] + s.TotalGradients[i]
		}
		additiveGradient := (*Lanes)(s.FeatureGradients[i][Width:])
		for position := s.PositionCount - 1; position >= 0; position-- {
			kmer, state := uint8(code>>(2*position)), &s.States[i*s.PositionCount+position]
			embedding, weight := &tables.Kmer[kmer], &tables.Position[position]
			embeddingGradient, weightGradient := &gradient.Kmer[kmer], &gradient.Position[position]
			for lane := range Width {
				stateGradient := sumGradient[lane]*weight[lane] + carry[lane]
				carry[lane] = stateGradient * embedding[lane]
				weightGradient[lane] += sumGradient[lane] * state[lane]
				embeddingGradient[lane] += stateGradient * state[lane]
				weightGradient[Width+lane] += additiveGradient[lane] * embedding[Width+lane]
				embeddingGradient[Width+lane] += additiveGradient[lane] * weight[Width+lane]
			}
		}
	}
}
