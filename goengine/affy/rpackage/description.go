package rpackage

import (
	"iter"
	"regexp"
	"strings"
)

var validNamePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9.]{0,98}[A-Za-z0-9]$`)

// IsValidName reports whether name is a valid name for an R package. Such a name is also safe in paths and URLs.
func IsValidName(name string) bool { return validNamePattern.MatchString(name) }

// ParseRecords yields the records of a DESCRIPTION or PACKAGES file, which are in Debian control format.
func ParseRecords(text string) iter.Seq[map[string]string] {
	return func(yield func(map[string]string) bool) {
		record, key := map[string]string{}, ""
		for line := range strings.Lines(text + "\n\n") {
			const maxValueLength = 1 << 14
			switch trimmed := strings.TrimSpace(line); {
			case trimmed == "":
				if len(record) > 0 && !yield(record) {
					return
				}
				record = map[string]string{}
			case line[0] != ' ' && line[0] != '\t':
				var value string
				key, value, _ = strings.Cut(trimmed, ":")
				record[key] = strings.TrimSpace(value)
			case len(record[key]) < maxValueLength:
				record[key] = strings.TrimSpace(record[key] + " " + trimmed)
			}
		}
	}
}

var organismPackagePattern = regexp.MustCompile(`\borg\.[A-Za-z0-9]+\.[A-Za-z]+\.db\b`)

// GetOrganismPackage returns the name of the organism package that has the gene symbols of a chip's .db package.
// It returns "" if there is none, or if the chip's package has them itself, as in yeast.
func (p *Package) GetOrganismPackage() string {
	if name := organismPackagePattern.FindString(p.Depends); name != "org.Sc.sgd.db" {
		return name
	}
	return ""
}
