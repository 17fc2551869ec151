package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/affy/rpackage"
)

type inspectCommand struct {
	Files []string `arg:"" optional:"" name:"file" help:"CEL files, directories, archives or lists of them, and annotation files, in any order."`
	annotationFileFlags
	threadsFlag
	outputFlag
}

func (c *inspectCommand) Run(ctx context.Context) error {
	paths, err := c.listPaths()
	if err != nil {
		return err
	}
	if err := goengine.CheckOutput(string(c.Output), paths...); err != nil {
		return err
	}
	inspection, err := goengine.Inspect(ctx, paths, c.Controls, c.Threads)
	if err != nil {
		return err
	}
	err = c.Output.writeTable(ctx, inspection.Files)
	printMessages("note", inspection.Notes)
	if err == nil && inspection.ErrorCount > 0 {
		return fmt.Errorf("%d of %d files could not be read; see the column problem", inspection.ErrorCount, len(paths))
	}
	return err
}

// listPaths returns each file once, with the scans of directories, archives and list files.
func (c *inspectCommand) listPaths() ([]string, error) {
	var paths []string
	filesByRole := c.getFilesByRole()
	for _, role := range annotation.Roles {
		if file, exists := filesByRole[role]; exists {
			paths = append(paths, file.Path)
		}
	}
	for _, path := range c.Files {
		expanded, err := expandPath(path)
		if err != nil {
			return nil, err
		}
		paths = append(paths, expanded...)
	}
	if len(paths) == 0 {
		return nil, goengine.NewOptionError("no files were passed")
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(paths, func(path string) bool {
		path = filepath.Clean(path)
		isDuplicate := seen[path]
		seen[path] = true
		return isDuplicate
	}), nil
}

// expandPath replaces a directory or an archive by its scans, and appends its scans to a list file.
// It does not open a pipe, which can be read only once.
func expandPath(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() || rpackage.IsPackage(rpackage.File{Path: path}) {
		return []string{path}, nil //nolint:nilerr // Inspect reports the error
	}
	scanPaths, warnings, err := cel.List([]string{path})
	printMessages("warning", warnings)
	if info.IsDir() || err == nil && filepath.Clean(cel.GetDiskPath(scanPaths[0])) == filepath.Clean(path) {
		return scanPaths, err
	}
	// List rejects annotation files. Inspect reports the error of an unreadable file.
	return append([]string{path}, scanPaths...), nil
}
