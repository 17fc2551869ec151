package simulate

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"psaa/goengine/affy/cel"
	"psaa/goengine/atomicfile"
	"psaa/goengine/chip"
)

const readme = `These chips are SIMULATED. Results on them are no evidence of accuracy on real chips.

simulated_*.CEL       the chips; each b has twice the spikes of each a
probes.tsv            their probe table
samples.tsv           the group and replicate of each chip
concentrations.tsv    the spikes, in pM
absent.txt            the other sets that have no target
true_background.tsv   the background of each PM on the first eight chips, without scan noise
`

// Write saves an experiment in directory, with the files that its README.txt lists,
// and returns the paths of the chips. It returns an error if one of the files exists.
func Write(ctx context.Context, directory string, o Options) ([]string, error) {
	e, err := New(ctx, o)
	if err != nil {
		return nil, err
	}
	writers := map[string]func(io.Writer) error{}
	for name, writeText := range map[string]func(*bufio.Writer){
		"README.txt": func(w *bufio.Writer) { fmt.Fprint(w, readme) },
		"absent.txt": func(w *bufio.Writer) { fmt.Fprintln(w, strings.Join(e.ListAbsentSets(), "\n")) },
		"probes.tsv": e.writeProbeTable, "samples.tsv": e.writeSampleSheet,
		"concentrations.tsv": e.writeConcentrations, "true_background.tsv": e.writeTrueBackground,
	} {
		writers[name] = func(w io.Writer) error {
			buffer := bufio.NewWriter(w)
			writeText(buffer)
			return buffer.Flush() // it returns the first error of any write
		}
	}
	var paths []string
	for i, name := range e.Names {
		paths = append(paths, filepath.Join(directory, name))
		writers[name] = func(w io.Writer) error {
			scan, _ := e.Scan(i)
			return cel.Write(w, scan)
		}
	}
	for name := range writers {
		if _, err := os.Lstat(filepath.Join(directory, name)); err == nil {
			return nil, fmt.Errorf("%s already has files that the simulation would replace, such as %s; choose another directory", directory, name)
		}
	}
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return nil, err
	}
	for name, write := range writers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := atomicfile.Write(filepath.Join(directory, name), write); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func writeProbeLabel(w *bufio.Writer, p *chip.Probe) {
	fmt.Fprintf(w, "%s\t%d\t%d", p.Set, p.PM.X, p.PM.Y)
}

func (e *Experiment) writeProbeTable(w *bufio.Writer) {
	fmt.Fprintln(w, "probeset\tx\ty\tsequence\tcategory\tinterrogation_position")
	for _, p := range e.Annotation.Probes {
		writeProbeLabel(w, &p)
		fmt.Fprintf(w, "\t%s\t%s\t%d\n", p.Sequence, p.Category, p.InterrogationPosition)
	}
}

// writeTrueBackground limits the number of chips, since a column of text is larger than the chip's own file.
func (e *Experiment) writeTrueBackground(w *bufio.Writer) {
	const maxChipCount = 8
	backgrounds := make([][]float64, min(len(e.Names), maxChipCount))
	for i := range backgrounds {
		_, backgrounds[i] = e.Scan(i)
	}
	fmt.Fprintln(w, "probeset\tx\ty\t"+strings.Join(e.Names[:len(backgrounds)], "\t"))
	for row := range e.Annotation.Probes {
		writeProbeLabel(w, &e.Annotation.Probes[row])
		fields := w.AvailableBuffer()
		for _, background := range backgrounds {
			fields = strconv.AppendFloat(append(fields, '\t'), background[row], 'f', 2, 64)
		}
		_, _ = w.Write(append(fields, '\n'))
	}
}

func (e *Experiment) writeSampleSheet(w *bufio.Writer) {
	fmt.Fprintln(w, "filenames\tgroup\treplicate")
	for i, name := range e.Names {
		fmt.Fprintf(w, "%s\t%s\t%d\n", name, getGroup(i), i/2+1)
	}
}

func (e *Experiment) writeConcentrations(w *bufio.Writer) {
	spikes := e.transcripts[:len(spikeLevels)]
	fmt.Fprint(w, "filenames")
	for _, spike := range spikes {
		fmt.Fprintf(w, "\t%s", spike.name)
	}
	for i, name := range e.Names {
		fmt.Fprintf(w, "\n%s", name)
		for _, spike := range spikes {
			fmt.Fprintf(w, "\t%g", spike.picomolar[i%2])
		}
	}
	fmt.Fprintln(w)
}

// ListAbsentSets returns the names of the sets that have no target on any chip.
func (e *Experiment) ListAbsentSets() (sets []string) {
	for _, t := range e.transcripts {
		if t.isAbsent() {
			sets = append(sets, t.name)
		}
	}
	return sets
}
