// Package vec provides float32 vector kernels. Each has a reference implementation in Go,
// which defines it, and generated assembly that agrees with it to rounding error.
package vec

// Width is the number of lanes in a vector.
const Width = 8

// Lanes is one vector.
type Lanes = [Width]float32

// PadLength rounds n up to a multiple of Width.
func PadLength(n int) int { return (n + Width - 1) &^ (Width - 1) }

// truncateLength rounds n down to a multiple of Width.
func truncateLength(n int) int { return n &^ (Width - 1) }

//go:generate go run -C ../kernelgen . vec ../vec

// kernels is one implementation. Its functions rely on the length checks of the exported wrappers.
type kernels struct {
	name string
	elementwiseKernels
	networkKernels
}

type elementwiseKernels struct {
	log, exp, sqrt                 func(dst, src []float32)
	affine, clamp                  func(dst, src []float32, first, second float32)
	add, sub, mul, div, addProduct func(dst, a, b []float32)
	addScaled                      func(dst, src []float32, scale float32)
	dot                            func(a, b []float32) float32
}

type networkKernels struct {
	expProductChannels func(dst, src []Units)
	adam               func(value, gradient, mean, square []Units, step *AdamStep)
	multiplyMatrix     func(dst []Units, a []float32, rowStride, depthStride int, b []Units)
	readoutForward     func(dst []float32, hidden []Units, weights *Readout)
	readoutBackward    func(hidden []Units, upstream []float32, weights, gradient *Readout)
	scanForward        func(s *Scan, tables *Tables)
	scanBackward       func(s *Scan, tables, gradient *Tables)
}

var reference = kernels{
	"reference",
	elementwiseKernels{logGo, expGo, sqrtGo, affineGo, clampGo, addGo, subGo, mulGo, divGo, addProductGo, addScaledGo, dotGo},
	networkKernels{expProductChannelsGo, adamGo, multiplyMatrixGo, readoutForwardGo, readoutBackwardGo, scanForwardGo, scanBackwardGo},
}

// available lists the implementations that this processor supports, the fastest last.
var available = append([]kernels{reference}, listVectorKernels()...)

var active = available[len(available)-1]
