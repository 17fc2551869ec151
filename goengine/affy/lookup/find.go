package lookup

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"psaa/goengine/affy/rpackage"
	"psaa/goengine/genes"
)

// Query identifies a chip's packages and the directories to search.
type Query struct {
	ChipType string // from the CEL header
	CDFName  string // a custom CDF or a package name, which has precedence over ChipType
	Target   string // a level of a pd package
	// IsSimulated marks a chip type whose packages no repository has.
	IsSimulated bool

	// Directories are searched first, then those in PSAA_PACKAGES, the cache and RLibraries.
	Directories []string
	// RLibraries are R's library directories. If it is nil they are those in PSAA_R_LIBRARIES or, by default, discovered.
	RLibraries []string
}

func (q Query) getName() string { return cmp.Or(q.CDFName, q.ChipType) }

// Needs specifies which parts of an annotation the user's own files lack.
type Needs struct{ Sets, Sequences bool }

// Selection has the paths of the packages that meet the needs. Either path may be empty.
type Selection struct {
	Name        string // the stem of the cdf and probe packages, or the name of the pd package
	CDF, Probes string // a pd package is in Probes, or in CDF if only sets are needed
}

// FindProbes selects the packages that describe the chip's probes. If some are missing, the error is a *NotFoundError.
func FindProbes(query Query, needs Needs) (Selection, error) {
	names := GetNames(query.getName())
	if !needs.Sets && !needs.Sequences {
		return Selection{Name: names.Stem}, nil
	}
	if names.Stem == "" {
		return Selection{}, &NotFoundError{}
	}
	locations, err := query.readCatalog()
	if err != nil {
		return Selection{}, err
	}
	cdf, probe, pd := locations.findPackage(names.CDF), locations.findPackage(names.Probe), locations.findPackage(names.PD)
	isPDRequired := query.Target != "" || names.IsPDName
	if isPDRequired {
		cdf, probe = location{}, location{}
	} else if names.IsCDFName {
		pd = location{}
	}
	if probe.path == "" && cdf.path != "" && query.CDFName != "" { // the chip's own sequences serve any CDF
		chipNames := GetNames(query.ChipType)
		probe = cmp.Or(locations.findPackage(chipNames.Probe), locations.findPackage(chipNames.PD))
	}

	pair, pairRank, isPairComplete := Selection{Name: names.Stem}, 0, true
	if needs.Sets {
		pair.CDF, pairRank, isPairComplete = cdf.path, cdf.rank, cdf.path != ""
	}
	if needs.Sequences {
		pair.Probes, pairRank, isPairComplete = probe.path, max(pairRank, probe.rank), isPairComplete && probe.path != ""
	}
	switch {
	case pd.path != "" && (!isPairComplete || pd.rank < pairRank || pd.rank == pairRank && names.PrefersPD):
		name := rpackage.GetName(pd.path)
		if needs.Sequences {
			return Selection{Name: name, Probes: pd.path}, nil
		}
		return Selection{Name: name, CDF: pd.path}, nil
	case isPairComplete:
		return pair, nil
	case probe.path != "": // a probe package also has the sets
		return Selection{Name: names.Stem, Probes: probe.path}, nil
	}

	notFound := query.newNotFoundError(names)
	if isPDRequired || names.PrefersPD && cdf.path == "" {
		notFound.Packages = names.PD[:1]
		if !names.PrefersPD {
			notFound.FetchTarget = names.PD[0]
		}
		return Selection{}, notFound
	}
	if needs.Sets && cdf.path == "" {
		notFound.Packages = append(notFound.Packages, names.CDF[0])
	}
	if needs.Sequences {
		notFound.Packages = append(notFound.Packages, names.Probe[0])
	}
	return Selection{}, notFound
}

// FindPackage returns the path of the first of the named packages that exists, or "".
func FindPackage(query Query, names ...string) (string, error) {
	locations, err := query.readCatalog()
	return locations.findPackage(names).path, err
}

