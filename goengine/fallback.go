package goengine

import (
	"fmt"
	"strings"

	"psaa/goengine/table"
)

// GetFallbacks returns a column that is 1 for each annotation row whose sequence the models cannot use, and 0 otherwise.
func (e *Engine) GetFallbacks() table.Column {
	flags := make([]int32, len(e.design.RowProbe))
	for row, probe := range e.design.RowProbe {
		if !e.design.Regular[probe] {
			flags[row] = 1
		}
	}
	return table.Ints("fallback", flags)
}

// getFallbackNotes counts those rows and names the first ones, if the model reads sequences.
func (e *Engine) getFallbackNotes() []string {
	const maxExampleCount = 3
	if e.model == nil || !e.hasEstimate() {
		return nil
	}
	d := e.design
	var examples []string
	count := 0
	for row, probe := range d.RowProbe {
		if d.Regular[probe] {
			continue
		}
		if count++; count <= maxExampleCount {
			position := d.GetPosition(d.PM[probe])
			examples = append(examples, fmt.Sprintf("%q at x=%d, y=%d", d.Sets[d.RowSet[row]], position.X, position.Y))
		}
	}
	if count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Probes without %d known bases get a fallback background, with a larger standard deviation: %d in all, first %s.",
		d.Length, count, strings.Join(examples, "; "))}
}
