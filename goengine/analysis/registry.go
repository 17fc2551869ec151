package analysis

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"psaa/goengine/table"
)

// Request selects an analysis and its options.
type Request struct {
	Kind  string `json:"kind"`
	Scale string `json:"scale"` // linear: raw or log; empty for both
	Seed  uint64 `json:"seed"`  // shuffle
	// Sets are the probe sets to list in profile, and the absent ones in deviation.
	Sets []string `json:"sets"`
	// Absent is a regular expression in place of Sets in deviation; empty for assess.DefaultAbsent.
	Absent string `json:"absent"`
	// Concentrations has a column of chip names and a numeric column for each spiked set.
	// If it is not nil, deviation also counts each chip's spikes at concentration 0 as absent.
	Concentrations *table.Table `json:"-"`
}

// Entry registers an analysis.
type Entry struct {
	Kind, Help string
	// OptionNames are the fields of Request that it reads, in lower case.
	OptionNames []string

	newAnalysis func(context.Context, Request, Config) (Analysis, error)
}

// Registry lists the analyses.
var Registry = []Entry{
	{"linear", "intensity against GC count, dG and the longest free stretch, with R² and p-values", []string{"scale"}, newLinear},
	{"search", "R² of psaa over a grid of tb and cutoff, and the best point", nil, newSearch},
	{"shuffle", "psaa with the folds of shuffled and of random sequences, as controls", []string{"seed"}, newShuffle},
	{"gain", "R² of nm and psaa on each chip, with a paired Wilcoxon test", nil, newGain},
	{"affinity", "the affinity of each base at each position", nil, newAffinity},
	{"stacking", "neighbor's dinucleotide strengths against RNA/DNA stacking energies", nil, newStacking},
	{"identity", "the sequence identity of adjacent cells", nil, newIdentity},
	{"profile", "PM, MM and each model's background along selected probe sets", []string{"sets"}, newProfile},
	{"deviation", "the mean squared error of each model's log background on absent probes", []string{"sets", "absent", "concentrations"}, newDeviation},
}

func listKinds(predicate func(Entry) bool) (kinds []string) {
	for _, entry := range Registry {
		if predicate(entry) {
			kinds = append(kinds, entry.Kind)
		}
	}
	return kinds
}

// Validate checks the options that do not depend on the chips.
func (r Request) Validate() error {
	switch kinds := listKinds(func(Entry) bool { return true }); {
	case !slices.Contains(kinds, r.Kind):
		return fmt.Errorf("there is no analysis %q; it must be one of %s", r.Kind, strings.Join(kinds, ", "))
	case r.Scale != "" && r.Scale != scaleRaw && r.Scale != scaleLog:
		return fmt.Errorf("scale is %q; it must be raw or log, or empty for both", r.Scale)
	case r.Kind == "profile" && len(r.Sets) == 0:
		return errors.New("profile needs the names of the probe sets in the option sets")
	}
	if _, err := regexp.Compile(r.Absent); err != nil {
		return fmt.Errorf("absent: %w", err)
	}
	// seed is accepted everywhere, since it cannot change a deterministic result.
	for _, option := range []struct {
		name  string
		isSet bool
	}{{"scale", r.Scale != ""}, {"sets", len(r.Sets) > 0}, {"absent", r.Absent != ""}, {"concentrations", r.Concentrations != nil}} {
		kinds := listKinds(func(entry Entry) bool { return slices.Contains(entry.OptionNames, option.name) })
		if option.isSet && !slices.Contains(kinds, r.Kind) {
			return fmt.Errorf("the option %s applies to %s, not %s", option.name, strings.Join(kinds, " and "), r.Kind)
		}
	}
	if r.Absent != "" && len(r.Sets) > 0 {
		return errors.New("sets and absent both select the absent probe sets; set one of them")
	}
	return nil
}

// New prepares the analysis of a valid request.
func New(ctx context.Context, request Request, config Config) (Analysis, error) {
	index := slices.IndexFunc(Registry, func(entry Entry) bool { return entry.Kind == request.Kind })
	return Registry[index].newAnalysis(ctx, request, config)
}
