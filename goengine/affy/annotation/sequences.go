package annotation

import (
	"errors"
	"fmt"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

var sequenceFormat = fileio.Expected{Name: "a list of sequences, a FASTA file or a probe table", Formats: []*fileio.Format{formatFASTA, formatProbeTable, fileio.Text, fileio.Empty}}

// ReadSequences reads one sequence per line, FASTA, or a table with a sequence
// column. It returns the sequences in upper case, in the direction written.
func ReadSequences(f File) (sequences []string, err error) {
	var arena stringArena
	appendSequence := func(text string) error {
		if len(sequences) == chip.MaxProbes {
			return errTooManyProbes
		}
		if text == "" {
			return errors.New("the sequence is missing; fill it in or remove the entry")
		}
		sequence, err := normalizeSequence(text)
		sequences = append(sequences, arena.copyString(sequence))
		return err
	}
	err = fileio.ReadText(f, sequenceFormat, func(text delimited.Text) error {
		sequences = make([]string, 0, min(strings.Count(text.Head, "\n")+1, len(text.Head)/minRowSize))
		if err := forEachSequence(text, appendSequence); err != nil || len(sequences) > 0 {
			return err
		}
		return errors.New("the file has no sequences")
	})
	if err != nil {
		return nil, err
	}
	return sequences, nil
}

func forEachSequence(text delimited.Text, appendSequence func(string) error) error {
	if isFASTA(text.Head) {
		return forEachFASTARecord(text, func(header, sequence string) error {
			if err := appendSequence(sequence); err != nil {
				return fmt.Errorf("the record %s: %w", fileio.Quote(header), err)
			}
			return nil
		})
	}
	rows := text.Find(func(names []string) bool {
		columns, _ := mapColumns(names)
		return columns.hasFields(fieldSequence) || isProbeHeader(names)
	})
	if rows == nil {
		rows = text.Scan('\t')
		return rows.ForEach(func() error {
			if len(rows.Fields) > 1 && rows.Fields[0] != "" {
				return errors.New("the line has several fields; put one sequence on each line, or add a header that names one column sequence")
			}
			// A spreadsheet pads rows with its delimiter.
			if sequence := strings.Trim(rows.Fields[len(rows.Fields)-1], ",;"); sequence != "" {
				return appendSequence(sequence)
			}
			return nil
		})
	}
	return forEachProbeRow(rows, func(columns *columnMap, row *probeRow) error {
		if !columns.hasFields(fieldSequence) {
			return errors.New("the table has no column named sequence")
		}
		return appendSequence(blankIfMissing(row[fieldSequence]))
	})
}
