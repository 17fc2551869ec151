package delimited

import (
	"math"
	"strconv"
	"strings"

	"psaa/goengine/table"
)

// FormatField returns a value of a data frame as a text file would hold it. A missing value is "".
func FormatField(column *table.Column, row int) string {
	switch {
	case column.Text != nil:
		return strings.TrimSpace(column.Text[row])
	case column.Ints != nil && column.Ints[row] != math.MinInt32: // R's NA
		return strconv.Itoa(int(column.Ints[row]))
	case column.Floats != nil && !math.IsNaN(column.Floats[row]):
		value := column.Floats[row]
		if integer := int64(value); float64(integer) == value {
			return strconv.FormatInt(integer, 10)
		}
		return strconv.FormatFloat(value, 'e', -1, 64) // 1.024 could be parsed as 1024
	}
	return ""
}
