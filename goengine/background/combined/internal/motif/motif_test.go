package motif

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestEffectsComeOnlyFromOtherFolds(t *testing.T) {
	const probeCount, sharedMotif, privateMotif = 40_000, 0x1B1B, 0xE4E4
	random := rand.New(rand.NewPCG(1, 0))
	codes, cvFolds := make([]uint64, probeCount), make([]uint8, probeCount)
	var foldProbes [CVFoldCount][]int32
	var o Observations
	for probe := range int32(probeCount) {
		code, residual := random.Uint64()>>14, float32(0.1*random.NormFloat64())
		switch probe % 100 {
		case 0, 1, 2, 3: // in all folds
			code, residual = code&^0xFFFF|sharedMotif, residual+0.5
		case 4: // in fold 0 only
			code, residual = code&^0xFFFF|privateMotif, residual+0.5
		}
		cvFold := uint8(probe % CVFoldCount)
		codes[probe], cvFolds[probe], foldProbes[cvFold] = code, cvFold, append(foldProbes[cvFold], probe)
		o = Observations{append(o.Probes, probe), append(o.BindingFraction, 1), append(o.Residuals, residual), append(o.Weights, 3)}
	}
	var meanLogFactors [100]float64
	for probe, factor := range NewFitter(NewDesign(ComputeFrequencies(codes, 25), codes, 25, cvFolds, foldProbes)).Fit(o) {
		meanLogFactors[probe%100] += math.Log(float64(factor)) * 100 / probeCount
	}
	baseline := meanLogFactors[50]
	if shared, private := meanLogFactors[0]-baseline, meanLogFactors[4]-baseline; math.Abs(shared-0.5) > 0.1 || math.Abs(private) > 0.02 {
		t.Errorf("the effects are %.3f and %.3f; expected 0.5 for the motif of all folds, and 0 for that of one fold", shared, private)
	}
}

func TestScorerSumsEffectsOfAllPositions(t *testing.T) {
	random, effects, s := rand.New(rand.NewPCG(2, 0)), new(table), new(scorer)
	for motif := range effects {
		effects[motif] = 3*random.Float32() - 1.5
	}
	s.load(new(*effects))
	for positionCount := -3; positionCount <= 25; positionCount++ {
		code, scores := random.Uint64(), make([]float32, 1)
		s.scoreProbes(scores, &Design{codes: []uint64{code}, positionCount: positionCount}, []int32{0})
		var expected float32
		for position := range positionCount {
			expected += effects[uint16(code>>(2*position))]
		}
		if math.Abs(float64(scores[0]-expected)) > 1e-3 {
			t.Errorf("the score of %d positions is %g; expected %g", positionCount, scores[0], expected)
		}
	}
}
