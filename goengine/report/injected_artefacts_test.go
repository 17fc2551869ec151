package report_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image/png"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"psaa/goengine"
	"psaa/goengine/chip"
)

// injectedArtefact is a disc if it has no length, and otherwise a band.
type injectedArtefact struct{ x, y, length, width, angle, foldChange float64 }

func (p injectedArtefact) applyTo(scan chip.Intensities) {
	sin, cos := math.Sincos(p.angle)
	for cell := range scan.Values {
		x, y := float64(cell%scan.Columns)-p.x, float64(cell/scan.Columns)-p.y
		if math.Hypot(max(math.Abs(x*cos+y*sin)-p.length/2, 0), y*cos-x*sin) < p.width/2 {
			scan.Values[cell] *= p.foldChange
		}
	}
}

func TestInjectedArtefactsAreFlaggedAndVisible(t *testing.T) {
	chips := readPassingChips(t)
	engine := chips.newEngine(t, goengine.ModelNone)
	scratch := injectedArtefact{x: 230, y: 180, length: 280, width: 3, angle: 0.4, foldChange: 0.4}
	patch := injectedArtefact{x: 430, y: 470, width: 50, foldChange: 2.5}
	for _, selected := range [][]int{{0, 1, 2, 3}, {1, 2, 0}, {2, 0}, {1}} {
		t.Run(fmt.Sprint(len(selected), " chips"), func(t *testing.T) {
			f := chips.selectChips(selected...)
			scratch.applyTo(f.scans[0])
			patch.applyTo(f.scans[0])
			report := f.runReport(t, engine)
			report.requirePassed(t, 1)
			for _, p := range []injectedArtefact{scratch, patch} {
				if !p.isDescribedIn(report.getReasons(0)) {
					t.Errorf("%+v is not described in: %s", p, report.getReasons(0))
				}
				// The residuals' colors run from blue to orange.
				if redness := p.measureRedness(t, report.HTML, f.scans[0].Columns); redness*math.Copysign(1, p.foldChange-1) < 0.2 {
					t.Errorf("%+v has a redness of %.2f in the image", p, redness)
				}
			}
		})
	}
}

func TestLargeArtefactAtAnEdgeIsReportedLikeOneInside(t *testing.T) {
	chips := readPassingChips(t)
	engine := chips.newEngine(t, goengine.ModelNone)
	for _, test := range []struct {
		artefact injectedArtefact
		expected string
	}{
		{injectedArtefact{x: 320, y: 320, width: 200, foldChange: 1.45}, `^A bright (region|patch) lies at the center`},
		{injectedArtefact{x: 0, y: 320, width: 280, foldChange: 1.45}, `^A bright (region|patch) lies at the left side`},
		{injectedArtefact{x: 640, y: 0, width: 400, foldChange: 1.45}, `^A bright (region|patch) lies at the upper right`},
		{injectedArtefact{x: 320, y: 640, length: 640, width: 120, foldChange: 2.5}, `^A bright patch lies at the bottom`},
	} {
		f := chips.selectChips(0, 1, 2, 3)
		test.artefact.applyTo(f.scans[0])
		report := f.runReport(t, engine)
		report.requirePassed(t, 1)
		if reasons := report.getReasons(0); !regexp.MustCompile(test.expected).MatchString(reasons) || len(artefactPattern.FindAllString(reasons, -1)) != 1 {
			t.Errorf("%+v: reasons = %q, expected one artefact that matches %s", test.artefact, reasons, test.expected)
		}
	}
}

func TestDroppedControlsAreNoArtefacts(t *testing.T) {
	f := readPassingChips(t)
	input := goengine.Input{Batch: f.newBatch(), Annotation: goengine.AnnotationInput{Parsed: f.annotation}}
	for _, probe := range f.annotation.Probes {
		if !strings.HasPrefix(probe.Set, "AFFX") {
			input.Annotation.Subset = append(input.Annotation.Subset, probe.Set)
			continue
		}
		for _, y := range []int32{probe.PM.Y, probe.PM.Y + 1} { // as with more of each control in the first sample
			f.scans[0].Values[int(y)*f.scans[0].Columns+int(probe.PM.X)] *= 3
		}
	}
	input.Annotation.Subset = slices.Compact(input.Annotation.Subset)
	options := goengine.DefaultOptions()
	options.Model = goengine.ModelRMA
	engine, _, err := goengine.Open(t.Context(), input, options, nil)
	f.runReport(t, must(engine, err)(t)).requirePassed(t, 0)
}

var artefactPattern = regexp.MustCompile(`A (\w+) (\w+) [a-z ]+, \w+ x=(\d+), y=(\d+)(?: to x=(\d+), y=(\d+))?`)

