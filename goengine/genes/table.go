package genes

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

const tableDescription = "a GEO platform table, a NetAffx CSV file or a table with the columns probeset, entrez_id and symbol"

// columns has the index of each known column, or -1.
type columns struct{ set, category, entrezID, symbol, name, assignment int }

// findColumns recognizes the names of psaa, GEO, NetAffx and AnnotationDbi. Earlier names have precedence.
func findColumns(header []string) columns {
	names := make([]string, len(header))
	for i, name := range header {
		names[i] = delimited.NormalizeName(name)
	}
	findColumn := func(candidates ...string) int {
		for _, candidate := range candidates {
			if index := slices.Index(names, candidate); index >= 0 {
				return index
			}
		}
		return -1
	}
	return columns{
		set:        findColumn("probeset", "id", "probesetid", "probesetname", "probeid", "idref", "transcriptclusterid"),
		category:   findColumn("category"),
		entrezID:   findColumn("entrezid", "entrezgeneid", "entrezgene", "entrez", "geneid"),
		symbol:     findColumn("symbol", "genesymbol"),
		name:       findColumn("genename", "genetitle"),
		assignment: findColumn("geneassignment"),
	}
}

func isHeader(fields []string) bool {
	found := findColumns(fields)
	return found.set >= 0 && max(found.entrezID, found.symbol, found.assignment) >= 0
}

// extractPlatformTable returns the table of a SOFT file, after as many line ends as precede it, or else all of text.
func extractPlatformTable(text string) (string, error) {
	before, content, isSOFT := strings.Cut(text, "!platform_table_begin")
	if !isSOFT {
		return text, nil
	}
	content, after, isComplete := strings.Cut(content, "!platform_table_end")
	switch {
	case !isComplete:
		return "", errors.New("the table is truncated: the line !platform_table_end is missing; download the file again")
	case strings.Contains(after, "!platform_table_begin"):
		return "", errors.New("it has the tables of several platforms; pass the file of this chip's platform")
	}
	// A spreadsheet may have quoted and padded the two marker lines.
	content = strings.TrimSuffix(strings.TrimLeft(content, "\"\t,; "), `"`)
	return strings.Repeat("\n", strings.Count(before, "\n")) + content, nil
}

// readTable accepts any text, since other readers' matchers may claim a table with a column of probe sets.
func (m *Map) readTable(stream *fileio.Stream) error {
	if stream.Format == fileio.Empty || stream.Format == fileio.Markup || strings.ContainsRune(stream.PeekText(), 0) {
		return stream.Format.NewMismatchError(tableDescription)
	}
	text, err := stream.ReadText()
	if err != nil {
		return err
	}
	return m.parseTable(text)
}

func (m *Map) parseTable(text string) error {
	text, err := extractPlatformTable(text)
	if err != nil {
		return err
	}
	rows := delimited.Find(text, isHeader)
	if rows == nil {
		return errors.New("no header row names a column of probe sets and a column of genes; expected " + tableDescription)
	}
	header := rows.GetHeader()
	parser := tableParser{rows: rows, columns: findColumns(header)}
	err = rows.ForEach(func() error {
		if err := rows.CheckComplete(); err != nil {
			return err
		}
		set := rows.GetField(parser.set)
		switch {
		case len(rows.Fields) > len(header):
			return delimited.NewExtraFieldsError(len(rows.Fields), len(header), rows.GetDelimiter())
		case delimited.IsMissing(set) || rows.IsTotalRow() || strings.HasPrefix(set, "```") || slices.Equal(rows.Fields, header):
			return nil
		case delimited.IsError(set):
			return fmt.Errorf("the probe set's name has become the spreadsheet error %s; restore it", fileio.Quote(set))
		case len(m.entries) == chip.MaxProbes:
			return fmt.Errorf("the number of probe sets exceeds the limit of %d", chip.MaxProbes)
		}
		if digits := strings.TrimSuffix(set, ".0"); isInteger(digits) { // as pandas writes a numeric column
			set = digits
		}
		return parser.parseRow(m.addSet(set))
	})
	if len(parser.dates) > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("A spreadsheet has turned gene symbols of %s into dates or errors (%s); these genes are named by their Entrez IDs.",
			m.Source, fileio.FormatList(parser.dates)))
	}
	return err
}