// FindGenes returns the chip's .db package and its organism package. If one is missing, the error is a *NotFoundError.
func FindGenes(query Query) (genes.Source, error) {
	names := GetNames(query.getName())
	if names.Stem == "" {
		return genes.Source{}, &NotFoundError{IsForGenes: true}
	}
	locations, err := query.readCatalog()
	if err != nil {
		return genes.Source{}, err
	}
	candidates, notFound := names.GetGenePackages(query.Target), query.newNotFoundError(names)
	if candidates[0] != names.Genes[0] {
		notFound.FetchTarget = candidates[0]
	}
	database := locations.findPackage(candidates)
	if database.path == "" {
		notFound.Packages, notFound.IsForGenes = candidates[:1], true
		return genes.Source{}, notFound
	}
	return FindOrganism(query, genes.File{Path: database.path})
}

// FindOrganism returns the source for a user's gene annotation. If file is a .db package, it adds the organism package.
func FindOrganism(query Query, file genes.File) (genes.Source, error) {
	source := genes.Source{File: file}
	if !rpackage.IsPackage(file) {
		return source, nil
	}
	p, err := rpackage.Open(file)
	if err != nil {
		return source, err
	}
	organism := p.GetOrganismPackage()
	if organism == "" {
		return source, nil
	}
	if source.OrganismPath, err = FindPackage(query, organism); source.OrganismPath == "" && err == nil {
		err = &NotFoundError{ChipType: query.ChipType, Packages: []string{organism}, IsForGenes: true, FetchTarget: organism}
	}
	return source, err
}

// NotFoundError reports annotation packages that are in none of the searched directories.
type NotFoundError struct {
	ChipType     string
	Packages     []string // empty if the chip type is unknown
	IsBrainArray bool
	IsSimulated  bool
	IsForGenes   bool
	FetchTarget  string // the argument with which fetch downloads the packages
}

func (q Query) newNotFoundError(names Names) *NotFoundError {
	return &NotFoundError{
		ChipType: q.ChipType, IsBrainArray: names.IsBrainArray(), FetchTarget: q.getName(),
		IsSimulated: q.IsSimulated && q.CDFName == "",
	}
}

// unsafeCharacterPattern matches what a shell could interpret. The target comes from a CEL header, and the user may paste the command.
var unsafeCharacterPattern = regexp.MustCompile(`^-+|[^\w.-]`)

func (e *NotFoundError) Error() string { return e.FormatMessage(e.FormatCommand()) }

// FormatCommand returns the quoted shell command that downloads the packages.
func (e *NotFoundError) FormatCommand() string {
	return "`psaa fetch " + unsafeCharacterPattern.ReplaceAllString(e.FetchTarget, "") + "`"
}

// IsFetchable reports whether a repository may have the packages.
func (e *NotFoundError) IsFetchable() bool {
	return len(e.Packages) > 0 && !e.IsSimulated
}

// FormatMessage returns the error's text with fetchCall as the command that downloads the packages.
func (e *NotFoundError) FormatMessage(fetchCall string) string {
	alternative := "the chip's probe table (option probes)"
	if e.IsForGenes {
		alternative = "a GEO platform table or NetAffx CSV file (option genes)"
	}
	if len(e.Packages) == 0 {
		return "the chips do not state their type, so no annotation package can be selected; set the option cdfname to the type, or pass " + alternative
	}
	if !e.IsFetchable() {
		if !e.IsForGenes {
			alternative = "the probes.tsv that was written with them (option probes)"
		}
		return "chips of the type " + e.ChipType + " have no annotation package; pass " + alternative
	}
	repository, subject, pronoun, owner := "Bioconductor", "package "+e.Packages[0]+" was", "it", ""
	if e.IsBrainArray {
		repository = "BrainArray"
	}
	if len(e.Packages) > 1 {
		subject, pronoun = "packages "+strings.Join(e.Packages, " and ")+" were", "them"
	}
	if e.ChipType != "" {
		owner = " for the chip type " + strings.Trim(strconv.Quote(e.ChipType), `"`)
	}
	return fmt.Sprintf("the %s %s not found%s; run %s to download %s, or pass a directory that has %s (option packages) or %s",
		repository, subject, owner, fetchCall, pronoun, pronoun, alternative)
}
