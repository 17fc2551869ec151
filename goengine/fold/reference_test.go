package fold

import (
	"compress/gzip"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"strconv"
	"testing"

	"psaa/internal/shareddata"
)

// referenceFolds are UNAFold's results for some sequences at one set of conditions.
type referenceFolds struct {
	sequences, structures []string
	dG                    []float64
}

// shortRowCount limits the rows read from each file under -short, for emulators.
const shortRowCount = 60_000

func readReference(t testing.TB, path string) map[Conditions]*referenceFolds {
	t.Helper()
	file := must(os.Open(path))
	defer file.Close()
	table := csv.NewReader(must(gzip.NewReader(file)))
	table.Comma = '\t'
	groups := map[Conditions]*referenceFolds{}
	must(table.Read())
	for n := 0; !testing.Short() || n < shortRowCount; n++ {
		row, err := table.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		c := Conditions{Temperature: must(strconv.ParseFloat(row[1], 64)), Sodium: must(strconv.ParseFloat(row[2], 64))}
		if groups[c] == nil {
			groups[c] = new(referenceFolds)
		}
		g := groups[c]
		g.sequences = append(g.sequences, row[0])
		g.dG = append(g.dG, must(strconv.ParseFloat(row[3], 64)))
		g.structures = append(g.structures, row[4])
	}
	return groups
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newSolvers returns a solver for each implementation that this processor supports.
func newSolvers(m *Model) map[string]solver {
	solvers := map[string]solver{}
	for _, p := range implementations {
		solvers[p.name] = p.newSolverFactory(m)()
	}
	return solvers
}

func foldWith(f solver, sequences []string) []Result {
	results := make([]Result, len(sequences))
	f.foldEach(sequences, results)
	return results
}

// foldWithAllSolvers returns the results, on which all implementations must agree.
func foldWithAllSolvers(t *testing.T, m *Model, sequences []string) []Result {
	t.Helper()
	expected := must(m.FoldAll(t.Context(), sequences, 1, nil))
	for name, f := range newSolvers(m) {
		for i, actual := range foldWith(f, sequences) {
			if actual != expected[i] {
				t.Fatalf("%s, %s: actual %v %s, but FoldAll gives %v %s", name, sequences[i], actual.GetDG(), actual.String(), expected[i].GetDG(), expected[i].String())
			}
		}
	}
	return expected
}

func readRealProbes(t testing.TB) []string {
	t.Helper()
	return readReference(t, shareddata.Path(t, "reference/folds_u95av2_pm.tsv.gz"))[Standard].sequences
}

func TestReferenceFolds(t *testing.T) {
	for _, path := range shareddata.Glob(t, "reference/folds_*.tsv.gz") {
		for c, expected := range readReference(t, path) {
			for name, f := range newSolvers(must(NewModel(GetDefaultParameters(), c))) {
				for i, actual := range foldWith(f, expected.sequences) {
					if actual.GetDG() != expected.dG[i] || actual.String() != expected.structures[i] {
						t.Fatalf("%s, %s at %v: actual %v %s, expected %v %s",
							name, expected.sequences[i], c, actual.GetDG(), actual.String(), expected.dG[i], expected.structures[i])
					}
				}
			}
		}
	}
}
