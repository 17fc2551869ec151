package goengine

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"

	"psaa/goengine/background/affinity"
	"psaa/goengine/chip"
	"psaa/goengine/fold"
)

// MaxThreads is the upper limit of Options.Threads.
const MaxThreads = 1024

// The values of Options.Level.
const (
	LevelProbeset = "probeset"
	LevelGene     = "gene"
)

// Options are shared by all front ends, under their JSON names. Start from DefaultOptions.
// The type is comparable, so it can be a map key.
type Options struct {
	Model string `json:"model"`

	Temperature float64 `json:"temperature"` // of folding, in Celsius
	Sodium      float64 `json:"sodium"`      // molar
	Magnesium   float64 `json:"magnesium"`   // molar
	Energies    string  `json:"energies"`    // the content of a table of folding energies; empty for the built-in one

	Tb        float64 `json:"tb"`        // psaa: the weight of a base in a stable stem
	Cutoff    float64 `json:"cutoff"`    // psaa: the dG, in kcal/mol, at which tb is reached
	Tune      bool    `json:"tune"`      // psaa: search tb and cutoff on each chip
	Threshold float64 `json:"threshold"` // neighbor: train on pairs below this intensity; 0 selects the lower three quartiles

	Mismatches chip.MismatchRule `json:"mismatches"`
	Level      string            `json:"level"`     // LevelProbeset or LevelGene
	Normalize  bool              `json:"normalize"` // normalize the chips before summarization
	// ChipType selects the chips of one type, and is the type of chips that have no header.
	ChipType string `json:"chip_type"`

	RemoveMasked   bool `json:"rm_mask"`     // rma: treat masked cells as missing, as the other models always do
	RemoveOutliers bool `json:"rm_outliers"` // treat the scanner's outlier cells as missing

	AllowMixedTypes bool `json:"allow_mixed_types"` // accept chips whose headers name different types
	TrustAnnotation bool `json:"trust_annotation"`  // accept chips that the annotation does not fit
	SkipBad         bool `json:"skip_bad"`          // list bad chips in RunSummary.Skipped and continue
	Threads         int  `json:"threads"`           // 0 for all cores
}

// DefaultOptions returns the defaults of every front end.
func DefaultOptions() Options {
	return Options{
		Model:       ModelCombined,
		Temperature: fold.Standard.Temperature, Sodium: fold.Standard.Sodium,
		Tb: affinity.DefaultAttenuation.Tb, Cutoff: affinity.DefaultAttenuation.Cutoff,
		Mismatches: chip.MismatchesAuto, Level: LevelProbeset, Normalize: true,
	}
}

// Validate checks the range of each option.
func (o Options) Validate() error {
	switch {
	case !slices.Contains(Models, o.Model):
		return NewOptionError("model is %q; it must be one of %s", o.Model, strings.Join(Models, ", "))
	case !(o.Tb >= 0 && o.Tb <= 1):
		return NewOptionError("tb is %g; it must be between 0 and 1", o.Tb)
	case !(o.Cutoff < 0) || math.IsInf(o.Cutoff, 0):
		return NewOptionError("cutoff is %g; it must be a negative energy in kcal/mol", o.Cutoff)
	case !(o.Threshold >= 0) || math.IsInf(o.Threshold, 0):
		return NewOptionError("threshold is %g; it must be a positive intensity, or 0 to drop the top quartile", o.Threshold)
	case o.Level != LevelProbeset && o.Level != LevelGene:
		return NewOptionError("level is %q; it must be probeset or gene", o.Level)
	case o.Threads < 0 || o.Threads > MaxThreads:
		return NewOptionError("threads is %d; it must be between 1 and %d, or 0 for all cores", o.Threads, MaxThreads)
	}
	if err := o.Mismatches.Validate(); err != nil {
		return NewOptionError("%w", err)
	}
	if o.Tune { // unlike the other model options, no analysis reads it
		if err := o.checkModelReads("tune"); err != nil {
			return err
		}
	}
	_, err := o.newEnergyModel()
	return err
}

// listChanged returns the sorted JSON names of the options that differ from their defaults.
func (o Options) listChanged() (names []string) {
	defaults := EncodeOptions(DefaultOptions())
	for name, value := range EncodeOptions(o) {
		if value != defaults[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// checkModelReads returns an error if one of the named options belongs only to other models.
func (o Options) checkModelReads(names ...string) error {
	for _, name := range names {
		models := listModels(func(entry modelEntry) bool { return slices.Contains(entry.optionNames, name) })
		if len(models) > 0 && !slices.Contains(models, o.Model) {
			return NewOptionError("%s applies to the model %s, not %s", name, strings.Join(models, " or "), o.Model)
		}
	}
	return nil
}

// getSettings returns the model's name and its options as text, with a digest in place of the energies.
func (o Options) getSettings() map[string]string {
	values := EncodeOptions(o)
	values["energies"] = "built-in"
	if o.Energies != "" {
		values["energies"] = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(o.Energies)))
	}
	settings := map[string]string{"model": o.Model}
	for _, name := range o.getModelEntry().optionNames {
		settings[name] = values[name]
	}
	return settings
}

func (o Options) getAttenuation() affinity.Attenuation {
	return affinity.Attenuation{Tb: o.Tb, Cutoff: o.Cutoff}
}

func (o Options) newEnergyModel() (*fold.Model, error) {
	parameters := fold.GetDefaultParameters()
	if o.Energies != "" {
		var err error
		if parameters, err = fold.ReadParameters(strings.NewReader(o.Energies)); err != nil {
			return nil, NewOptionError("energies: %w", err)
		}
	}
	energyModel, err := fold.NewModel(parameters, fold.Conditions{Temperature: o.Temperature, Sodium: o.Sodium, Magnesium: o.Magnesium})
	if err != nil {
		return nil, NewOptionError("%w", err)
	}
	return energyModel, nil
}
