package samplesheet

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"

	"psaa/goengine/internal/fileio/filetest"
)

func FuzzSampleSheet(f *testing.F) {
	filetest.FuzzReader(f, func(t *testing.T, file File) error {
		samples, err := Read(file, []string{"a.CEL", "d/GSM1_b.CEL"})
		if err != nil {
			return err
		}
		for _, column := range samples.Columns {
			if column.Len() != 2 || column.Name == "" {
				t.Errorf("invalid column %+v", column)
			}
		}
		return nil
	}, "Title\n#file;dose;\nc.CEL;1\na;0,5\n\"GSM1\";1.024\n", "x y\na 1 2\nGSM1 3 4\n",
		strings.ReplaceAll(seriesMatrix, "third", "a"), "Array Data File\tx\na\t1\na\t2\nGSM1\t3\n")
}

// FuzzWorksheet mutates the XML inside a workbook, which the checksums of the zip archive would otherwise protect.
func FuzzWorksheet(f *testing.F) {
	const worksheetName = "xl/worksheets/sheet3.xml"
	workbook := encodeWorkbook()
	archive := filetest.Must(zip.NewReader(bytes.NewReader(workbook), int64(len(workbook))))
	var otherMembers []string
	for _, member := range archive.File {
		if member.Name != worksheetName {
			otherMembers = append(otherMembers, member.Name, string(filetest.Must(fs.ReadFile(archive, member.Name))))
		}
	}
	worksheet := string(filetest.Must(fs.ReadFile(archive, worksheetName)))
	filetest.FuzzReader(f, func(_ *testing.T, file File) error {
		file.Data = filetest.EncodeZip(append([]string{worksheetName, string(file.Data)}, otherMembers...)...)
		_, err := Read(file, sheetChips)
		return err
	}, worksheet, strings.ReplaceAll(worksheet, "<v>", "<v>-"), strings.ReplaceAll(worksheet, ` s="`, ` s="-`),
		strings.ReplaceAll(worksheet, `<row r="5"`, `<row r="-5"`), strings.ReplaceAll(worksheet, `r="B4"`, `r="XFD9"`), strings.ReplaceAll(worksheet, "C4:C5", "C9:C1"))
}
