package job

import (
	"cmp"
	"context"
	"strings"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/rpackage"
	"psaa/goengine/chip"
	"psaa/goengine/table"
)

// describeDesign opens the chips and their annotation without processing them.
// It checks the option output too, for a caller that runs the task in several jobs.
func describeDesign(ctx context.Context, t task) error {
	var options runOptions
	source, err := decodeSource(t, &options.output, &options.features)
	if err != nil {
		return err
	}
	engine, batch, err := source.open(ctx, t, options.output.Output)
	if err != nil {
		return err
	}
	addDesign(t.results, source, engine, table.NewField("prepared_rows", engine.GetRowCount(goengine.TaskPrepare)),
		table.NewField("digest", computeDigest(engine.GetDesign())))
	t.results.addColumns("rows", engine.GetLabels(goengine.TaskBackground).Columns...)
	t.results.addMessages(engine.GetDesign().Notes, batch.Warnings)
	if options.features.Features {
		return addFeatures(ctx, t.results, engine)
	}
	return nil
}

func computeDigest(design *chip.Design) string {
	return design.ComputeGroupingDigest() + design.ComputeProbeDigest()
}

func addFeatures(ctx context.Context, r *results, engine *goengine.Engine) error {
	features, err := engine.GetFeatures(ctx)
	if err == nil {
		r.addColumns("features", features.Columns...)
	}
	return err
}

func addDesign(r *results, source chipSource, engine *goengine.Engine, fields ...table.Field) {
	design, packages := engine.GetDesign(), engine.GetPackages()
	cdf := source.input.Annotation.Files[annotation.RoleCDF]
	cdf.Path = cmp.Or(cdf.Path, packages.CDF)
	cdfPackage := rpackage.GetName(cdf.Path)
	if strings.HasPrefix(cdfPackage, "pd.") || !rpackage.IsPackage(cdf) {
		cdfPackage = ""
	}
	r.addRow("design", append(fields, table.NewField("columns", design.Columns), table.NewField("rows", design.Rows),
		table.NewField("annotation", packages.Name), table.NewField("cdf_package", cdfPackage))...)
}

func addSummary(r *results, source chipSource, engine *goengine.Engine, summary *goengine.RunSummary) {
	addDesign(r, source, engine, table.NewField("chip_type", summary.ChipType), table.NewField("statistic_columns", summary.StatisticColumnCount))
	r.addColumns("chips", table.Text("name", summary.Chips), table.Text("scan_date", summary.ScanDates))
	r.addColumns("fits", summary.Fits.Columns...)
	r.addColumns("skipped", summary.Skipped.Columns...)
	r.addTables(summary.Tables)
	r.addMessages(summary.Notes, summary.Warnings)
}
