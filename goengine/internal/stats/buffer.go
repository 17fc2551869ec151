package stats

// Resize returns a slice of length n that reuses buffer if its capacity suffices. The contents are unspecified.
func Resize[T any](buffer []T, n int) []T {
	if cap(buffer) < n {
		return make([]T, n)
	}
	return buffer[:n]
}
