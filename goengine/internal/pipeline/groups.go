package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
)

// MixedTypesHint ends an error message about chips of different types.
const MixedTypesHint = "or, if one annotation fits them all, allow mixed types (--allow-mixed-types; allow_mixed_types in R and Python)"

// SelectTypeHint explains how to process one type of a mixed batch.
const SelectTypeHint = "process each type on its own (--chip-type; chip_type in R and Python)"

// Groups maps a chip type or shape to the names of its chips.
type Groups map[string][]string

// Add appends name to the group key, unless key is empty.
func (g Groups) Add(key, name string) {
	if key != "" {
		g[key] = append(g[key], name)
	}
}

// CheckSingleType returns an error if there are several groups, unless allowMixedTypes is set.
func (g Groups) CheckSingleType(allowMixedTypes bool) error {
	if len(g) < 2 || allowMixedTypes {
		return nil
	}
	return fmt.Errorf("%w: the chips are of several types: %s; %s, %s", chip.ErrChipTypeMismatch, g, SelectTypeHint, MixedTypesHint)
}

// GetMostFrequent returns the key of the largest group, or "" if there is none.
func (g Groups) GetMostFrequent() string {
	var mostFrequent string
	for _, key := range slices.Sorted(maps.Keys(g)) {
		if len(g[key]) > len(g[mostFrequent]) {
			mostFrequent = key
		}
	}
	return mostFrequent
}

func (g Groups) String() string {
	var descriptions []string
	for _, key := range slices.Sorted(maps.Keys(g)) {
		descriptions = append(descriptions, fmt.Sprintf("%s (%s)", key, fileio.FormatList(g[key])))
	}
	return strings.Join(descriptions, "; ")
}
