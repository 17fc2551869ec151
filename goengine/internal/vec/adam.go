package vec

// AdamStep holds the hyperparameters of one step of Adam (Kingma and Ba 2015).
type AdamStep struct {
	LearningRate             Units
	L2Penalty                Units   // this multiple of each value is added to its gradient
	MeanUpdate, SquareUpdate float32 // 1 - beta1 and 1 - beta2
	Epsilon                  float32
}

// Apply updates value and the moment estimates mean and square, and clears gradient.
func (s *AdamStep) Apply(value, gradient, mean, square []Units) {
	n := len(value)
	active.adam(value, gradient[:n], mean[:n], square[:n], s)
}

func adamGo(value, gradient, mean, square []Units, step *AdamStep) {
	for i := range value {
		v, m, s := &value[i], &mean[i], &square[i]
		for u, g := range &gradient[i] {
			g += step.L2Penalty[u] * v[u]
			m[u] += step.MeanUpdate * (g - m[u])
			s[u] += step.SquareUpdate * (g*g - s[u])
			v[u] -= step.LearningRate[u] * m[u] / (sqrt32(s[u]) + step.Epsilon)
		}
	}
	clear(gradient)
}
