// Package rpackage reads the R annotation packages of Bioconductor and BrainArray: cdf, probe
// and pd packages as tarballs, source or installed directories, or single .rda files.
// It never runs a package's code.
package rpackage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"psaa/goengine/internal/fileio"
	"psaa/goengine/internal/rdata"
)

// File is a package on disk or in memory.
type File = fileio.File

// Package is the description and the data files of an R package.
type Package struct {
	Name, Version string
	Depends       string // the field of DESCRIPTION

	path    string
	members map[string]File // the files that match dataFilePattern, by their paths in the package
}

var (
	// dataFilePattern matches the files that the readers use, relative to the package's root. It admits no path outside the root.
	dataFilePattern = regexp.MustCompile(
		`^(DESCRIPTION|data/\w[\w.-]*\.(?i:rda|rdata)|data/Rdata\.rd[bx]|(inst/)?extdata/\w[\w.-]*\.sqlite|R/all\.R|R/pd\.[\w.]+\.rd[bx])$`)
	fileSuffixPattern = regexp.MustCompile(`(?i)(_\d[\d.-]*?)?(\.(tar|tgz|gz|bz2|xz|rda|rdata))+$`)
)

// GetName returns the package name that the path of a package implies.
func GetName(packagePath string) string {
	return fileSuffixPattern.ReplaceAllString(filepath.Base(packagePath), "")
}

// IsPackage reports whether file is a package directory, a package tarball or an .rda file.
// It reads only the first bytes of a file, and nothing from a pipe.
func IsPackage(file File) (isPackage bool) {
	if isDirectory(file) {
		return fileio.IsSeekable(File{Path: filepath.Join(file.Path, "DESCRIPTION")})
	}
	fileio.Inspect(file, nil, func(stream *fileio.Stream) { isPackage = isWorkspace(stream) || isPackageArchive(stream) })
	return isPackage
}

func isDirectory(file File) bool {
	if file.Data != nil || file.Reader != nil {
		return false
	}
	info, err := os.Stat(file.Path)
	return err == nil && info.IsDir()
}

func isWorkspace(stream *fileio.Stream) bool {
	prefix, _ := stream.Peek(fileio.PrefixSize)
	return rdata.HasWorkspaceSignature(prefix)
}

// Open lists the data files of a package and reads its description. The data files of a tarball are read into memory.
func Open(file File) (*Package, error) {
	p := &Package{path: file.Path, members: map[string]File{}}
	var err error
	isSingleFile := false
	if isDirectory(file) {
		err = p.listDirectory()
	} else {
		err = fileio.Read(file, nil, func(stream *fileio.Stream) error {
			if isSingleFile = isWorkspace(stream); !isSingleFile {
				return p.readArchive(stream)
			}
			content, err := stream.ReadAll()
			p.members["data/"+GetName(file.Path)+".rda"] = File{Path: file.Path, Data: content}
			return err
		})
	}
	if err == nil && !isSingleFile {
		err = p.readDescription()
	}
	if err != nil {
		return nil, p.WrapError(err)
	}
	return p, nil
}

// WrapError prefixes err with the package's path, unless it starts with the path of one of its files.
func (p *Package) WrapError(err error) error {
	if err == nil || strings.HasPrefix(err.Error(), p.path+":") || strings.HasPrefix(err.Error(), filepath.Clean(p.path)+string(filepath.Separator)) {
		return err
	}
	return fileio.WrapError(p.path, err)
}

func (p *Package) listDirectory() error {
	for _, subdirectory := range []string{".", "data", "extdata", "inst/extdata", "R"} {
		entries, err := os.ReadDir(filepath.Join(p.path, subdirectory))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			name := path.Join(subdirectory, entry.Name())
			if member := (File{Path: filepath.Join(p.path, name)}); dataFilePattern.MatchString(name) && fileio.IsSeekable(member) {
				p.members[name] = member
			}
		}
	}
	return nil
}

// ListFiles returns the files from which the package at packagePath is read: the path itself, unless it is a directory.
func ListFiles(packagePath string) (paths []string, err error) {
	if info, err := os.Stat(packagePath); err != nil || !info.IsDir() {
		return []string{packagePath}, err
	}
	p := &Package{path: packagePath, members: map[string]File{}}
	err = p.listDirectory()
	for _, name := range p.findMembers("") {
		paths = append(paths, p.members[name].Path)
	}
	return paths, err
}

// findMembers returns the sorted names of the data files that end in one of suffixes, ignoring case.
func (p *Package) findMembers(suffixes ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.members)), func(name string) bool {
		return !slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(strings.ToLower(name), suffix) })
	})
}

func (p *Package) readDescription() error {
	description, exists := p.members["DESCRIPTION"]
	if !exists {
		return errors.New("this is not an R package: it has no DESCRIPTION file")
	}
	text, err := readTextPrefix(description)
	if err != nil {
		return err
	}
	for record := range ParseRecords(text) {
		p.Name, p.Version, p.Depends = record["Package"], record["Version"], record["Depends"]
		break
	}
	if !IsValidName(p.Name) {
		return fmt.Errorf("DESCRIPTION has the invalid Package field %s", fileio.Quote(p.Name))
	}
	return nil
}

// readTextPrefix returns the first mebibyte of a file, which is all of any real DESCRIPTION or R script.
func readTextPrefix(file File) (text string, err error) {
	err = fileio.Read(file, nil, func(stream *fileio.Stream) error {
		content, err := io.ReadAll(io.LimitReader(stream, 1<<20))
		text = string(content)
		return err
	})
	return text, err
}

// FindDatabase returns the package's SQLite database, and whether it has one.
func (p *Package) FindDatabase() (database File, exists bool) {
	names := p.findMembers("/" + strings.ToLower(strings.TrimSuffix(p.Name, ".db")) + ".sqlite")
	if names = append(names, p.findMembers(".sqlite")...); len(names) == 0 {
		return File{}, false
	}
	return p.members[names[0]], true
}

// readObjects returns the data sets whose names, or whose files' names, satisfy isSelected.
func (p *Package) readObjects(isSelected func(name string) bool) (objects []rdata.Element, err error) {
	for _, name := range p.findMembers(".rda", ".rdata", "/rdata.rdx") {
		var found []rdata.Element
		if strings.HasSuffix(name, ".rdx") {
			found, err = p.readLazyObjects(name, isSelected)
		} else if isSelected(GetName(name)) {
			found, err = rdata.ReadWorkspace(p.members[name])
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func (p *Package) readLazyObjects(indexName string, isSelected func(name string) bool) ([]rdata.Element, error) {
	recordsName := strings.TrimSuffix(indexName, "x") + "b"
	records, exists := p.members[recordsName]
	if !exists {
		return nil, fmt.Errorf("%s is missing; install the package again", recordsName)
	}
	return rdata.ReadDatabase(p.members[indexName], records, isSelected)
}
