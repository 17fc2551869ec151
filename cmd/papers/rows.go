package main

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine/table"
)

// rowList is a table in a form that a template can iterate over.
type rowList []map[string]any

func newRowList(t *table.Table) rowList {
	rows := make(rowList, t.Len())
	for i := range rows {
		rows[i] = map[string]any{}
		for _, column := range t.Columns {
			switch {
			case column.Text != nil:
				rows[i][column.Name] = column.Text[i]
			case column.Ints != nil:
				rows[i][column.Name] = int(column.Ints[i])
			default:
				rows[i][column.Name] = column.Floats[i]
			}
		}
	}
	return rows
}

// FilterRows keeps the rows that match each pair of a column and a value.
func (r rowList) FilterRows(conditions ...any) (rowList, error) {
	for condition := range slices.Chunk(conditions, 2) {
		r = slices.DeleteFunc(slices.Clone(r), func(row map[string]any) bool { return row[condition[0].(string)] != condition[1] })
	}
	if len(r) == 0 {
		return nil, fmt.Errorf("no row has %v", conditions)
	}
	return r, nil
}

// ComputeMean averages a column over the rows that meet the conditions of FilterRows.
func (r rowList) ComputeMean(column string, conditions ...any) (float64, error) {
	matching, err := r.FilterRows(conditions...)
	var values []float64
	for _, row := range matching {
		values = append(values, row[column].(float64))
	}
	return stat.Mean(values, nil), err
}

// FormatMean is ComputeMean as text.
func (r rowList) FormatMean(format, column string, conditions ...any) (string, error) {
	mean, err := r.ComputeMean(column, conditions...)
	return fmt.Sprintf(format, mean), err
}
