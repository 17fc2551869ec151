package quality

// Metric identifies one QC statistic of a chip.
type Metric int

// The metrics, in the order of their columns.
const (
	MedianIntensity    Metric = iota // of all cells, in scanner units
	Background                       // median over probes, in scanner units
	Noise                            // coefficient of variation of the background
	FitR2                            // R² of ln MM or, without MMs, of the training cells
	DetectedFraction                 // of the sets
	SaturatedFraction                // of the cells
	MissingFraction                  // of the cells: masked, or a probe without a valid value
	ArtefactFraction                 // of the cells, including artefacts below the minimum size
	RLEMedian                        // over all sets
	RLEIQR                           // of Chip.RLE
	NUSEMedian                       // of Chip.NUSE
	NUSEIQR                          // of Chip.NUSE
	DegradationSlope                 // of Chip.Degradation
	ActinRatio                       // of the 3' set to the 5' set
	GAPDHRatio                       // of the 3' set to the 5' set
	HybridizationOrder               // fraction of the pairs of controls in the order of their concentrations
	PolyAOrder                       // likewise
	ExonIntronAUC                    // of the exon against the intron controls
	PC1                              // principal component score, over the square root of the set count
	PC2                              // likewise
	MetricCount
)

// Rule holds the thresholds at which a metric flags a chip.
type Rule struct {
	High, Low Threshold
	// MinBatchSize raises the package's MinBatchSize for this metric.
	MinBatchSize int
	// MinZScore replaces OutlierZScore for this metric.
	MinZScore float64
	// RequiresIsolation exempts an outlier that has another chip within half its distance from the median.
	RequiresIsolation bool
}

// Threshold applies to one tail of a metric. Zero fields are disabled.
type Threshold struct {
	// An outlier differs from the batch median by MinRatio, by MinDifference and by OutlierZScore.
	MinRatio, MinDifference float64
	// A value beyond Absolute is flagged in any batch.
	Absolute float64
}

// Rules holds the rule of each metric.
var Rules = [MetricCount]Rule{
	MedianIntensity:   {High: Threshold{MinRatio: 3}, Low: Threshold{MinRatio: 3}},
	Background:        {High: Threshold{MinRatio: 2}},
	Noise:             {High: Threshold{MinRatio: 1.5, MinDifference: 0.05}},
	FitR2:             {Low: Threshold{MinRatio: 1.3, MinDifference: 0.1}},
	DetectedFraction:  {Low: Threshold{MinRatio: 1.25, MinDifference: 0.1, Absolute: 2 * DetectionLevel}},
	SaturatedFraction: {High: Threshold{Absolute: 0.01}},
	MissingFraction:   {High: Threshold{Absolute: 0.01}},
	ArtefactFraction:  {High: Threshold{Absolute: severeCellFraction}},
	RLEMedian:         {High: Threshold{MinDifference: 0.15}, Low: Threshold{MinDifference: 0.15}},
	// Of three chips, each is the median in a third of the sets, which collapses its quartiles.
	RLEIQR:           {High: Threshold{MinRatio: 2, MinDifference: 0.2}, MinBatchSize: 4},
	NUSEMedian:       {High: Threshold{MinDifference: 0.03, Absolute: 1.05}},
	NUSEIQR:          {High: Threshold{MinRatio: 2, MinDifference: 0.05}},
	DegradationSlope: {High: Threshold{MinRatio: 1.5, MinDifference: 0.3}, MinZScore: 2},
	// The normal values of the next four depend on the labeling protocol, so they have no absolute limits.
	ActinRatio:         {High: Threshold{MinRatio: 2, MinDifference: 2}},
	GAPDHRatio:         {High: Threshold{MinRatio: 2, MinDifference: 1}},
	HybridizationOrder: {Low: Threshold{MinDifference: 0.25}},
	PolyAOrder:         {Low: Threshold{MinDifference: 0.4}},
	ExonIntronAUC:      {Low: Threshold{MinDifference: 0.05, Absolute: 0.7}},
	PC1:                componentRule,
	PC2:                componentRule,
}

// Replicates of another sample type are a group, not outliers, and two groups with replicates need four chips.
var componentRule = Rule{High: Threshold{MinDifference: 0.3}, Low: Threshold{MinDifference: 0.3}, MinBatchSize: 4, RequiresIsolation: true}
