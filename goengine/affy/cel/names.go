package cel

import (
	"path/filepath"
	"regexp"
	"strings"

	"psaa/goengine/internal/fileio"
)

const compressionSuffixes = `(\.(gz|zip|bz2|xz))*$`

var (
	// scanName marks a scan whatever the file's content, and possibleScanName only if the content agrees.
	scanName                   = regexp.MustCompile(`(?i)\.cel` + compressionSuffixes)
	possibleScanName           = regexp.MustCompile(`(?i)[._]cel(\.txt)?` + compressionSuffixes)
	unsupportedCompressionName = regexp.MustCompile(`(?i)[._]cel\.(z|zst|7z|rar|lz4)$`)
	archiveName                = regexp.MustCompile(`(?i)\.(zip|tgz|tar(\.(gz|bz2|xz))?)$`)
)

// HasScanName reports whether name ends in .CEL, _CEL or .CEL.txt, in any case and with any compression suffix.
func HasScanName(name string) bool { return possibleScanName.MatchString(name) }

// TrimExtension removes the suffix that HasScanName recognizes.
func TrimExtension(name string) string { return possibleScanName.ReplaceAllString(name, "") }

func getStem(path string) string { return TrimExtension(filepath.Base(path)) }

// GetChipNames names each chip after its file, as affy does. Files with equal
// names get as many parent directories as distinguish them, and a file that is
// listed twice gets a number.
func GetChipNames(paths []string) []string {
	parts := make([][]string, len(paths))
	byBase := map[string][]int{}
	for i, path := range paths {
		parts[i] = strings.Split(filepath.ToSlash(filepath.Clean(path)), "/")
		base := joinTail(parts[i], 1)
		byBase[base] = append(byBase[base], i)
	}
	names := make([]string, len(paths))
	for _, group := range byBase {
		countDistinct := func(depth int) int {
			seen := map[string]bool{}
			for _, i := range group {
				seen[joinTail(parts[i], depth)] = true
			}
			return len(seen)
		}
		depth := 1
		for maxDistinctCount := countDistinct(fileio.MaxContentSize); countDistinct(depth) < maxDistinctCount; {
			depth++
		}
		for _, i := range group {
			names[i] = joinTail(parts[i], depth)
		}
	}
	return fileio.MakeUnique(names)
}

func joinTail(parts []string, n int) string { return strings.Join(parts[max(0, len(parts)-n):], "/") }
