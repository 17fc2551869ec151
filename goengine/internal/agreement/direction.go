package agreement

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"psaa/goengine/chip"
	"psaa/goengine/fold"
)

// The columns of the direction regression. Those that are not named are base counts, their quadratic
// position terms, GGG counts and dinucleotide counts; they absorb the effects of composition.
const (
	responseColumn = iota
	guanineColumn
	compositionColumn
	hairpinSumColumn        = compositionColumn + 16
	hairpinDifferenceColumn = hairpinSumColumn + 1
)

// IsReversed reports whether the design's sequences fit scan significantly better when read from their last base.
//
// A guanine raises intensity more at the free 5' end than at the 3' end, which is attached to the chip:
// on 3', Clariom S and tiling arrays, the t statistic of that gradient is 4 to 20 on 6,000 probes. If it is not
// significant, the energies of the hairpins in both directions decide, since the true hairpin lowers intensity.
func IsReversed(ctx context.Context, design *chip.Design, scan *chip.ValidatedScan) (bool, error) {
	const minGuanineT, minHairpinT = 3.5, 3
	for _, stage := range []struct {
		probeCount  int
		hasHairpins bool
	}{{4000, false}, {40_000, true}} {
		s := newSample(design, stage.probeCount, func(probe int32) bool { return design.Regular[probe] && scan.Usable[design.PM[probe]] })
		if len(s.probes) < minSampleSize {
			return false, nil
		}
		observations, err := buildObservations(ctx, design, scan, s.probes, stage.hasHairpins)
		if err != nil {
			return false, err
		}
		centerWithinSets(observations, s.setStart)
		tStatistics := computeTStatistics(observations)
		if t := tStatistics[guanineColumn]; math.Abs(t) >= minGuanineT {
			return t < 0, nil
		}
		if stage.hasHairpins {
			return tStatistics[hairpinDifferenceColumn] >= minHairpinT, nil
		}
	}
	return false, nil
}

func buildObservations(ctx context.Context, design *chip.Design, scan *chip.ValidatedScan, probes []int32, hasHairpins bool) (*mat.Dense, error) {
	columnCount := hairpinSumColumn
	if hasHairpins {
		columnCount += 2
	}
	observations := mat.NewDense(len(probes), columnCount, nil)
	var sequences []string
	for i, probe := range probes {
		row, sequence := observations.RawRowView(i), design.Sequence[probe]
		row[responseColumn] = math.Log(scan.Values[design.PM[probe]])
		addSequenceFeatures(row, sequence)
		if hasHairpins {
			sequences = append(sequences, sequence, string(chip.AppendReverse(nil, sequence)))
		}
	}
	if !hasHairpins {
		return observations, nil
	}
	energyModel, err := fold.NewModel(fold.GetDefaultParameters(), fold.Standard)
	if err != nil {
		return nil, err
	}
	folds, err := energyModel.FoldAll(ctx, sequences, 1, nil)
	if err != nil {
		return nil, err
	}
	for i := range probes {
		forward, reverse := max(-folds[2*i].GetDG(), 0), max(-folds[2*i+1].GetDG(), 0)
		observations.Set(i, hairpinSumColumn, forward+reverse)
		observations.Set(i, hairpinDifferenceColumn, forward-reverse)
	}
	return observations, nil
}

// addSequenceFeatures uses T as the reference base.
func addSequenceFeatures(row []float64, sequence string) {
	const guanine, thymine = 2, 3
	counts, quadratics, dinucleotides, runs := row[compositionColumn:], row[compositionColumn+3:], row[compositionColumn+6:], row[compositionColumn+15:]
	for k := range len(sequence) {
		base, position := chip.BaseCode[sequence[k]], 1-float64(2*k+1)/float64(len(sequence)) // 1 at the 5' end, -1 at the 3' end
		if base == thymine {
			continue
		}
		counts[base]++
		quadratics[base] += position * position
		if k > 0 && chip.BaseCode[sequence[k-1]] != thymine {
			dinucleotides[3*chip.BaseCode[sequence[k-1]]+base]++
		}
		if base == guanine {
			row[guanineColumn] += position
			if k > 1 && sequence[k-2:k] == "GG" {
				runs[0]++
			}
		}
	}
}

// centerWithinSets removes each set's expression level. If most sets have one probe, it centers all rows together.
func centerWithinSets(observations *mat.Dense, setStart []int) {
	rowCount, columnCount := observations.Dims()
	if 2*len(setStart) > rowCount {
		setStart = []int{0, rowCount}
	}
	sum := make([]float64, columnCount)
	for set, start := range setStart[:len(setStart)-1] {
		end := setStart[set+1]
		clear(sum)
		for i := start; i < end; i++ {
			floats.Add(sum, observations.RawRowView(i))
		}
		for i := start; i < end; i++ {
			floats.AddScaled(observations.RawRowView(i), -1/float64(end-start), sum)
		}
	}
}

// computeTStatistics regresses responseColumn on the other columns, through their partial correlations.
// All statistics are 0 if the regression is singular.
func computeTStatistics(observations *mat.Dense) []float64 {
	const ridge = 1e-6 // for a constant column
	rowCount, columnCount := observations.Dims()
	var gram, precision mat.SymDense
	gram.SymOuterK(1, observations.T())
	for i := range columnCount {
		gram.SetSym(i, i, gram.At(i, i)+ridge)
	}
	tStatistics := make([]float64, columnCount)
	var cholesky mat.Cholesky
	if !cholesky.Factorize(&gram) || cholesky.InverseTo(&precision) != nil {
		return tStatistics
	}
	for i := responseColumn + 1; i < columnCount; i++ {
		r := -precision.At(responseColumn, i) / math.Sqrt(precision.At(responseColumn, responseColumn)*precision.At(i, i))
		tStatistics[i] = r * math.Sqrt(float64(rowCount-columnCount)/(1-r*r))
	}
	return tStatistics
}