// isDescribedIn reports whether a sentence states the artefact's sign, shape and position.
func (p injectedArtefact) isDescribedIn(reasons string) bool {
	return slices.ContainsFunc(artefactPattern.FindAllStringSubmatch(reasons, -1), func(match []string) bool {
		var x, y, pointCount float64
		for i := 3; i < len(match) && match[i] != ""; i += 2 {
			pointX, _ := strconv.ParseFloat(match[i], 64)
			pointY, _ := strconv.ParseFloat(match[i+1], 64)
			x, y, pointCount = x+pointX, y+pointY, pointCount+1
		}
		sin, cos := math.Sincos(p.angle)
		x, y = x/pointCount-p.x, y/pointCount-p.y
		const tolerance = 10
		return (match[1] == "bright") == (p.foldChange > 1) && (match[2] == "scratch") == (p.length > 0) &&
			math.Abs(x*cos+y*sin) < tolerance+p.length/2 && math.Abs(y*cos-x*sin) < tolerance
	})
}

// measureRedness returns the mean of red minus blue along the artefact, in the page's first residual image.
func (p injectedArtefact) measureRedness(t *testing.T, page []byte, columnCount int) float64 {
	source := regexp.MustCompile(`base64,([^"]+)"[^>]*alt="Residuals"`).FindSubmatch(page)[1]
	encoded := must(base64.StdEncoding.DecodeString(html.UnescapeString(string(source))))(t)
	raster := must(png.Decode(bytes.NewReader(encoded)))(t)
	scale := float64(raster.Bounds().Dx()) / float64(columnCount)
	var sum, count float64
	for offset := -10.0; offset <= 10; offset++ {
		red, _, blue, _ := raster.At(int(scale*(p.x+offset*math.Cos(p.angle))), int(scale*(p.y+offset*math.Sin(p.angle)))).RGBA()
		sum, count = sum+(float64(red)-float64(blue))/math.MaxUint16, count+1
	}
	return sum / count
}

// BenchmarkSensitivity injects a random scratch and patch, and reports the fractions that are flagged at their positions.
func BenchmarkSensitivity(b *testing.B) {
	for _, batch := range datasets {
		chips := batch.readChips(b)
		engine := chips.newEngine(b, goengine.ModelNone)
		for _, size := range slices.Compact([]int{1, min(len(chips.scans), 2), len(chips.scans)}) {
			for _, foldChange := range []float64{1.75, 2, 3} {
				b.Run(fmt.Sprintf("%s/chips=%d/fold=%g", batch.directory, size, foldChange), func(b *testing.B) {
					random := rand.New(rand.NewPCG(uint64(size)<<8+uint64(len(chips.scans)), uint64(foldChange*100)+uint64(len(batch.directory))<<16))
					counts := map[string]float64{"scratches": 0, "patches": 0, "others-flagged": 0}
					for b.Loop() {
						f := chips.selectChips(random.Perm(len(chips.scans))[:size]...)
						artefacts := generateArtefacts(random, float64(f.scans[0].Columns), foldChange)
						for _, p := range artefacts {
							p.applyTo(f.scans[0])
						}
						report := f.runReport(b, engine)
						for kind, p := range artefacts {
							if p.isDescribedIn(report.getReasons(0)) {
								counts[kind]++
							}
						}
						for _, reasons := range report.getText("reasons")[1:] {
							if artefactPattern.MatchString(reasons) {
								counts["others-flagged"]++
							}
						}
					}
					for kind, count := range counts {
						b.ReportMetric(count/float64(b.N), kind)
					}
				})
			}
		}
	}
}

func generateArtefacts(random *rand.Rand, side, foldChange float64) map[string]injectedArtefact {
	drawUniform := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	drawFoldChange := func() float64 { return []float64{foldChange, 1 / foldChange}[random.IntN(2)] }
	scratch := injectedArtefact{
		x: side * drawUniform(0.3, 0.7), y: side * drawUniform(0.3, 0.7), length: drawUniform(100, 250), width: drawUniform(2, 5),
		angle: drawUniform(0, math.Pi), foldChange: drawFoldChange(),
	}
	for {
		patch := injectedArtefact{x: side * drawUniform(0.1, 0.9), y: side * drawUniform(0.1, 0.9), width: drawUniform(25, 80), foldChange: drawFoldChange()}
		if math.Hypot(patch.x-scratch.x, patch.y-scratch.y) > (scratch.length+patch.width)/2+30 {
			return map[string]injectedArtefact{"scratches": scratch, "patches": patch}
		}
	}
}
