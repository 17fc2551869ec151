package main

import (
	"context"

	"github.com/alecthomas/kong"

	"psaa/goengine/fetch"
)

type fetchCommand struct {
	Targets         []string `arg:"" name:"target" help:"A GEO series (GSE12654), a chip type (HG-U133A), a BrainArray name (HGU133A_Hs_ENTREZG), or CEL files."`
	OutputDirectory string   `short:"d" placeholder:"DIR" help:"The parent of each series' directory; by default, the current directory."`
	packageFlags
	chipTypeFlag

	GEOURL              string `group:"Mirrors" name:"geo-url" placeholder:"URL" help:"By default PSAA_GEO_URL, or else ${geo_url}."`
	BioconductorURL     string `group:"Mirrors" placeholder:"URL" help:"By default PSAA_BIOCONDUCTOR_URL, or else ${bioconductor_url}."`
	BioconductorRelease string `group:"Mirrors" placeholder:"VERSION" help:"Require the package versions of this release; missing packages come from ${bioconductor_release} by default."`
	BrainArrayURL       string `group:"Mirrors" name:"brainarray-url" placeholder:"URL" help:"By default PSAA_BRAINARRAY_URL, or else ${brainarray_url}."`
	BrainArrayVersion   string `group:"Mirrors" name:"brainarray-version" placeholder:"VERSION" help:"Require this version of custom CDFs; missing ones are ${brainarray_version} by default."`
}

var fetchTagVariables = kong.Vars{
	"geo_url": fetch.DefaultGEOURL, "bioconductor_url": fetch.DefaultBioconductorURL, "brainarray_url": fetch.DefaultBrainArrayURL,
	"bioconductor_release": fetch.DefaultBioconductorRelease, "brainarray_version": fetch.DefaultBrainArrayVersion,
}

func (c *fetchCommand) Run(ctx context.Context) error {
	options := fetch.Options{
		OutputDirectory: c.OutputDirectory, Packages: c.Packages, CDFName: c.CDFName, ChipType: c.ChipType, Target: c.Target,
		GEOURL: c.GEOURL, BioconductorURL: c.BioconductorURL, BioconductorRelease: c.BioconductorRelease,
		BrainArrayURL: c.BrainArrayURL, BrainArrayVersion: c.BrainArrayVersion,
	}
	bar := newProgressBar()
	result, err := fetch.Fetch(ctx, c.Targets, options, bar.updateBytes)
	bar.clear()
	if err != nil {
		return err
	}
	printMessages("warning", result.Warnings)
	return tablePath("-").writeTable(ctx, result.GetTable())
}
