package quality

// Shape classifies the geometry of an artefact.
type Shape int

// The shapes.
const (
	Patch   Shape = iota
	Scratch       // long and thin
	Smear         // scattered, branched or ring-shaped
	Region        // broad, and too weak for the window search
)

// Point is a position on the chip, in cells.
type Point struct{ X, Y float64 }

// Artefact is a connected region of a chip whose residuals have the same sign.
type Artefact struct {
	Shape        Shape
	CellCount    int
	CellFraction float64 // of the chip
	FoldChange   float64 // the median ratio of observed to expected intensity
	Contrast     float64 // the fold change against the surrounding cells, above 1 for either sign

	// The bounding rectangle, whose Length lies at Angle radians from the x axis.
	Center               Point
	Length, Width, Angle float64

	// untruncatedFraction is CellFraction, doubled for each axis on which an edge of the chip cuts the artefact off.
	untruncatedFraction float64
	cells               []int32
}

// detectionLimits holds the minimum size of a reported artefact and the minimum fold change of a Region.
// Probe set summaries are robust to smaller ones.
type detectionLimits struct {
	cellCount, scratchLength int
	regionFoldChange         float64
}

// The residuals of a single chip include the design's clusters of similar probes, which are larger if the sequences are unknown.
var (
	limitsInBatch          = detectionLimits{150, 60, 1.12}
	limitsSingleChip       = detectionLimits{300, 80, 1.25}
	limitsWithoutSequences = detectionLimits{600, 100, 1.4}
)

func (a Artefact) hasMinSize(limits detectionLimits) bool {
	const maxLengthPerCell = 2
	return a.CellCount >= limits.cellCount ||
		a.Shape == Scratch && min(int(a.Length), maxLengthPerCell*a.CellCount) >= limits.scratchLength
}

// The thresholds of IsSevere. Weaker artefacts with soft edges are common on good chips.
const (
	SevereFoldChange       = 2
	severeContrast         = 1.6
	severeCellFraction     = 0.03
	severeRegionFoldChange = 1.3
)

// IsSevere reports whether the artefact flags its chip: it is strong, sharp-edged or large.
func (a Artefact) IsSevere() bool {
	foldChange := max(a.FoldChange, 1/a.FoldChange)
	return foldChange >= SevereFoldChange || a.Contrast >= severeContrast ||
		a.untruncatedFraction >= severeCellFraction && (a.Shape != Region || foldChange >= severeRegionFoldChange)
}
