package annotation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

// formatRoles maps each annotation format to its role.
var formatRoles = map[*fileio.Format]Role{}

func newFormat(name string, role Role, signatures ...string) *fileio.Format {
	format := &fileio.Format{Name: name, Hint: fmt.Sprintf("pass it as the %s file", role), Signatures: signatures}
	formatRoles[format] = role
	return format
}

var (
	formatTextCDF    = newFormat("text CDF", RoleCDF)
	formatBinaryCDF  = newFormat("binary CDF", RoleCDF, "\x43\x00\x00\x00")
	formatPGF        = newFormat("PGF", RolePGF)
	formatCLF        = newFormat("CLF", RoleCLF)
	formatBGP        = newFormat("BGP", RoleBGP)
	formatMPS        = newFormat("MPS", RoleMPS)
	formatBPMAP      = newFormat("BPMAP", RoleBPMAP, "PHT7\r\n\x1a\n")
	formatFASTA      = newFormat("FASTA", RoleFASTA)
	formatProbeTable = newFormat("probe table", RoleProbes)
)

func init() {
	formatProbeTable.IsAmbiguous, formatCLF.IsAmbiguous = true, true
	fileio.RegisterBinaryMatcher(func(prefix []byte) *fileio.Format {
		return fileio.MatchSignature(prefix, formatBinaryCDF, formatBPMAP)
	})
	fileio.RegisterTextMatcher(matchTextFormat)
}

func matchTextFormat(prefix string) (format *fileio.Format) {
	switch {
	case strings.HasPrefix(prefix, "[CDF]"):
		return formatTextCDF
	case strings.Contains(prefix, "#%header2=") || strings.Contains(prefix, "#%pgf_format_version"):
		return formatPGF
	case strings.Contains(prefix, "#%clf_format_version"):
		return formatCLF
	case isFASTA(prefix):
		return formatFASTA
	}
	delimited.Find(prefix, func(names []string) bool {
		hasColumn := func(name string) bool { return findColumn(names, name) != noIndex }
		hasBGPColumn := func(name string) bool { // with its underscore, since a probe table may have "Probe ID" and "Probe Set Type"
			return slices.ContainsFunc(names, func(candidate string) bool { return strings.EqualFold(candidate, name) })
		}
		switch {
		case hasColumn("probeset_list"):
			format = formatMPS
		case hasBGPColumn("probe_id") && hasBGPColumn("probeset_type"):
			format = formatBGP
		case isProbeHeader(names):
			format = formatProbeTable
		case hasColumn("probe_id") && hasColumn("x") && hasColumn("y"):
			format = formatCLF
		}
		return format != nil
	})
	return format
}

// GetFormats returns the formats of annotation files.
func GetFormats() []*fileio.Format { return slices.Collect(maps.Keys(formatRoles)) }

// IsAnnotation reports whether s is an annotation file. It reads only a prefix.
// A table of cells without sequences is not one, since probe-level results have the same columns.
func IsAnnotation(s *fileio.Stream) bool {
	if s.Format != formatProbeTable {
		return formatRoles[s.Format] != ""
	}
	return delimited.Find(s.PeekText(), func(names []string) bool {
		columns, _ := mapColumns(names)
		return columns.hasFields(fieldX, fieldY, fieldSequence)
	}) != nil
}
