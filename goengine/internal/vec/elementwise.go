package vec

import "math"

// The functions of this file accept any length, and dst may be one of the inputs.

// Log sets dst to the natural logarithms of src, which must be positive, finite and normal.
func Log(dst, src []float32) {
	n := truncateLength(len(src))
	active.log(dst[:n], src[:n])
	logGo(dst[n:], src[n:])
}

func logGo(dst, src []float32) {
	for i, x := range src {
		dst[i] = float32(math.Log(float64(x)))
	}
}

// ExpLimit bounds the arguments of Exp, so that its results are finite and positive.
const ExpLimit = 30

// Exp sets dst to the exponentials of src, clamped to ±ExpLimit.
func Exp(dst, src []float32) {
	n := truncateLength(len(src))
	active.exp(dst[:n], src[:n])
	expGo(dst[n:], src[n:])
}

func expGo(dst, src []float32) {
	for i, x := range src {
		dst[i] = float32(math.Exp(float64(min(max(x, -ExpLimit), ExpLimit))))
	}
}

// Add sets dst to a + b.
func Add(dst, a, b []float32) {
	n := truncateLength(len(a))
	active.add(dst[:n], a[:n], b[:n])
	addGo(dst[n:], a[n:], b[n:])
}

func addGo(dst, a, b []float32) {
	for i := range a {
		dst[i] = a[i] + b[i]
	}
}

// AddScaled adds scale * src to dst.
func AddScaled(dst, src []float32, scale float32) {
	n := truncateLength(len(src))
	active.addScaled(dst[:n], src[:n], scale)
	addScaledGo(dst[n:], src[n:], scale)
}

func addScaledGo(dst, src []float32, scale float32) {
	for i, x := range src {
		dst[i] += scale * x
	}
}

// Sub sets dst to a - b.
func Sub(dst, a, b []float32) {
	n := truncateLength(len(a))
	active.sub(dst[:n], a[:n], b[:n])
	subGo(dst[n:], a[n:], b[n:])
}

func subGo(dst, a, b []float32) {
	for i := range a {
		dst[i] = a[i] - b[i]
	}
}

// Mul sets dst to a * b.
func Mul(dst, a, b []float32) {
	n := truncateLength(len(a))
	active.mul(dst[:n], a[:n], b[:n])
	mulGo(dst[n:], a[n:], b[n:])
}

func mulGo(dst, a, b []float32) {
	for i := range a {
		dst[i] = a[i] * b[i]
	}
}

// Div sets dst to a / b.
func Div(dst, a, b []float32) {
	n := truncateLength(len(a))
	active.div(dst[:n], a[:n], b[:n])
	divGo(dst[n:], a[n:], b[n:])
}

func divGo(dst, a, b []float32) {
	for i := range a {
		dst[i] = a[i] / b[i]
	}
}

// AddProduct adds a * b to dst.
func AddProduct(dst, a, b []float32) {
	n := truncateLength(len(a))
	active.addProduct(dst[:n], a[:n], b[:n])
	addProductGo(dst[n:], a[n:], b[n:])
}

func addProductGo(dst, a, b []float32) {
	for i := range a {
		dst[i] += a[i] * b[i]
	}
}

// Affine sets dst to scale * src + offset.
func Affine(dst, src []float32, scale, offset float32) {
	n := truncateLength(len(src))
	active.affine(dst[:n], src[:n], scale, offset)
	affineGo(dst[n:], src[n:], scale, offset)
}

func affineGo(dst, src []float32, scale, offset float32) {
	for i, x := range src {
		dst[i] = scale*x + offset
	}
}

// Clamp limits src, which must not contain NaN, to [low, high].
func Clamp(dst, src []float32, low, high float32) {
	n := truncateLength(len(src))
	active.clamp(dst[:n], src[:n], low, high)
	clampGo(dst[n:], src[n:], low, high)
}

func clampGo(dst, src []float32, low, high float32) {
	for i, x := range src {
		dst[i] = min(max(x, low), high)
	}
}

// Sqrt sets dst to the square roots of src.
func Sqrt(dst, src []float32) {
	n := truncateLength(len(src))
	active.sqrt(dst[:n], src[:n])
	sqrtGo(dst[n:], src[n:])
}

func sqrtGo(dst, src []float32) {
	for i, x := range src {
		dst[i] = sqrt32(x)
	}
}

// Dot returns the inner product of a and b.
func Dot(a, b []float32) float32 {
	const dotBlockLength = 4 * Width
	n := len(a) &^ (dotBlockLength - 1)
	return active.dot(a[:n], b[:n]) + dotGo(a[n:], b[n:])
}

func dotGo(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func sqrt32(x float32) float32 { return float32(math.Sqrt(float64(x))) }
