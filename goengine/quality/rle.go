package quality

import (
	"cmp"
	"math"
	"slices"

	"psaa/goengine/internal/stats"
)

// expressionBaseline is the median chip of a batch.
type expressionBaseline struct {
	setMedians  []float64
	isExpressed []bool // in the upper tertile of setMedians
	low, high   float64
}

func newExpressionBaseline(setMedians []float64) *expressionBaseline {
	var selector stats.Selector
	b := &expressionBaseline{setMedians: setMedians, isExpressed: make([]bool, len(setMedians))}
	b.low, b.high = math.Floor(selector.Quantile(setMedians, 0)), math.Floor(selector.Quantile(setMedians, 1))+1
	cutoff := selector.Quantile(setMedians, 2.0/3)
	for set, level := range setMedians {
		b.isExpressed[set] = level >= cutoff
	}
	return b
}

func (b *expressionBaseline) getRange() [2]float64 {
	if b == nil {
		return [2]float64{}
	}
	return [2]float64{b.low, b.high}
}

// compare sets the relative log expression and the MA plot of a chip with the given expression values.
func (b *expressionBaseline) compare(c *Chip, values []float64, setNames []string) {
	changes := make([]float64, len(values))
	for set, value := range values {
		changes[set] = value - b.setMedians[set]
	}
	// Absent sets vary little between chips and would hide the spread of the others. The median uses
	// all sets, since a chip of another tissue is always lower in the sets that the batch expresses most.
	var selector stats.Selector
	c.RLE = newBox(func(p float64) float64 { return selector.QuantileWhere(changes, b.isExpressed, p) })
	c.Metrics[RLEMedian], c.Metrics[RLEIQR] = selector.Quantile(changes, 0.5), c.RLE.Q3-c.RLE.Q1
	c.MA = b.newMAPlot(changes, max(-selector.Quantile(changes, 0.001), selector.Quantile(changes, 0.999)), setNames)
}

// The number of bins of an MAPlot.
const MAWidth, MAHeight = 160, 80

// MAPlot relates a chip's log2 change from the median chip (M) to the mean log2 expression of the two (A).
type MAPlot struct {
	// Counts is a histogram of the sets, row by row from M = Limit down to -Limit, over Results.ExpressionRange. Bins saturate.
	Counts   [MAWidth * MAHeight]uint8
	Limit    float64
	Trend    []MAPoint // the median of M in intervals of A
	Extremes []MAPoint // the sets with the largest changes
}

// MAPoint is a point of an MAPlot. Set is empty on the trend.
type MAPoint struct {
	A, M float64
	Set  string
}

func (b *expressionBaseline) newMAPlot(changes []float64, extent float64, setNames []string) *MAPlot {
	const intervalWidth, minIntervalSetCount, extremeCount, minLimit = 10, 10, 12, 2
	plot := &MAPlot{Limit: minLimit}
	for plot.Limit < extent {
		plot.Limit *= 2
	}
	var intervals [MAWidth / intervalWidth][]float64
	compareSizes := func(a, b MAPoint) int { return cmp.Compare(math.Abs(b.M), math.Abs(a.M)) }
	for set, change := range changes {
		point := MAPoint{b.setMedians[set] + change/2, change, setNames[set]}
		if math.IsNaN(point.A) {
			continue
		}
		x := min(max(int(MAWidth*(point.A-b.low)/(b.high-b.low)), 0), MAWidth-1)
		intervals[x/intervalWidth] = append(intervals[x/intervalWidth], change)
		if y := MAHeight * (plot.Limit - change) / (2 * plot.Limit); y >= 0 && y < MAHeight {
			if count := &plot.Counts[int(y)*MAWidth+x]; *count < math.MaxUint8 {
				*count++
			}
		}
		if len(plot.Extremes) < extremeCount || compareSizes(point, plot.Extremes[extremeCount-1]) < 0 {
			index, _ := slices.BinarySearchFunc(plot.Extremes, point, compareSizes)
			plot.Extremes = slices.Insert(plot.Extremes, index, point)[:min(len(plot.Extremes)+1, extremeCount)]
		}
	}
	for i, interval := range intervals {
		if len(interval) >= minIntervalSetCount {
			plot.Trend = append(plot.Trend, MAPoint{A: b.low + (b.high-b.low)*(float64(i)+0.5)/float64(len(intervals)), M: stats.Median(interval)})
		}
	}
	return plot
}
