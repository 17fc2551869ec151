// Package lookup finds the R annotation packages of a chip type in the user's
// directories, psaa's cache and R's libraries. It does not run R or use the network.
package lookup

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Names are the names that a chip's packages have if they exist. Each list is in order of preference.
type Names struct {
	Stem             string // as in affy's annotation(), such as hgu133plus2
	CDF, Probe, PD   []string
	Genes            []string // the .db packages of 3' sets and of transcript clusters
	ExonGenes        []string // the .db packages of a whole-transcript array's exon-level sets
	PrefersPD        bool     // the chip's cdf package, if there is one, is not the standard annotation
	IsPDName         bool     // the name given was that of a pd package
	IsCDFName        bool     // the name given was that of a cdf or probe package
	BrainArraySource string   // such as entrezg; empty for Bioconductor's packages
}

var (
	// stemExceptions are from affy's mapCdfName. All Human Exon 1.0 ST scans have the layout of version 2.
	stemExceptions     = map[string]string{"3101a03": "hu6800", "ecoligenome": "ecoli", "huex10stv1": "huex10stv2"}
	geneStemExceptions = map[string]string{"xenopuslaevis": "xlaevis"}

	packageSuffixPattern   = regexp.MustCompile(`(cdf|probe|(transcriptcluster|probeset)?\.db)$`)
	versionPattern         = regexp.MustCompile(`st\.?v[12]$`)
	wholeTranscriptPattern = regexp.MustCompile(`\dst(v[12])?$|^[hmr]ta\d|^clariom|^mirna`)
	brainArrayPattern      = regexp.MustCompile(
		`^(.{2,})([a-z]{2})(entrezg|ens[gte]|refseq|ug|vega[gte]|gencode[gte]|tair[gt]|mirbase[gf]|noncode)$`)

	separatorRemover  = strings.NewReplacer("_", "", "-", "", " ", "", ".", "")
	separatorReplacer = strings.NewReplacer("_", ".", "-", ".", " ", ".")
)

// GetKey returns the form in which package names are compared. It has no dots,
// since a stem such as hugene10st does not show where those of a pd package are.
func GetKey(packageName string) string {
	return strings.ToLower(strings.ReplaceAll(packageName, ".", ""))
}

// GetNames derives package names from a chip type, a BrainArray name or the name of one of the packages.
func GetNames(name string) Names {
	base := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), ".1sq")
	isCDFName := strings.HasSuffix(base, "cdf") || strings.HasSuffix(base, "probe")
	base, isPDName := strings.CutPrefix(packageSuffixPattern.ReplaceAllString(base, ""), "pd.")
	stem, pdName := separatorRemover.Replace(base), "pd."+separatorReplacer.Replace(base)
	if exception := stemExceptions[stem]; exception != "" && !isPDName {
		stem, pdName = exception, "pd."+exception
	}
	if stem == "huex10stv2" {
		pdName = "pd.huex.1.0.st.v2"
	}
	names := Names{Stem: stem, IsPDName: isPDName, IsCDFName: isCDFName, PrefersPD: isPDName}
	if match := brainArrayPattern.FindStringSubmatch(stem); match != nil {
		chipStem, species := versionPattern.ReplaceAllString(match[1], "st"), match[2]
		names.BrainArraySource = match[3]
		for _, candidate := range slices.Compact([]string{chipStem, match[1]}) {
			names.addStem(candidate + species + match[3])
			names.PD = append(names.PD, "pd."+candidate+"."+species+"."+match[3])
			names.Genes = append(names.Genes, candidate+species+match[3]+".db")
		}
		return names
	}
	names.addStem(stem)
	names.PD = []string{pdName}
	shortStem := versionPattern.ReplaceAllString(stem, "st")
	names.Genes = []string{cmp.Or(geneStemExceptions[stem], shortStem) + ".db"}
	if wholeTranscriptPattern.MatchString(stem) {
		names.PrefersPD = !isCDFName
		names.Genes = slices.Insert(names.Genes, 0, shortStem+"transcriptcluster.db")
		names.ExonGenes = []string{shortStem + "probeset.db"}
	}
	// CEL headers and packages do not always agree on whether the first version has a suffix.
	if withoutVersion, hasVersion := strings.CutSuffix(pdName, ".v1"); hasVersion {
		names.PD = append(names.PD, withoutVersion)
	} else if strings.HasSuffix(stem, "st") {
		names.PD = append(names.PD, pdName+".v1", pdName+".v2")
	}
	return names
}

func (n *Names) addStem(stem string) {
	n.CDF, n.Probe = append(n.CDF, stem+"cdf"), append(n.Probe, stem+"probe")
}

// GetGenePackages returns the .db packages for the sets of target, a level of a pd package.
func (n Names) GetGenePackages(target string) []string {
	// On Clariom S, the only level is called probeset and its sets are transcript clusters.
	if target == "probeset" && n.ExonGenes != nil && !strings.HasPrefix(n.Stem, "clarioms") {
		return n.ExonGenes
	}
	return n.Genes
}

// IsBrainArray reports whether the packages are BrainArray's custom CDFs.
func (n Names) IsBrainArray() bool { return n.BrainArraySource != "" }
