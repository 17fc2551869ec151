package cel

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/internal/shareddata"
)

// encodeAsWriteBin encodes a scan's type, date, shape, masks, outliers and values as R's writeBin does.
func encodeAsWriteBin(scan *chip.Intensities) []byte {
	masked, outliers := slices.Sorted(slices.Values(scan.Masked)), slices.Sorted(slices.Values(scan.Outliers))
	return filetest.EncodeBinary(binary.NativeEndian, []byte(scan.Type+"\x00"+scan.ScanDate+"\x00"), scan.Columns, scan.Rows, masked, outliers, scan.Values)
}

const writeScan = `; to <- file(out, "wb"); writeBin(texts, to); writeBin(as.integer(numbers), to); writeBin(as.double(values), to); close(to)`

func compareScans(t *testing.T, paths []string, results [][]byte) {
	t.Helper()
	for i, path := range paths {
		scan, err := readScan(File{Path: path})
		if err != nil {
			t.Error(err)
		} else if actual := encodeAsWriteBin(scan); !slices.Equal(actual, results[i]) {
			t.Errorf("%s differs from R's reading:\n%q\n%q", path, actual[:60], results[i][:60])
		}
	}
}

func TestSharedCELsEqualAffyio(t *testing.T) {
	t.Parallel()
	rejected := map[string]string{
		"GSM317653.CEL.gz":    "line 83796",
		"multi-data.cel":      "this is a multi-channel CEL file",
		"test.bcel.CEL":       "this is a transcriptome CEL file",
		"test.ccel.CEL":       "this is a compact CEL file",
		"affy_v3_example.CEL": "line 30: the cell x=1, y=0 is repeated", // affyio reads four cells as zero
		"affy_v4_example.CEL": "byte 780",                               // affyio rejects it too
	}
	var paths []string
	for _, path := range append(shareddata.Glob(t, "data/*/*.[Cc][Ee][Ll]*"), shareddata.Glob(t, "data/formats/*/*.[Cc][Ee][Ll]")...) {
		if cause, ok := rejected[filepath.Base(path)]; ok {
			_, err := readScan(File{Path: path})
			filetest.RequireError(t, err, path, cause)
		} else {
			paths = append(paths, path)
		}
	}
	compareScans(t, paths, filetest.EvaluateR(t, `
		cel <- affyio::read.celfile(f, intensity.means.only = TRUE)
		shape <- cel$HEADER[["CEL dimensions"]]
		if (basename(f) == "GSM317650.CEL.gz") {
			# Line 247656 is "591A3[6 172.5 26.2 20". affyio skips that cell, and overwrites x=591, y=172 with 26.2.
			cel$INTENSITY$MEAN[c(386, 172) * 640 + 592] <- c(172.5, 126)
			cel$MASKS <- rbind(cel$MASKS, c(591, 386))
		}
		date <- affyio::read.celfile.header(f, info = "full")$ScanDate
		if (grepl("/ ", date)) { # affyio drops a year of one digit
			date <- sub("/ ", sub(".*/.. ?/ ([0-9]) .*", "/0\\1 ", cel$HEADER$DatHeader), date)
		}
		texts <- c(cel$HEADER$cdfName, date)
		list_cells <- function(xy) sort(xy[, 2] * shape[1] + xy[, 1])
		numbers <- c(shape, list_cells(cel$MASKS), list_cells(cel$OUTLIERS))
		values <- cel$INTENSITY$MEAN`+writeScan, paths...))
}

func TestNonSquareCELsEqualAffxparser(t *testing.T) {
	t.Parallel()
	var paths []string
	for format, write := range celWriters {
		for _, scan := range []*chip.Intensities{generateScan(5, 11), generateScan(11, 5)} {
			paths = append(paths, filetest.WriteFile(t, filepath.Join(t.TempDir(), fmt.Sprint(format.Name, scan.Columns, ".CEL")), write(scan)))
		}
	}
	compareScans(t, paths, filetest.EvaluateR(t, `
		cel <- affxparser::readCel(f, readXY = TRUE)
		texts <- c(cel$header$chiptype, "03/14/15 09:26:53")
		numbers <- c(cel$header$cols, cel$header$rows, sort(cel$masked) - 1, sort(cel$outliers) - 1)
		values <- cel$intensities[order(cel$y, cel$x)]`+writeScan, paths...))
}

func TestReadAffyReadsWhatIsWritten(t *testing.T) {
	t.Parallel()
	scan := generateScan(5, 11)
	scan.Masked, scan.Outliers = nil, nil
	paths := []string{filetest.WriteFile(t, filepath.Join(t.TempDir(), "a.CEL"), encodeBinaryCEL(scan))}
	compareScans(t, paths, filetest.EvaluateR(t, `
		batch <- affy::ReadAffy(filenames = f)
		texts <- c(batch@cdfName, Biobase::protocolData(batch)$ScanDate)
		numbers <- c(batch@ncol, batch@nrow)
		values <- Biobase::exprs(batch)`+writeScan, paths...))
}
