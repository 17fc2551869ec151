package annotation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"psaa/goengine/chip"
)

// atomCell is a cell as CDF and PGF files list it. An atom is a PM with its MM, if it has one.
type atomCell struct {
	atom     int
	position chip.Position
	pm       bool
	sequence string
}

// setPositionsByOrder makes each probe's rank in its set its interrogation position. A CDF lists a set's probes from the 5' end.
func setPositionsByOrder(probes []chip.Probe) {
	for i := range probes {
		if probes[i].HasPosition = true; i > 0 && probes[i].Set == probes[i-1].Set {
			probes[i].InterrogationPosition = probes[i-1].InterrogationPosition + 1
		}
	}
}

// addAtoms adds the PMs of one set in the order of their atoms, each with the MM of its atom.
func addAtoms(a *chip.Annotation, set, category string, cells []atomCell) error {
	slices.SortStableFunc(cells, func(p, q atomCell) int { return cmp.Compare(p.atom, q.atom) })
	mm := 0
	for _, cell := range cells {
		if !cell.pm {
			continue
		}
		p := chip.Probe{Set: set, Category: category, Control: isControlCategory(category), PM: cell.position, Sequence: cell.sequence}
		for mm < len(cells) && (cells[mm].pm || cells[mm].atom < cell.atom) {
			mm++
		}
		if mm < len(cells) && cells[mm].atom == cell.atom {
			p.MM, p.HasMM = cells[mm].position, true
			mm++
		}
		if err := addProbe(a, p); err != nil {
			return err
		}
	}
	return nil
}

func newUnsupportedDesignError(arrayType string) error {
	return fmt.Errorf("this is the design of a %s array; only expression and tiling arrays are supported", arrayType)
}

const snpArray = "SNP genotyping"

// rejectSNPSets detects a genotyping design from its probe set names, since a table has no unit types.
func rejectSNPSets(a *chip.Annotation) error {
	const sampleSize = 1000
	snpCount, step := 0, 1+len(a.Probes)/sampleSize
	for i := 0; i < len(a.Probes); i += step {
		if set := a.Probes[i].Set; strings.HasPrefix(set, "SNP_A-") || strings.HasPrefix(set, "AX-") {
			snpCount++
		}
	}
	if 2*snpCount*step > len(a.Probes) {
		return newUnsupportedDesignError(snpArray)
	}
	return nil
}
