package agreement

import (
	"fmt"
	"math"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

const (
	offsetSampleSize = 3000
	// minSampleSize is the number of probes below which the tests conclude nothing.
	minSampleSize = 200
	// minPairCorrelationExcess is how much more a PM correlates with its MM than with its other vertical neighbor.
	// Real chips have 0.4 to 0.9, and PM-only chips under 0.05.
	minPairCorrelationExcess = 0.15
	// maxNoiseRange is the largest dynamic range of cells without signal.
	maxNoiseRange = 3
)

// Checker compares a design with scans. It is immutable.
type Checker struct {
	design *chip.Design
	sample sample
	scores []float64 // scoreComposition, by probe of the sample
	tiles  [][]int32
}

// NewChecker samples the probes that are not on the chip's edge.
func NewChecker(design *chip.Design) *Checker {
	c := &Checker{design: design, tiles: sampleTiles(design)}
	c.sample = newSample(design, offsetSampleSize, func(probe int32) bool {
		p := design.GetPosition(design.PM[probe])
		return p.X > 0 && p.Y > 0 && int(p.X) < design.Columns-1 && int(p.Y) < design.Rows-1 && (design.Regular[probe] || design.Length == 0)
	})
	for _, probe := range c.sample.probes {
		c.scores = append(c.scores, scoreComposition(design.Sequence[probe]))
	}
	return c
}

// offsetFit is the fit of the annotation to the log intensities at one offset from its coordinates.
type offsetFit struct {
	sets     varianceAnalysis
	sequence stats.Covariance // X is the intensity
	below    stats.Covariance // of the intensity and that of the next row; empty at dy = 1
}

// getR2 returns the sum of the fractions of variance that the sets and the sequences explain.
func (f *offsetFit) getR2() float64 {
	const minSetCount = 20
	if setR2 := f.sets.getR2(minSetCount); setR2 > 0 {
		return setR2 + f.sequence.GetR2()
	}
	return f.sequence.GetR2()
}

// Comparison has the fits at the offsets dx, dy from -1 to 1, indexed by [dx+1][dy+1].
type Comparison struct {
	design     *chip.Design
	probeCount int
	fits       [3][3]offsetFit
}

// Compare fits the annotation to scan at its own coordinates and at the eight adjacent offsets.
func (c *Checker) Compare(scan *chip.ValidatedScan) *Comparison {
	comparison := &Comparison{design: c.design}
	for set, start := range c.sample.setStart[:len(c.sample.setStart)-1] {
		var setMoments [3][3]stats.Moments
		for i := start; i < c.sample.setStart[set+1]; i++ {
			logValues, isComplete := c.readNeighborhood(scan, c.design.PM[c.sample.probes[i]])
			if !isComplete {
				continue
			}
			comparison.probeCount++
			for x := range 3 {
				for y, logValue := range &logValues[x] {
					setMoments[x][y].Add(logValue, 1)
					comparison.fits[x][y].sequence.Add(logValue, c.scores[i])
					if y < 2 {
						comparison.fits[x][y].below.Add(logValue, logValues[x][y+1])
					}
				}
			}
		}
		for x := range 3 {
			for y := range 3 {
				comparison.fits[x][y].sets.addSet(setMoments[x][y])
			}
		}
	}
	return comparison
}

func (c *Checker) readNeighborhood(scan *chip.ValidatedScan, cell int32) (logValues [3][3]float64, isComplete bool) {
	for y := range 3 {
		for x := range 3 {
			neighbor := int(cell) + (y-1)*c.design.Columns + x - 1
			if !scan.Usable[neighbor] {
				return logValues, false
			}
			// The bits of a float are a piecewise linear log2, which is precise enough here.
			logValues[x][y] = float64(int64(math.Float64bits(scan.Values[neighbor]))-1023<<52) / (1 << 52)
		}
	}
	return logValues, true
}

// findPair returns the rows of the PM and of the MM in column x, if the intensities show a pair there.
func (c *Comparison) findPair(x int) (pmRow, mmRow int, isFound bool) {
	upper, lower := &c.fits[x][0].below, &c.fits[x][1].below
	excess := math.Sqrt(lower.GetR2()) - math.Sqrt(upper.GetR2())
	pmRow, pair := 0, upper
	if excess > 0 {
		pmRow, pair = 1, lower
	}
	if mmRow = pmRow + 1; pair.Y.Sum > pair.X.Sum { // the MMs have the lower mean
		pmRow, mmRow = mmRow, pmRow
	}
	return pmRow, mmRow, math.Abs(excess) > max(minPairCorrelationExcess, c.getMargin())
}

// getMargin returns a difference in R² or in correlation that sampling error does not explain.
func (c *Comparison) getMargin() float64 { return 0.02 + 3/math.Sqrt(float64(c.probeCount)) }

// findOffset returns the offset at which the annotation fits best, which is 0, 0 unless another is significantly better.
func (c *Comparison) findOffset() (dx, dy int) {
	bestR2 := c.fits[1][1].getR2() + c.getMargin()
	for x := range 3 {
		pmRow, mmRow, isPaired := c.findPair(x)
		for y := range 3 {
			// Sequence explains MMs better than PMs, so a pair is scored at the better of its cells, and located at its PM.
			row := y
			if isPaired && y == mmRow {
				row = pmRow
			}
			if r2 := c.fits[x][y].getR2(); r2 > bestR2 {
				bestR2, dx, dy = r2, x-1, row-1
			}
		}
	}
	if dx == 0 && dy == 0 && c.fits[1][0].getR2() > c.getMargin() && c.hasMismatchesAtOrigin() {
		dy = -1
	}
	return dx, dy
}

// hasMismatchesAtOrigin reports whether the annotated cells are the MMs of the cells above them.
func (c *Comparison) hasMismatchesAtOrigin() bool {
	const minMeanDifference = 0.05 // in log2; on a chip without signal, PMs and MMs are indistinguishable
	pmRow, mmRow, isPaired := c.findPair(1)
	pair := &c.fits[1][0].below
	return isPaired && pmRow == 0 && mmRow == 1 && pair.X.GetMean()-pair.Y.GetMean() > minMeanDifference
}

// CheckCoordinates returns an error if the annotation fits the scan better at an offset, as when its coordinates count from 1.
func (c *Comparison) CheckCoordinates(chipType string) error {
	if c.probeCount < minSampleSize || c.probeCount < minCellsToRejectType && isTypeListed(c.design, chipType) {
		return nil
	}
	dx, dy := c.findOffset()
	if dx == 0 && dy == 0 {
		return nil
	}
	var steps []string
	for axis, offset := range []int{dx, dy} {
		if offset != 0 {
			steps = append(steps, fmt.Sprintf(map[int]string{-1: "subtract 1 from %c", 1: "add 1 to %c"}[offset], "xy"[axis]))
		}
	}
	cause := ""
	if dx <= 0 && dy <= 0 {
		cause = ", as when coordinates count from 1"
	}
	return fmt.Errorf("%w: the probes of %s fit the intensities at an offset of x%+d, y%+d%s; coordinates count from 0, so %s in it, %s",
		chip.ErrChipTypeMismatch, c.design.Source, dx, dy, cause, strings.Join(steps, " and "), trustAnnotationHint)
}

// isUnexplained reports whether the sets and the sequences together explain almost none of the intensities.
func (c *Comparison) isUnexplained() bool {
	hasPredictor := c.design.Length > 0 || c.fits[1][1].sets.setCount >= minSampleSize
	return c.probeCount >= minCellsToRejectType && hasPredictor && c.fits[1][1].getR2() < minR2
}

// CheckSignal returns an error if the scan has only noise: a small dynamic range that the annotation does not explain.
func (c *Comparison) CheckSignal(scan *chip.ValidatedScan) error {
	if scan.DynamicRange < maxNoiseRange && c.isUnexplained() {
		return scan.NewBlankError()
	}
	return nil
}

// CheckChipType is a weaker form of CheckFit that needs no background estimate.
func (c *Comparison) CheckChipType(chipType string) error {
	if c.isUnexplained() && !isTypeListed(c.design, chipType) {
		return newChipTypeError(c.design, "probes", "intensities", c.fits[1][1].getR2())
	}
	return nil
}

// ContradictsMismatches reports whether the design's inferred MMs correlate with the PMs no more than the cells above do.
func (c *Comparison) ContradictsMismatches() bool {
	if !c.design.IsPairingInferred || c.probeCount < minSampleSize {
		return false
	}
	pmRow, mmRow, isPaired := c.findPair(1)
	return !isPaired || min(pmRow, mmRow) != 1
}
