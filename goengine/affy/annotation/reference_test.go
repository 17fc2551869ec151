package annotation

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/internal/shareddata"
)

// compareProbes checks annotations against lines of set, x, y, the MM's x and y, and sequence.
func compareProbes(t *testing.T, role Role, paths []string, results [][]byte) {
	t.Helper()
	unboundedLayout := filetest.NewFile("clf", "#%clf_format_version=1.0\n#%rows=4000\n#%cols=4000\n#%sequential=0\nprobe_id\tx\ty\n")
	for i, path := range paths {
		in := files{role: {Path: path}}
		if role == RolePGF {
			in[RoleCLF] = unboundedLayout
		}
		var actual []string
		for _, p := range readAnnotation(t, in).Probes {
			mm := "NA NA"
			if p.HasMM {
				mm = fmt.Sprint(p.MM.X, p.MM.Y)
			}
			actual = append(actual, strings.TrimSpace(fmt.Sprintln(p.Set, p.PM.X, p.PM.Y, mm, p.Sequence)))
		}
		expected := strings.Split(strings.TrimSpace(string(results[i])), "\n")
		if len(actual) != len(expected) {
			t.Fatalf("%s: %d probes, and R has %d", path, len(actual), len(expected))
		}
		for row := range expected {
			if actual[row] != expected[row] {
				t.Fatalf("%s: probe %d is %q, and R has %q", path, row, actual[row], expected[row])
			}
		}
	}
}

func TestCDFsEqualAffxparser(t *testing.T) {
	t.Parallel()
	probes := generateProbes(4, 3, 1)
	paths := append(shareddata.Glob(t, "data/formats/cdf_*/*"), shareddata.Path(t, "data/hg-focus/HG-Focus.zip"),
		filetest.WriteFile(t, filepath.Join(t.TempDir(), "text.cdf"), encodeTextCDF(probes)),
		filetest.WriteFile(t, filepath.Join(t.TempDir(), "binary.cdf"), encodeBinaryCDF(probes, 1, 1)))
	compareProbes(t, RoleCDF, paths, filetest.EvaluateR(t, `
		if (endsWith(f, ".zip")) f <- unzip(f, exdir = tempdir())
		units <- affxparser::readCdf(f, readIsPm = TRUE)
		writeLines(unlist(lapply(names(units), function(name) with(units[[name]]$groups[[1]], {
			pm <- which(ispm)[order(atom[ispm])]
			mm <- which(!ispm)[match(atom[pm], atom[!ispm])]
			paste(name, x[pm], y[pm], x[mm], y[mm])
		}))), out)`, paths...))
}

func TestPGFsEqualAffxparser(t *testing.T) {
	t.Parallel()
	paths := shareddata.Glob(t, "data/formats/pgf_clf/*.[Pp][Gg][Ff]")
	compareProbes(t, RolePGF, paths, filetest.EvaluateR(t, `
		with(affxparser::readPgf(f), {
			atom <- findInterval(seq_along(probeId), atomStartProbe)
			set <- findInterval(atom, probesetStartAtom)
			name <- ifelse(probesetName == "" | duplicated(probesetName), probesetId, probesetName)
			pm <- grep("^pm", probeType)
			mm <- grep("^mm", probeType)
			mm <- probeId[mm[match(atom[pm], atom[mm])]]
			mm[duplicated(atom[pm])] <- NA
			forward <- vapply(strsplit(probeSequence[pm], ""), function(bases) paste(rev(bases), collapse = ""), "")
			writeLines(paste(name[set[pm]], probeId[pm] %% 4000L, probeId[pm] %/% 4000L, mm %% 4000L, mm %/% 4000L, forward), out)
		})`, paths...))
}

func TestCLFsEqualAffxparser(t *testing.T) {
	t.Parallel()
	// TestVendorLibraryFiles covers HuEx-test.clf, whose only row is from a larger chip.
	paths := append(shareddata.Glob(t, "data/formats/pgf_clf/*.CLF"), shareddata.Glob(t, "data/formats/pgf_clf/*-v1.*.clf")...)
	// affxparser fills in only as many cells as the file has rows, and rejects the file without a version.
	results := filetest.EvaluateR(t, `
		rows <- grep("^[0-9]", readLines(f), value = TRUE)
		cells <- if (endsWith(f, ".ed.clf")) read.table(text = rows, col.names = c("id", "x", "y")) else affxparser::readClf(f)
		writeLines(with(cells, paste(id, x, y)[seq_along(rows)]), out)`, paths...)
	for i, path := range paths {
		layout := filetest.Must(parseCLF(delimited.Text{Head: string(filetest.Must(os.ReadFile(path)))}))
		for line := range strings.Lines(string(results[i])) {
			id := strings.Fields(line)[0]
			if position, err := layout.locateProbe(id); err != nil || fmt.Sprintln(id, position.X, position.Y) != line {
				t.Errorf("%s: %v (%v), and R has %s", path, position, err, line)
			}
		}
	}
}

func TestBPMAPsEqualAffxparser(t *testing.T) {
	t.Parallel()
	paths := shareddata.Glob(t, "data/formats/bpmap_*/*.bpmap")
	probes := generateProbes(4, 3, 1)
	for _, file := range [][]byte{encodeBPMAP(probes, 1), encodeBPMAP(probes, 2), encodeBPMAP(mapProbes(probes, removeMM), 3)} {
		paths = append(paths, filetest.WriteFile(t, filepath.Join(t.TempDir(), "fixture.bpmap"), file))
	}
	compareProbes(t, RoleBPMAP, paths, filetest.EvaluateR(t, `
		tiles <- affxparser::readBpmap(f)[[1]]
		mm <- if (tiles$seqInfo$mapping == "pmmm") paste(tiles$mmx, tiles$mmy) else "NA NA"
		writeLines(with(tiles, paste(paste0(seqInfo$name, ":", startpos), pmx, pmy, mm, probeseq)), out)`, paths...))
}

func TestVendorProbeTablesEqualReadDelim(t *testing.T) {
	t.Parallel()
	paths := []string{shareddata.Path(t, "data/formats/probe_tab/*.zip"), shareddata.Path(t, "data/annotation/*probe_tab.gz")}
	compareProbes(t, RoleProbes, paths, filetest.EvaluateR(t, `
		if (endsWith(f, ".zip")) f <- unzip(f, exdir = tempdir())
		writeLines(with(read.delim(f), paste(Probe.Set.Name, Probe.X, Probe.Y, "NA NA", Probe.Sequence)), out)`, paths...))
}
