//go:build !amd64 && !arm64

package fold

func listVectorImplementations() []implementation { return nil }
