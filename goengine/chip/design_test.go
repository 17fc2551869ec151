package chip

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/internal/cache"
)

func TestRowsThatShareACellAreOneProbe(t *testing.T) {
	d, err := NewDesign(&Annotation{
		Probes: []Probe{
			{Set: "b", PM: Position{2, 1}, Sequence: "ACGT"}, {Set: "a", PM: Position{2, 1}},
			{Set: "b", PM: Position{0, 1}, Sequence: "ANGT", Control: true},
		},
		Ungrouped: []Probe{{PM: Position{1, 3}, Sequence: "GGGG"}},
	}, 3, 5, MismatchesBelow)
	if err != nil {
		t.Fatal(err)
	}
	for name, pair := range map[string][2][]int32{
		"PM": {d.PM, {3, 5, 10}}, "MM": {d.MM, {6, 8, 13}}, "set a": {d.GetProbes(0), {1}}, "set b": {d.GetProbes(1), {0, 1}},
		"RowProbe": {d.RowProbe, {1, 1, 0}}, "RowSet": {d.RowSet, {1, 0, 1}},
	} {
		if !slices.Equal(pair[0], pair[1]) {
			t.Errorf("%s is %v, expected %v", name, pair[0], pair[1])
		}
	}
	if !slices.Equal(d.Regular, []bool{false, true, true}) || !slices.Equal(d.Control, []bool{true, false, false}) || d.Length != 4 {
		t.Errorf("regular %v, control %v, length %d", d.Regular, d.Control, d.Length)
	}
	if actual := d.ComputeMismatchSequences(); !slices.Equal(actual, []string{"ANCT", "ACCT", "GGCG"}) {
		t.Errorf("MM sequences %v", actual)
	}
}

func TestInvalidDesignsAreRejected(t *testing.T) {
	for _, a := range []Annotation{
		{Probes: []Probe{{PM: Position{3, 0}}}},
		{Probes: []Probe{{PM: Position{0, -1}}}},
		{Probes: []Probe{{MM: Position{0, 5}, HasMM: true}}},
		{Probes: []Probe{{}}, Columns: 5, Rows: 3},
	} {
		if _, err := NewDesign(&a, 3, 5, MismatchesAuto); !errors.Is(err, ErrChipTypeMismatch) {
			t.Errorf("%+v: %v", a, err)
		}
	}
	conflicting := &Annotation{Probes: []Probe{{Sequence: "AC"}, {Sequence: "AG"}}}
	if _, err := NewDesign(conflicting, 3, 5, MismatchesAuto); err == nil || !strings.Contains(err.Error(), "two sequences") {
		t.Errorf("one cell with two sequences: %v", err)
	}
	if _, err := NewDesign(conflicting, MaxSide, MaxSide, MismatchesAuto); err == nil || !strings.Contains(err.Error(), "limits") {
		t.Errorf("a billion cells: %v", err)
	}
}

func TestLayoutIsInferredFromAnyFractionOfTheProbes(t *testing.T) {
	const side = 301
	random := rand.New(rand.NewPCG(5, 5))
	for _, fraction := range []float64{1, 0.5, 0.05, 0.001} {
		for _, rowStep := range []int32{1, 2} {
			var a Annotation
			for y := int32(1); y < side; y += rowStep {
				for x := range int32(side) {
					if random.Float64() < fraction {
						a.Probes = append(a.Probes, Probe{PM: Position{x, y}})
					}
				}
			}
			for rule, expected := range map[MismatchRule]bool{MismatchesAuto: rowStep == 2, MismatchesNone: false} {
				if d, err := NewDesign(&a, side, side, rule); err != nil || d.Paired != expected {
					t.Errorf("%v of every %d rows, rule %s: paired is not %v (%v)", fraction, rowStep, rule, expected, err)
				}
			}
		}
	}
}

func TestOneBasedCoordinatesOffTheChipAreNamed(t *testing.T) {
	for x, expected := range map[int32]bool{3: true, 4: false} {
		_, err := NewDesign(&Annotation{Probes: []Probe{{PM: Position{3, 1}}, {PM: Position{x, 2}}}}, 3, 5, MismatchesAuto)
		if err == nil || strings.Contains(err.Error(), "count from 1") != expected {
			t.Errorf("with a maximum x of %d: %v", x, err)
		}
	}
}

// The fixture sets every field, so a field that Transfer omits fails the test.
func TestTransferRestoresEveryField(t *testing.T) {
	original, err := NewDesign(&Annotation{
		Source: "table", ChipTypes: []string{"Test"}, Notes: []string{"note"}, IsDirectionKnown: true, NormalizesByProbe: true, HasUserControls: true,
		Probes:  []Probe{{Set: "a", Category: "main", Sequence: "ACGT", HasPosition: true}, {Set: "b", PM: Position{1, 0}, Control: true}},
		Targets: []Target{{Name: "c"}}, SetIDs: map[string]string{"a": "1"},
	}, 3, 5, MismatchesAuto)
	if err != nil {
		t.Fatal(err)
	}
	original.rejectedMM, original.Revision = []int32{1}, Revision{ReverseSequences: true}
	for field, value := range reflect.ValueOf(*original).Fields() {
		if value.IsZero() {
			t.Errorf("the fixture does not set %s", field.Name)
		}
	}
	store, restored := &cache.Store{Directory: t.TempDir(), MaxBytes: 1 << 20}, new(Design)
	store.Save(cache.NewKey(), original.Transfer)
	if !store.Load(cache.NewKey(), restored.Transfer) || !reflect.DeepEqual(restored, original) {
		t.Errorf("restored %+v, expected %+v", restored, original)
	}
}