type tableParser struct {
	columns
	rows  *delimited.Scanner
	dates []string
}

// splitField returns the values in a column of the current row.
func (p *tableParser) splitField(column int) (values []string) {
	for value := range strings.SplitSeq(p.rows.GetField(column), "///") {
		if value = strings.TrimSpace(value); !delimited.IsMissing(value) {
			values = append(values, value)
		}
	}
	return values
}

// parseRow adds to e, since some tables have a row for each gene of a set.
func (p *tableParser) parseRow(e *entry) error {
	if category := p.rows.GetField(p.category); !delimited.IsMissing(category) {
		e.category = strings.Clone(category)
	}
	entrezIDs, symbols, names := p.splitField(p.entrezID), p.splitField(p.symbol), p.splitField(p.name)
	if len(entrezIDs)+len(symbols) == 0 {
		entrezIDs, symbols, names = parseAssignments(p.splitField(p.assignment))
	}
	for _, text := range entrezIDs {
		id, err := parseEntrezID(text)
		if err != nil {
			return err
		}
		e.addGene(id, "", "")
	}
	for _, symbol := range symbols {
		switch {
		case !datePattern.MatchString(symbol) && !delimited.IsError(symbol):
			e.addGene("", symbol, "")
		case len(entrezIDs) > 0:
			p.dates = appendDistinct(p.dates, symbol)
		default:
			return fmt.Errorf("a spreadsheet has turned the gene symbol into %s, and the row has no Entrez ID; use the original file", fileio.Quote(symbol))
		}
	}
	for _, name := range names {
		e.addGene("", "", name)
	}
	return nil
}

// datePattern matches what spreadsheets make of symbols such as MARCH1 and SEPT2, serial numbers included. Both MARC1 and MARCH1 become 1-Mar.
var datePattern = regexp.MustCompile(`^(\d{1,2}-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d|\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}( 00:00:00)?|[34]\d{4})$`)

// parseAssignments parses NetAffx's "accession // symbol // name // cytoband // Entrez ID", one for each transcript.
// If some have an Entrez ID it omits the others, which are mostly the same gene under another source's name.
func parseAssignments(assignments []string) (entrezIDs, symbols, names []string) {
	var withID, withoutID entry
	for _, assignment := range assignments {
		var parts [5]string
		for i, part := range strings.SplitN(assignment, "//", len(parts)) {
			if part = strings.TrimSpace(part); !delimited.IsMissing(part) {
				parts[i] = part
			}
		}
		if symbol, name, entrezID := parts[1], parts[2], parts[4]; isInteger(entrezID) {
			if !slices.Contains(withID.entrezIDs, entrezID) {
				withID.addGene(entrezID, symbol, name)
			}
		} else {
			withoutID.addGene("", symbol, name)
		}
	}
	if withID.entrezIDs != nil {
		return withID.entrezIDs, withID.symbols, withID.names
	}
	return nil, withoutID.symbols, withoutID.names
}

// parseEntrezID also accepts 7503.0 and 1e+05, as pandas and R write integers.
func parseEntrezID(text string) (string, error) {
	number, err := strconv.ParseFloat(text, 64)
	isAmbiguous := strings.LastIndexByte(text, '.') == len(text)-4 && len(text) >= 4 // 7.000 may be seven thousand
	if err != nil || number < 1 || number > math.MaxInt64/1024 || number != math.Trunc(number) || isAmbiguous {
		return "", fmt.Errorf("the Entrez ID is %s; it must be a positive integer in plain digits, with /// between several", fileio.Quote(text))
	}
	return strconv.FormatInt(int64(number), 10), nil
}
