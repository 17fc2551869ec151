package report

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"math"
)

// With missingColor, the levels fit in four bits per pixel.
const colorLevelCount = 15

var missingColor = color.RGBA{0xb4, 0xb4, 0xb4, 0xff}

// colorScale maps log2 ratios to colors, identically on every chip.
type colorScale struct {
	Title     string
	low, high float64
	palette   color.Palette
}

// The scales are safe for red-green color blindness.
var (
	intensityScale = newColorScale("Intensity over the chip's median", -1.5, 2,
		color.RGBA{8, 8, 40, 255}, color.RGBA{38, 62, 120, 255}, color.RGBA{50, 140, 160, 255}, color.RGBA{190, 210, 130, 255}, color.RGBA{255, 250, 205, 255})
	residualScale = newColorScale("Observed over expected", -1.4, 1.4,
		color.RGBA{12, 50, 120, 255}, color.RGBA{90, 155, 210, 255}, color.RGBA{248, 248, 246, 255}, color.RGBA{240, 150, 60, 255}, color.RGBA{140, 45, 4, 255})
	countScale = newColorScale("Sets per bin", -1, 7,
		color.RGBA{255, 255, 255, 255}, color.RGBA{150, 185, 220, 255}, color.RGBA{70, 130, 190, 255}, color.RGBA{20, 75, 140, 255}, color.RGBA{8, 30, 80, 255})
)

func newColorScale(title string, low, high float64, stops ...color.RGBA) *colorScale {
	s := &colorScale{Title: title, low: low, high: high}
	for level := range colorLevelCount {
		position := float64(level*(len(stops)-1)) / (colorLevelCount - 1)
		from, to, fraction := stops[int(position)], stops[int(math.Ceil(position))], position-math.Floor(position)
		interpolate := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + fraction*(float64(b)-float64(a)))) }
		s.palette = append(s.palette, color.RGBA{interpolate(from.R, to.R), interpolate(from.G, to.G), interpolate(from.B, to.B), 0xff})
	}
	s.palette = append(s.palette, missingColor)
	return s
}

func (s *colorScale) quantize(value float64) uint8 {
	if math.IsNaN(value) {
		return colorLevelCount
	}
	return uint8(min(max(math.Round((colorLevelCount-1)*(value-s.low)/(s.high-s.low)), 0), colorLevelCount-1))
}

func (s *colorScale) encodePNG(width, height int, getValue func(x, y int) float64) (template.URL, error) {
	raster := image.NewPaletted(image.Rect(0, 0, width, height), s.palette)
	for i := range raster.Pix {
		raster.Pix[i] = s.quantize(getValue(i%width, i/width))
	}
	var encoded bytes.Buffer
	err := png.Encode(&encoded, raster)
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(encoded.Bytes())), err
}

type swatch struct{ Color, Label string }

// ListSwatches lists the levels, with a label at each power of two.
func (s *colorScale) ListSwatches() []swatch {
	legend := make([]swatch, colorLevelCount)
	for level := range legend {
		c := s.palette[level].(color.RGBA)
		legend[level].Color = fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
	}
	for power := math.Ceil(s.low); power <= s.high; power++ {
		legend[s.quantize(power)].Label = fmt.Sprintf("×%g", math.Exp2(power))
	}
	return legend
}
