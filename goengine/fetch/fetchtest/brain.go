package fetchtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/rpackage"
	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/internal/rdata/rdatatest"
	"psaa/goengine/internal/sqlite"
	"psaa/internal/shareddata"
)

// NewServer starts a server that has the shared scans of GSE12654 with their sex, BrainArray's packages for
// HG-U95Av2, and hgu95av2cdf, hgu95av2probe, hgu95av2.db and org.Hs.eg.db, which it builds from the shared data.
func NewServer(t testing.TB) *Server {
	t.Helper()
	s := NewEmptyServer(t)
	s.addBrainSeries(t)
	for _, path := range shareddata.Glob(t, "data/packages/hgu95av2hsentrezg*") {
		s.SetFile(BrainArrayDirectory+filepath.Base(path), filetest.Must(os.ReadFile(path)))
	}
	probes := filetest.Must(annotation.Read(annotation.Input{Files: map[annotation.Role]annotation.File{
		annotation.RoleProbes: {Path: shareddata.Path(t, "data/annotation/HG-U95Av2_probe_tab.gz")},
	}})).Probes
	s.addProbePackages(probes)
	s.addGenePackages(t, probes)
	return s
}

func (s *Server) addBrainSeries(t testing.TB) {
	sheetPath := shareddata.Path(t, "data/brain-u95av2/samples.tsv")
	files := map[string][]byte{"GSM317649.CHP.gz": filetest.EncodeGzip("not a scan")}
	var samples, characteristics []string
	fields := strings.Fields(string(filetest.Must(os.ReadFile(sheetPath))))
	for i := 2; i < len(fields); i += 2 {
		name, sex := fields[i], fields[i+1]
		files[name] = filetest.Must(os.ReadFile(filepath.Join(filepath.Dir(sheetPath), name)))
		samples, characteristics = append(samples, strings.TrimSuffix(name, ".CEL.gz")), append(characteristics, "sex: "+sex)
	}
	s.AddSeries("GSE12654", files)
	s.AddSeriesMatrix("GSE12654", "", samples, characteristics)
}

func (s *Server) addDataPackage(name string, objects rdatatest.Bindings) {
	s.AddBioconductorPackage(name, rdatatest.EncodePackage(name, "methods", map[string][]byte{
		"data/" + name + ".rda": filetest.EncodeGzip(rdatatest.EncodeWorkspace(objects)),
	}))
}

func (s *Server) addProbePackages(probes []chip.Probe) {
	const side = 640
	var sets, sequences []string
	var xs, ys, positions []int32
	cellsBySet := map[string][]float64{}
	for _, probe := range probes {
		sets, sequences = append(sets, probe.Set), append(sequences, probe.Sequence)
		xs, ys, positions = append(xs, probe.PM.X), append(ys, probe.PM.Y), append(positions, probe.InterrogationPosition)
		cellsBySet[probe.Set] = append(cellsBySet[probe.Set], float64(probe.PM.Y*side+probe.PM.X+1))
	}
	matrices := rdatatest.Bindings{}
	for set, cells := range cellsBySet {
		for _, pm := range cells {
			cells = append(cells, pm+side)
		}
		matrices[set] = rdatatest.EncodeDoubles(cells...)
	}
	s.addDataPackage("hgu95av2cdf", rdatatest.Bindings{
		"hgu95av2cdf": rdatatest.EncodeEnvironment(matrices),
		"hgu95av2dim": rdatatest.EncodeEnvironment(rdatatest.Bindings{"NROW": rdatatest.EncodeIntegers(side), "NCOL": rdatatest.EncodeIntegers(side)}),
	})
	s.addDataPackage("hgu95av2probe", rdatatest.Bindings{"hgu95av2probe": rdatatest.EncodeDataFrame(rdatatest.Bindings{
		"sequence": rdatatest.EncodeStrings(sequences...), "x": rdatatest.EncodeIntegers(xs...), "y": rdatatest.EncodeIntegers(ys...),
		"Probe.Set.Name": rdatatest.EncodeStrings(sets...), "Probe.Interrogation.Position": rdatatest.EncodeIntegers(positions...),
	})})
}

// addGenePackages assigns each of the vendor's sets to the genes of BrainArray that have at least 4 of its probes.
func (s *Server) addGenePackages(t testing.TB, probes []chip.Probe) {
	const minSharedCount = 4
	geneByCell, isOnChip := map[chip.Position]string{}, map[string]bool{}
	brainArray := rpackage.File{Path: shareddata.Path(t, "data/packages/hgu95av2hsentrezgcdf_25.0.0.tar.gz")}
	for _, probe := range filetest.Must(rpackage.Read(brainArray, rpackage.Options{})).Probes {
		if !strings.HasPrefix(probe.Set, "AFFX") {
			geneID := strings.TrimSuffix(probe.Set, "_at")
			geneByCell[probe.PM], isOnChip[geneID] = geneID, true
		}
	}
	script := []byte("CREATE TABLE probes (probe_id TEXT, gene_id TEXT, is_multiple INTEGER DEFAULT 0)")
	sharedCounts := map[[2]string]int{}
	for _, probe := range probes {
		pair := [2]string{probe.Set, geneByCell[probe.PM]}
		if sharedCounts[pair]++; sharedCounts[pair] == minSharedCount {
			script = fmt.Appendf(script, "; INSERT INTO probes (probe_id, gene_id) VALUES ('%s', nullif('%s', ''))", pair[0], pair[1])
		}
	}
	s.AddBioconductorPackage("hgu95av2.db", rdatatest.EncodeDatabasePackage(t, "hgu95av2.db", "org.Hs.eg.db (>= 3.13.0)", string(script)))

	organism := filetest.Must(sqlite.Open(rpackage.File{Path: filepath.Join(rdatatest.FindOrganismPackage(t), "extdata", "org.Hs.eg.sqlite")}))
	defer organism.Close()
	script = []byte("CREATE TABLE genes (_id INTEGER, gene_id TEXT); CREATE TABLE gene_info (_id INTEGER, symbol TEXT, gene_name TEXT)")
	filetest.Must(0, organism.Query("SELECT _id, gene_id, quote(symbol), quote(gene_name) FROM genes JOIN gene_info USING (_id)", func(row sqlite.Row) error {
		if isOnChip[row.ColumnText(1)] {
			script = fmt.Appendf(script, "; INSERT INTO genes VALUES (%d, '%s'); INSERT INTO gene_info VALUES (%[1]d, %[3]s, %[4]s)",
				row.ColumnInt(0), row.ColumnText(1), row.ColumnText(2), row.ColumnText(3))
		}
		return nil
	}))
	s.AddBioconductorPackage("org.Hs.eg.db", rdatatest.EncodeDatabasePackage(t, "org.Hs.eg.db", "methods", string(script)))
}
