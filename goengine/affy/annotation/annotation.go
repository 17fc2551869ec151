// Package annotation reads the files that describe a chip type (probe tables, CDF, PGF, CLF,
// BGP, MPS, BPMAP, FASTA and R packages) and joins them on the cell. The layouts follow the file format
// pages of the Affymetrix Developers' Network.
package annotation

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"psaa/goengine/affy/rpackage"
	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/table"
)

// File is an input on disk, in memory or in a stream.
type File = fileio.File

// Role is the function of a file in an annotation.
type Role string

// The roles.
const (
	RoleProbes   Role = "probes"
	RoleCDF      Role = "cdf"
	RolePGF      Role = "pgf"
	RoleCLF      Role = "clf"
	RoleBGP      Role = "bgp"
	RoleMPS      Role = "mps"
	RoleBPMAP    Role = "bpmap"
	RoleFASTA    Role = "fasta"
	RoleControls Role = "controls"
)

// Roles lists every role.
var Roles = []Role{RoleProbes, RoleCDF, RolePGF, RoleCLF, RoleBGP, RoleMPS, RoleBPMAP, RoleFASTA, RoleControls}

// partRoles are the roles that have probes, in order of priority for the sets.
var partRoles = []Role{RoleCDF, RolePGF, RoleBPMAP, RoleProbes, RoleFASTA}

// roleFormats lists the formats that each role accepts.
// Plain text is passed to the table parsers, whose errors name the missing columns.
var roleFormats = map[Role]fileio.Expected{
	RoleProbes:   {Name: "a probe table", Formats: []*fileio.Format{formatProbeTable, formatBGP, fileio.Text}},
	RoleCDF:      {Name: "a CDF file", Formats: []*fileio.Format{formatTextCDF, formatBinaryCDF}},
	RolePGF:      {Name: "a PGF file", Formats: []*fileio.Format{formatPGF}},
	RoleCLF:      {Name: "a CLF file", Formats: []*fileio.Format{formatCLF, fileio.Text}},
	RoleBGP:      {Name: "a BGP file", Formats: []*fileio.Format{formatBGP, formatProbeTable, fileio.Text}},
	RoleMPS:      {Name: "an MPS file", Formats: []*fileio.Format{formatMPS, fileio.Text}},
	RoleBPMAP:    {Name: "a BPMAP file", Formats: []*fileio.Format{formatBPMAP}},
	RoleFASTA:    {Name: "a FASTA file", Formats: []*fileio.Format{formatFASTA}},
	RoleControls: {Name: "a list of controls", Formats: []*fileio.Format{fileio.Text, formatProbeTable, formatCLF}},
}

// ErrInvalidInput marks an Input whose fields are inconsistent, as opposed to an invalid file.
var ErrInvalidInput = errors.New("invalid annotation input")

// Input is the files and tables that describe a chip type.
type Input struct {
	// Files by role. The controls file has set names, one a line, or is a table of sets or of x and y.
	Files map[Role]File
	// PackageOptions applies if the probes or CDF file is an R package or its .rda file.
	PackageOptions rpackage.Options
	// Probes is a data frame instead of Files[RoleProbes], with the same column names.
	Probes *table.Table
	// Grouping has sets and cells, as from an R cdf environment, and acts as a CDF does.
	Grouping *chip.Annotation
	// ControlSets names sets of negative controls.
	ControlSets []string
	// ControlRows (0-based) and ControlMask (one value for each row) select rows of the
	// result as the only negative controls.
	ControlRows []int32
	ControlMask []bool
}

// Read reads the input and joins its parts on the cell. The sets and
// the order of rows come from the first of: the CDF or Grouping, a table
// without sequences, the PGF, the BPMAP, the probe table and the FASTA file. An
// MPS file then merges sets. Probes that end in no set are Ungrouped.
func Read(in Input) (*chip.Annotation, error) {
	if err := in.validate(); err != nil {
		return nil, err
	}
	r := &annotationReader{Input: in}
	if err := r.readParts(); err != nil {
		return nil, err
	}
	// Controls may name the probe sets of any part, so they are resolved before the join.
	selected, err := r.findUserControls()
	if err != nil {
		return nil, err
	}
	a := r.parts[0]
	for _, part := range r.parts[1:] {
		if err := joinAnnotations(a, part); err != nil {
			return nil, err
		}
	}
	if len(a.Probes) == 0 {
		return nil, fmt.Errorf("%s: no probe is in a probe set; add a column named probeset, or pass a CDF too", a.Source)
	}
	if err := rejectSNPSets(a); err != nil {
		return nil, fmt.Errorf("%s: %w", a.Source, err)
	}
	if selected != nil {
		a.HasUserControls = true
		for p := range iterateProbes(a) {
			p.Control = selected[p.PM]
		}
	}
	if err := cmp.Or(r.addBGP(a), r.mergeSets(a)); err != nil {
		return nil, err
	}
	if err := selectControlRows(a, in.ControlRows, in.ControlMask); err != nil {
		return nil, err
	}
	return a, nil
}

func (in Input) hasRole(role Role) bool {
	_, isPresent := in.Files[role]
	return isPresent
}

