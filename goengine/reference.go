package goengine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"psaa/goengine/chip"
	"psaa/goengine/internal/pipeline"
)

// ErrReference is returned for a reference that is corrupt, or was made for another design or other options.
var ErrReference = errors.New("the reference cannot be used")

// Reference holds the parameters that were fitted to a batch.
// With it, a later chip is processed alone and is comparable with that batch.
type Reference struct {
	ReferenceInfo
	method  method
	model   frozenModel
	quality []byte // the batch's QC baseline, for reports; may be empty
}

// ReferenceInfo identifies the design and options of a reference.
type ReferenceInfo struct {
	Version     string `json:"psaa"` // of the engine that made it
	ChipCount   int    `json:"chips"`
	ChipType    string `json:"chip_type"`
	SetCount    int    `json:"sets"`
	MemberCount int    `json:"members"`
	// NormalizedCount is the number of quantiles if the design normalizes by probe, and else 0.
	NormalizedCount int               `json:"normalized_probes,omitzero"`
	Grouping        string            `json:"grouping"` // digest of the sets and their cells
	Probes          string            `json:"probes"`   // digest of sequences, MMs and controls; empty for rma and none
	Settings        map[string]string `json:"settings"` // the options that change this model's results
}

// The settings that all models have, beside model.
const (
	normalizeSetting = "normalize"
	levelSetting     = "level"
)

func (e *Engine) newReference(method method, model frozenModel, summary *RunSummary) *Reference {
	info := e.getReferenceInfo()
	info.ChipCount, info.ChipType = len(summary.Chips), summary.ChipType
	return &Reference{ReferenceInfo: info, method: method, model: model}
}

func (e *Engine) getReferenceInfo() ReferenceInfo {
	d := e.design
	info := ReferenceInfo{Version: Version, SetCount: len(d.Sets), MemberCount: len(d.Members), Grouping: d.ComputeGroupingDigest(), Settings: e.options.getSettings()}
	info.Settings[normalizeSetting] = strconv.FormatBool(e.options.Normalize)
	info.Settings[levelSetting] = e.options.Level
	if d.NormalizesByProbe {
		info.NormalizedCount = d.ProbeCount()
	}
	if e.hasEstimate() {
		info.Probes = d.ComputeProbeDigest()
	}
	return info
}

// checkReference returns an error unless reference has the engine's design and options.
func (e *Engine) checkReference(reference *Reference) error {
	expected := e.getReferenceInfo()
	for _, name := range append([]string{"model"}, slices.Sorted(maps.Keys(expected.Settings))...) {
		if actual := reference.Settings[name]; actual != expected.Settings[name] {
			return fmt.Errorf("%w: it was made with %s %s, and this run has %s; use the same options",
				ErrReference, name, actual, expected.Settings[name])
		}
	}
	switch {
	case reference.Grouping != expected.Grouping || reference.MemberCount != expected.MemberCount || reference.SetCount != expected.SetCount ||
		reference.NormalizedCount != expected.NormalizedCount:
		return fmt.Errorf("%w: it was made for other probe sets (%d sets of %d probes) than those in %s (%d of %d); use the same annotation",
			ErrReference, reference.SetCount, reference.MemberCount, e.design.Source, expected.SetCount, expected.MemberCount)
	case reference.Probes != expected.Probes && !e.design.MatchesProbeDigest(reference.Probes):
		return fmt.Errorf("%w: it was made with other sequences, mismatches or controls than those in %s; use the same annotation",
			ErrReference, e.design.Source)
	}
	return nil
}

// checkReferenceInput returns an error if the method of reference cannot read the chips of batch.
func (e *Engine) checkReferenceInput(reference *Reference, batch Batch) error {
	available := e.selectMethod(batch)
	switch {
	case reference.method == defaultRobust && available != defaultRobust:
		return fmt.Errorf("%w: it needs each chip's PMs and backgrounds; pass raw or prepared chips, not corrected ones", ErrReference)
	case batch.Prepared && e.hasEstimate() && reference.method != available:
		return fmt.Errorf("%w: it is from psaa 0.99.0 or from corrected chips; pass raw chips, not prepared ones", ErrReference)
	}
	return nil
}

func (r *Reference) checkChipType(chipType string, options Options) error {
	if chipType == "" || r.ChipType == "" || chipType == r.ChipType || options.AllowMixedTypes {
		return nil
	}
	return fmt.Errorf("%w: the chip is of type %s and the reference was made from %s; make a reference for its type, %s",
		chip.ErrChipTypeMismatch, chipType, r.ChipType, pipeline.MixedTypesHint)
}
