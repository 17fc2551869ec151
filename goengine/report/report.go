// Package report presents the results of package quality: as one
// self-contained HTML page, as a table and as MultiQC custom content.
package report

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/quality"
	"psaa/goengine/table"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	style string
	//go:embed *.js third_party/*.js third_party/*.LICENSE
	scriptFiles embed.FS
)

// Batch is the input of a report.
type Batch struct {
	*quality.Results
	Title, Model, ChipType string
	Design                 *chip.Design
	IsSimulated            bool
	Skipped                *table.Table // chip, reason
	Notes, Warnings        []string     // of the run
}

// page is the template's data.
type page struct {
	*Batch
	Title    string
	Metadata []string
	Summary  summary

	Metrics   []metricColumn // those that some chip has
	Tables    []metricTable
	Rows      []*row
	Flagged   []*row
	Galleries []gallery

	SexDescription                  string
	MinDistanceRatio, OutlierZScore float64

	IntensityScale, ResidualScale *colorScale
	Style                         template.CSS
	PlotData, Script              template.JS
	ScriptHash                    string
}

// Render returns the page. The same batch always results in the same bytes.
func Render(ctx context.Context, threadCount int, batch *Batch) ([]byte, error) {
	p := newPage(batch)
	err := parallel.RunBlocks(ctx, threadCount, len(p.Rows), 1, func(_, i, _ int) error { return p.Rows[i].encodeImages() })
	if err != nil {
		return nil, err
	}
	if p.PlotData, err = p.encodePlotData(); err != nil {
		return nil, err
	}
	if err := p.setScript(); err != nil {
		return nil, err
	}
	layout, err := template.New("page").Funcs(template.FuncMap{"formatCount": formatCount}).Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var output bytes.Buffer
	if err := layout.Execute(&output, p); err != nil {
		return nil, err
	}
	// File names need not be UTF-8, and R and Python return the page as text.
	return bytes.ToValidUTF8(output.Bytes(), []byte("\uFFFD")), nil
}

func newPage(batch *Batch) *page {
	p := &page{
		Batch: batch, Title: cmp.Or(strings.TrimSpace(batch.Title), "Chip quality report"), Metrics: batch.listMetricColumns(),
		SexDescription: sexDescription, MinDistanceRatio: quality.MinDistanceRatio, OutlierZScore: quality.OutlierZScore,
		IntensityScale: intensityScale, ResidualScale: residualScale, Style: template.CSS(style),
	}
	for i := range batch.Chips {
		r := batch.newRow(i)
		if p.Rows = append(p.Rows, r); r.IsFlagged() {
			p.Flagged = append(p.Flagged, r)
		}
	}
	p.Metadata, p.Summary, p.Tables, p.Galleries = p.listMetadata(), p.newSummary(), p.listTables(), p.listGalleries()
	return p
}

// setScript concatenates the scripts and their licenses, and sets the hash by which the page's policy allows them.
func (p *page) setScript() error {
	var script bytes.Buffer
	for _, name := range []string{
		"third_party/d3.LICENSE", "third_party/d3.min.js", "third_party/plot.LICENSE", "third_party/plot.umd.min.js", "sort.js", "plots.js",
	} {
		source, err := scriptFiles.ReadFile(name)
		if err != nil {
			return err
		}
		if strings.HasSuffix(name, "LICENSE") {
			source = fmt.Appendf(nil, "/*\n%s*/", source)
		}
		// Browsers hash the script after normalizing its line endings.
		fmt.Fprintf(&script, "%s\n", bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")))
	}
	hash := sha256.Sum256(script.Bytes())
	p.Script, p.ScriptHash = template.JS(script.String()), base64.StdEncoding.EncodeToString(hash[:])
	return nil
}

func (p *page) listMetadata() []string {
	d := p.Design
	items := []string{
		formatCount(len(p.Rows), strings.TrimSpace(p.ChipType+" chip")),
		fmt.Sprintf("%d × %d cells", d.Columns, d.Rows), formatCount(len(d.Sets), "probe set"), "model " + p.Model,
	}
	if days := p.GetScanDays().Levels; len(days) > 0 {
		items = append(items, "scanned "+strings.Join(slices.Compact([]string{slices.Min(days), slices.Max(days)}), " to "))
	}
	if p.Reference != nil {
		items = append(items, "compared with "+formatCount(len(p.Reference), "reference chip"))
	}
	return items
}

func formatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
