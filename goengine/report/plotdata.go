package report

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"html/template"
	"math"
	"slices"
	"strconv"
	"time"

	"psaa/goengine/quality"
)

// plotData is the input of plots.js, which also reads the field names of quality's types.
type plotData struct {
	Chips      []chipData
	Reference  []quality.Profile
	Metrics    []metricData
	Covariates []quality.Covariate // the choices for the color
	Heatmap    *heatmapData

	VarianceFractions, ExpressionRange [2]float64
	PC1, PC2                           quality.Metric
	DensityStep                        float64
}

type chipData struct {
	quality.Profile
	Name, ScanTime string
	IsFlagged      bool
	FlaggedMetrics []quality.Metric
	MA             *maData
}

type maData struct {
	Image           template.URL
	Limit           float64
	Trend, Extremes []quality.MAPoint
}

type metricData struct {
	Index     quality.Metric
	Title     string
	AxisRange [2]float64
	IsPercent bool
	Median    float64 // of the reference, or else of the batch
}

type heatmapData struct {
	Order  []int
	Merges []quality.Merge
	Levels []byte // the distances in units of Step
	Step   float64
}

func (p *page) encodePlotData() (template.JS, error) {
	data := plotData{
		Reference: p.Reference, Covariates: p.listColorChoices(), Heatmap: newHeatmapData(p.Clustering),
		VarianceFractions: p.VarianceFractions, ExpressionRange: p.ExpressionRange,
		PC1: quality.PC1, PC2: quality.PC2, DensityStep: quality.DensityStep,
	}
	for _, r := range p.Rows {
		c := chipData{Profile: r.Profile, Name: r.Name, IsFlagged: r.IsFlagged()}
		if !r.ScanTime.IsZero() {
			c.ScanTime = r.ScanTime.Format(time.DateTime)
		}
		for _, column := range p.Metrics {
			if r.IsFlaggedFor(column.metric) {
				c.FlaggedMetrics = append(c.FlaggedMetrics, column.metric)
			}
		}
		if r.MA != nil {
			c.MA = &maData{r.maImage, r.MA.Limit, r.MA.Trend, r.MA.Extremes}
		}
		data.Chips = append(data.Chips, c)
	}
	population := p.Reference
	if population == nil {
		population = quality.ListProfiles(p.Chips)
	}
	for _, column := range p.Metrics {
		median := quality.ComputeDistribution(population, column.metric).Median
		data.Metrics = append(data.Metrics, metricData{column.metric, column.Title, column.axisRange, column.isPercent(), median})
	}
	encoded, err := json.Marshal(data, jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true), json.WithMarshalers(json.JoinMarshalers(
		json.MarshalFunc(func(value float64) ([]byte, error) { return formatJSONNumber(value, 6), nil }),
		json.MarshalFunc(func(value float32) ([]byte, error) { return formatJSONNumber(float64(value), 3), nil }),
	)))
	return template.JS(encoded), err
}

// formatJSONNumber rounds value to digitCount significant digits. NaN and infinities become null.
func formatJSONNumber(value float64, digitCount int) []byte {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return []byte("null")
	}
	return strconv.AppendFloat(nil, value, 'g', digitCount, 64)
}

// listColorChoices returns the sheet's columns, then the QC status, the scan date and the inferred sex.
func (p *page) listColorChoices() []quality.Covariate {
	statuses, sexes := make([]string, len(p.Rows)), make([]string, len(p.Rows))
	for i, r := range p.Rows {
		if statuses[i], sexes[i] = "passed", string(r.Sex); r.IsFlagged() {
			statuses[i] = "flagged"
		}
	}
	builtIn := []quality.Covariate{quality.NewFactor("status", statuses), p.GetScanDays(), quality.NewFactor("inferred sex", sexes)}
	return slices.Concat(p.Covariates, slices.DeleteFunc(builtIn, func(c quality.Covariate) bool { return c.Levels == nil }))
}

func newHeatmapData(clustering *quality.Clustering) *heatmapData {
	const minStep = 1e-6
	if clustering == nil {
		return nil
	}
	h := &heatmapData{Order: clustering.Order, Merges: clustering.Merges, Step: max(float64(slices.Max(clustering.Distances))/math.MaxUint8, minStep)}
	for _, distance := range clustering.Distances {
		h.Levels = append(h.Levels, byte(math.Round(float64(distance)/h.Step)))
	}
	return h
}
