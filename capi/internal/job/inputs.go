package job

import (
	"slices"
	"strings"

	"psaa/goengine"
	"psaa/goengine/samplesheet"
	"psaa/goengine/table"
)

// Column is a column of a named table. Bytes, if not nil, is file content and replaces the other values.
type Column struct {
	Table string
	table.Column
	Bytes []byte
}

var inputTableNames = []string{
	"files", "chips", "annotation", "probes", "grouping", "controls", "reference", "energies", "sequences",
	"values", "pm", "concentrations", "pairs", "samples", "sheet", "targets", "other_inputs",
}

// inputs holds a job's options and input tables.
type inputs struct {
	options map[string][]string
	columns []Column
}

func (in *inputs) addColumn(column Column) error {
	if !slices.Contains(inputTableNames, column.Table) {
		return newRequestError("there is no input %q; the inputs are %s", column.Table, strings.Join(inputTableNames, ", "))
	}
	in.columns = append(in.columns, column)
	return nil
}

// getTable returns nil if the table has no columns.
func (in *inputs) getTable(name string) *table.Table {
	var columns []table.Column
	for _, column := range in.columns {
		if column.Table == name {
			columns = append(columns, column.Column)
		}
	}
	if columns == nil {
		return nil
	}
	return table.New(name, columns...)
}

// getColumn returns the zero Column if there is none.
func (in *inputs) getColumn(tableName, name string) Column {
	for _, column := range in.columns {
		if column.Table == tableName && column.Name == name {
			return column
		}
	}
	return Column{}
}

// getPath returns the single value of the table's column "path", or "" if the table is absent.
func (in *inputs) getPath(tableName string) (string, error) {
	if in.getTable(tableName) == nil {
		return "", nil
	}
	paths := in.getColumn(tableName, "path").Text
	if len(paths) != 1 || paths[0] == "" {
		return "", newRequestError("the input %s needs a column path with one value", tableName)
	}
	return paths[0], nil
}

// listPaths returns the values of all columns named "path". No output may replace these files.
func (in *inputs) listPaths() (paths []string) {
	for _, column := range in.columns {
		if column.Name == "path" {
			paths = append(paths, column.Text...)
		}
	}
	return paths
}

// getSampleTable reads the input "sheet" if it is set, and otherwise returns the table name.
func (in *inputs) getSampleTable(name string, chipNames []string) (*table.Table, error) {
	path, err := in.getPath("sheet")
	if err != nil || path == "" {
		return in.getTable(name), err
	}
	return samplesheet.Read(samplesheet.File{Path: path}, chipNames)
}

// decodeEngineOptions returns the engine's options, and stores the remaining options in targets.
func (in *inputs) decodeEngineOptions(targets ...any) (goengine.Options, error) {
	options := goengine.DefaultOptions()
	if err := goengine.DecodeOptions(in.options, append(targets, &options)...); err != nil {
		return options, err
	}
	path, err := in.getPath("energies")
	if path != "" {
		options.Energies, err = goengine.ReadEnergies(path)
	}
	return options, err
}
