package assess

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"psaa/goengine/samplesheet"
	"psaa/goengine/table"
)

// findSpikedSet returns the set that a column name denotes, or "". It allows for another case, and for
// R's read.table, which puts an X before a leading digit and a dot in place of a hyphen or slash.
func findSpikedSet(sets []string, name string) string {
	if slices.Contains(sets, name) {
		return name
	}
	replacer := strings.NewReplacer("-", ".", "/", ".")
	name = replacer.Replace(strings.TrimSpace(name))
	for _, candidate := range []string{name, strings.TrimPrefix(name, "X")} {
		isMatch := func(set string) bool {
			return len(set) == len(candidate) && strings.EqualFold(replacer.Replace(set), candidate)
		}
		if index := slices.IndexFunc(sets, isMatch); index >= 0 {
			return sets[index]
		}
	}
	return ""
}

// ListSpikeWarnings names the numeric columns of concentrations, which may be nil, that match none of sets.
func ListSpikeWarnings(concentrations *table.Table, sets []string) (warnings []string) {
	if concentrations == nil {
		return nil
	}
	for _, column := range concentrations.Columns {
		if column.Text == nil && findSpikedSet(sets, column.Name) == "" {
			warnings = append(warnings, fmt.Sprintf("The column %q of the concentrations matches no probe set, and was ignored.", column.Name))
		}
	}
	return warnings
}

// readSpikes returns the concentrations by set, then chip.
func readSpikes(sheet *table.Table, sets, chips []string) (map[string][]float64, error) {
	rows, err := samplesheet.Match(sheet, chips)
	if err != nil {
		return nil, err
	}
	spikes := map[string][]float64{}
	for _, column := range sheet.Columns {
		set := findSpikedSet(sets, column.Name)
		switch {
		case set == "":
			continue
		case spikes[set] != nil:
			return nil, fmt.Errorf("the concentrations have two columns for %s; the second is %q", set, column.Name)
		case column.Text != nil:
			return nil, fmt.Errorf("the concentrations of %s are not all numbers; use plain numbers, in pM, without units", set)
		}
		for chip, row := range rows {
			var concentration float64
			if column.Ints != nil {
				concentration = float64(column.Ints[row])
			} else {
				concentration = column.Floats[row]
			}
			if !(concentration >= 0) {
				return nil, fmt.Errorf("the concentration of %s on %s is missing or negative; use 0 where it was not spiked", set, chips[chip])
			}
			spikes[set] = append(spikes[set], concentration)
		}
	}
	if len(spikes) == 0 {
		return nil, errors.New("no numeric column of the concentrations has the name of a probe set")
	}
	return spikes, nil
}
