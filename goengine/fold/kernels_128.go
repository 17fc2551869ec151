//go:build amd64 || arm64

package fold

import "psaa/goengine/internal/processor"

// listVectorImplementations returns those that this processor supports, the fastest last.
func listVectorImplementations() []implementation {
	if !processor.Vector128 {
		return nil
	}
	return append([]implementation{newLaneImplementation("128-bit", fill128)}, listWideImplementations()...)
}

//go:noescape
func fill128(tables *laneTables128, terms *boundTerms128, length int)

// go_asm.h lists the fields of a generic type only under an alias.
//
//nolint:unused // the kernel uses them
type (
	cell128       = cell[vector128]
	position128   = position[vector128]
	span128       = span[vector128]
	laneTables128 = laneTables[vector128]
	boundTerms128 = boundTerms[vector128]
)
