package rpackage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/sqlite"
)

// level is one way in which a pd package groups its probes. Its queries are those of oligo's rma.
type level struct {
	target   string
	features string // returns fid and fsetid
	sets     string // returns fsetid and a set name; if it is empty, fsetid is the name
}

// listLevels returns the levels that the schema offers, the default first.
func listLevels(database *sqlite.Database) (levels []level) {
	const features = "SELECT fid, fsetid FROM pmfeature"
	for i := 1; database.HasTable(fmt.Sprintf("mps%dpm", i)); i++ { // generic
		levels = append(levels, level{
			fmt.Sprintf("mps%d", i), fmt.Sprintf("SELECT fid, fsetid FROM mps%dpm", i), fmt.Sprintf("SELECT fsetid, man_fsetid FROM featureSet%d", i),
		})
	}
	if levels != nil {
		return levels
	}
	if !database.HasTable("pmfeature", "fsetid") { // tiling
		return []level{{target: "probe", features: "SELECT fid, fid FROM pmfeature"}}
	}
	geneColumn, probesetLevel := "meta_fsetid", level{target: "probeset", features: features}
	if database.HasTable("featureSet", "man_fsetid") { // 3', Clariom S and HTA
		geneColumn, probesetLevel.sets = "transcript_cluster_id", "SELECT fsetid, man_fsetid FROM featureSet"
	}
	for _, target := range []string{"core", "extended", "full"} {
		if database.HasTable(target + "_mps") {
			levels = append(levels, level{target, features, fmt.Sprintf("SELECT fsetid, %s FROM %s_mps", geneColumn, target)})
		}
	}
	return append(levels, probesetLevel)
}

func selectLevel(levels []level, target string) (level, error) {
	var targets []string
	for _, candidate := range levels {
		if target == "" || target == candidate.target {
			return candidate, nil
		}
		targets = append(targets, candidate.target)
	}
	return level{}, fmt.Errorf("%w %q: the target of this package must be %s", ErrInvalidTarget, target, strings.Join(targets, " or "))
}

// platformReader reads the database of a pd (platform design) package.
type platformReader struct {
	database   *sqlite.Database
	annotation *chip.Annotation
	categories map[int64]string // by fsetid
}

func (p *Package) readPlatformDesign(file File, options Options) (*chip.Annotation, error) {
	database, err := sqlite.Open(file)
	if err != nil {
		return nil, err
	}
	defer database.Close()
	switch {
	case database.HasTable("pmfeature", "allele") || database.HasTable("pmfeatureCNV"):
		return nil, errors.New("this is the design of a SNP genotyping array; only expression and tiling arrays are supported")
	case !database.HasTable("pmfeature", "fid"):
		return nil, fmt.Errorf("%s has no table pmfeature, so it does not describe probes; a .db package belongs in the genes option", p.Name)
	}
	levels := listLevels(database)
	selected, err := selectLevel(levels, options.Target)
	if err != nil {
		return nil, err
	}

	// Decompressing the sequences takes about as long as the queries.
	var sequences []sequenceTable
	isReversed := database.HasTable("pmfeature", "atom") // built from a PGF file, whose sequences run from 3' to 5'
	sequencesDone := parallel.Go(func() (err error) {
		sequences, err = p.readSequenceTables(isReversed)
		return err
	})
	reader := &platformReader{database: database, annotation: &chip.Annotation{Source: p.Name, NormalizesByProbe: database.HasTable("mps1pm")}}
	isExpressionArray := len(levels) == 1 && selected.target == "probeset"
	err = p.readShape(reader, options)
	if err == nil {
		err = reader.readProbes(selected, isExpressionArray && !options.OmitBackgroundSets)
	}
	if err := cmp.Or(err, <-sequencesDone); err != nil {
		return nil, err
	}
	reader.annotation.IsDirectionKnown = isReversed || isExpressionArray
	return reader.annotation, reader.addSequences(sequences)
}

// readProbes adds the PMs, ordered by cell and then by set name as in oligo's pm, and then those of bgfeature.
func (r *platformReader) readProbes(selected level, hasBackgroundSets bool) error {
	if err := r.readCategories(selected); err != nil {
		return err
	}
	if err := r.addFeatures(selected); err != nil {
		return err
	}
	if r.database.HasTable("bgfeature", "fid") {
		background := level{features: "SELECT fid, -1 FROM bgfeature", sets: "SELECT 0, '' WHERE false"}
		if r.database.HasTable("bgfeature", "fsetid") {
			background.features = "SELECT fid, fsetid FROM bgfeature"
		}
		if hasBackgroundSets {
			background.sets = selected.sets
		}
		if err := r.addFeatures(background); err != nil {
			return err
		}
	}
	return r.addMismatches()
}

// readCategories reads each set's type. Packages without types mark antigenomic sets only by the vendor's name.
func (r *platformReader) readCategories(selected level) error {
	r.categories = map[int64]string{}
	if r.database.HasTable("featureSet", "type") && r.database.HasTable("type_dict", "type", "type_id") {
		typeNames := map[string]string{}
		err := r.database.Query("SELECT type, type_id FROM type_dict", func(row sqlite.Row) error {
			typeNames[row.ColumnText(0)] = cloneName(row.ColumnText(1))
			return nil
		})
		err = cmp.Or(err, r.database.Query("SELECT fsetid, type FROM featureSet", func(row sqlite.Row) error {
			r.categories[row.ColumnInt64(0)] = typeNames[string(row.ColumnRawText(1))]
			return nil
		}))
		if err != nil {
			return err
		}
	}
	setTable := "featureSet"
	if number, isGeneric := strings.CutPrefix(selected.target, "mps"); isGeneric {
		setTable += number
	}
	if !r.database.HasTable(setTable, "man_fsetid") {
		return nil
	}
	return r.database.Query("SELECT fsetid FROM "+setTable+" WHERE man_fsetid GLOB 'AFFX-BkGr-GC*'", func(row sqlite.Row) error {
		r.categories[row.ColumnInt64(0)] = "control->bgp->antigenomic"
		return nil
	})
}

