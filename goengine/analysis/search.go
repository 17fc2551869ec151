package analysis

import (
	"context"
	"math/rand/v2"

	"psaa/goengine/background/affinity"
	"psaa/goengine/chip"
	"psaa/goengine/table"
)

// newSearch fits the PMs at every tb and cutoff of the grid that tuning uses.
func newSearch(ctx context.Context, _ Request, config Config) (Analysis, error) {
	folds, err := config.EnergyModel.FoldAll(ctx, config.Design.Sequence, config.Threads, nil)
	if err != nil {
		return Analysis{}, err
	}
	regression := affinity.NewPMRegression(config.Design, folds)
	return Analysis{Measure: func(scan *chip.ValidatedScan, w *Workspace) error {
		nm, psaa, err := w.fitNMAndPSAA(regression, scan, config.Attenuation)
		if err != nil {
			return err
		}
		fits, best, err := w.sample.SearchGrid()
		if err != nil {
			return err
		}
		for _, fit := range fits {
			w.addRow("search", getPointFields(fit)...)
		}
		w.addRow("search_best", append(getPointFields(fits[best]), table.NewField("r2_psaa", psaa.R2), table.NewField("r2_nm", nm.R2))...)
		return nil
	}}, nil
}

func getPointFields(fit affinity.Fit) []table.Field {
	return []table.Field{table.NewField("tb", fit.Attenuation.Tb), table.NewField("cutoff", fit.Attenuation.Cutoff), table.NewField("r2", fit.R2)}
}

// newShuffle fits each PM's own bases with the fold of another sequence: its own shuffled, or a random one.
// Any remaining gain would come from the two extra parameters, not from folding.
func newShuffle(ctx context.Context, request Request, config Config) (Analysis, error) {
	random := rand.New(rand.NewPCG(request.Seed, 0))
	sources := []struct {
		name       string
		transform  func(bases []byte)
		regression *affinity.Regression
	}{
		{name: "true", transform: func([]byte) {}},
		{name: "shuffled", transform: func(bases []byte) {
			random.Shuffle(len(bases), func(i, j int) { bases[i], bases[j] = bases[j], bases[i] })
		}},
		{name: "random", transform: func(bases []byte) {
			for i := range bases {
				bases[i] = chip.Bases[random.IntN(len(chip.Bases))]
			}
		}},
	}
	sequences := make([]string, config.Design.ProbeCount())
	for i, source := range sources {
		for probe, sequence := range config.Design.Sequence {
			bases := []byte(sequence)
			source.transform(bases)
			sequences[probe] = string(bases)
		}
		folds, err := config.EnergyModel.FoldAll(ctx, sequences, config.Threads, nil)
		if err != nil {
			return Analysis{}, err
		}
		sources[i].regression = affinity.NewPMRegression(config.Design, folds)
	}
	return Analysis{Measure: func(scan *chip.ValidatedScan, w *Workspace) error {
		for _, source := range sources {
			nm, psaa, err := w.fitNMAndPSAA(source.regression, scan, config.Attenuation)
			if err != nil {
				return err
			}
			folds := table.NewField("folds", source.name)
			for _, point := range listSweepPoints(config.Attenuation) {
				if ctx.Err() != nil { // a chip takes dozens of fits
					return context.Cause(ctx)
				}
				fit, err := w.sample.Fit(point.Attenuation)
				if err != nil {
					return err
				}
				w.addRow("shuffle", append([]table.Field{folds, table.NewField("varied", point.varied)}, getPointFields(fit)...)...)
			}
			w.addRow("shuffle_gain", folds, table.NewField("r2", psaa.R2), table.NewField("r2_nm", nm.R2), table.NewField("gain", psaa.R2-nm.R2))
		}
		return nil
	}}, nil
}

type sweepPoint struct {
	affinity.Attenuation
	varied string
}

// listSweepPoints varies tb, and then the cutoff, over the values of the grid.
func listSweepPoints(a affinity.Attenuation) []sweepPoint {
	var byTb, byCutoff []sweepPoint
	grid := affinity.ListGrid()
	for _, point := range grid {
		if point.Cutoff == grid[0].Cutoff {
			byTb = append(byTb, sweepPoint{affinity.Attenuation{Tb: point.Tb, Cutoff: a.Cutoff}, "tb"})
		}
		if point.Tb == grid[0].Tb {
			byCutoff = append(byCutoff, sweepPoint{affinity.Attenuation{Tb: a.Tb, Cutoff: point.Cutoff}, "cutoff"})
		}
	}
	return append(byTb, byCutoff...)
}
