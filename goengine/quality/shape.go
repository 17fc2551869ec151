package quality

import "math"

// findComponents returns the connected components of the cells with the given label.
// Connectivity is between tiles, which bridges the gaps that noise leaves.
func findComponents(labels []int8, label int8, columnCount, rowCount int) [][]int32 {
	const tileSide = 10
	tileColumnCount, tileRowCount := (columnCount+tileSide-1)/tileSide, (rowCount+tileSide-1)/tileSide
	tiles := make([][]int32, tileColumnCount*tileRowCount)
	for cell := range labels {
		if labels[cell] == label {
			tile := cell/columnCount/tileSide*tileColumnCount + cell%columnCount/tileSide
			tiles[tile] = append(tiles[tile], int32(cell))
		}
	}
	var components [][]int32
	for seed := range tiles {
		var cells []int32
		for queue := []int{seed}; len(queue) > 0; queue = queue[1:] {
			tile := queue[0]
			if tiles[tile] == nil {
				continue
			}
			cells, tiles[tile] = append(cells, tiles[tile]...), nil
			for y := max(tile/tileColumnCount-1, 0); y <= min(tile/tileColumnCount+1, tileRowCount-1); y++ {
				for x := max(tile%tileColumnCount-1, 0); x <= min(tile%tileColumnCount+1, tileColumnCount-1); x++ {
					queue = append(queue, y*tileColumnCount+x)
				}
			}
		}
		if cells != nil {
			components = append(components, cells)
		}
	}
	return components
}

// fitShape fits a bounding rectangle along the principal axis of cells, and classifies it.
func fitShape(cells []int32, columnCount, rowCount int) Artefact {
	const maxScratchWidth = 20 // on average; a wider band, as along an edge, is a patch
	getCoordinates := func(cell int32) (x, y float64) {
		return float64(int(cell) % columnCount), float64(int(cell) / columnCount)
	}
	n := float64(len(cells))
	var sumX, sumY, sumXX, sumXY, sumYY float64
	for _, cell := range cells {
		x, y := getCoordinates(cell)
		sumX, sumY, sumXX, sumXY, sumYY = sumX+x, sumY+y, sumXX+x*x, sumXY+x*y, sumYY+y*y
	}
	angle := math.Atan2(2*(sumXY-sumX*sumY/n), sumXX-sumX*sumX/n-sumYY+sumY*sumY/n) / 2
	sin, cos := math.Sincos(angle)
	lower, upper := Point{math.Inf(1), math.Inf(1)}, Point{math.Inf(-1), math.Inf(-1)}
	const edgeWidth = 6 // the border holds no probes
	mirrorFactor := Point{1, 1}
	for _, cell := range cells {
		x, y := getCoordinates(cell)
		if min(x, float64(columnCount-1)-x) < edgeWidth {
			mirrorFactor.X = 2
		}
		if min(y, float64(rowCount-1)-y) < edgeWidth {
			mirrorFactor.Y = 2
		}
		major, minor := x*cos+y*sin, y*cos-x*sin
		lower, upper = Point{min(lower.X, major), min(lower.Y, minor)}, Point{max(upper.X, major), max(upper.Y, minor)}
	}
	major, minor := (lower.X+upper.X)/2, (lower.Y+upper.Y)/2
	a := Artefact{
		CellCount: len(cells), CellFraction: n / float64(columnCount*rowCount), Shape: Patch, cells: cells,
		Center: Point{major*cos - minor*sin, major*sin + minor*cos}, Length: upper.X - lower.X + 1, Width: upper.Y - lower.Y + 1, Angle: angle,
	}
	a.untruncatedFraction = a.CellFraction * mirrorFactor.X * mirrorFactor.Y
	switch {
	case a.Length > 4*a.Width && n < maxScratchWidth*a.Length:
		a.Shape = Scratch
	case 3*n < a.Length*a.Width:
		a.Shape = Smear
	}
	return a
}
