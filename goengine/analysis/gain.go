package analysis

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"psaa/goengine/background/affinity"
	"psaa/goengine/chip"
	"psaa/goengine/table"
)

// fitNMAndPSAA keeps the chip loaded in w.sample.
func (w *Workspace) fitNMAndPSAA(r *affinity.Regression, scan *chip.ValidatedScan, a affinity.Attenuation) (nm, psaa affinity.Fit, err error) {
	if err = w.sample.Load(r, scan, scan.Median); err != nil {
		return nm, psaa, err
	}
	if nm, err = w.sample.Fit(affinity.None); err != nil {
		return nm, psaa, err
	}
	psaa, err = w.sample.Fit(a)
	return nm, psaa, err
}

// newModelComparison returns an analysis that fits nm and psaa to each type of probe.
func newModelComparison(ctx context.Context, config Config, addRows func(w *Workspace, probeType table.Field, nm, psaa affinity.Fit)) (Analysis, error) {
	types, err := config.newProbeTypes(ctx)
	return Analysis{Measure: func(scan *chip.ValidatedScan, w *Workspace) error {
		for _, kind := range types {
			nm, psaa, err := w.fitNMAndPSAA(kind.regression, scan, config.Attenuation)
			if err != nil {
				return err
			}
			addRows(w, table.NewField("probe_type", kind.name), nm, psaa)
		}
		return nil
	}}, err
}

// newGain compares the R² of psaa and nm, and tests the difference over the chips.
func newGain(ctx context.Context, _ Request, config Config) (Analysis, error) {
	analysis, err := newModelComparison(ctx, config, func(w *Workspace, probeType table.Field, nm, psaa affinity.Fit) {
		w.addRow("gain", probeType, table.NewField("probes", nm.CellCount), table.NewField("r2_nm", nm.R2), table.NewField("r2_psaa", psaa.R2))
	})
	analysis.Finalize = func(results *Results) error {
		types, probes := results.groupColumn("gain", "probe_type", "probes")
		_, nm := results.groupColumn("gain", "probe_type", "r2_nm")
		_, psaa := results.groupColumn("gain", "probe_type", "r2_psaa")
		for _, kind := range types {
			nmMean, nmSD := stat.MeanStdDev(nm[kind], nil)
			psaaMean, psaaSD := stat.MeanStdDev(psaa[kind], nil)
			v, p := testSignedRank(floats.SubTo(make([]float64, len(nm[kind])), psaa[kind], nm[kind]))
			results.getTable("gain_summary").Append(
				table.NewField("probe_type", kind), table.NewField("chips", len(nm[kind])), table.NewField("probes", int(slices.Max(probes[kind]))),
				table.NewField("nm_mean", nmMean), table.NewField("nm_sd", nmSD), table.NewField("psaa_mean", psaaMean), table.NewField("psaa_sd", psaaSD),
				table.NewField("v", v), table.NewField("p_value", p))
		}
		return nil
	}
	return analysis, err
}

// newAffinity lists each base's contribution to ln intensity at each position.
func newAffinity(ctx context.Context, _ Request, config Config) (Analysis, error) {
	return newModelComparison(ctx, config, func(w *Workspace, probeType table.Field, nm, psaa affinity.Fit) {
		for i, fit := range []affinity.Fit{nm, psaa} {
			centered, _ := fit.CenterAffinities()
			for column, value := range centered {
				w.addRow("affinity", table.NewField("model", []string{"nm", "psaa"}[i]), probeType, table.NewField("position", column/len(chip.Bases)+1),
					table.NewField("base", string(chip.Bases[column%len(chip.Bases)])), table.NewField("affinity", value))
			}
		}
	})
}
