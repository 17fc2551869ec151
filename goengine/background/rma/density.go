package rma

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

const gridSize = 1 << 14

// kernelDensity reproduces R's density() with an Epanechnikov kernel on 16,384 points.
// As in R, the bins and the kernel have slightly different spacings, and RMA's results depend on that.
type kernelDensity struct {
	mass       [gridSize + 1]float64
	prefixSums [gridSize + 1][3]float64 // of mass, j*mass and j²*mass
}

// findMode returns the first maximum of the density of sorted.
func (d *kernelDensity) findMode(sorted []float64) float64 {
	n := float64(len(sorted))
	scale := stat.StdDev(sorted, nil)
	if iqr := interpolateAt(sorted, 0.75*(n-1)) - interpolateAt(sorted, 0.25*(n-1)); iqr > 0 {
		scale = min(scale, iqr/1.34)
	}
	bandwidth := 0.9 * scale * math.Pow(n, -0.2)
	minValue, maxValue := sorted[0], sorted[len(sorted)-1]
	if !(bandwidth > 0) {
		return minValue
	}
	low, high := minValue-7*bandwidth, maxValue+7*bandwidth
	binWidth := (high - low) / (gridSize - 1)
	d.binValues(sorted, low, binWidth)
	d.convolveKernel(bandwidth * math.Sqrt(5) / (2 * (high - low) / (2*gridSize - 1)))

	from, to := minValue-3*bandwidth, maxValue+3*bandwidth
	mode, maxDensity := from, math.Inf(-1)
	for i := range gridSize {
		x := from + float64(i)*(to-from)/(gridSize-1)
		if density := interpolateAt(d.mass[:gridSize], (x-low)/binWidth); density > maxDensity {
			mode, maxDensity = x, density
		}
	}
	return mode
}

// binValues splits each value linearly between the two adjacent grid points.
func (d *kernelDensity) binValues(sorted []float64, low, binWidth float64) {
	clear(d.mass[:])
	for start := 0; start < len(sorted); {
		end := start + 1
		for end < len(sorted) && sorted[end] == sorted[start] {
			end++
		}
		position := (sorted[start] - low) / binWidth
		index, count := int(position), float64(end-start)
		fraction := position - float64(index)
		d.mass[index] += count * (1 - fraction)
		d.mass[index+1] += count * fraction
		start = end
	}
}

// convolveKernel convolves mass with 1 - (distance/radius)².
// The kernel is a polynomial, so prefix sums yield each point in constant time.
func (d *kernelDensity) convolveKernel(radius float64) {
	for j, mass := range d.mass[:gridSize] {
		previous, x := d.prefixSums[j], float64(j)
		d.prefixSums[j+1] = [3]float64{previous[0] + mass, previous[1] + x*mass, previous[2] + x*x*mass}
	}
	width := int(radius)
	for i := range gridSize {
		from, to, x := &d.prefixSums[max(i-width, 0)], &d.prefixSums[min(i+width+1, gridSize)], float64(i)
		mass := to[0] - from[0]
		d.mass[i] = mass - (to[2]-from[2]-2*x*(to[1]-from[1])+x*x*mass)/(radius*radius)
	}
}

// interpolateAt interpolates values linearly at a fractional index.
func interpolateAt(values []float64, index float64) float64 {
	low := min(int(index), len(values)-1)
	high := min(low+1, len(values)-1)
	return values[low] + (index-float64(low))*(values[high]-values[low])
}
