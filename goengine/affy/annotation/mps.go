package annotation

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

// maxSetReuse bounds the size of the regrouped annotation. Real MPS files use a probe set about once.
const maxSetReuse = 10

// metaSet is a row of an MPS file: a gene, made of the sets of its exons.
type metaSet struct {
	id, name string
	members  string // IDs between spaces
}

// parseMPS names the sets as oligo does: by transcript_cluster_id where the file has
// names in that column, as for HTA and Clariom D chips, and otherwise by probeset_id.
func parseMPS(text delimited.Text) (sets []metaSet, err error) {
	rows, columns, err := findColumns(text, "probeset_id", "probeset_list")
	if err != nil {
		return nil, err
	}
	width, clusterColumn := len(rows.Fields), findColumn(rows.Fields, "transcript_cluster_id")
	hasClusterNames := false
	var arena stringArena
	err = rows.ForEach(func() error {
		set := metaSet{
			id: arena.copyString(rows.GetField(columns[0])), name: arena.copyString(blankIfMissing(rows.GetField(clusterColumn))),
			members: rows.GetField(columns[1]),
		}
		switch {
		case set.id == "":
			return errors.New("the probeset_id is missing")
		case len(rows.Fields) > width:
			return delimited.NewExtraFieldsError(len(rows.Fields), width, rows.GetDelimiter())
		case len(sets) == chip.MaxProbes:
			return errTooManyProbes
		}
		_, isInteger := fileio.ParseUint(set.name)
		hasClusterNames = hasClusterNames || set.name != "" && !isInteger
		sets = append(sets, set)
		return rows.CheckComplete()
	})
	for i := range sets {
		if !hasClusterNames || sets[i].name == "" {
			sets[i].name = sets[i].id
		}
	}
	return sets, err
}

// mergeSets regroups an annotation by the MPS file, if there is one.
func (r *annotationReader) mergeSets(a *chip.Annotation) error {
	if !r.hasRole(RoleMPS) {
		return nil
	}
	f := r.Files[RoleMPS]
	return fileio.ReadText(f, roleFormats[RoleMPS], func(text delimited.Text) error {
		sets, err := parseMPS(text)
		if err := cmp.Or(err, r.checkAgainstCLF(text)); err != nil {
			return err
		}
		return regroupProbes(a, sets, r.setByID, filepath.Base(f.Path))
	})
}

// checkAgainstCLF compares the chip types of a library file with those of the CLF, if there is one.
func (r *annotationReader) checkAgainstCLF(text delimited.Text) error {
	if r.layout == nil {
		return nil
	}
	return checkChipTypes(readPreamble(text).getChipTypes(), r.layout.chipTypes, r.layout.source)
}

// regroupProbes works in place, since the probes of an exon array take hundreds of megabytes.
func regroupProbes(a *chip.Annotation, sets []metaSet, setByID map[string]string, source string) error {
	probes, originalCount := a.Probes, len(a.Probes)
	// The rows of each set form a linked list. Rows count from 1, and 0 ends a list.
	firstRowBySet, nextRow := map[string]int32{}, make([]int32, originalCount+1)
	for i := originalCount; i > 0; i-- {
		nextRow[i], firstRowBySet[probes[i-1].Set] = firstRowBySet[probes[i-1].Set], int32(i)
	}
	order, isUsed := make([]int32, 0, originalCount), make([]bool, originalCount)
	var unknown []string
	for _, set := range sets {
		if set.name != set.id {
			if a.SetIDs == nil {
				a.SetIDs = map[string]string{}
			}
			a.SetIDs[set.name] = set.id
		}
		for member := range strings.FieldsSeq(set.members) {
			row := firstRowBySet[cmp.Or(setByID[member], member)]
			if row == 0 {
				unknown = append(unknown, member)
			}
			for ; row > 0; row = nextRow[row] {
				if len(order) == min(maxSetReuse*originalCount, chip.MaxProbes) {
					return fmt.Errorf("it lists the probes of %s more than the limit of %d times, or %w", a.Source, maxSetReuse, errTooManyProbes)
				}
				index := row - 1
				if isUsed[index] {
					probes, index = append(probes, probes[index]), int32(len(probes))
				}
				isUsed[row-1], probes[index].Set, order = true, set.name, append(order, index)
			}
		}
	}
	groupedCount := len(order)
	if groupedCount == 0 {
		return fmt.Errorf("%w: none of the probe sets that it lists is in %s; use the library files of one chip type", chip.ErrChipTypeMismatch, a.Source)
	}
	for i := range isUsed {
		if !isUsed[i] {
			order = append(order, int32(i))
		}
	}
	permuteProbes(probes, order)
	a.Probes = probes[:groupedCount:groupedCount]
	for i := range a.Probes {
		a.Probes[i].InterrogationPosition, a.Probes[i].HasPosition = 0, false // they were relative to the exons
	}
	ungrouped := slices.DeleteFunc(probes[groupedCount:], func(p chip.Probe) bool { return p.Sequence == "" })
	ungroupedCount := len(ungrouped)
	a.Ungrouped = slices.Insert(ungrouped, 0, a.Ungrouped...)
	if len(unknown) > 0 {
		addNote(a, "%d probe sets that %s lists are not in %s: %s.", len(unknown), source, a.Source, fileio.FormatList(unknown))
	}
	addUngroupedNote(a, ungroupedCount, a.Source, source)
	a.Source += " with " + source
	return nil
}

// permuteProbes moves probes[order[i]] to index i. It overwrites order.
func permuteProbes(probes []chip.Probe, order []int32) {
	for start := range int32(len(order)) {
		first, i := probes[start], start
		for order[i] != start {
			source := order[i]
			probes[i], order[i] = probes[source], i
			i = source
		}
		probes[i], order[i] = first, i
	}
}
