package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"psaa/goengine/quality"
)

// metricColumn is a metric that the report shows.
type metricColumn struct {
	*metricText
	metric quality.Metric
	Rule   string
}

// listMetricColumns returns the metrics that some chip has. It omits missing cells if there are none.
func (b *Batch) listMetricColumns() []metricColumn {
	var columns []metricColumn
	for metric := range quality.MetricCount {
		text := &metricTexts[metric]
		for i := range b.Chips {
			if value := b.Chips[i].Metrics[metric]; !math.IsNaN(value) && (metric != quality.MissingFraction || text.format(value) != text.format(0)) {
				columns = append(columns, metricColumn{text, metric, describeRule(metric)})
				break
			}
		}
	}
	return columns
}

// metricTable is one of the page's tables. The metrics are divided so that each table fits a laptop's screen.
type metricTable struct {
	ID, Title string
	Headers   []tableHeader
	Rows      []tableRow
}

type tableHeader struct {
	Title, Description string
	IsText             bool
}

type tableRow struct {
	*row
	Cells []tableCell
}

type tableCell struct {
	Text, SortKey     string // SortKey is empty for text and for a missing value
	IsText, IsFlagged bool
}

func (p *page) listTables() []metricTable {
	scans, samples := p.newTable("scans", "Scans", true), p.newTable("samples", "Samples", false)
	scans.addTextColumn("Scanned", "The scan date in the file's header.", func(c *quality.Chip) (string, bool) {
		if c.ScanTime.IsZero() {
			return c.ScanDate, false
		}
		return c.ScanTime.Format("2006-01-02 15:04"), false
	})
	samples.addTextColumn("Sex", sexDescription, func(c *quality.Chip) (string, bool) {
		return string(c.Sex), slices.ContainsFunc(c.LabelMismatches, func(m quality.LabelMismatch) bool { return m.IsSex })
	})
	return slices.DeleteFunc([]metricTable{scans, samples}, func(t metricTable) bool { return len(t.Headers) == 0 })
}

func (p *page) newTable(id, title string, isAboutScan bool) metricTable {
	t := metricTable{ID: id, Title: title, Rows: make([]tableRow, len(p.Rows))}
	for i, r := range p.Rows {
		t.Rows[i].row = r
	}
	for _, column := range p.Metrics {
		if column.isAboutScan == isAboutScan {
			t.addColumn(tableHeader{Title: column.Title, Description: column.Description}, func(c *quality.Chip) tableCell {
				value := c.Metrics[column.metric]
				if math.IsNaN(value) {
					return tableCell{Text: "–"}
				}
				return tableCell{Text: column.format(value), SortKey: strconv.FormatFloat(value, 'g', 4, 64), IsFlagged: c.IsFlaggedFor(column.metric)}
			})
		}
	}
	return t
}

func (t *metricTable) addColumn(header tableHeader, newCell func(*quality.Chip) tableCell) {
	t.Headers = append(t.Headers, header)
	for i := range t.Rows {
		t.Rows[i].Cells = append(t.Rows[i].Cells, newCell(t.Rows[i].Chip))
	}
}

// addTextColumn adds a column unless it is empty for all chips.
func (t *metricTable) addTextColumn(title, description string, getText func(*quality.Chip) (text string, isFlagged bool)) {
	if slices.ContainsFunc(t.Rows, func(r tableRow) bool { text, _ := getText(r.Chip); return text != "" }) {
		t.addColumn(tableHeader{title, description, true}, func(c *quality.Chip) tableCell {
			text, isFlagged := getText(c)
			return tableCell{Text: cmp.Or(text, "–"), IsText: true, IsFlagged: isFlagged}
		})
	}
}
