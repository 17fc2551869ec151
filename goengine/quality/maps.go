package quality

import "math"

// Maps holds the downsampled images of a chip, in log2.
type Maps struct {
	Intensity  Map  // relative to the chip's median
	Residual   Map  // observed minus expected
	IsFullSize bool // false if reduced to limit the page size of a large batch
}

// Map holds the means of square blocks of cells, in row-major order.
type Map struct {
	Width, Height         int
	ColumnCount, RowCount int // the cells that the blocks cover, which may extend beyond the chip
	levels                []int8
}

const (
	maxMapSide, minMapSide = 400, 48
	mapLevelsPerOctave     = 24
	missingMapLevel        = math.MinInt8

	// maxFullSizeCount is the number of flagged chips whose maps keep maxMapSide in any batch.
	maxFullSizeCount = 24
)

// computeMapSide divides a fixed pixel budget among the chips.
func computeMapSide(chipCount int) int {
	const pixelBudget = 9 << 20
	return min(max(int(math.Sqrt(pixelBudget/float64(chipCount))), minMapSide), maxMapSide)
}

func newMap(values []float32, columnCount, rowCount, maxSide int) Map {
	blockSide := (max(columnCount, rowCount) + maxSide - 1) / maxSide
	m := Map{Width: (columnCount + blockSide - 1) / blockSide, Height: (rowCount + blockSide - 1) / blockSide}
	m.ColumnCount, m.RowCount = blockSide*m.Width, blockSide*m.Height
	m.levels = make([]int8, m.Width*m.Height)
	for i := range m.levels {
		left, top := i%m.Width*blockSide, i/m.Width*blockSide
		var sum, count float64
		for y := top; y < min(top+blockSide, rowCount); y++ {
			for _, value := range values[y*columnCount+left : y*columnCount+min(left+blockSide, columnCount)] {
				if !math.IsNaN(float64(value)) {
					sum, count = sum+float64(value), count+1
				}
			}
		}
		if m.levels[i] = missingMapLevel; count > 0 {
			m.levels[i] = int8(min(max(math.Round(mapLevelsPerOctave*sum/count), -math.MaxInt8), math.MaxInt8))
		}
	}
	return m
}

// GetValue returns the mean of the block at x, y, or NaN if all its values are missing.
func (m Map) GetValue(x, y int) float64 {
	if level := m.levels[y*m.Width+x]; level != missingMapLevel {
		return float64(level) / mapLevelsPerOctave
	}
	return math.NaN()
}
