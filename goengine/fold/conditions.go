package fold

import (
	"errors"
	"fmt"
	"math"
)

// Conditions are a temperature in Celsius and concentrations in mol/L.
type Conditions struct{ Temperature, Sodium, Magnesium float64 }

// Standard holds the hybridization conditions of a GeneChip.
var Standard = Conditions{Temperature: 45, Sodium: 1}

// The limits also catch values given in kelvin or in mmol/L.
const (
	maxTemperature = 100
	maxSodium      = 5
	maxMagnesium   = 1
)

func (c Conditions) validate() error {
	isInRange := func(value, limit float64) bool { return value >= 0 && value <= limit }
	switch {
	case !isInRange(c.Temperature, maxTemperature):
		return fmt.Errorf("temperature is %g; it must be from 0 to %d degrees Celsius", c.Temperature, maxTemperature)
	case !isInRange(c.Sodium, maxSodium):
		return fmt.Errorf("sodium is %g; it must be from 0 to %d mol/L (50 mM is 0.05)", c.Sodium, maxSodium)
	case !isInRange(c.Magnesium, maxMagnesium):
		return fmt.Errorf("magnesium is %g; it must be from 0 to %d mol/L (2 mM is 0.002)", c.Magnesium, maxMagnesium)
	case c.Sodium == 0 && c.Magnesium == 0:
		return errors.New("sodium is 0; it must be above 0 mol/L unless there is magnesium")
	}
	return nil
}

// scale converts tabulated energies to a set of conditions.
type scale struct {
	temperatureRatio float64 // absolute temperature relative to 37 C
	salt             float64 // kcal/mol added to one stack
}

// The float64 conversions here and in computeKcal and roundEnergy prevent fused
// multiply-adds, which would round differently on some processors.
func (c Conditions) newScale() scale {
	return scale{
		temperatureRatio: (c.Temperature + 273.15) / 310.15,
		salt:             -0.114 * math.Log(c.Sodium+float64(3.3*math.Sqrt(c.Magnesium))),
	}
}

// computeKcal returns the free energy of a term whose salt correction is that of stackCount stacks.
func (s scale) computeKcal(t thermo, stackCount float64) float64 {
	return float64(s.temperatureRatio*(t.dG37+float64(stackCount*s.salt))) + float64((1-s.temperatureRatio)*t.dH)
}

const unitsPerKcal = 1000

func roundEnergy(kcal float64) int32 { return int32(math.Floor(float64(unitsPerKcal*kcal) + 0.5)) }
