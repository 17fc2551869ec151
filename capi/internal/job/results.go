package job

import (
	"errors"

	"psaa/goengine"
	"psaa/goengine/table"
)

// results holds the columns of a task's output tables.
type results struct{ columns []Column }

func (r *results) addColumns(tableName string, columns ...table.Column) {
	for _, column := range columns {
		r.columns = append(r.columns, Column{Table: tableName, Column: column})
	}
}

func (r *results) addBytes(tableName, name string, content []byte) {
	r.columns = append(r.columns, Column{Table: tableName, Name: name, Bytes: content})
}

// addRow adds columns of one value each.
func (r *results) addRow(tableName string, fields ...table.Field) {
	row := table.New(tableName)
	row.Append(fields...)
	r.addColumns(tableName, row.Columns...)
}

// addTables adds each table under its own name, and lists the names in the table "tables".
func (r *results) addTables(tables []*table.Table) {
	names := make([]string, len(tables))
	for i, result := range tables {
		r.addColumns(result.Name, result.Columns...)
		names[i] = result.Name
	}
	r.addColumns("tables", table.Text("name", names))
}

func (r *results) addMessages(notes, warnings []string) {
	r.addColumns("notes", table.Text("note", notes))
	r.addColumns("warnings", table.Text("warning", warnings))
}

// getErrorResults returns the results of a failed task: the table "skipped" if every chip was skipped.
func getErrorResults(err error) (r results) {
	if failure, ok := errors.AsType[*goengine.AllChipsFailedError](err); ok {
		r.addColumns("skipped", failure.Skipped.Columns...)
	}
	return r
}
