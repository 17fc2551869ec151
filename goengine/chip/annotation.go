// Package chip describes a chip type (Annotation, Design) and one scan of it
// (Intensities, ValidatedScan). Coordinates are 0-based and a cell's index is
// y*columns + x.
package chip

import "slices"

// Input limits. Readers check them before they allocate.
const (
	MaxSide   = 1<<15 - 1 // columns or rows
	MaxCells  = 1 << 24   // the largest real chips have 7 million
	MaxProbes = 1 << 24
)

// Position is a cell's column and row.
type Position struct{ X, Y int32 }

// Probe is one row of an annotation: a perfect-match cell as a member of one set.
type Probe struct {
	Set      string
	Sequence string // upper case; empty if unknown
	Category string // the vendor's, such as "normgene->exon"; may be empty
	PM       Position
	MM       Position // valid only if HasMM
	// InterrogationPosition is the probe's offset in its target, which increases toward the 3' end. It is valid only if HasPosition.
	InterrogationPosition int32
	HasPosition           bool
	HasMM                 bool
	Control               bool // a negative control: no transcript binds it
}

// Target names the set that a probe was designed for.
type Target struct {
	Name string
	PM   Position // that of one of the annotation's probes
}

// Annotation is the content of a chip type's annotation files or packages.
type Annotation struct {
	Source        string   // names the files or packages in messages
	ChipTypes     []string // as the files state them; may be empty
	Columns, Rows int      // zero if the files do not state them

	// Probes are the rows of probe-level results, in their order. A cell may appear in several sets.
	Probes []Probe
	// Ungrouped probes are in no set, as when a custom CDF drops them. They still train the background.
	Ungrouped []Probe
	// Targets, if any, are the sets of the file that supplied the sequences. The background
	// models use them, so that another grouping of the same probes does not change it.
	Targets []Target

	// SetIDs maps the name of a set to its probeset_id in an MPS file, where they differ.
	SetIDs map[string]string

	// MismatchesListed reports that HasMM is authoritative, as in a CDF. Otherwise the layout determines the MMs.
	MismatchesListed bool
	// IsDirectionKnown reports that the format guarantees 5' to 3' sequences. Otherwise the intensities determine the direction.
	IsDirectionKnown bool
	// HasUserControls reports that the user selected the controls, which are then the training set even on a chip with MMs.
	HasUserControls bool
	// NormalizesByProbe reports that RMA's background and quantile normalization use each distinct
	// probe once, in a set or not, as oligo does for generic pd packages.
	NormalizesByProbe bool

	// Notes are sentences for the user, such as counts of probes on which two files disagree.
	Notes []string
}

// KeepSets makes the probes of all other sets ungrouped, which leaves the background unchanged.
// It returns the names that are not sets of a. It replaces a's slices without modifying their elements.
func (a *Annotation) KeepSets(names []string) (unknown []string) {
	isPresent := make(map[string]bool, len(names))
	for _, name := range names {
		isPresent[name] = false
	}
	probes, hasTargets := a.Probes, len(a.Targets) > 0
	a.Probes, a.Ungrouped = nil, slices.Clip(a.Ungrouped)
	for _, probe := range probes {
		if _, isKept := isPresent[probe.Set]; isKept {
			a.Probes, isPresent[probe.Set] = append(a.Probes, probe), true
		} else {
			a.Ungrouped = append(a.Ungrouped, probe)
		}
		if !hasTargets {
			a.Targets = append(a.Targets, Target{Name: probe.Set, PM: probe.PM})
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return isPresent[name] })
}
