package combined

import (
	"context"
	"math"
	"math/bits"

	"psaa/goengine/background/combined/internal/network"
	"psaa/goengine/chip"
	"psaa/goengine/fold"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/vec"
)

// A structure feature is stored as a byte: featureOffset + featureStep * byte. It is near 0 for a typical probe.
const featureOffset, featureStep = -0.7, 1.0 / 32

var featureValues = func() (values [256]float32) {
	for i := range values {
		values[i] = featureOffset + featureStep*float32(i)
	}
	return values
}()

func quantizeFeature(value float64) uint8 {
	return uint8(min(math.Round((value-featureOffset)/featureStep), math.MaxUint8))
}

// features holds the network's inputs by probe.
type features struct {
	codes   []uint64   // the PM's bases
	hairpin []uint8    // from the free energy of the PM's best structure
	dimer   [2][]uint8 // by cellType: from the pairing of two copies of the probe

	baseCount    int       // read from the 5' end
	mismatchMask [2]uint64 // by cellType: XOR converts the PM's code
}

func newFeatures(d *chip.Design) *features {
	probeCount := d.ProbeCount()
	return &features{
		codes: make([]uint64, probeCount), hairpin: make([]uint8, probeCount), dimer: [2][]uint8{make([]uint8, probeCount), make([]uint8, probeCount)},
		baseCount: min(d.Length, vec.MaxBases), mismatchMask: [2]uint64{mm: 3 << (2 * (d.Length / 2))},
	}
}

func (f *features) compute(ctx context.Context, d *chip.Design, energyModel *fold.Model, threads int) error {
	const probesPerTask = 1 << 13
	return parallel.RunBlocks(ctx, threads, d.ProbeCount(), probesPerTask, func(_, from, to int) error {
		structures, err := energyModel.FoldAll(ctx, d.Sequence[from:to], 1, nil)
		if err != nil {
			return err
		}
		for probe := from; probe < to; probe++ {
			if d.Regular[probe] {
				f.codes[probe] = chip.PackKmer(d.Sequence[probe][:f.baseCount])
			} else {
				f.codes[probe], _ = encodeIrregular(d.Sequence[probe], f.baseCount)
			}
			f.hairpin[probe] = computeHairpinFeature(structures[probe-from])
			f.dimer[pm][probe] = computeDimerFeature(f.codes[probe], f.baseCount)
			if d.Paired {
				f.dimer[mm][probe] = computeDimerFeature(f.codes[probe]^f.mismatchMask[mm], f.baseCount)
			}
		}
		return nil
	})
}

// correctionStep is the resolution of inputTable.corrections.
const correctionStep = 1.0 / 100

var correctionValues = func() (values [256]float32) {
	for i := range values {
		values[i] = correctionStep * float32(int8(i))
	}
	return values
}()

// inputTable holds all inputs of one network.
type inputTable struct {
	features    *features
	corrections []int8 // by probe
}

func (t *inputTable) get(probe int32, kind cellType) network.Input {
	f := t.features
	return network.Input{
		Code: f.codes[probe] ^ f.mismatchMask[kind], Auxiliary: float32(kind), Correction: correctionValues[uint8(t.corrections[probe])],
		Structure: network.Structure{Hairpin: featureValues[f.hairpin[probe]], Dimer: featureValues[f.dimer[kind][probe]]},
	}
}

// computeStrata returns absent.Design.Stratum: the GC count or, on paired chips, the
// middle base, which determines much of the difference between an absent PM and its MM.
func (f *features) computeStrata(d *chip.Design) []uint8 {
	strata := make([]uint8, len(f.codes))
	for probe, code := range f.codes {
		if d.Paired {
			strata[probe] = uint8(code >> (2 * (d.Length / 2)) & 3)
		} else {
			strata[probe] = uint8(countGC(code))
		}
	}
	return strata
}

// encodeIrregular skips ambiguous bases and repeats a short sequence, which preserves its composition.
// isUnknown reports that over half of the bases are missing.
func encodeIrregular(sequence string, baseCount int) (code uint64, isUnknown bool) {
	var buffer [vec.MaxBases]byte
	bases := buffer[:0]
	for i := 0; i < len(sequence) && len(bases) < baseCount; i++ {
		if chip.BaseCode[sequence[i]] != chip.NotABase {
			bases = append(bases, sequence[i])
		}
	}
	if 2*len(bases) < baseCount {
		return 0, true
	}
	code = chip.PackKmer(string(bases))
	return (code | code<<(2*len(bases))) & (1<<(2*baseCount) - 1), false
}

// computeHairpinFeature rescales the negative log probability that the probe is unfolded.
func computeHairpinFeature(structure fold.Result) uint8 {
	const rt = 0.632 // kcal/mol at 45 °C
	if !structure.IsFolded() {
		return quantizeFeature(0)
	}
	return quantizeFeature(math.Log(1+math.Exp(-structure.GetDG()/rt))/2 - 0.7)
}

// computeDimerFeature rescales the count of reverse-complementary k-mer pairs, each weighted by 2^(its GC count).
func computeDimerFeature(code uint64, baseCount int) uint8 {
	var weights [vec.KmerCount]uint16 // by k-mer: the weighted count of its reverse complement
	positionCount := baseCount - vec.KmerLength + 1
	for i, rest := 0, code; i < positionCount; i, rest = i+1, rest>>2 {
		kmer := &kmerProperties[uint8(rest)]
		weights[kmer.reverseComplement] += uint16(kmer.weight)
	}
	pairCount := 0
	for i, rest := 0, code; i < positionCount; i, rest = i+1, rest>>2 {
		pairCount += int(weights[uint8(rest)])
	}
	return quantizeFeature(0.7*math.Log(1+float64(pairCount)/4) - 0.7)
}

var kmerProperties = func() (table [vec.KmerCount]struct{ reverseComplement, weight uint8 }) {
	for kmer := range table {
		table[kmer].weight = 1 << countGC(uint64(kmer))
		for position := range vec.KmerLength {
			table[kmer].reverseComplement = table[kmer].reverseComplement<<2 | ^uint8(kmer>>(2*position))&3
		}
	}
	return table
}()

func countGC(code uint64) int { return bits.OnesCount64((code ^ code>>1) & 0x5555555555555555) }
