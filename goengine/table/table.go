// Package table defines the column tables that the engine returns to every front end.
package table

// Column is a named vector. Exactly one of Text, Ints and Floats is not nil. NaN is a missing number.
type Column struct {
	Name   string
	Text   []string
	Ints   []int32
	Floats []float64
}

// Text returns a column of strings.
func Text(name string, values []string) Column { return Column{Name: name, Text: ensureNonNil(values)} }

// Ints returns a column of integers.
func Ints(name string, values []int32) Column { return Column{Name: name, Ints: ensureNonNil(values)} }

// Floats returns a column of numbers.
func Floats(name string, values []float64) Column {
	return Column{Name: name, Floats: ensureNonNil(values)}
}

// ensureNonNil preserves the type of an empty column.
func ensureNonNil[T any](values []T) []T {
	if values == nil {
		return []T{}
	}
	return values
}

// Len is the number of values.
func (c Column) Len() int { return len(c.Text) + len(c.Ints) + len(c.Floats) }

// Table is a named list of columns of one length.
type Table struct {
	Name    string
	Columns []Column
}

// New returns a table.
func New(name string, columns ...Column) *Table { return &Table{Name: name, Columns: columns} }

// Len is the number of rows.
func (t *Table) Len() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return t.Columns[0].Len()
}

// Column finds a column by name. It returns nil if there is none.
func (t *Table) Column(name string) *Column {
	for i := range t.Columns {
		if t.Columns[i].Name == name {
			return &t.Columns[i]
		}
	}
	return nil
}

// Field is one value of a row: a string, an int or a float64.
type Field struct {
	Name  string
	Value any
}

// Append adds a row. The first row sets the columns, and later ones must have the same fields in the same order.
func (t *Table) Append(row ...Field) {
	if t.Columns == nil {
		for _, field := range row {
			t.Columns = append(t.Columns, Column{Name: field.Name})
		}
	}
	for i, field := range row {
		column := &t.Columns[i]
		switch value := field.Value.(type) {
		case string:
			column.Text = append(column.Text, value)
		case int:
			column.Ints = append(column.Ints, int32(value))
		default:
			column.Floats = append(column.Floats, value.(float64))
		}
	}
}

// NewField returns a field.
func NewField[T string | int | float64](name string, value T) Field {
	return Field{Name: name, Value: value}
}

// Rows returns the rows [from, to), which share the table's memory.
func (t *Table) Rows(from, to int) *Table {
	slice := &Table{Name: t.Name, Columns: make([]Column, len(t.Columns))}
	for i, column := range t.Columns {
		switch {
		case column.Text != nil:
			column.Text = column.Text[from:to]
		case column.Ints != nil:
			column.Ints = column.Ints[from:to]
		default:
			column.Floats = column.Floats[from:to]
		}
		slice.Columns[i] = column
	}
	return slice
}
