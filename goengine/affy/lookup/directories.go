package lookup

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"psaa/goengine/affy/rpackage"
)

// GetCacheDirectory returns psaa's cache directory, which may not exist yet.
func GetCacheDirectory() (string, error) {
	if directory := os.Getenv("PSAA_CACHE"); directory != "" {
		return directory, nil
	}
	directory, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("cannot locate the cache directory (%w); set PSAA_CACHE", err)
	}
	return filepath.Join(directory, "psaa"), nil
}

// GetPackageDirectory returns the directory of a cache that holds the fetched packages.
func GetPackageDirectory(cacheDirectory string) string {
	return filepath.Join(cacheDirectory, "packages")
}

// listDirectories returns the search path.
func (q Query) listDirectories() ([]string, error) {
	for _, directory := range q.Directories {
		if _, err := os.Stat(directory); err != nil {
			return nil, fmt.Errorf("cannot search for packages: %w", err)
		}
	}
	directories := slices.Concat(q.Directories, filepath.SplitList(os.Getenv("PSAA_PACKAGES")))
	if cacheDirectory, err := GetCacheDirectory(); err == nil { // without a cache, the other directories still serve
		directories = append(directories, GetPackageDirectory(cacheDirectory))
	}
	if q.RLibraries != nil {
		return append(directories, q.RLibraries...), nil
	}
	return append(directories, findRLibraries()...), nil
}

var (
	renvironPattern      = regexp.MustCompile(`(?m)^\s*R_LIBS(?:_USER|_SITE)?\s*=\s*["']?([^"'\r\n]*)`)
	specifierPattern     = regexp.MustCompile(`%[Vvpoa]`)
	numberPattern        = regexp.MustCompile(`\d+`)
	standardLibraryGlobs = []string{
		"~/R/*-library/*", "~/Library/R/*/*/library", "~/Library/R/*/library", "${LOCALAPPDATA}/R/win-library/*", "~/Documents/R/win-library/*",
		"${R_HOME}/site-library", "${R_HOME}/library", "${CONDA_PREFIX}/lib/R/library",
		"/usr/local/lib/R/site-library", "/usr/local/lib/R/library", "/usr/lib/R/site-library", "/usr/lib/R/library",
		"/usr/lib64/R/library", "/usr/share/R/library", "/opt/R/*/lib*/R/library", "/opt/homebrew/lib/R/*/site-library",
		"/Library/Frameworks/R.framework/Versions/*/Resources/library", "${ProgramFiles}/R/*/library",
	}
)

// findRLibraries returns the libraries that R's environment variables and ~/.Renviron name, and those in standard locations.
func findRLibraries() (libraries []string) {
	if list := os.Getenv("PSAA_R_LIBRARIES"); list != "" {
		return filepath.SplitList(list)
	}
	home, _ := os.UserHomeDir()
	lists := []string{os.Getenv("R_LIBS"), os.Getenv("R_LIBS_USER"), os.Getenv("R_LIBS_SITE")}
	renviron, _ := os.ReadFile(filepath.Join(home, ".Renviron"))
	for _, match := range renvironPattern.FindAllStringSubmatch(string(renviron), -1) {
		lists = append(lists, strings.TrimSpace(match[1]))
	}
	patterns := slices.Concat(filepath.SplitList(strings.Join(lists, string(filepath.ListSeparator))), standardLibraryGlobs)
	if executable, err := exec.LookPath("R"); err == nil {
		executable, _ = filepath.EvalSymlinks(executable)
		prefix := filepath.Dir(filepath.Dir(executable))
		patterns = append(patterns, filepath.Join(prefix, "library"), filepath.Join(prefix, "lib*", "R", "*library"))
	}
	for _, pattern := range patterns {
		if rest, isInHome := strings.CutPrefix(pattern, "~/"); isInHome {
			pattern = filepath.Join(home, rest)
		}
		isComplete := true
		pattern = os.Expand(pattern, func(name string) string {
			isComplete = isComplete && os.Getenv(name) != ""
			return os.Getenv(name)
		})
		if matches, _ := filepath.Glob(specifierPattern.ReplaceAllString(pattern, "*")); isComplete {
			slices.SortFunc(matches, func(p, q string) int { return compareVersions(q, p) })
			libraries = append(libraries, matches...)
		}
	}
	return libraries
}

// compareVersions compares the numbers in two names, so that 3.10 follows 3.9.
func compareVersions(p, q string) int {
	return slices.CompareFunc(numberPattern.FindAllString(p, -1), numberPattern.FindAllString(q, -1), func(a, b string) int {
		first, _ := strconv.Atoi(a)
		second, _ := strconv.Atoi(b)
		return cmp.Compare(first, second)
	})
}

// location is where a package is. The zero value means that it was not found.
type location struct {
	path string
	rank int // the index of its directory in the search path
}

// catalog has the entries of the search path's directories, by package key and in order of preference.
type catalog map[string][]location

func (q Query) readCatalog() (catalog, error) {
	directories, err := q.listDirectories()
	locations := catalog{}
	for rank, directory := range directories {
		entries, _ := os.ReadDir(directory) // R ignores missing libraries too
		// Installed packages are the fastest to read. Of several tarballs, the newest comes first.
		slices.SortStableFunc(entries, func(p, q os.DirEntry) int {
			return cmp.Or(cmp.Compare(q.Type()&os.ModeDir, p.Type()&os.ModeDir), compareVersions(q.Name(), p.Name()))
		})
		paths := []string{directory} // the user may have passed a package itself
		for _, entry := range entries {
			paths = append(paths, filepath.Join(directory, entry.Name()))
		}
		for _, path := range paths {
			if key := GetKey(rpackage.GetName(path)); !strings.HasPrefix(filepath.Base(path), ".") {
				locations[key] = append(locations[key], location{path, rank})
			}
		}
	}
	return locations, err
}

// findPackage returns the location of the first of names that exists. A corrupt file
// counts, so that the user gets its reader's error and not another version's results.
func (c catalog) findPackage(names []string) location {
	for _, name := range names {
		for _, candidate := range c[GetKey(name)] {
			info, err := os.Stat(candidate.path)
			if err == nil && (info.Mode().IsRegular() || rpackage.IsPackage(rpackage.File{Path: candidate.path})) {
				return candidate
			}
		}
	}
	return location{}
}
