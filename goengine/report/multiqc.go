package report

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"html"
	"math"
	"strings"
)

// EncodeMultiQC returns the quality table as MultiQC custom content, for a file whose name ends in _mqc.json.
func EncodeMultiQC(batch *Batch) ([]byte, error) {
	headers := orderedObject{{"status", map[string]any{
		"title": "Status", "description": "Whether the chip passes psaa's QC rules.",
		"cond_formatting_rules": map[string]any{"pass": []any{map[string]string{"s_eq": "passed"}}, "warn": []any{map[string]string{"s_eq": "flagged"}}},
	}}}
	columns := batch.listMetricColumns()
	for _, column := range columns {
		headers = append(headers, member{column.Column, map[string]any{
			"title": column.Title, "description": column.Description + " " + column.Rule, "format": "{:.4g}",
		}})
	}
	headers = append(headers,
		member{"inferred_sex", map[string]any{"title": "Sex", "description": sexDescription}},
		member{"reasons", map[string]any{"title": "Reasons", "description": "Why the chip is flagged."}})

	// MultiQC inserts names and text into its page as HTML.
	data := map[string]map[string]any{}
	for i := range batch.Chips {
		c := &batch.Chips[i]
		values := map[string]any{"status": "passed"}
		if c.IsFlagged() {
			values["status"], values["reasons"] = "flagged", html.EscapeString(strings.Join(batch.listReasons(c), " "))
		}
		if c.Sex != "" {
			values["inferred_sex"] = c.Sex
		}
		for _, column := range columns {
			if value := c.Metrics[column.metric]; !math.IsNaN(value) && !math.IsInf(value, 0) {
				values[column.Column] = value
			}
		}
		data[html.EscapeString(strings.ToValidUTF8(c.Name, "\uFFFD"))] = values
	}
	encoded, err := json.Marshal(orderedObject{
		{"id", "psaa"}, {"section_name", "psaa"}, {"description", "Quality control of Affymetrix GeneChips."}, {"plot_type", "table"},
		{"pconfig", map[string]string{"id": "psaa_quality", "title": "psaa: chip quality", "namespace": "psaa", "col1_header": "Chip"}},
		{"headers", headers}, {"data", data},
	}, json.Deterministic(true), jsontext.Multiline(true), jsontext.AllowInvalidUTF8(true))
	return append(encoded, '\n'), err
}

// orderedObject is a JSON object that keeps the order of its members, which MultiQC uses for the columns.
type orderedObject []member

type member struct {
	name  string
	value any
}

// MarshalJSONTo implements json.MarshalerTo.
func (o orderedObject) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, m := range o {
		if err := encoder.WriteToken(jsontext.String(m.name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(encoder, m.value); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}
