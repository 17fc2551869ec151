package vec

func listWideKernels() []kernels { return nil }
