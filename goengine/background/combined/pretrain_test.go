package combined

import (
	"testing"

	"psaa/goengine/chip"
)

func newDataset(t *testing.T, a *chip.Annotation, scan *chip.Intensities) Dataset {
	return Dataset{newDesign(t, a, scan, chip.MismatchesAuto), []*chip.ValidatedScan{validateScan(t, scan)}}
}

func evaluateEnsembles(t *testing.T, dataset Dataset, ensembles ...Ensemble) float64 {
	meanSquareError, err := Evaluate(t.Context(), dataset, newEnergyModel(t), ensembles, 0)
	requireNoError(t, err)
	return meanSquareError
}

func TestPretrainingImprovesSmallDesigns(t *testing.T) {
	skipIfShort(t)
	a, scan, _ := fixture{20000, 10, 25, true, 0}.generate()
	training := newDataset(t, a, scan)
	// The first 1,000 probes become the test design, and leave the training set.
	training.Design.Control = make([]bool, training.Design.ProbeCount())
	for probe := range 1000 {
		training.Design.Control[probe] = true
	}
	ensemble, err := Pretrain(t.Context(), []Dataset{training}, newEnergyModel(t), PretrainOptions{MemberCount: 2, IterationCount: 6})
	requireNoError(t, err)
	a.Probes = a.Probes[:1000]
	small := newDataset(t, a, scan)
	if seeded, pretrained := evaluateEnsembles(t, small), evaluateEnsembles(t, small, ensemble); !(pretrained < 0.9*seeded) {
		t.Errorf("the error is %.4f from seeded weights and %.4f after pretraining", seeded, pretrained)
	}
}

// The built-in ensembles were trained on neither of these laboratories.
func TestBuiltInEnsemblesOutperformLongTraining(t *testing.T) {
	for _, data := range []dataset{latinSquare, brain} {
		a, scans := data.read(t, 1)
		chips := newDataset(t, a, scans[0])
		seeded, pretrained := evaluateEnsembles(t, chips), evaluateEnsembles(t, chips, getBuiltInEnsembles()...)
		if t.Log(data.name, seeded, pretrained); !(pretrained < seeded) {
			t.Errorf("%s: the error is %.4f from seeded weights and %.4f from the ensembles", data.name, seeded, pretrained)
		}
	}
}

func TestStartMatchesTargetChemistry(t *testing.T) {
	for expected, data := range []dataset{brain, clariom} {
		a, scans := data.read(t, 1)
		f := newFitter(t, newDesign(t, a, scans[0], chip.MismatchesNone))
		if f.selectStart(f.selectAbsent(validateScan(t, scans[0]))).weights != f.model.starts[expected].weights {
			t.Errorf("%s does not select ensemble %d", data.name, expected)
		}
	}
}
