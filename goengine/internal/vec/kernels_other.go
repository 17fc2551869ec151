//go:build !amd64 && !arm64

package vec

func listVectorKernels() []kernels { return nil }
