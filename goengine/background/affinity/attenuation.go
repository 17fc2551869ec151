package affinity

// Attenuation is the weight of a base that is paired in the probe's structure (Eq. 7).
// It falls linearly from 1 at dG = 0 to Tb at dG = Cutoff, in kcal/mol, and is constant below.
// Tb is in [0, 1] and Cutoff is negative.
type Attenuation struct{ Tb, Cutoff float64 }

// DefaultAttenuation holds the published values.
var DefaultAttenuation = Attenuation{0.35, -3.6}

// None gives every base weight 1, which is the nm model.
var None = Attenuation{1, DefaultAttenuation.Cutoff}

// computeTheta returns the weight of the paired bases of a probe that folds with free energy dG.
func (a Attenuation) computeTheta(dG float64) float64 {
	return 1 - (1-a.Tb)*computeDepth(min(dG, 0), a.Cutoff)
}

// computeDepth returns dG as a fraction of cutoff, at most 1.
func computeDepth(dG, cutoff float64) float64 {
	if dG <= cutoff {
		return 1
	}
	return dG / cutoff
}

// ListGrid returns the values that tuning evaluates, grouped by cutoff. They include DefaultAttenuation.
func ListGrid() []Attenuation {
	var grid []Attenuation
	for tenths := 4; tenths <= 80; tenths += 4 {
		for hundredths := 0; hundredths <= 100; hundredths += 5 {
			grid = append(grid, Attenuation{Tb: float64(hundredths) / 100, Cutoff: -float64(tenths) / 10})
		}
	}
	return grid
}
