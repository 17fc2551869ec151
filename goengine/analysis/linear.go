package analysis

import (
	"context"
	"math"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/table"
)

// The scales of intensity. The paper writes Eq. 2 to 4 for raw values, but its R² for GC is that of logarithms.
const (
	scaleRaw = "raw"
	scaleLog = "log"
)

type predictor struct {
	name   string
	values []float64 // by probe
}

func (p probeType) computePredictors() []predictor {
	gc, dG, free := make([]float64, len(p.cells)), make([]float64, len(p.cells)), make([]float64, len(p.cells))
	for probe, sequence := range p.sequences {
		gc[probe] = float64(strings.Count(sequence, "G") + strings.Count(sequence, "C"))
		dG[probe], free[probe] = p.folds[probe].GetDG(), float64(p.folds[probe].GetLongestUnpairedRun())
	}
	return []predictor{{"gc", gc}, {"dG", dG}, {"longest_free", free}}
}

// newLinear regresses intensity on one property of the probe at a time. A probe in which no pair can form has no dG, and is left out of that fit.
func newLinear(ctx context.Context, request Request, config Config) (Analysis, error) {
	scales := []string{scaleRaw, scaleLog}
	if request.Scale != "" {
		scales = []string{request.Scale}
	}
	types, err := config.newProbeTypes(ctx)
	if err != nil {
		return Analysis{}, err
	}
	predictors := make([][]predictor, len(types))
	for i, probeType := range types {
		predictors[i] = probeType.computePredictors()
	}
	return Analysis{Measure: func(scan *chip.ValidatedScan, w *Workspace) error {
		intensities := make([]float64, config.Design.ProbeCount())
		for i, probeType := range types {
			for _, scale := range scales {
				for probe, cell := range probeType.cells {
					switch {
					case cell == chip.NoCell || !scan.Usable[cell] || !config.Design.Regular[probe]:
						intensities[probe] = math.NaN()
					case scale == scaleLog:
						intensities[probe] = math.Log(scan.Values[cell])
					default:
						intensities[probe] = scan.Values[cell]
					}
				}
				for _, p := range predictors[i] {
					fit := fitLine(p.values, intensities)
					w.addRow("linear", table.NewField("probe_type", probeType.name), table.NewField("predictor", p.name), table.NewField("scale", scale),
						table.NewField("probes", fit.pointCount), table.NewField("intercept", fit.intercept), table.NewField("slope", fit.slope),
						table.NewField("r2", fit.r2), table.NewField("p_value", fit.p))
				}
			}
		}
		return nil
	}}, nil
}
