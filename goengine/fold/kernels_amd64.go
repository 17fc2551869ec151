package fold

import "psaa/goengine/internal/processor"

//go:noescape
func fillAVX2(tables *laneTablesAVX2, terms *boundTermsAVX2, length int)

//go:noescape
func fillAVX512(tables *laneTablesAVX512, terms *boundTermsAVX512, length int)

// go_asm.h lists the fields of a generic type only under an alias.
//
//nolint:unused // the kernels use them
type (
	cellAVX2       = cell[vectorAVX2]
	positionAVX2   = position[vectorAVX2]
	spanAVX2       = span[vectorAVX2]
	laneTablesAVX2 = laneTables[vectorAVX2]
	boundTermsAVX2 = boundTerms[vectorAVX2]

	cellAVX512       = cell[vectorAVX512]
	positionAVX512   = position[vectorAVX512]
	spanAVX512       = span[vectorAVX512]
	laneTablesAVX512 = laneTables[vectorAVX512]
	boundTermsAVX512 = boundTerms[vectorAVX512]
)

func listWideImplementations() (supported []implementation) {
	if processor.AVX2 {
		supported = append(supported, newLaneImplementation("AVX2", fillAVX2))
	}
	if processor.AVX512 {
		supported = append(supported, newLaneImplementation("AVX-512", fillAVX512))
	}
	return supported
}
