package quality

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"psaa/goengine/table"
)

// NoLevel is the code of a missing value.
const NoLevel = -1

// maxNumericLevelCount is the number of distinct numbers up to which repeated numbers are group labels.
const maxNumericLevelCount = 12

// Covariate is a column of a sample sheet, by chip. It has either Levels and Codes, or Values.
type Covariate struct {
	Name   string
	Levels []string
	Codes  []int // indices into Levels, or NoLevel
	Values []float64
}

// NewCovariates returns the given rows of each column of sheet that has a value in them.
func NewCovariates(sheet *table.Table, rows []int) []Covariate {
	var covariates []Covariate
	for _, column := range sheet.Columns {
		labels, values := make([]string, len(rows)), make([]float64, len(rows))
		for i, row := range rows {
			switch {
			case column.Text != nil:
				labels[i] = strings.TrimSpace(column.Text[row])
				continue
			case column.Ints != nil:
				values[i] = float64(column.Ints[row])
			default:
				values[i] = column.Floats[row]
			}
			if !math.IsNaN(values[i]) {
				labels[i] = strconv.FormatFloat(values[i], 'f', -1, 64)
			}
		}
		covariate := NewFactor(column.Name, labels)
		if levelCount := len(covariate.Levels); levelCount == 0 {
			continue
		} else if column.Text == nil && (levelCount > maxNumericLevelCount || !covariate.isGrouping()) && levelCount > 2 {
			covariate = Covariate{Name: column.Name, Values: values}
		}
		covariates = append(covariates, covariate)
	}
	return covariates
}

// NewFactor returns a covariate whose levels are in order of appearance. Empty labels and NA are missing.
func NewFactor(name string, labels []string) Covariate {
	c := Covariate{Name: name, Codes: slices.Repeat([]int{NoLevel}, len(labels))}
	codeByLabel := map[string]int{}
	for i, label := range labels {
		if label == "" || label == "NA" {
			continue
		}
		if _, exists := codeByLabel[label]; !exists {
			codeByLabel[label], c.Levels = len(c.Levels), append(c.Levels, label)
		}
		c.Codes[i] = codeByLabel[label]
	}
	return c
}

// countByLevel returns the number of chips of each level, and their total.
func (c *Covariate) countByLevel() (counts []int, total int) {
	counts = make([]int, len(c.Levels))
	for _, code := range c.Codes {
		if code != NoLevel {
			counts[code]++
			total++
		}
	}
	return counts, total
}

// isGrouping reports whether there are several levels, with at least two chips each on average.
func (c *Covariate) isGrouping() bool {
	_, total := c.countByLevel()
	return len(c.Levels) >= 2 && total >= 2*len(c.Levels)
}