func (in Input) validate() error {
	for role := range in.Files {
		if !slices.Contains(Roles, role) {
			return fmt.Errorf("%q is not a role of annotation files; the roles are %v", role, Roles)
		}
	}
	switch {
	case in.hasRole(RoleProbes) && in.Probes != nil:
		return errors.New("probes were passed both as a file and as a table; pass one of them")
	case in.hasRole(RoleCDF) && in.Grouping != nil:
		return errors.New("probe sets were passed both as a CDF file and as a cdf environment; pass one of them")
	case in.hasRole(RolePGF) && !in.hasRole(RoleCLF):
		return fileio.WrapError(in.Files[RolePGF].Path, errors.New("a PGF file has no probe coordinates; pass the chip's CLF file too"))
	case in.Probes == nil && in.Grouping == nil && !slices.ContainsFunc(partRoles, in.hasRole):
		return errors.New("no annotation input; pass a probe table, a CDF, a PGF with its CLF, a BPMAP or a probe FASTA file")
	}
	return nil
}

// annotationReader holds the state that the files of one annotation share.
type annotationReader struct {
	Input
	parts   []*chip.Annotation // the grouping comes first
	layout  *cellLayout        // from the CLF
	setByID map[string]string  // names of the PGF's sets, where they differ from the ids
}

func (r *annotationReader) readParts() error {
	if r.hasRole(RoleCLF) {
		err := fileio.ReadText(r.Files[RoleCLF], roleFormats[RoleCLF], func(text delimited.Text) (err error) {
			r.layout, err = parseCLF(text)
			return err
		})
		if err != nil {
			return err
		}
		r.layout.source = r.Files[RoleCLF].Path
	}
	if r.Grouping != nil {
		grouping := *r.Grouping // the caller's value is not modified
		grouping.Probes, grouping.Ungrouped, grouping.Notes = slices.Clone(grouping.Probes), slices.Clone(grouping.Ungrouped), slices.Clone(grouping.Notes)
		grouping.Source = cmp.Or(grouping.Source, "the cdf environment")
		r.parts = append(r.parts, &grouping)
	}
	parts, results := make([]*chip.Annotation, len(partRoles)), make([]<-chan error, len(partRoles))
	for i, role := range partRoles {
		results[i] = parallel.Go(func() (err error) {
			parts[i], err = r.readPart(role)
			return err
		})
	}
	var firstErr error
	for _, result := range results {
		firstErr = cmp.Or(firstErr, <-result)
	}
	if firstErr != nil {
		return firstErr
	}
	for i, role := range partRoles {
		switch part := parts[i]; {
		case part == nil:
		case role == RoleProbes && !hasSequences(part) && !r.hasRole(RoleCDF) && r.Grouping == nil:
			r.parts = slices.Insert(r.parts, 0, part)
		default:
			r.parts = append(r.parts, part)
		}
	}
	return nil
}

// readPart returns nil for a role that is not in the input.
func (r *annotationReader) readPart(role Role) (part *chip.Annotation, err error) {
	f := r.Files[role]
	switch {
	case role == RoleProbes && r.Probes != nil:
		f.Path = cmp.Or(r.Probes.Name, "the probe table")
		part, err = parseProbeFrame(r.Probes)
		err = fileio.WrapError(f.Path, err)
	case (role == RoleCDF || role == RoleProbes) && r.hasRole(role) && rpackage.IsPackage(f):
		part, err = rpackage.Read(f, r.PackageOptions)
	case r.hasRole(role):
		err = fileio.ReadAs(f, roleFormats[role], func(s *fileio.Stream) (err error) {
			part, err = r.parsePart(role, s)
			return err
		})
	default:
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	part.Source = cmp.Or(part.Source, filepath.Base(f.Path)) // reports show it, and must not reveal directories
	if len(part.Probes)+len(part.Ungrouped) == 0 {
		return nil, fileio.WrapError(f.Path, errors.New("the file has no probes"))
	}
	return part, nil
}

func (r *annotationReader) parsePart(role Role, s *fileio.Stream) (*chip.Annotation, error) {
	switch s.Format {
	case formatTextCDF:
		return parseTextCDF(s)
	case formatBinaryCDF:
		return parseBinaryCDF(s)
	case formatBPMAP:
		return parseBPMAP(s)
	}
	text, err := s.OpenText()
	switch {
	case err != nil:
		return nil, err
	case role == RolePGF:
		r.setByID = map[string]string{}
		return parsePGF(text, r.layout, r.setByID)
	case role == RoleFASTA:
		return parseProbeFASTA(text)
	}
	return parseProbeTable(text)
}

// iterateProbes yields the probes in sets and then the others.
func iterateProbes(a *chip.Annotation) iter.Seq[*chip.Probe] {
	return func(yield func(*chip.Probe) bool) {
		for _, list := range [...][]chip.Probe{a.Probes, a.Ungrouped} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

func hasSequences(a *chip.Annotation) bool {
	for p := range iterateProbes(a) {
		if p.Sequence != "" {
			return true
		}
	}
	return false
}

var errTooManyProbes = fmt.Errorf("there are more probes than the limit of %d", chip.MaxProbes)

// addProbe appends a probe, as Ungrouped if it has no set.
func addProbe(a *chip.Annotation, p chip.Probe) error {
	if len(a.Probes)+len(a.Ungrouped) >= chip.MaxProbes {
		return errTooManyProbes
	}
	if p.Set == "" {
		a.Ungrouped = append(a.Ungrouped, p)
	} else {
		a.Probes = append(a.Probes, p)
	}
	return nil
}

// allocateProbes returns an empty slice with capacity for a file that has headCount probes in its first block.
func allocateProbes(text delimited.Text, headCount int) []chip.Probe {
	return make([]chip.Probe, 0, min(text.EstimateCount(min(headCount, len(text.Head)/minRowSize)), chip.MaxProbes))
}

func addNote(a *chip.Annotation, format string, arguments ...any) {
	a.Notes = append(a.Notes, fmt.Sprintf(format, arguments...))
}
