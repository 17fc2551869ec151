package annotation

import (
	"errors"
	"strings"

	"psaa/goengine/affy/rpackage"
	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
)

// Summary describes one annotation file. Fields that do not apply are zero.
type Summary struct {
	Role                 Role
	Type                 string // chip types, between commas
	Columns, Rows        int
	ProbeCount, SetCount int
}

// Summarize reads all of s if it is an annotation file. With an error it returns the fields found so far.
func Summarize(s *fileio.Stream) (summary Summary, err error) {
	if summary.Role = formatRoles[s.Format]; summary.Role != "" {
		err = summary.readStream(s)
	}
	return summary, err
}

// SummarizePackage reads all of an R package that has probes.
func SummarizePackage(f File) (summary Summary, err error) {
	a, err := rpackage.Read(f, rpackage.Options{})
	if summary.Role = RoleProbes; err == nil && !hasSequences(a) {
		summary.Role = RoleCDF
	}
	err = summary.countProbes(a, err)
	return summary, err
}

func (d *Summary) readStream(s *fileio.Stream) error {
	// Probes are only counted here, so their cells do not matter.
	unboundedLayout := &cellLayout{columns: chip.MaxSide, rows: chip.MaxSide}
	if d.Role != RoleCLF && d.Role != RoleBGP && d.Role != RoleMPS {
		a, err := (&annotationReader{layout: unboundedLayout}).parsePart(d.Role, s)
		if errors.Is(err, errNoCoordinates) && len(a.Probes) == 0 { // FASTA, but not of probes
			d.Role = ""
			return nil
		}
		if err == nil && d.Role == RolePGF {
			a.Columns, a.Rows = 0, 0
		}
		return d.countProbes(a, err)
	}
	text, err := s.OpenText()
	if err != nil {
		return err
	}
	d.Type = strings.Join(readPreamble(text).getChipTypes(), ", ")
	switch d.Role {
	case RoleBGP:
		return d.countProbes(parseBGP(text, unboundedLayout))
	case RoleMPS:
		sets, err := parseMPS(text)
		d.SetCount = len(sets)
		return err
	}
	layout, err := parseCLF(text)
	if err == nil {
		d.Columns, d.Rows = layout.columns, layout.rows
	}
	return err
}

func (d *Summary) countProbes(a *chip.Annotation, err error) error {
	if err != nil {
		return err
	}
	sets := map[string]bool{}
	for i := range a.Probes {
		sets[a.Probes[i].Set] = true
	}
	d.Type, d.Columns, d.Rows = strings.Join(a.ChipTypes, ", "), a.Columns, a.Rows
	d.ProbeCount, d.SetCount = len(a.Probes)+len(a.Ungrouped), len(sets)
	return nil
}
