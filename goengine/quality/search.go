package quality

import (
	"math"
	"slices"

	"psaa/goengine/internal/stats"
)

const (
	// minFoldChange is the residual beyond which a cell counts as bright or dark.
	minFoldChange = 1.5

	// A window is labeled if most of its cells deviate in one direction, with this binomial log-likelihood ratio.
	minLogLikelihoodRatio, minLongLineLogLikelihoodRatio = 36, 28

	minNullRate   = 0.02 // lower bound on the fraction of cells that deviate by chance
	noisyNullRate = 0.1  // above this fraction, only long lines detect a scratch

	smallSquareSide, mediumSquareSide, largeSquareSide = 7, 15, 31
)

// lineWindow is a family of windows one cell wide.
type lineWindow struct {
	length     int
	slopeCount int     // per 90°
	minSlope   float64 // relative to the rows
}

// Designs contain rows of bright probes, which long horizontal lines would detect as scratches on a single chip.
var shortLine, longLine = lineWindow{41, 16, 0}, lineWindow{81, 40, 0.12}

// windowCounts packs the numbers of present, bright and dark cells in a window, in countBits each.
type windowCounts uint32

const (
	countBits                = 10
	countMask                = 1<<countBits - 1
	presentUnit windowCounts = 1
	brightUnit  windowCounts = 1 << countBits
	darkUnit    windowCounts = 1 << (2 * countBits)
)

// windowSearch slides squares and lines over a chip's residuals, and labels the centers of those that lie on an artefact.
type windowSearch struct {
	counts, transposedCounts []windowCounts // by cell
	labels, transposedLabels []int8         // 1 for bright, -1 for dark
	patchLabels              []int8         // from the two larger squares
	columnSums               []windowCounts
	// criticalCounts holds, by number of present cells, the bright and dark counts that label a window.
	criticalCounts [countMask + 1]struct{ bright, dark uint16 }
	scratch        []float64
}

// findArtefacts returns the artefacts in descending order of size.
func (s *windowSearch) findArtefacts(residuals []float32, columnCount, rowCount int, regionFoldChange float64) []Artefact {
	s.labelCells(residuals, columnCount, rowCount)
	var artefacts []Artefact
	for _, sign := range []int8{1, -1} {
		for _, cells := range findComponents(s.labels, sign, columnCount, rowCount) {
			artefact := fitShape(cells, columnCount, rowCount)
			inside := computeMedianAt(residuals, cells, &s.scratch)
			outside := computeMedianAt(residuals, s.listSurroundingCells(cells, columnCount), &s.scratch)
			artefact.FoldChange, artefact.Contrast = math.Exp2(inside), math.Exp2(float64(sign)*(inside-outside))
			// Windows that straddle two artefacts can label the unaffected cells between them.
			if float64(sign)*inside > math.Log2(minFoldChange)/2 {
				artefacts = append(artefacts, artefact)
			}
		}
	}
	artefacts = s.addRegions(artefacts, residuals, columnCount, rowCount, regionFoldChange)
	slices.SortStableFunc(artefacts, func(a, b Artefact) int { return b.CellCount - a.CellCount })
	return artefacts
}

func (s *windowSearch) labelCells(residuals []float32, columnCount, rowCount int) {
	brightRate, darkRate := s.classifyCells(residuals)
	s.setThresholds(minLogLikelihoodRatio, brightRate, darkRate)
	s.labels = stats.Resize(s.labels, len(residuals))
	clear(s.labels)
	s.slideSquare(columnCount, rowCount, largeSquareSide)
	s.slideSquare(columnCount, rowCount, mediumSquareSide)
	s.patchLabels = append(s.patchLabels[:0], s.labels...)
	s.slideSquare(columnCount, rowCount, smallSquareSide)
	s.slideLines(shortLine, columnCount, rowCount)
	if max(brightRate, darkRate) > noisyNullRate {
		// Patches are excluded, since long lines would blur their edges.
		for cell, label := range s.patchLabels {
			if label != 0 {
				s.counts[cell] = 0
			}
		}
		s.setThresholds(minLongLineLogLikelihoodRatio, brightRate, darkRate)
		s.slideLines(longLine, columnCount, rowCount)
	}
}

// listSurroundingCells returns the unlabeled cells at a fixed distance from cells.
func (s *windowSearch) listSurroundingCells(cells []int32, columnCount int) []int32 {
	const distance = 8
	var neighbors []int32
	for _, cell := range cells {
		for _, offset := range [][2]int{{-distance, 0}, {distance, 0}, {0, -distance}, {0, distance}} {
			x, y := int(cell)%columnCount+offset[0], int(cell)/columnCount+offset[1]
			if neighbor := y*columnCount + x; x >= 0 && x < columnCount && y >= 0 && neighbor < len(s.labels) && s.labels[neighbor] == 0 {
				neighbors = append(neighbors, int32(neighbor))
			}
		}
	}
	return neighbors
}

// classifyCells fills s.counts and returns the fractions of present cells that are bright and dark.
func (s *windowSearch) classifyCells(residuals []float32) (brightRate, darkRate float64) {
	s.counts = stats.Resize(s.counts, len(residuals))
	threshold := float32(math.Log2(minFoldChange))
	var presentCount, brightCount, darkCount float64
	for cell, residual := range residuals {
		switch {
		case residual > threshold:
			s.counts[cell] = presentUnit + brightUnit
			brightCount++
		case residual < -threshold:
			s.counts[cell] = presentUnit + darkUnit
			darkCount++
		case math.IsNaN(float64(residual)):
			s.counts[cell] = 0
			continue
		default:
			s.counts[cell] = presentUnit
		}
		presentCount++
	}
	return brightCount / presentCount, darkCount / presentCount
}

