package annotation

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio/filetest"
)

// The fixture chip is not square. Its PMs are scattered over the even rows, with the MMs below them.
const fixtureColumns, fixtureRows = 50, 64

func generateProbes(sets, size int, seed uint64) (probes []chip.Probe) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i, slot := range random.Perm(fixtureColumns * fixtureRows / 2)[:sets*size] {
		sequence := make([]byte, 25)
		for j := range sequence {
			sequence[j] = "ACGT"[random.IntN(4)]
		}
		x, y := int32(slot%fixtureColumns), int32(slot/fixtureColumns*2)
		probes = append(probes, chip.Probe{
			Set: fmt.Sprintf("s%d_at", i/size), Sequence: string(sequence),
			PM: chip.Position{X: x, Y: y}, MM: chip.Position{X: x, Y: y + 1}, HasMM: true,
		})
	}
	return probes
}

// mapProbes copies probes with a change to each.
func mapProbes(probes []chip.Probe, change func(i int, p *chip.Probe)) (copies []chip.Probe) {
	for i, p := range probes {
		change(i, &p)
		copies = append(copies, p)
	}
	return copies
}

func removeMM(_ int, p *chip.Probe)       { p.MM, p.HasMM = chip.Position{}, false }
func removeSequence(_ int, p *chip.Probe) { p.Sequence = "" }

func groupBySet(probes []chip.Probe) (sets [][]chip.Probe) {
	for i, p := range probes {
		if i == 0 || p.Set != probes[i-1].Set {
			sets = append(sets, nil)
		}
		sets[len(sets)-1] = append(sets[len(sets)-1], p)
	}
	return sets
}

// formatLines formats each probe's set, x, y and sequence, in that order.
func formatLines(format string, probes []chip.Probe) string {
	var text strings.Builder
	for _, p := range probes {
		fmt.Fprintf(&text, format, p.Set, p.PM.X, p.PM.Y, p.Sequence)
	}
	return text.String()
}

func encodeTable(probes []chip.Probe) string {
	return "probeset\tx\ty\tsequence\n" + formatLines("%s\t%d\t%d\t%s\n", probes)
}

// listCDFCells returns atom, x, y, probe base and target base, last atom first and MM before PM, which CDFs allow.
func listCDFCells(set []chip.Probe) (cells [][5]int) {
	for atom, p := range slices.Backward(set) {
		if p.HasMM {
			cells = append(cells, [5]int{atom, int(p.MM.X), int(p.MM.Y), 'A', 'A'})
		}
		cells = append(cells, [5]int{atom, int(p.PM.X), int(p.PM.Y), 'T', 'A'})
	}
	return cells
}

func encodeTextCDF(probes []chip.Probe) string {
	sets := groupBySet(probes)
	text := fmt.Appendf(nil, "[CDF]\nVersion=GC3.0\n\n[Chip]\nName=Fixture\nRows=%d\nCols=%d\nNumberOfUnits=%d\nMaxUnit=%[3]d\nNumQCUnits=0\nChipReference=\n",
		fixtureRows, fixtureColumns, len(sets))
	for unit, set := range sets {
		cells := listCDFCells(set)
		text = fmt.Appendf(text, "\n[Unit%d]\nName=NONE\nDirection=1\nNumAtoms=%d\nNumCells=%d\nUnitNumber=%[1]d\nUnitType=3\nNumberBlocks=1\n"+
			"\n[Unit%[1]d_Block1]\nName=%[4]s\nBlockNumber=1\nNumAtoms=%[2]d\nNumCells=%[3]d\nStartPosition=0\nStopPosition=%[2]d\n"+
			"CellHeader=X\tY\tPROBE\tFEAT\tQUAL\tEXPOS\tPOS\tCBASE\tPBASE\tTBASE\tATOM\tINDEX\n", unit+1, len(set), len(cells), set[0].Set)
		for i, c := range cells {
			text = fmt.Appendf(text, "Cell%d=%d\t%d\tN\tcontrol\tq\t%d\t13\tA\t%c\t%c\t%[4]d\t0\n", i+1, c[1], c[2], c[0], c[3], c[4])
		}
	}
	return string(text)
}

func encodeBinaryCDF(probes []chip.Probe, version int, unitType uint16) []byte {
	encodeLittleEndian := func(values ...any) []byte { return filetest.EncodeBinary(binary.LittleEndian, values...) }
	padName := func(name string) []byte { return append([]byte(name), make([]byte, cdfNameSize-len(name))...) }
	sets := groupBySet(probes)
	file := encodeLittleEndian(67, version)
	if version == 4 {
		file = encodeLittleEndian(file, "guid", make([]byte, 32), byte(1), "Fixture")
	}
	file = encodeLittleEndian(file, uint16(fixtureColumns), uint16(fixtureRows), len(sets), 0, 0)
	for _, set := range sets {
		file = append(file, padName(set[0].Set)...)
	}
	var units []byte
	start := len(file) + 4*len(sets)
	for unit, set := range sets {
		file = encodeLittleEndian(file, start+len(units))
		cells := listCDFCells(set)
		perAtom := byte(len(cells) / len(set))
		units = encodeLittleEndian(units, unitType, byte(1), len(set), 1, len(cells), unit, perAtom,
			len(set), len(cells), perAtom, byte(1), 0, 0, padName(set[0].Set), make([]byte, []int{0, 4, 6, 6}[version-1]))
		for _, c := range cells {
			units = append(units, encodeLittleEndian(c[0], uint16(c[1]), uint16(c[2]), c[0], byte(c[3]), byte(c[4]), make([]byte, 4*min(version-1, 1)))...)
		}
	}
	return append(file, units...)
}

