package main

import (
	"psaa/goengine"
	"psaa/goengine/affy/annotation"
)

type annotationFileFlags struct {
	Probes   string `group:"Annotation" placeholder:"FILE" help:"The vendor's probe_tab, a probe or pd package, or a table of probeset, x, y and sequence."`
	CDF      string `group:"Annotation" name:"cdf" placeholder:"FILE" help:"Probe sets: a CDF file or a cdf package."`
	PGF      string `group:"Annotation" name:"pgf" placeholder:"FILE" help:"Probe sets and sequences of a gene or exon chip; requires --clf."`
	CLF      string `group:"Annotation" name:"clf" placeholder:"FILE" help:"The cells of a PGF's probes."`
	BGP      string `group:"Annotation" name:"bgp" placeholder:"FILE" help:"A PGF's background probes."`
	MPS      string `group:"Annotation" name:"mps" placeholder:"FILE" help:"Meta probe sets, which group a PGF's sets into transcript clusters."`
	BPMAP    string `group:"Annotation" name:"bpmap" placeholder:"FILE" help:"The map of a tiling array."`
	FASTA    string `group:"Annotation" name:"fasta" placeholder:"FILE" help:"The vendor's probe FASTA."`
	Controls string `group:"Annotation" placeholder:"FILE" help:"Negative controls to train on: probe set names, or a table of x and y."`
}

func (f *annotationFileFlags) getFilesByRole() map[annotation.Role]annotation.File {
	files := map[annotation.Role]annotation.File{}
	for role, path := range map[annotation.Role]string{
		annotation.RoleProbes: f.Probes, annotation.RoleCDF: f.CDF, annotation.RolePGF: f.PGF,
		annotation.RoleCLF: f.CLF, annotation.RoleBGP: f.BGP, annotation.RoleMPS: f.MPS,
		annotation.RoleBPMAP: f.BPMAP, annotation.RoleFASTA: f.FASTA, annotation.RoleControls: f.Controls,
	} {
		if path != "" {
			files[role] = annotation.File{Path: path}
		}
	}
	return files
}

// packageFlags select annotation packages.
type packageFlags struct {
	Packages []string `group:"Annotation" placeholder:"DIR" sep:"none" help:"Search this directory for annotation packages, before PSAA_PACKAGES, the cache and R's libraries. Repeatable."`
	CDFName  string   `group:"Annotation" name:"cdfname" placeholder:"NAME" help:"A custom CDF or a pd package, such as HGU133A_Hs_ENTREZG; by default, the chip type selects the packages."`
	Target   string   `group:"Annotation" placeholder:"NAME" help:"The summarization level of a pd package: core, extended, full or probeset."`
}

type annotationFlags struct {
	packageFlags
	annotationFileFlags
	Genes string `group:"Genes" placeholder:"FILE" help:"A GEO platform table or a NetAffx CSV; by default, the chip's .db package."`
}

func (f *annotationFlags) getAnnotationInput() goengine.AnnotationInput {
	return goengine.AnnotationInput{
		Files: f.getFilesByRole(), Packages: f.Packages, CDFName: f.CDFName, Target: f.Target, Genes: annotation.File{Path: f.Genes},
	}
}
