package vec

// UnitCount is the width of a dense layer.
const UnitCount = 2 * Width

// Units holds one value for each unit of a dense layer.
type Units = [UnitCount]float32

// rowBlockSize is the number of rows that the matrix kernels compute together.
const rowBlockSize = 4

// MultiplyMatrix sets dst to the matrix product a·b, where element (i, k) of a is at i*rowStride + k*depthStride.
// len(dst) must be a positive multiple of 4, and b must not be empty.
func MultiplyMatrix(dst []Units, a []float32, rowStride, depthStride int, b []Units) {
	if len(dst) == 0 || len(b) == 0 || len(dst)%rowBlockSize != 0 {
		panic("vec: invalid shape in MultiplyMatrix")
	}
	active.multiplyMatrix(dst, a[:(len(dst)-1)*rowStride+(len(b)-1)*depthStride+1], rowStride, depthStride, b)
}

func multiplyMatrixGo(dst []Units, a []float32, rowStride, depthStride int, b []Units) {
	for i := range dst {
		// Eight accumulators fit in registers.
		for half := 0; half < UnitCount; half += Width {
			var s0, s1, s2, s3, s4, s5, s6, s7 float32
			for k := range b {
				x, row := a[i*rowStride+k*depthStride], (*Lanes)(b[k][half:])
				s0, s1, s2, s3 = s0+x*row[0], s1+x*row[1], s2+x*row[2], s3+x*row[3]
				s4, s5, s6, s7 = s4+x*row[4], s5+x*row[5], s6+x*row[6], s7+x*row[7]
			}
			*(*Lanes)(dst[i][half:]) = Lanes{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}

// Readout is an output layer that maps each unit h to Linear·h + Nonlinear·(sqrt(h²+1) - 1).
// This pseudo-Huber activation is smooth, so training does not amplify rounding errors.
type Readout struct{ Linear, Nonlinear Units }

// Forward sets dst[i] to the sum over the units of hidden[i].
func (r *Readout) Forward(dst []float32, hidden []Units) {
	active.readoutForward(dst[:len(hidden)], hidden, r)
}

func readoutForwardGo(dst []float32, hidden []Units, weights *Readout) {
	for i := range hidden {
		var sum float32
		for u, h := range &hidden[i] {
			sum += weights.Linear[u]*h + weights.Nonlinear[u]*(sqrt32(h*h+1)-1)
		}
		dst[i] = sum
	}
}

// Backward propagates upstream, the gradient of Forward's results.
// It adds to gradient, and replaces each hidden value by its gradient.
func (r *Readout) Backward(hidden []Units, upstream []float32, gradient *Readout) {
	active.readoutBackward(hidden, upstream[:len(hidden)], r, gradient)
}

func readoutBackwardGo(hidden []Units, upstream []float32, weights, gradient *Readout) {
	for i, g := range upstream {
		for u, h := range &hidden[i] {
			root := sqrt32(h*h + 1)
			gradient.Linear[u] += g * h
			gradient.Nonlinear[u] += g * (root - 1)
			hidden[i][u] = g * (weights.Linear[u] + weights.Nonlinear[u]*h/root)
		}
	}
}
