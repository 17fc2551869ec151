package main

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"psaa/goengine"
	"psaa/goengine/simulate"
)

// newTagVariables returns the engine's defaults, by JSON name, for interpolation in the flags' tags.
func newTagVariables() kong.Vars {
	variables := kong.Vars{"version": goengine.Version, "models": strings.Join(goengine.Models, ", ")}
	maps.Copy(variables, goengine.EncodeOptions(goengine.DefaultOptions()))
	maps.Copy(variables, goengine.EncodeOptions(simulate.DefaultOptions()))
	return variables
}

// decodeOptions sets each engine option from the selected command's flag of the same name, if it has one.
// The parser passes the result to Run methods that have an Options parameter.
func decodeOptions(parsed *kong.Context) (options goengine.Options, err error) {
	options = goengine.DefaultOptions()
	defaults, values := goengine.EncodeOptions(options), map[string][]string{}
	for _, flag := range parsed.Flags() {
		name := strings.ReplaceAll(flag.Name, "-", "_")
		if _, isOption := defaults[name]; isOption {
			values[name] = []string{fmt.Sprint(flag.Target)}
		}
	}
	if err := goengine.DecodeOptions(values, &options); err != nil {
		return options, err
	}
	if path := options.Energies; path != "" {
		if options.Energies, err = goengine.ReadEnergies(path); err != nil {
			return options, err
		}
	}
	return options, options.Validate()
}

// signedFloatMapper accepts --cutoff -3.6, which the default mapper parses as two flags.
var signedFloatMapper = kong.KindMapper(reflect.Float64, kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
	token := ctx.Scan.Pop()
	if token.IsEOL() {
		return errors.New("expected a number")
	}
	value, err := strconv.ParseFloat(fmt.Sprint(token.Value), 64)
	if err != nil {
		return fmt.Errorf("expected a number such as 0.5, not %q", token.Value)
	}
	target.SetFloat(value)
	return nil
}))

// Validate is called by the parser. It rejects a file flag that is repeated, or that is
// empty because of an unset shell variable: either would silently ignore a file.
func (*commands) Validate(parsed *kong.Context) error {
	seen := map[*kong.Flag]bool{}
	for _, element := range parsed.Path {
		switch flag := element.Flag; {
		case flag == nil || flag.PlaceHolder != "FILE":
		case seen[flag]:
			return fmt.Errorf("--%s is repeated; it accepts one file", flag.Name)
		case flag.Target.IsZero():
			return fmt.Errorf("--%s is empty; pass a file, or omit the flag", flag.Name)
		default:
			seen[flag] = true
		}
	}
	return nil
}

type threadsFlag struct {
	Threads int `placeholder:"N" help:"Number of threads; by default, all cores."`
}

type levelFlag struct {
	Level string `group:"Genes" default:"${level}" enum:"probeset, gene" help:"One of ${enum}. A gene has the probes of all its sets; controls and sets of several genes are omitted."`
}

type chipTypeFlag struct {
	ChipType string `group:"Checks" placeholder:"TYPE" help:"Use only the chips of this type, such as HG-U133A."`
}

// foldingFlags are read by decodeOptions.
type foldingFlags struct {
	Temperature float64 `group:"Folding" default:"${temperature}" help:"Temperature in Celsius."`
	Sodium      float64 `group:"Folding" default:"${sodium}" help:"Molar Na+ concentration."`
	Magnesium   float64 `group:"Folding" default:"${magnesium}" help:"Molar Mg2+ concentration."`
	Energies    string  `group:"Folding" placeholder:"FILE" help:"Energy parameters that replace the built-in table."`
	threadsFlag
}

// modelFlags are read by decodeOptions.
type modelFlags struct {
	Model      string  `group:"Model" default:"${model}" enum:"${models}" help:"One of ${enum}. The last two are baselines, with no background or calls."`
	Tb         float64 `group:"Model" default:"${tb}" help:"psaa: the weight of a base in a stable stem."`
	Cutoff     float64 `group:"Model" default:"${cutoff}" help:"psaa: the dG, in kcal/mol, at which tb is reached."`
	Tune       bool    `group:"Model" help:"psaa: optimize tb and cutoff on each chip."`
	Threshold  float64 `group:"Model" placeholder:"INTENSITY" help:"neighbor: train on pairs below this; by default, on the lower three quartiles."`
	Mismatches string  `group:"Model" default:"${mismatches}" enum:"auto, below, none" help:"The layout of the MM probes: ${enum}."`
	RMMask     bool    `group:"Model" name:"rm-mask" help:"rma: treat masked cells as missing, as the other models always do."`
	RMOutliers bool    `group:"Model" name:"rm-outliers" help:"Treat the scanner's outlier cells as missing."`
	levelFlag
	foldingFlags

	chipTypeFlag
	AllowMixedTypes bool `group:"Checks" help:"Accept chips whose headers name different types."`
	TrustAnnotation bool `group:"Checks" help:"Accept chips that the annotation does not fit."`
	SkipBad         bool `group:"Checks" help:"Skip bad chips, list them, and exit with status 3."`
}