func (s *windowSearch) setThresholds(minLogRatio, brightRate, darkRate float64) {
	for n := range s.criticalCounts {
		s.criticalCounts[n].bright = computeCriticalCount(n, brightRate, minLogRatio)
		s.criticalCounts[n].dark = computeCriticalCount(n, darkRate, minLogRatio)
	}
}

// computeCriticalCount returns the smallest majority of n cells whose binomial
// log-likelihood ratio against nullRate reaches minLogRatio, or n+1 if there is none.
func computeCriticalCount(n int, nullRate, minLogRatio float64) uint16 {
	nullRate = max(nullRate, minNullRate)
	for count := n/2 + 1; count <= n; count++ {
		rate := float64(count) / float64(n)
		logRatio := float64(count) * math.Log(rate/nullRate)
		if count < n {
			logRatio += float64(n-count) * math.Log((1-rate)/(1-nullRate))
		}
		if rate > nullRate && logRatio >= minLogRatio {
			return uint16(count)
		}
	}
	return uint16(n + 1)
}

func (s *windowSearch) classifyWindow(window windowCounts) int8 {
	// The fast path for nearly all windows: even at minNullRate, no critical count is below 8.
	if window&^(countMask+7*brightUnit+7*darkUnit) == 0 {
		return 0
	}
	critical := s.criticalCounts[window&countMask]
	if uint16(window>>countBits&countMask) >= critical.bright {
		return 1
	}
	if uint16(window>>(2*countBits)) >= critical.dark {
		return -1
	}
	return 0
}

func (s *windowSearch) slideSquare(columnCount, rowCount, side int) {
	radius := side / 2
	s.columnSums = stats.Resize(s.columnSums, columnCount+2*side)
	clear(s.columnSums)
	for y := -radius; y < rowCount; y++ {
		moveWindow(s.columnSums, s.counts, columnCount, y+radius, side, y-radius-1, side)
		if y < 0 {
			continue
		}
		var window windowCounts
		for x := -radius; x < columnCount; x++ {
			window += s.columnSums[side+x+radius] - s.columnSums[side+x-radius-1]
			if label := s.classifyWindow(window); label != 0 && x >= 0 {
				s.labels[y*columnCount+x] = label
			}
		}
	}
}

// slideLines covers all directions. Lines within 45° of the horizontal are steep on the transposed chip.
func (s *windowSearch) slideLines(line lineWindow, columnCount, rowCount int) {
	s.slideSteepLines(lineWindow{line.length, line.slopeCount, 0}, s.counts, s.labels, columnCount, rowCount)
	s.transposedCounts, s.transposedLabels = stats.Resize(s.transposedCounts, len(s.labels)), stats.Resize(s.transposedLabels, len(s.labels))
	transpose(s.transposedCounts, s.counts, columnCount, rowCount)
	transpose(s.transposedLabels, s.labels, columnCount, rowCount)
	s.slideSteepLines(line, s.transposedCounts, s.transposedLabels, rowCount, columnCount)
	transpose(s.labels, s.transposedLabels, rowCount, columnCount)
}

// slideSteepLines covers the lines within 45° of the vertical. A shear of the rows turns the lines of one slope into columns.
func (s *windowSearch) slideSteepLines(line lineWindow, counts []windowCounts, labels []int8, columnCount, rowCount int) {
	radius := line.length / 2
	s.columnSums = stats.Resize(s.columnSums, columnCount+2*rowCount)
	for step := range line.slopeCount + 1 {
		slope := 2*float64(step)/float64(line.slopeCount) - 1
		if math.Abs(slope) < line.minSlope {
			continue
		}
		getShift := func(y int) int { return rowCount + int(math.Round(slope*float64(y))) }
		clear(s.columnSums)
		for y := -radius; y < rowCount; y++ {
			moveWindow(s.columnSums, counts, columnCount, y+radius, getShift(y+radius), y-radius-1, getShift(y-radius-1))
			if y < 0 {
				continue
			}
			row := labels[y*columnCount:][:columnCount]
			for x, window := range s.columnSums[getShift(y):][:columnCount] {
				if label := s.classifyWindow(window); label != 0 {
					row[x] = label
				}
			}
		}
	}
}

// moveWindow adds addedRow to sums and subtracts removedRow, each at its own shift. It ignores rows outside the chip.
func moveWindow(sums, counts []windowCounts, columnCount, addedRow, addedShift, removedRow, removedShift int) {
	if addedRow*columnCount < len(counts) {
		shifted := sums[addedShift:][:columnCount]
		for x, count := range counts[addedRow*columnCount:][:columnCount] {
			shifted[x] += count
		}
	}
	if removedRow >= 0 {
		shifted := sums[removedShift:][:columnCount]
		for x, count := range counts[removedRow*columnCount:][:columnCount] {
			shifted[x] -= count
		}
	}
}

func transpose[T any](dst, src []T, columnCount, rowCount int) {
	for y := range rowCount {
		for x, value := range src[y*columnCount:][:columnCount] {
			dst[x*rowCount+y] = value
		}
	}
}
