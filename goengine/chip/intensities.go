package chip

// Intensities is one scan: a raw value for every cell.
type Intensities struct {
	Type     string // chip type from the header; may be empty
	ScanDate string // as affy's protocolData gives it; may be empty

	// Columns and Rows are zero for a bare vector of cells, which is assumed to have the design's shape.
	Columns, Rows int
	// Values may be a caller's memory, such as R's, and is never written after loading. NaN is missing.
	Values   []float64
	Masked   []int32  // cells that the scan's operator masked
	Outliers []int32  // cells that the scanner's software flagged as outliers
	Notes    []string // messages for the user, such as a repaired line
}
