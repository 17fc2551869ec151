package neighbor

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

const trainingFraction = 0.75

// fitter holds logarithms of intensity over the chip's median, with NaN for unusable cells.
type fitter struct {
	*model
	logs                   []float64 // by cell
	logPM, logMM, logLevel []float64 // by probe

	pairMaxima    []float64
	used, dropped []int32
	sums          accumulator
}

func (f *fitter) Fit(scan *chip.ValidatedScan, out *background.Estimate) error {
	logMedian := math.Log(scan.Median)
	for cell, usable := range scan.Usable {
		f.logs[cell] = math.NaN()
		if usable {
			f.logs[cell] = math.Log(scan.Values[cell]) - logMedian
		}
	}
	threshold := f.threshold
	if threshold == 0 {
		threshold = f.computeDefaultThreshold(scan)
	}
	m, err := f.computeTrainingMoments(scan, threshold)
	if err != nil {
		return err
	}
	full, err := m.fitAlternatingLeastSquares(neighborCount)
	if err != nil {
		return err
	}
	sequenceOnly, err := m.fitAlternatingLeastSquares(0)
	if err != nil {
		return err
	}
	f.writeEstimate(scan, m, full, out)

	out.Training, out.TrainingCellCount, out.FallbackCount = f.training, len(f.used), f.fallbackCount
	out.R2PM, out.R2MM = computeR2(f.logPM, f.logLevel), computeR2(f.logMM, f.logLevel)
	out.SequenceR2 = 0
	if m.getTotalSumSquares() > 0 {
		out.SequenceR2 = background.AdjustR2(1-sequenceOnly.rss/m.getTotalSumSquares(), len(f.used), parameterCount-neighborCount)
	}
	out.Diagnostics = []background.Parameter{
		{Name: "cost", Value: full.rss / m.pairCount}, {Name: "threshold", Value: threshold},
		{Name: "stacking_r", Value: math.Copysign(1, full.shape[0]) * ComputeStackingR(full.strength)},
	}
	out.GetCoefficients = func() background.Coefficients {
		return newCoefficients(m, full, logMedian, f.sequences.getHalfLength())
	}
	return nil
}

// computeDefaultThreshold returns one of the chip's own values, so that ties do not depend on its units.
func (f *fitter) computeDefaultThreshold(scan *chip.ValidatedScan) float64 {
	f.pairMaxima = f.pairMaxima[:0]
	for _, probe := range f.pairs {
		if pm, mm := f.design.PM[probe], f.design.MM[probe]; scan.Usable[pm] && scan.Usable[mm] {
			f.pairMaxima = append(f.pairMaxima, max(scan.Values[pm], scan.Values[mm]))
		}
	}
	if len(f.pairMaxima) == 0 {
		return 0
	}
	return stats.Select(f.pairMaxima, int(trainingFraction*float64(len(f.pairMaxima))))
}

// readObservation fills r for probe, with NaN for missing values.
func (f *fitter) readObservation(probe int32, r *observation) {
	pm, mm := f.design.PM[probe], f.design.MM[probe]
	r[2], r[3] = f.getNeighborIntensities(pm)
	r[4] = f.logs[pm]
	if mm == chip.NoCell {
		r[0], r[1], r[5] = math.NaN(), math.NaN(), math.NaN()
		return
	}
	r[0], r[1] = f.getNeighborIntensities(mm)
	r[5] = f.logs[mm]
}

// getNeighborIntensities returns the log intensities at x+1 and x-1. If one is off the chip or unusable, the other replaces it.
func (f *fitter) getNeighborIntensities(cell int32) (right, left float64) {
	right, left = math.NaN(), math.NaN()
	columns := uint32(f.design.Columns)
	x := uint32(cell) % columns
	if x+1 < columns {
		right = f.logs[cell+1]
	}
	if x > 0 {
		left = f.logs[cell-1]
	}
	if math.IsNaN(right) {
		return left, left
	}
	if math.IsNaN(left) {
		return right, right
	}
	return right, left
}

