package annotation

import (
	"errors"
	"fmt"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

func isFASTA(text string) bool {
	rows := delimited.New(text, '\t')
	return rows.Next() && strings.HasPrefix(rows.Fields[0], ">")
}

// forEachFASTARecord calls visit with each header, without its >, and its sequence as written.
func forEachFASTARecord(text delimited.Text, visit func(header, sequence string) error) error {
	var header, sequence string
	line, recordCount, minLength, maxLength := 0, 0, maxSequenceLength, 0
	endRecord := func() error {
		if line == 0 {
			return nil
		}
		recordCount, minLength, maxLength = recordCount+1, min(minLength, len(sequence)), max(maxLength, len(sequence))
		if err := visit(header, sequence); err != nil {
			return delimited.WrapLineError(line, err)
		}
		return nil
	}
	rows := text.Scan('\t')
	for rows.Next() {
		row := strings.TrimSpace(strings.Join(rows.Fields, " "))
		if next, isHeader := strings.CutPrefix(row, ">"); isHeader {
			if err := endRecord(); err != nil {
				return err
			}
			header, sequence, line = strings.TrimSpace(next), "", rows.Line
		} else if len(sequence) <= maxSequenceLength { // a longer sequence is rejected, so its end is not needed
			sequence += row
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	const minSampleSize = 20
	if rows.IsUnterminated() && recordCount >= minSampleSize && minLength == maxLength && len(sequence) < minLength {
		return delimited.WrapLineError(rows.Line, delimited.ErrTruncated)
	}
	return endRecord()
}

// parseProbeFASTA reads headers in the vendor's two styles, and a bare one:
//
//	>probe:CHIP:SET:X:Y; Interrogation_Position=...
//	>probe:CHIP:ID;X:Y; TranscriptClusterID=SET; ...; category=...
//	>SET:X:Y
func parseProbeFASTA(text delimited.Text) (*chip.Annotation, error) {
	b := &probeBuilder{Probes: allocateProbes(text, strings.Count(text.Head, ">"))}
	return &b.Annotation, forEachFASTARecord(text, func(header, sequence string) error {
		locator, attributes, _ := strings.Cut(header, "; ")
		locator, y := cutLastField(strings.TrimSuffix(locator, ";"))
		name, x := cutLastField(locator)
		if name == "" {
			return fmt.Errorf("the header %s %w", fileio.Quote(header), errNoCoordinates)
		}
		if rest, isVendorStyle := strings.CutPrefix(name, "probe:"); isVendorStyle {
			var chipType string
			chipType, name, _ = strings.Cut(rest, ":")
			b.ChipTypes = appendChipType(b.ChipTypes, chipType)
		}
		row := probeRow{fieldSet: name, fieldX: x, fieldY: y, fieldSequence: sequence}
		for attribute := range strings.SplitSeq(attributes, ";") {
			switch key, value, _ := strings.Cut(strings.TrimSpace(attribute), "="); key {
			case "TranscriptClusterID", "ProbeSetID":
				row[fieldSet] = value
			case "category", "ProbeSetType":
				row[fieldCategory] = value
			case "Interrogation_Position":
				row[fieldPosition] = value
			}
		}
		return b.addRow(&row)
	})
}

var errNoCoordinates = errors.New("has no probe set and coordinates; write it as >SET:X:Y, or use the vendor's probe FASTA file")

func cutLastField(text string) (before, after string) {
	separator := strings.LastIndexAny(text, ":;")
	return text[:max(separator, 0)], text[separator+1:]
}
