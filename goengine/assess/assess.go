// Package assess scores backgrounds, expression values and detection calls against spike-ins,
// control probes or their own reproducibility. A score that the data cannot determine is NaN.
package assess

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"psaa/goengine/internal/stats"
	"psaa/goengine/table"
)

// The kinds of score, with the columns of each.
const (
	KindBackground = "background" // d, leak, r2, probes
	KindExpression = "expression" // auc, low_auc, null_999, slope, low_slope, ties, pairs
	KindDetection  = "detection"  // low_detected, low_spikes, absent_detected, absent_sets
	KindControls   = "controls"   // auc
	KindHalves     = "halves"     // half_match, half_fc_r
	KindReplicates = "replicates" // rep_sd
)

// DefaultAbsent matches the control sets of human 3' chips for which a sample has no target.
const DefaultAbsent = `^AFFX-(Bio.*_st|Cre.*_st|Mur|YEL)`

// Request holds one method's results and the ground truth.
type Request struct {
	Kind string `json:"kind"`

	// Values has a column probeset, then a column of Floats for each chip: backgrounds by probe, or log2 expression
	// or p-values by set. Columns of other types are ignored. For KindHalves, each set has a row for each half.
	Values *table.Table `json:"-"`
	// PM has the layout of Values and holds the raw intensities. KindBackground requires it.
	PM *table.Table `json:"-"`
	// Concentrations has a column of chip names and a numeric one for each spiked set, in pM. It may be nil.
	Concentrations *table.Table `json:"-"`

	Absent     string   `json:"absent"`      // a regular expression for the sets without a target; empty for DefaultAbsent
	AbsentSets []string `json:"absent_sets"` // their names, instead of Absent
	LeakageSet string   `json:"leak_set"`    // empty for the spike that goes from 0 to the highest concentration
	// Pairs are chips to compare, the second with doubled spikes. If it is empty, they are found from the concentrations.
	Pairs    [][2]string `json:"pairs"`
	Alpha    float64     `json:"alpha"`    // a p-value below it is a detection; 0 for 0.04
	Positive []string    `json:"positive"` // KindControls: sets that are expressed, such as exon controls
	Negative []string    `json:"negative"` // KindControls: sets that are not, such as intron controls
	Groups   []string    `json:"groups"`   // KindHalves and KindReplicates: each chip's group; "" for none
}

// Score returns one row of scores.
func Score(request Request) (*table.Table, error) {
	e, err := newExperiment(request)
	if err != nil {
		return nil, err
	}
	var row []table.Field
	switch request.Kind {
	case KindBackground:
		row, err = e.scoreBackground(request)
	case KindExpression:
		row, err = e.scoreExpression(request.Pairs)
	case KindDetection:
		row, err = e.scoreDetection(cmp.Or(request.Alpha, 0.04))
	case KindControls:
		row, err = e.scoreControls(request.Positive, request.Negative)
	case KindHalves:
		row, err = e.scoreHalves(request.Groups)
	case KindReplicates:
		row, err = e.scoreReplicates(request.Groups)
	default:
		err = fmt.Errorf("there is no score %q; the kinds are background, expression, detection, controls, halves and replicates", request.Kind)
	}
	if err != nil {
		return nil, err
	}
	scores := table.New("scores")
	scores.Append(row...)
	return scores, nil
}

type experiment struct {
	sets           []string // by row
	chips          []string
	values         [][]float64          // by chip, then row
	spikes         map[string][]float64 // by set, then chip: pM
	isAlwaysAbsent func(set string) bool
}

func newExperiment(request Request) (*experiment, error) {
	if request.Values == nil || request.Values.Column("probeset") == nil {
		return nil, errors.New("the values to score need a column probeset")
	}
	e := &experiment{sets: request.Values.Column("probeset").Text}
	for _, column := range request.Values.Columns {
		if column.Floats != nil && len(column.Floats) == len(e.sets) {
			e.chips, e.values = append(e.chips, column.Name), append(e.values, column.Floats)
		}
	}
	if len(e.chips) == 0 {
		return nil, errors.New("the values to score have no numeric column for a chip")
	}
	pattern, err := regexp.Compile(cmp.Or(request.Absent, DefaultAbsent))
	if err != nil {
		return nil, fmt.Errorf("the pattern of absent sets: %w", err)
	}
	e.isAlwaysAbsent = pattern.MatchString
	if len(request.AbsentSets) > 0 {
		e.isAlwaysAbsent = newMembershipTest(request.AbsentSets)
	}
	if request.Concentrations != nil {
		e.spikes, err = readSpikes(request.Concentrations, e.sets, e.chips)
	}
	return e, err
}

// checkRange returns an error that ends in hint if a value is outside [low, high].
func (e *experiment) checkRange(low, high float64, hint string) error {
	for chip, values := range e.values {
		if row := slices.IndexFunc(values, func(value float64) bool { return value < low || value > high }); row >= 0 {
			return fmt.Errorf("%s has %g on %s%s", e.sets[row], values[row], e.chips[chip], hint)
		}
	}
	return nil
}

func (e *experiment) checkLog2() error {
	const maxLog2 = 32 // twice that of a 16-bit scan
	return e.checkRange(math.Inf(-1), maxLog2, "; expression must be in log2")
}

// listAbsentRows returns, for each chip, the rows whose target is absent.
func (e *experiment) listAbsentRows() [][]int {
	rows := make([][]int, len(e.chips))
	isAlwaysAbsent := false
	for row, set := range e.sets {
		if row == 0 || set != e.sets[row-1] {
			isAlwaysAbsent = e.isAlwaysAbsent(set)
		}
		spike, isSpiked := e.spikes[set]
		for chip := range e.chips {
			if isSpiked && spike[chip] == 0 || !isSpiked && isAlwaysAbsent {
				rows[chip] = append(rows[chip], row)
			}
		}
	}
	return rows
}

func newMembershipTest(names []string) func(string) bool {
	members := make(map[string]bool, len(names))
	for _, name := range names {
		members[name] = true
	}
	return func(name string) bool { return members[name] }
}

// runningMean skips missing values.
type runningMean struct{ stats.Moments }

func (m *runningMean) add(value float64) {
	if !math.IsNaN(value) {
		m.Add(value, 1)
	}
}