func (f *fitter) computeTrainingMoments(scan *chip.ValidatedScan, threshold float64) (*moments, error) {
	f.used, f.dropped = f.used[:0], f.dropped[:0]
	f.sums.reset(f.sequences)
	var r observation
	for _, probe := range f.pairs {
		if scan.Values[f.design.PM[probe]] < threshold && scan.Values[f.design.MM[probe]] < threshold {
			if f.readObservation(probe, &r); !math.IsNaN(r[0] + r[2] + r[4] + r[5]) {
				f.sums.add(f.sequences.getKmers(probe), &r)
				f.used = append(f.used, probe)
				continue
			}
		}
		f.dropped = append(f.dropped, probe)
	}
	if err := f.checkTraining(len(f.used), fmt.Sprintf(" under the threshold of %g", threshold)); err != nil {
		return nil, fmt.Errorf("%w; the chip's median is %g, so check the threshold", err, scan.Median)
	}
	if len(f.dropped) > len(f.used) {
		return f.sums.computeMoments(f.sequences, f.sequences.computeGram(f.used)), nil
	}
	gram := f.sequences.computeGram(f.dropped)
	floats.SubTo(gram[:], f.gram[:], gram[:])
	return f.sums.computeMoments(f.sequences, gram), nil
}

// writeEstimate evaluates Eq. 5. A missing input is imputed by its training mean.
func (f *fitter) writeEstimate(scan *chip.ValidatedScan, m *moments, s *solution, out *background.Estimate) {
	d := f.design
	scores := f.sequences.tabulateScores(s.weights)
	meanScore := floats.Dot(s.weights[:featureCount], m.mean[:featureCount])
	var r observation
	for probe := range int32(d.ProbeCount()) {
		f.readObservation(probe, &r)
		f.logPM[probe], f.logMM[probe] = r[4], r[5]
		if own := scan.Values[d.PM[probe]]; math.IsNaN(r[4]) && chip.IsValid(own) {
			r[4] = math.Log(own) - math.Log(scan.Median) // saturated or masked, but still the best predictor for its pair
		}
		sum := m.mean[responseIndex]
		for i, weight := range s.weights[featureCount:] {
			if !math.IsNaN(r[i]) {
				sum += weight * (r[i] - m.mean[featureCount+i])
			}
		}
		if d.Regular[probe] {
			sum -= meanScore
			for w, kmer := range f.sequences.getKmers(probe) {
				sum += scores[w][kmer]
			}
		}
		f.logLevel[probe] = sum
		out.Level[probe] = scan.Median * math.Exp(sum)
	}
	bias, logSD := background.ComputeAbsentError(d, f.logPM, f.logMM, f.logLevel, math.Sqrt(s.rss/(m.pairCount-parameterCount)))
	out.Bias = bias
	fallbackLogSD := math.Sqrt(logSD*logSD + max(m.getTotalSumSquares()-s.rss, 0)/m.pairCount)
	for probe, mm := range d.MM {
		out.LogSD[probe] = logSD
		if mm == chip.NoCell || !d.Regular[probe] {
			out.LogSD[probe] = fallbackLogSD
		}
	}
}

// computeR2 returns the squared correlation over the indices at which observed is not NaN.
func computeR2(observed, fitted []float64) float64 {
	var c stats.Covariance
	for i, value := range observed {
		if !math.IsNaN(value) {
			c.Add(fitted[i], value)
		}
	}
	n := c.X.Weight
	covariance, variances := n*c.SumProducts-c.X.Sum*c.Y.Sum, (n*c.X.SumSquares-c.X.Sum*c.X.Sum)*(n*c.Y.SumSquares-c.Y.Sum*c.Y.Sum)
	if variances <= 0 {
		return 0
	}
	return covariance * covariance / variances
}