func reverseSequence(sequence string) string { return new(stringArena).copyReversed(sequence) }

func getProbeID(p chip.Position) int { return int(p.Y*fixtureColumns + p.X + 1) }

var fixtureCLF = fmt.Sprintf("#%%chip_type=Fixture\n#%%clf_format_version=1.0\n#%%rows=%d\n#%%cols=%d\n#%%sequential=1\n#%%order=col_major\n"+
	"#%%header0=probe_id\tx\ty\n1\t0\t0\n2\t1\t0\n", fixtureRows, fixtureColumns)

// encodePGF numbers the sets from 100.
func encodePGF(probes []chip.Probe) string {
	text := []byte("#%chip_type=Fixture\n#%pgf_format_version=1.0\n#%header0=probeset_id\ttype\tprobeset_name\n#%header1=\tatom_id\n" +
		"#%header2=\t\tprobe_id\ttype\tprobe_sequence\n")
	for i, set := range groupBySet(probes) {
		text = fmt.Appendf(text, "%d\t%s\t%s\n", 100+i, set[0].Category, set[0].Set)
		for atom, p := range set {
			text = fmt.Appendf(text, "\t%d\n\t\t%d\tpm:st\t%s\n", atom, getProbeID(p.PM), reverseSequence(p.Sequence))
			if p.HasMM {
				text = fmt.Appendf(text, "\t\t%d\tmm:st\t%s\n", getProbeID(p.MM), reverseSequence(p.Sequence))
			}
		}
	}
	return string(text)
}

func encodeBGP(probes []chip.Probe) string {
	text := "#%chip_type=Fixture\nprobeset_id\tprobeset_type\tprobe_id\tprobe_sequence\n"
	for _, p := range probes {
		text += fmt.Sprintf("9\tcontrol->bgp->antigenomic\t%d\t%s\n", getProbeID(p.PM), reverseSequence(p.Sequence))
	}
	return text
}

// encodeBPMAP tiles chr1 with the probes, five bases apart.
func encodeBPMAP(probes []chip.Probe, version int) []byte {
	encodeBigEndian := func(values ...any) []byte { return filetest.EncodeBinary(binary.BigEndian, values...) }
	head := encodeBigEndian([]byte("PHT7\r\n\x1a\n"), float32(version), 1, "chr1")
	tail := encodeBigEndian(len(probes))
	if version >= 2 {
		tail = encodeBigEndian(tail, "Sc", "v1", 1, "key", "value")
	}
	if version >= 3 {
		head = encodeBigEndian(head, map[bool]int{true: 0, false: 1}[probes[0].HasMM], len(head)+8+len(tail))
	}
	file := encodeBigEndian(head, tail, 0)
	for i, p := range probes {
		file = append(file, encodeBigEndian(p.PM)...)
		if p.HasMM {
			file = append(file, encodeBigEndian(p.MM)...)
		}
		var packed [bpmapPackedSize]byte
		for j := range len(p.Sequence) {
			packed[j/4] |= chip.BaseCode[p.Sequence[j]] << (6 - 2*(j%4))
		}
		file = append(file, encodeBigEndian(byte(len(p.Sequence)), packed, float32(1), 5*i, byte(1))...)
	}
	return file
}

type files = map[Role]File

func readAnnotation(t *testing.T, in files) *chip.Annotation {
	t.Helper()
	a, err := Read(Input{Files: in})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func getReadError(in files) error {
	_, err := Read(Input{Files: in})
	return err
}

// requireProbes ignores the interrogation positions where none is expected.
func requireProbes(t *testing.T, actual, expected []chip.Probe) {
	t.Helper()
	if len(actual) != len(expected) {
		t.Fatalf("%d probes, expected %d", len(actual), len(expected))
	}
	for i := range expected {
		p := actual[i]
		if !expected[i].HasPosition {
			p.InterrogationPosition, p.HasPosition = 0, false
		}
		if p != expected[i] {
			t.Fatalf("probe %d is %+v, expected %+v", i, actual[i], expected[i])
		}
	}
}

func requireNote(t *testing.T, a *chip.Annotation, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(a.Notes, "\n"), part) {
		t.Errorf("notes %q do not contain %q", a.Notes, part)
	}
}
