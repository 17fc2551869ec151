package fold

import (
	_ "embed"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"psaa/goengine/internal/delimited"
)

//go:embed energies.tsv
var defaultTable string

// Parameters is a complete table of nearest-neighbor energies. It is immutable.
type Parameters struct {
	values map[entry]thermo
}

// thermo is a free energy at 37 C and an enthalpy, in kcal/mol.
type thermo struct{ dG37, dH float64 }

const (
	maxTableBytes = 1 << 20
	// maxKcal keeps sums far from forbidden, and catches tables in cal/mol.
	maxKcal = 100
)

var columnNames = [...]string{"table", "key", "dG37", "dH"}

// GetDefaultParameters returns the built-in table.
func GetDefaultParameters() *Parameters { return loadDefaultParameters() }

var loadDefaultParameters = sync.OnceValue(func() *Parameters {
	p, err := parseParameters(defaultTable)
	if err != nil {
		panic(err)
	}
	return p
})

// ReadParameters reads a table with the columns table, key, dG37 and dH. It
// needs every row of the built-in table, except that hairpin bonuses are optional.
func ReadParameters(r io.Reader) (*Parameters, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxTableBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the energy table: %w", err)
	}
	if len(text) > maxTableBytes {
		return nil, fmt.Errorf("the file is over %d MB, too large for an energy table", maxTableBytes>>20)
	}
	return parseParameters(delimited.DecodeText(text))
}

func parseParameters(text string) (*Parameters, error) {
	rows := delimited.Find(text, func(fields []string) bool {
		columns := findColumns(fields)
		return !slices.Contains(columns[:], -1)
	})
	if rows == nil {
		return nil, fmt.Errorf("an energy table must be text with a header that names the columns %s", strings.Join(columnNames[:], ", "))
	}
	header := rows.GetHeader()
	columns := findColumns(header)
	p, lines := &Parameters{values: map[entry]thermo{}}, map[entry]int{}
	for rows.Next() {
		name, value, err := parseRow(rows, columns, len(header))
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", rows.Line, err)
		}
		if earlier, seen := p.values[name]; seen && earlier != value {
			return nil, fmt.Errorf("line %d: %s has other values on line %d; keep one of the rows", rows.Line, name, lines[name])
		}
		p.values[name], lines[name] = value, rows.Line
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	if err := p.checkComplete(); err != nil {
		return nil, err
	}
	return p, nil
}

func findColumns(header []string) (columns [len(columnNames)]int) {
	for i, name := range columnNames {
		columns[i] = slices.IndexFunc(header, func(field string) bool { return strings.EqualFold(field, name) })
	}
	return columns
}

func parseRow(row *delimited.Scanner, columns [len(columnNames)]int, width int) (entry, thermo, error) {
	if len(row.Fields) > width {
		return entry{}, thermo{}, fmt.Errorf("the row has %d fields but the header has %d", len(row.Fields), width)
	}
	name, err := findEntry(row.GetField(columns[0]), row.GetField(columns[1]))
	if err != nil {
		return entry{}, thermo{}, err
	}
	var kcal [2]float64
	for i := range kcal {
		field := row.GetField(columns[2+i])
		kcal[i], err = strconv.ParseFloat(numberNormalizer.Replace(field), 64)
		if err != nil || math.IsNaN(kcal[i]) || math.Abs(kcal[i]) > maxKcal {
			return entry{}, thermo{}, fmt.Errorf("%s of %s is %.40q; it must be a number from -%d to %d kcal/mol",
				columnNames[2+i], name, field, maxKcal, maxKcal)
		}
	}
	return name, thermo{kcal[0], kcal[1]}, nil
}

// No energy reaches 1,000, so a comma can only be a decimal separator.
var numberNormalizer = strings.NewReplacer(",", ".", "\u2212", "-")

func (p *Parameters) checkComplete() error {
	var missing []entry
	for _, name := range listRequiredEntries() {
		if _, found := p.find(name); !found && !slices.Contains(missing, name.rotate()) {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the energy table lacks %d of its rows, the first being %s; every row of the built-in table is required, except the bonuses",
			len(missing), missing[0])
	}
	return nil
}

func (p *Parameters) find(name entry) (thermo, bool) {
	value, found := p.values[name]
	if !found {
		value, found = p.values[name.rotate()]
	}
	return value, found
}
