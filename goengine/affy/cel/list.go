package cel

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

// List expands paths, directories, archives and list files into the paths of CEL files, in the order
// of arguments. The scans of a directory or an archive are sorted by name. Those of an archive get member
// paths, such as "GSE1_RAW.tar/GSM1.CEL.gz", which the functions of this package open in any process.
//
// A file that is named like a CEL is not validated here, so that a batch can skip it if it is invalid.
func List(arguments []string) (paths, warnings []string, err error) { return ListFrom("", arguments) }

// ListFrom is List with relative paths resolved against workingDirectory.
func ListFrom(workingDirectory string, arguments []string) (paths, warnings []string, err error) {
	l := &lister{workingDirectory: workingDirectory}
	for _, argument := range arguments {
		if workingDirectory != "" && !filepath.IsAbs(argument) {
			argument = filepath.Join(workingDirectory, argument)
		}
		if err := l.addArgument(argument); err != nil {
			return nil, nil, err
		}
	}
	if len(l.paths) == 0 {
		return nil, nil, errors.New("no CEL files were passed")
	}
	return l.paths, l.warnings, nil
}

type lister struct {
	workingDirectory string
	paths, warnings  []string
}

func (l *lister) addWarning(format string, arguments ...any) {
	l.warnings = append(l.warnings, fmt.Sprintf(format, arguments...))
}

func (l *lister) addArgument(path string) error {
	if _, memberName := fileio.SplitMemberPath(path); memberName != "" {
		l.paths = append(l.paths, path)
		return fileio.CheckMember(path)
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return fileio.WrapError(path, err)
	case info.IsDir():
		return l.addDirectory(path)
	}
	if isArchive, err := l.addIfArchive(path); isArchive {
		return err
	}
	if scanName.MatchString(path) {
		l.paths = append(l.paths, path)
		return nil
	}
	return fileio.Read(File{Path: path}, readableFormats, func(s *fileio.Stream) error {
		switch {
		case slices.Contains(readableFormats, s.Format):
			l.paths = append(l.paths, path)
			return checkNotPipe(File{Path: path})
		case s.Format != fileio.Text:
			return s.Format.NewMismatchError("a CEL file that can be read")
		}
		text, err := s.OpenText()
		if err != nil {
			return err
		}
		return l.addListFile(text, filepath.Dir(path))
	})
}

// addListFile reads one path per line, or the column of paths in a table.
func (l *lister) addListFile(text delimited.Text, directory string) error {
	isFile := func(name string) bool { return len(l.resolvePath(name, directory)) > 0 }
	isScanFile := func(name string) bool { return HasScanName(name) && isFile(name) }
	var rows *delimited.Scanner
	var column int
	for _, predicate := range []func(string) bool{isScanFile, isFile, HasScanName} {
		if rows, column = text.FindField(predicate); rows != nil {
			break
		}
	}
	if rows == nil {
		return errors.New("this is text, and neither a CEL file nor a list of them")
	}
	rows.Rewind()
	isListed := map[string]bool{}
	return rows.ForEach(func() error {
		name := rows.GetField(column)
		found := l.resolvePath(name, directory)
		switch {
		case len(found) > 1:
			return fmt.Errorf("%s is both beside the list and in the working directory; write its full path", fileio.Quote(name))
		case name == "" && rows.IsTotalRow():
			return nil
		case len(found) == 0 && (len(isListed) > 0 || HasScanName(name)):
			return fmt.Errorf("there is no file %q beside the list or in the working directory", name)
		case len(found) == 0: // rows above the first path may be a header
			return nil
		case isListed[found[0]] && len(rows.Fields) > 1: // a table, such as an SDRF, may have several rows for a scan
			return nil
		}
		isListed[found[0]] = true
		isArchive, err := l.addIfArchive(found[0])
		if !isArchive {
			l.paths = append(l.paths, found[0])
		}
		return err
	})
}

// resolvePath finds the distinct files that a name in a list may mean.
func (l *lister) resolvePath(name, directory string) (paths []string) {
	name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	candidates := []string{filepath.Join(directory, name), filepath.Join(l.workingDirectory, name)}
	if filepath.IsAbs(name) {
		candidates = []string{name}
	}
	var first os.FileInfo
	for _, candidate := range candidates {
		// Lists are often written before their files are gzipped.
		for _, path := range []string{candidate, candidate + ".gz"} {
			diskPath, memberName := fileio.SplitMemberPath(path)
			if info, err := os.Stat(diskPath); err == nil && !info.IsDir() && (memberName == "" || fileio.CheckMember(path) == nil) {
				if first == nil || !os.SameFile(first, info) {
					first, paths = info, append(paths, path)
				}
				break
			}
		}
	}
	return paths
}