// featureSet is a row of the table of that name, with the sets of the selected level that contain it.
type featureSet struct {
	names     []string
	category  string
	isControl bool
}

// feature is a row of pmfeature.
type feature struct {
	cellNumber int
	set        *featureSet
}

// readFeatures joins the queries of a level.
func (r *platformReader) readFeatures(selected level) (features []feature, err error) {
	setByID := map[int64]*featureSet{}
	getSet := func(id int64) *featureSet {
		set := setByID[id]
		if set == nil {
			set = &featureSet{category: r.categories[id], isControl: isAntigenomic(r.categories[id])}
			if setByID[id] = set; selected.sets == "" {
				set.names = []string{strconv.FormatInt(id, 10)}
			}
		}
		return set
	}
	if selected.sets != "" {
		err = r.database.Query(selected.sets, func(row sqlite.Row) error {
			if set, name := getSet(row.ColumnInt64(0)), row.ColumnText(1); name != "" {
				set.names = append(set.names, strings.ToValidUTF8(name, "?"))
			}
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	probeCount := len(r.annotation.Probes) + len(r.annotation.Ungrouped)
	err = r.database.Query(selected.features, func(row sqlite.Row) error {
		f := feature{row.ColumnInt(0), getSet(row.ColumnInt64(1))}
		if probeCount += max(1, len(f.set.names)); probeCount > chip.MaxProbes {
			return errTooManyProbes
		}
		features = append(features, f)
		return r.checkCell(f.cellNumber)
	})
	return features, err
}

// addFeatures adds the features of a level, ordered by cell and then by set name. Those in no set become ungrouped probes.
func (r *platformReader) addFeatures(selected level) error {
	features, err := r.readFeatures(selected)
	if err != nil {
		return err
	}
	// This is a counting sort by cell.
	nextRows := make([]int32, r.getCellCount()+2)
	for _, f := range features {
		nextRows[f.cellNumber+1] += int32(len(f.set.names))
	}
	for cellNumber := range r.getCellCount() + 1 {
		nextRows[cellNumber+1] += nextRows[cellNumber]
	}
	a := r.annotation
	probes := make([]chip.Probe, nextRows[len(nextRows)-1])
	for _, f := range features {
		probe := chip.Probe{PM: getPosition(f.cellNumber, a.Columns), Category: f.set.category, Control: f.set.isControl}
		if f.set.names == nil {
			a.Ungrouped = append(a.Ungrouped, probe)
		}
		for _, probe.Set = range f.set.names {
			probes[nextRows[f.cellNumber]] = probe
			nextRows[f.cellNumber]++
		}
	}
	for cellNumber := range r.getCellCount() {
		if cellProbes := probes[nextRows[cellNumber]:nextRows[cellNumber+1]]; len(cellProbes) > 1 {
			slices.SortStableFunc(cellProbes, func(p, q chip.Probe) int { return strings.Compare(p.Set, q.Set) })
		}
	}
	if a.Probes == nil {
		a.Probes = probes
	} else {
		a.Probes = append(a.Probes, probes...)
	}
	return nil
}

func (r *platformReader) getCellCount() int { return r.annotation.Columns * r.annotation.Rows }

func (r *platformReader) getCellNumber(position chip.Position) int {
	return int(position.Y)*r.annotation.Columns + int(position.X) + 1
}

func (r *platformReader) checkCell(cellNumber int) error {
	if cellNumber < 1 || cellNumber > r.getCellCount() {
		return fmt.Errorf("%w: fid %d is outside a chip of %d columns by %d rows",
			chip.ErrChipTypeMismatch, cellNumber, r.annotation.Columns, r.annotation.Rows)
	}
	return nil
}

// addMismatches pairs PMs with MMs, if the package lists the pairs. Otherwise the layout decides.
func (r *platformReader) addMismatches() error {
	if !r.database.HasTable("mmfeature", "fid", "fidpm") {
		return nil
	}
	a := r.annotation
	mmByPM := make([]int32, r.getCellCount()+1)
	err := r.database.Query("SELECT fid, fidpm FROM mmfeature WHERE fidpm > 0", func(row sqlite.Row) error {
		mm, pm := row.ColumnInt(0), row.ColumnInt(1)
		if err := cmp.Or(r.checkCell(mm), r.checkCell(pm)); err != nil {
			return err
		}
		mmByPM[pm], a.MismatchesListed = int32(mm), true
		return nil
	})
	for _, probes := range [][]chip.Probe{a.Probes, a.Ungrouped} {
		for i := range probes {
			if mm := mmByPM[r.getCellNumber(probes[i].PM)]; mm > 0 {
				probes[i].MM, probes[i].HasMM = getPosition(int(mm), a.Columns), true
			}
		}
	}
	return err
}
