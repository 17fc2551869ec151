package vec

import "psaa/goengine/internal/processor"

func listWideKernels() (supported []kernels) {
	elementwise := elementwiseKernels{logAVX2, expAVX2, sqrtAVX2, affineAVX2, clampAVX2, addAVX2, subAVX2, mulAVX2, divAVX2, addProductAVX2, addScaledAVX2, dotAVX2}
	if processor.AVX2 {
		supported = append(supported, kernels{
			"AVX2", elementwise,
			networkKernels{expProductChannelsAVX2, adamAVX2, multiplyMatrixAVX2, readoutForwardAVX2, readoutBackwardAVX2, scanForwardAVX2, scanBackwardAVX2},
		})
	}
	if processor.AVX512 {
		supported = append(supported, kernels{
			"AVX-512", elementwise,
			networkKernels{expProductChannelsAVX512, adamAVX512, multiplyMatrixAVX512, readoutForwardAVX512, readoutBackwardAVX512, scanForwardAVX512, scanBackwardAVX512},
		})
	}
	return supported
}

//go:noescape
func logAVX2(dst, src []float32)

//go:noescape
func expAVX2(dst, src []float32)

//go:noescape
func sqrtAVX2(dst, src []float32)

//go:noescape
func affineAVX2(dst, src []float32, scale, offset float32)

//go:noescape
func clampAVX2(dst, src []float32, low, high float32)

//go:noescape
func addAVX2(dst, a, b []float32)

//go:noescape
func subAVX2(dst, a, b []float32)

//go:noescape
func mulAVX2(dst, a, b []float32)

//go:noescape
func divAVX2(dst, a, b []float32)

//go:noescape
func addProductAVX2(dst, a, b []float32)

//go:noescape
func addScaledAVX2(dst, src []float32, scale float32)

//go:noescape
func dotAVX2(a, b []float32) float32

//go:noescape
func expProductChannelsAVX2(dst, src []Units)

//go:noescape
func adamAVX2(value, gradient, mean, square []Units, step *AdamStep)

//go:noescape
func multiplyMatrixAVX2(dst []Units, a []float32, rowStride, depthStride int, b []Units)

//go:noescape
func readoutForwardAVX2(dst []float32, hidden []Units, weights *Readout)

//go:noescape
func readoutBackwardAVX2(hidden []Units, upstream []float32, weights, gradient *Readout)

//go:noescape
func scanForwardAVX2(s *Scan, tables *Tables)

//go:noescape
func scanBackwardAVX2(s *Scan, tables, gradient *Tables)

//go:noescape
func expProductChannelsAVX512(dst, src []Units)

//go:noescape
func adamAVX512(value, gradient, mean, square []Units, step *AdamStep)

//go:noescape
func multiplyMatrixAVX512(dst []Units, a []float32, rowStride, depthStride int, b []Units)

//go:noescape
func readoutForwardAVX512(dst []float32, hidden []Units, weights *Readout)

//go:noescape
func readoutBackwardAVX512(hidden []Units, upstream []float32, weights, gradient *Readout)

//go:noescape
func scanForwardAVX512(s *Scan, tables *Tables)

//go:noescape
func scanBackwardAVX512(s *Scan, tables, gradient *Tables)
