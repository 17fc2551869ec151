package goengine

import (
	"slices"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/expression"
)

// migrateReference returns a copy of a format 1 reference with its sets in the design's order, if that
// reference names them by an MPS file's probeset_id. It returns any other reference as it is.
func (e *Engine) migrateReference(reference *Reference) *Reference {
	d := e.design
	if reference == nil || d.SetIDs == nil || reference.method != methodsByID[format1MethodID] {
		return reference
	}
	order := make([]int, len(d.Sets))
	for set := range order {
		order[set] = set
	}
	slices.SortFunc(order, func(p, q int) int { return strings.Compare(d.SetIDs[p], d.SetIDs[q]) })
	byID := *d
	byID.Grouping = chip.Grouping{SetStart: []int32{0}}
	for _, set := range order {
		byID.Sets, byID.Members = append(byID.Sets, d.SetIDs[set]), append(byID.Members, d.GetProbes(set)...)
		byID.SetStart = append(byID.SetStart, int32(len(byID.Members)))
	}
	if reference.Grouping != byID.ComputeGroupingDigest() || reference.MemberCount != len(d.Members) {
		return reference
	}
	stored := reference.model.(*expression.PolishModel)
	probeEffects := make([]float64, len(d.Members))
	for i, set := range order {
		copy(probeEffects[d.SetStart[set]:], stored.ProbeEffects[byID.SetStart[i]:byID.SetStart[i+1]])
	}
	migrated := *reference
	migrated.Grouping, migrated.model = d.ComputeGroupingDigest(), &expression.PolishModel{Quantiles: stored.Quantiles, ProbeEffects: probeEffects}
	return &migrated
}
