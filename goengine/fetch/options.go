package fetch

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
)

// The repositories' addresses and versions, unless Options or the environment name others.
const (
	DefaultGEOURL              = "https://ftp.ncbi.nlm.nih.gov/geo"
	DefaultBioconductorURL     = "https://bioconductor.org"
	DefaultBrainArrayURL       = "http://mbni.org/customcdf"
	DefaultBioconductorRelease = "3.22"
	DefaultBrainArrayVersion   = "25.0.0"
)

// Options are the settings of Fetch. The zero value is valid.
type Options struct {
	// OutputDirectory is the parent of each series' directory. The default is the working directory.
	OutputDirectory string `json:"output_directory"`
	// ChipType limits the annotation and the result to one type of a mixed source.
	ChipType string `json:"chip_type"`

	// These are as in lookup.Query. Packages that it finds are not downloaded.
	CDFName    string   `json:"cdfname"`
	Target     string   `json:"target"`
	Packages   []string `json:"packages"`
	RLibraries []string `json:"r_libraries"`

	// Base URLs. The defaults are in PSAA_GEO_URL, PSAA_BIOCONDUCTOR_URL and PSAA_BRAINARRAY_URL.
	GEOURL          string `json:"geo_url"`
	BioconductorURL string `json:"bioconductor_url"`
	BrainArrayURL   string `json:"brainarray_url"`

	// If one of these is set, a package of another version on disk does not count as present.
	BioconductorRelease string `json:"bioconductor_release"`
	BrainArrayVersion   string `json:"brainarray_version"`
}

var (
	releasePattern           = regexp.MustCompile(`^(\d+\.\d+|release|devel)?$`)
	brainArrayVersionPattern = regexp.MustCompile(`^(\d+\.\d+\.\d+)?$`)
)

// resolve validates the options and fills in the base URLs.
func (o Options) resolve() (Options, error) {
	for _, setting := range []struct {
		value            *string
		name, defaultURL string
	}{
		{&o.GEOURL, "geo_url", DefaultGEOURL},
		{&o.BioconductorURL, "bioconductor_url", DefaultBioconductorURL},
		{&o.BrainArrayURL, "brainarray_url", DefaultBrainArrayURL},
	} {
		*setting.value = strings.TrimRight(cmp.Or(*setting.value, os.Getenv("PSAA_"+strings.ToUpper(setting.name)), setting.defaultURL), "/")
		if parsed, err := url.Parse(*setting.value); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return o, fmt.Errorf("%w: %s must be an http or https URL, such as %s", ErrInvalidArgument, setting.name, setting.defaultURL)
		}
	}
	if o.BrainArrayVersion != "" && !strings.Contains(o.BrainArrayVersion, ".") {
		o.BrainArrayVersion += ".0.0"
	}
	switch {
	case !releasePattern.MatchString(o.BioconductorRelease):
		return o, fmt.Errorf("%w: bioconductor_release is %q; expected a number such as %s", ErrInvalidArgument, o.BioconductorRelease, DefaultBioconductorRelease)
	case !brainArrayVersionPattern.MatchString(o.BrainArrayVersion):
		return o, fmt.Errorf("%w: brainarray_version is %q; expected a number such as %s", ErrInvalidArgument, o.BrainArrayVersion, DefaultBrainArrayVersion)
	}
	return o, nil
}
