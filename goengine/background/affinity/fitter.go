package affinity

import (
	"math"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

type fitter struct {
	*model
	pms, mms, subset Sample
	logLevel         []float64 // ln(B/M) by probe
	scratch          []float64
}

func (f *fitter) Fit(scan *chip.ValidatedScan, out *background.Estimate) error {
	fit, err := f.fitPMs(scan)
	if err != nil {
		return err
	}
	out.R2PM, out.R2MM = fit.R2, math.NaN()

	sample := &f.subset
	switch f.training {
	case background.OnMismatches:
		sample = &f.mms
		fit, err = fitCells(sample, f.mm, scan, scan.Median, fit.Attenuation)
		out.R2MM = fit.R2
	case background.OnControls:
		if f.mm != nil {
			// This fit only yields a statistic, so an error is not fatal.
			if mmFit, err := fitCells(&f.mms, f.mm, scan, scan.Median, fit.Attenuation); err == nil {
				out.R2MM = mmFit.R2
			}
		}
		fit, err = f.fitSubset(f.controls, scan, fit.Attenuation)
	default:
		fit, err = f.fitAbsentPMs(scan, fit)
	}
	if err != nil {
		return err
	}
	f.writeEstimate(sample, fit, out)
	f.writeStatistics(sample, fit, out)
	return nil
}

func (f *fitter) fitPMs(scan *chip.ValidatedScan) (Fit, error) {
	fit, err := fitCells(&f.pms, f.pm, scan, scan.Median, f.attenuation)
	if err != nil || !f.tune {
		return fit, err
	}
	fits, best, err := f.pms.SearchGrid()
	if err != nil {
		return Fit{}, err
	}
	return fits[best], nil
}

func fitCells(s *Sample, r *Regression, scan *chip.ValidatedScan, median float64, a Attenuation) (Fit, error) {
	if err := s.Load(r, scan, median); err != nil {
		return Fit{}, err
	}
	return s.Fit(a)
}

// fitSubset fits a subset of the PMs, with M as their median.
func (f *fitter) fitSubset(r *Regression, scan *chip.ValidatedScan, a Attenuation) (Fit, error) {
	f.scratch = f.scratch[:0]
	for _, probe := range r.rows {
		if cell := r.cells[probe]; scan.Usable[cell] {
			f.scratch = append(f.scratch, scan.Values[cell])
		}
	}
	if err := background.CheckTrainingSize(len(f.scratch), r.x.getColumnCount(), r.description); err != nil {
		return Fit{}, err
	}
	return fitCells(&f.subset, r, scan, stats.Median(f.scratch), a)
}

func (f *fitter) writeEstimate(s *Sample, fit Fit, out *background.Estimate) {
	f.pm.x.predict(f.logLevel, fit.Affinities, fit.Attenuation)
	centered, _ := fit.CenterAffinities()
	for _, probe := range f.irregular {
		f.logLevel[probe] = predictIrregular(f.design.Sequence[probe], centered, s.sum/float64(fit.CellCount))
	}

	// The prediction error includes the error of the coefficients.
	cells, parameters := float64(fit.CellCount), float64(len(centered))
	logSD := max(math.Sqrt(fit.RSS/(cells-parameters)*(1+parameters/cells)), background.MinLogSD)
	out.Bias = 0
	if f.training == background.OnMismatches {
		out.Bias, logSD = background.ComputeAbsentError(f.design, f.pms.y, f.mms.y, f.logLevel, logSD)
	}
	for probe, logLevel := range f.logLevel {
		out.Level[probe] = s.median * math.Exp(logLevel)
		out.LogSD[probe] = logSD
	}
	explainedVariance := max(s.getTotalSumSquares()-fit.RSS, 0) / cells
	for _, probe := range f.irregular {
		out.LogSD[probe] = math.Sqrt(logSD*logSD + explainedVariance)
	}
}

// predictIrregular sums the affinities of the known bases, and treats the others as average.
func predictIrregular(sequence string, centered []float64, mean float64) float64 {
	for k := range min(len(sequence), len(centered)/baseCount) {
		if base := chip.BaseCode[sequence[k]]; base != chip.NotABase {
			mean += centered[k*baseCount+int(base)]
		}
	}
	return mean
}

func (f *fitter) writeStatistics(s *Sample, fit Fit, out *background.Estimate) {
	out.Training, out.TrainingCellCount, out.FallbackCount = f.training, fit.CellCount, len(f.irregular)
	out.SequenceR2 = background.AdjustR2(fit.R2, fit.CellCount, len(fit.Affinities))
	out.Diagnostics = []background.Parameter{{Name: "m", Value: s.median}}
	coefficients := &Coefficients{Affinities: fit.Affinities, IsCentered: !f.usesFolding}
	if f.usesFolding {
		out.Diagnostics = append(out.Diagnostics,
			background.Parameter{Name: "tb", Value: fit.Attenuation.Tb}, background.Parameter{Name: "cutoff", Value: fit.Attenuation.Cutoff})
	} else {
		coefficients.Affinities, coefficients.Level = fit.CenterAffinities()
	}
	out.GetCoefficients = func() background.Coefficients { return coefficients }
}

// Coefficients are the position-dependent base affinities of one chip.
type Coefficients struct {
	Affinities []float64 // at index 4*position + base
	// IsCentered reports whether each position's mean has been moved into Level, as it is for nm.
	IsCentered bool
	Level      float64
}

// GetParameters implements background.Coefficients.
func (c *Coefficients) GetParameters() (parameters []background.Parameter) {
	if c.IsCentered {
		parameters = append(parameters, background.Parameter{Name: "level", Value: c.Level})
	}
	return background.AppendAffinities(parameters, c.Affinities)
}
