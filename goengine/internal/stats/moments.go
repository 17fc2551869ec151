package stats

// Moments accumulates the raw weighted moments of one variable. The zero value is empty.
type Moments struct{ Weight, Sum, SumSquares float64 }

// Add includes x with the given weight.
func (m *Moments) Add(x, weight float64) {
	m.Weight += weight
	m.Sum += weight * x
	m.SumSquares += weight * x * x
}

// Merge includes the values of other.
func (m *Moments) Merge(other Moments) {
	m.Weight += other.Weight
	m.Sum += other.Sum
	m.SumSquares += other.SumSquares
}

// GetCenteredSumSquares returns the weighted sum of squared deviations from the mean, or NaN if m is empty.
func (m *Moments) GetCenteredSumSquares() float64 { return m.SumSquares - m.Sum*m.Sum/m.Weight }

// GetMean returns the weighted mean, or NaN if m is empty.
func (m *Moments) GetMean() float64 { return m.Sum / m.Weight }

// GetMeanVariance returns the weighted mean and population variance, or NaN if m is empty.
func (m *Moments) GetMeanVariance() (mean, variance float64) {
	mean = m.GetMean()
	return mean, m.SumSquares/m.Weight - mean*mean
}

// Covariance accumulates the raw moments of two variables. The zero value is empty.
type Covariance struct {
	X, Y        Moments
	SumProducts float64
}

// Add includes the pair (x, y) with weight 1.
func (c *Covariance) Add(x, y float64) {
	c.X.Add(x, 1)
	c.Y.Add(y, 1)
	c.SumProducts += x * y
}

// GetCovariance returns the population covariance, or NaN if c is empty.
func (c *Covariance) GetCovariance() float64 {
	return c.SumProducts/c.X.Weight - c.X.GetMean()*c.Y.GetMean()
}

// GetR2 returns the squared correlation, or 0 if c is empty or a variable is constant.
func (c *Covariance) GetR2() float64 {
	_, varianceX := c.X.GetMeanVariance()
	_, varianceY := c.Y.GetMeanVariance()
	if !(varianceX > 0 && varianceY > 0) {
		return 0
	}
	covariance := c.GetCovariance()
	return covariance * covariance / (varianceX * varianceY)
}
