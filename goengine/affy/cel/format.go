package cel

import (
	"bytes"
	"slices"
	"strings"

	"psaa/goengine/internal/fileio"
)

const convertHint = "convert it to a binary or text CEL with apt-cel-convert"

// The formats that are read.
var (
	formatTextCEL    = &fileio.Format{Name: "text CEL"}
	formatBinaryCEL  = &fileio.Format{Name: "binary CEL", Signatures: []string{"\x40\x00\x00\x00\x04\x00\x00\x00"}}
	formatConsoleCEL = &fileio.Format{Name: "Command Console CEL"}

	readableFormats = []*fileio.Format{formatTextCEL, formatBinaryCEL, formatConsoleCEL}
)

// CEL formats that are detected but not read.
var (
	formatCompactCEL      = &fileio.Format{Name: "compact CEL", Hint: convertHint, Signatures: []string{"CCEL\r\n"}}
	formatTranscriptCEL   = &fileio.Format{Name: "transcriptome CEL", Hint: convertHint, Signatures: []string{"BCEL\r\n"}}
	formatMultiChannelCEL = &fileio.Format{Name: "multi-channel CEL", Hint: "two-color scans, as of Axiom genotyping arrays, are not supported"}

	unsupportedFormats = []*fileio.Format{formatCompactCEL, formatTranscriptCEL, formatMultiChannelCEL}
)

// Other files that the scanner software writes.
var (
	formatCHP = &fileio.Format{
		Name: "CHP", Hint: "it contains results and not cell intensities, so use the CEL file of the same scan",
		Signatures: []string{"\x41\x00\x00\x00", "GeneChip Sequence File"},
	}
	formatEXP = &fileio.Format{
		Name: "EXP", Hint: "it contains experiment metadata, so use the CEL file of the same scan",
		Signatures: []string{"Affymetrix GeneChip Experiment Information"},
	}
	formatDAT = &fileio.Format{
		Name: "DAT", Hint: "it contains the scanner's image, so use the CEL file made from it",
		Signatures: []string{"\xfc"},
	}
	formatConsoleData = &fileio.Format{Name: "Command Console data"}

	companionFormats = []*fileio.Format{formatCHP, formatEXP, formatDAT, formatConsoleData}
)

func init() { fileio.RegisterBinaryMatcher(matchFormat) }

func matchFormat(prefix []byte) *fileio.Format {
	switch {
	case bytes.HasPrefix(prefix, []byte{consoleMagic, 1}):
		return matchConsoleFormat(prefix)
	case bytes.HasPrefix(bytes.TrimLeft(prefix, "\ufeff \t\r\n"), []byte("[CEL]")):
		return formatTextCEL
	}
	return fileio.MatchSignature(prefix, formatBinaryCEL, formatCompactCEL, formatTranscriptCEL, formatCHP, formatEXP, formatDAT)
}

func matchConsoleFormat(prefix []byte) *fileio.Format {
	const typeOffset, maxTypeLength = 14, 60
	switch dataType := string(prefix[min(typeOffset, len(prefix)):min(typeOffset+maxTypeLength, len(prefix))]); {
	case strings.Contains(dataType, "calvin-multi-intensity"):
		return formatMultiChannelCEL
	case strings.Contains(dataType, "calvin-intensity"):
		return formatConsoleCEL
	case strings.Contains(dataType, "scan-acquisition"):
		return formatDAT
	case strings.Contains(dataType, "analysis"):
		return formatCHP
	}
	return formatConsoleData
}

// GetFormats returns the CEL formats that Read accepts.
func GetFormats() []*fileio.Format { return slices.Clone(readableFormats) }

// IsCELFormat reports whether format is any CEL format, supported or not.
func IsCELFormat(format *fileio.Format) bool {
	return slices.Contains(readableFormats, format) || slices.Contains(unsupportedFormats, format)
}

// IsScannerFormat reports whether format is a CEL format or another output of the scanner software.
func IsScannerFormat(format *fileio.Format) bool {
	return IsCELFormat(format) || slices.Contains(companionFormats, format)
}
