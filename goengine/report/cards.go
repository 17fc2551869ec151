package report

import (
	"html/template"
	"math"
	"slices"

	"psaa/goengine/quality"
)

// row is one chip as the page shows it: a line of each table, and a card with its images.
type row struct {
	*quality.Chip
	Number  int // from 1, in the batch
	Reasons []string

	Intensity, Residual template.URL
	Outlines            []outline
	MinorArtefacts      []string // those that do not flag the chip

	maImage template.URL
}

func (b *Batch) newRow(index int) *row {
	const maxMinorArtefactCount = 3
	c := &b.Chips[index]
	r := &row{Chip: c, Number: index + 1, Reasons: b.listReasons(c)}
	for _, artefact := range c.Artefacts {
		r.Outlines = append(r.Outlines, newOutline(artefact, b.Design.Columns))
		if !artefact.IsSevere() && len(r.MinorArtefacts) < maxMinorArtefactCount {
			r.MinorArtefacts = append(r.MinorArtefacts, b.describeArtefact(artefact))
		}
	}
	return r
}

func (r *row) encodeImages() (err error) {
	intensity, residual := r.Maps.Intensity, r.Maps.Residual
	if r.Intensity, err = intensityScale.encodePNG(intensity.Width, intensity.Height, intensity.GetValue); err != nil {
		return err
	}
	if r.Residual, err = residualScale.encodePNG(residual.Width, residual.Height, residual.GetValue); err != nil || r.MA == nil {
		return err
	}
	r.maImage, err = countScale.encodePNG(quality.MAWidth, quality.MAHeight, func(x, y int) float64 {
		return math.Floor(math.Log2(float64(r.MA.Counts[y*quality.MAWidth+x])))
	})
	return err
}

// outline is a rounded rectangle around an artefact, in cells.
type outline struct {
	X, Y, Degrees, Left, Top, Length, Width, Radius float64
	IsSevere                                        bool
}

func newOutline(a quality.Artefact, columnCount int) outline {
	margin := float64(columnCount) / 20
	length, width := roundToTenths(a.Length+margin), roundToTenths(a.Width+margin)
	return outline{
		X: roundToTenths(a.Center.X), Y: roundToTenths(a.Center.Y), Degrees: roundToTenths(a.Angle * 180 / math.Pi),
		Left: -length / 2, Top: -width / 2, Length: length, Width: width, Radius: roundToTenths(margin), IsSevere: a.IsSevere(),
	}
}

func roundToTenths(value float64) float64 { return math.Round(10*value) / 10 }

// gallery is a grid of cards of one size.
type gallery struct {
	Size string // a class of page.css
	Rows []*row
}

// listGalleries puts the flagged chips first, and shows them large if their maps have the resolution.
func (p *page) listGalleries() []gallery {
	const maxLargeCount, maxMediumCount = 4, 60
	rows := append(slices.Clone(p.Flagged), slices.DeleteFunc(slices.Clone(p.Rows), (*row).IsFlagged)...)
	var galleries []gallery
	for _, r := range rows {
		size := "small"
		switch {
		case len(rows) <= maxLargeCount, r.IsFlagged() && r.Maps.IsFullSize:
			size = "large"
		case len(rows) <= maxMediumCount:
			size = "medium"
		}
		if len(galleries) == 0 || galleries[len(galleries)-1].Size != size {
			galleries = append(galleries, gallery{Size: size})
		}
		last := &galleries[len(galleries)-1]
		last.Rows = append(last.Rows, r)
	}
	return galleries
}
