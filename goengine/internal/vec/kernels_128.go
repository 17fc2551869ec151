//go:build amd64 || arm64

package vec

import "psaa/goengine/internal/processor"

func listVectorKernels() []kernels {
	if !processor.Vector128 {
		return nil
	}
	return append([]kernels{{
		"128-bit",
		elementwiseKernels{log128, exp128, sqrt128, affine128, clamp128, add128, sub128, mul128, div128, addProduct128, addScaled128, dot128},
		networkKernels{expProductChannels128, adam128, multiplyMatrix128, readoutForward128, readoutBackward128, scanForward128, scanBackward128},
	}}, listWideKernels()...)
}

//go:noescape
func log128(dst, src []float32)

//go:noescape
func exp128(dst, src []float32)

//go:noescape
func sqrt128(dst, src []float32)

//go:noescape
func affine128(dst, src []float32, scale, offset float32)

//go:noescape
func clamp128(dst, src []float32, low, high float32)

//go:noescape
func add128(dst, a, b []float32)

//go:noescape
func sub128(dst, a, b []float32)

//go:noescape
func mul128(dst, a, b []float32)

//go:noescape
func div128(dst, a, b []float32)

//go:noescape
func addProduct128(dst, a, b []float32)

//go:noescape
func addScaled128(dst, src []float32, scale float32)

//go:noescape
func dot128(a, b []float32) float32

//go:noescape
func expProductChannels128(dst, src []Units)

//go:noescape
func adam128(value, gradient, mean, square []Units, step *AdamStep)

//go:noescape
func multiplyMatrix128(dst []Units, a []float32, rowStride, depthStride int, b []Units)

//go:noescape
func readoutForward128(dst []float32, hidden []Units, weights *Readout)

//go:noescape
func readoutBackward128(hidden []Units, upstream []float32, weights, gradient *Readout)

//go:noescape
func scanForward128(s *Scan, tables *Tables)

//go:noescape
func scanBackward128(s *Scan, tables, gradient *Tables)
