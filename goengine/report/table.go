package report

import (
	"strings"

	"psaa/goengine/table"
)

// NewTable returns a row per chip: chip, flagged (0 or 1), the metrics, inferred_sex, scan_date and reasons.
func NewTable(batch *Batch) *table.Table {
	result := table.New("quality")
	for i := range batch.Chips {
		c := &batch.Chips[i]
		reasons := batch.listReasons(c)
		row := []table.Field{table.NewField("chip", c.Name), table.NewField("flagged", min(len(reasons), 1))}
		for metric, value := range c.Metrics {
			row = append(row, table.NewField(metricTexts[metric].Column, value))
		}
		result.Append(append(row, table.NewField("inferred_sex", string(c.Sex)),
			table.NewField("scan_date", c.ScanDate), table.NewField("reasons", strings.Join(reasons, " ")))...)
	}
	return result
}
