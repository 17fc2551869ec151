package quality

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// generateResiduals returns Gaussian noise plus getShift(x, y), with a tenth of the cells missing.
func generateResiduals(random *rand.Rand, columnCount, rowCount int, sd float64, getShift func(x, y float64) float64) []float32 {
	residuals := make([]float32, columnCount*rowCount)
	for cell := range residuals {
		residuals[cell] = float32(sd*random.NormFloat64() + getShift(float64(cell%columnCount), float64(cell/columnCount)))
		if random.IntN(10) == 0 {
			residuals[cell] = float32(math.NaN())
		}
	}
	return residuals
}

func TestNoiseHasNoArtefacts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var s windowSearch
	for _, shape := range [][2]int{{300, 200}, {1, 50}, {50, 1}, {3, 3}, {20, 400}} {
		for _, sd := range []float64{0, 0.2, 0.7, 2} {
			if actual := s.findArtefacts(generateResiduals(random, shape[0], shape[1], sd, func(_, _ float64) float64 { return 0 }), shape[0], shape[1], limitsWithoutSequences.regionFoldChange); actual != nil {
				t.Errorf("%v, sd %g: %v", shape, sd, actual)
			}
		}
	}
}

func TestScratchesAreDetectedAtEveryAngle(t *testing.T) {
	const columnCount, rowCount, length = 260, 180, 120
	random := rand.New(rand.NewPCG(2, 2))
	var s windowSearch
	for degrees := 0.0; degrees < 180; degrees += 7.5 {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		actual := s.findArtefacts(generateResiduals(random, columnCount, rowCount, 0.25, func(x, y float64) float64 {
			if x, y = x-170.3, y-80.3; math.Abs(x*cos+y*sin) < length/2 && math.Abs(y*cos-x*sin) < 1 {
				return -1.5
			}
			return 0
		}), columnCount, rowCount, limitsInBatch.regionFoldChange)
		if len(actual) != 1 {
			t.Errorf("%g°: artefacts = %+v", degrees, actual)
			continue
		}
		a := actual[0]
		if a.Shape != Scratch || !a.IsSevere() || a.FoldChange > 0.5 || math.Hypot(a.Center.X-170, a.Center.Y-80) > 8 ||
			math.Abs(a.Length-length) > 20 || math.Abs(math.Sin(a.Angle)*cos-math.Cos(a.Angle)*sin) > 0.05 {
			t.Errorf("%g°: artefacts = %+v", degrees, a)
		}
	}
}

func TestShapeAndSeverity(t *testing.T) {
	const columnCount, rowCount = 300, 400
	getRadius := func(x, y float64) float64 { return math.Hypot(x-60, y-340) }
	getStep := func(isInside bool, foldChange float64) float64 {
		if isInside {
			return math.Log2(foldChange)
		}
		return 0
	}
	for _, test := range []struct {
		name     string
		getShift func(x, y float64) float64
		shape    Shape
		isSevere bool
	}{
		{"weak and sharp-edged", func(x, y float64) float64 { return getStep(getRadius(x, y) < 20, 1.8) }, Patch, true},
		{"weak and soft-edged", func(x, y float64) float64 { return 0.9 * math.Exp(-math.Pow(getRadius(x, y)/20, 2)) }, Patch, false},
		{"very weak", func(x, y float64) float64 { return getStep(getRadius(x, y) < 50, 1.2) }, Region, false},
		{"broad", func(x, y float64) float64 { return getStep(getRadius(x, y) < 55, 1.4) }, Region, true},
		{"strong and soft-edged", func(x, y float64) float64 { return 2.2 * math.Exp(-math.Pow(getRadius(x, y)/20, 2)) }, Patch, true},
		{"ring", func(x, y float64) float64 { return getStep(math.Abs(getRadius(x, y)-45) < 3, 3) }, Smear, true},
	} {
		actual := new(windowSearch).findArtefacts(generateResiduals(rand.New(rand.NewPCG(3, 3)), columnCount, rowCount, 0.15, test.getShift), columnCount, rowCount, limitsInBatch.regionFoldChange)
		if len(actual) != 1 || actual[0].Shape != test.shape || actual[0].IsSevere() != test.isSevere ||
			getRadius(actual[0].Center.X, actual[0].Center.Y) > 4 {
			t.Errorf("%s: artefacts = %.400s", test.name, fmt.Sprintf("%+v", actual))
		}
	}
}

func TestSeverityIsTheSameAtAnEdge(t *testing.T) {
	const side = 400
	for _, center := range []Point{{200, 200}, {0, 200}, {200, side}, {side, side}} {
		for radius, isSevere := range map[float64]bool{25: false, 50: true} {
			residuals := generateResiduals(rand.New(rand.NewPCG(4, 4)), side, side, 0.05, func(x, y float64) float64 {
				return math.Log2(1.56) * min(max((radius+20-math.Hypot(x-center.X, y-center.Y))/20, 0), 1)
			})
			actual := new(windowSearch).findArtefacts(residuals, side, side, limitsWithoutSequences.regionFoldChange)
			if len(actual) == 0 || slices.ContainsFunc(actual, Artefact.IsSevere) != isSevere {
				t.Errorf("radius %g at %v: artefacts = %.400s", radius, center, fmt.Sprintf("%+v", actual))
			}
		}
	}
}

func TestClassifyWindowFastPathIsExact(t *testing.T) {
	for n := range countMask + 1 {
		if count := int(computeCriticalCount(n, 0, minLongLineLogLikelihoodRatio)); count <= min(n, 7) {
			t.Fatalf("%d of %d cells label a window", count, n)
		}
	}
}
