package annotation

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
)

// tiledSequence is a chromosome or control sequence of a tiling array.
type tiledSequence struct {
	name, group string
	probeCount  int
	paired      bool
}

// parseBPMAP reads versions 1 to 3. A tiling array has no probe sets, so each
// position becomes one, named like "chr1:1200", with the sequence's group as its category.
func parseBPMAP(s *fileio.Stream) (*chip.Annotation, error) {
	d := &fileio.Decoder{Stream: s, Order: binary.BigEndian}
	d.SkipBytes(8)
	word := d.ReadUint32()
	version := parseBPMAPVersion(word)
	if d.Err == nil && version == 0 {
		return nil, fmt.Errorf("this is a BPMAP of version %g, and versions 1 to 3 are known", math.Float32frombits(word))
	}
	var sequences []tiledSequence
	groupByName, total := map[string]string{}, 0
	needsGroupPrefix := false
	for n := d.ReadCount("sequences", 12, chip.MaxProbes); n > 0 && d.Err == nil; n-- {
		sequence := readTiledSequence(d, version)
		sequences = append(sequences, sequence)
		total += sequence.probeCount
		if group, seen := groupByName[sequence.name]; seen && group != sequence.group {
			needsGroupPrefix = true // two genomes on one chip both have a chr1
		}
		groupByName[sequence.name] = sequence.group
	}
	if total > chip.MaxProbes {
		return nil, errTooManyProbes
	}
	if !d.CheckRemaining(total, "probes", 8+bpmapTailSize) {
		return nil, d.Err
	}
	a := &chip.Annotation{Probes: make([]chip.Probe, 0, total), MismatchesListed: true, IsDirectionKnown: true}
	for _, sequence := range sequences {
		if needsGroupPrefix {
			sequence.name = sequence.group + ":" + sequence.name
		}
		readTiles(d, sequence, a)
	}
	return a, cmp.Or(d.Err, s.VerifyChecksum())
}

// parseBPMAPVersion returns 0 if unknown. An early writer stored the version as an integer, byte-swapped and then cast to a float.
func parseBPMAPVersion(word uint32) int {
	for version := 1; version <= 3; version++ {
		floatBits := math.Float32bits(float32(version))
		legacyBits := math.Float32bits(float32(int32(bits.ReverseBytes32(uint32(version)))))
		if word == floatBits || word == bits.ReverseBytes32(floatBits) || word == legacyBits || word == bits.ReverseBytes32(legacyBits) {
			return version
		}
	}
	return 0
}

func readTiledSequence(d *fileio.Decoder, version int) tiledSequence {
	sequence := tiledSequence{name: strings.ToValidUTF8(d.ReadString(), "?"), paired: true}
	if version >= 3 {
		sequence.paired = d.ReadUint32() == 0
		d.SkipBytes(4) // offset of the probes
	}
	sequence.probeCount = d.ReadCount("probes", 8+bpmapTailSize, chip.MaxProbes)
	if version >= 2 {
		sequence.group = strings.ToValidUTF8(d.ReadString(), "?")
		d.ReadString() // genome version
		for n := 2 * d.ReadCount("parameters", 8, fileio.MaxStringLength); n > 0 && d.Err == nil; n-- {
			d.ReadString()
		}
	}
	const maxNameLength = 200 // it is copied into the name of each position
	if len(sequence.name)+len(sequence.group) > maxNameLength {
		d.SetError("the name %s is longer than the limit of %d bytes", fileio.Quote(sequence.name), maxNameLength)
	}
	return sequence
}

// After its cells a probe has a length, bases packed four to a byte, a score, a position and a strand.
const (
	bpmapPackedSize = 7
	bpmapTailSize   = 1 + bpmapPackedSize + 4 + 4 + 1
)

func readTiles(d *fileio.Decoder, sequence tiledSequence, a *chip.Annotation) {
	d.SkipBytes(4) // id
	cellsSize := 8
	if sequence.paired {
		cellsSize = 16
	}
	readPosition := func(data []byte) chip.Position {
		x, y := d.Order.Uint32(data), d.Order.Uint32(data[4:])
		if max(x, y) >= chip.MaxSide {
			d.SetError("a probe of %s is at x=%d, y=%d, past the limit of the coordinates", fileio.Quote(sequence.name), x, y)
		}
		return chip.Position{X: int32(x), Y: int32(y)}
	}
	var text []byte
	d.ReadRecords(sequence.probeCount, cellsSize+bpmapTailSize, func(_ int, data []byte) {
		for ; len(data) > 0; data = data[cellsSize+bpmapTailSize:] {
			p := chip.Probe{PM: readPosition(data), HasMM: sequence.paired, Category: sequence.group}
			if p.HasMM {
				p.MM = readPosition(data[8:])
			}
			length, packed := int(data[cellsSize]), data[cellsSize+1:]
			if length > 4*bpmapPackedSize {
				d.SetError("a probe of %s declares %d bases", fileio.Quote(sequence.name), length)
				return
			}
			text = text[:0]
			for i := range length {
				text = append(text, "ACGT"[packed[i/4]>>(6-2*(i%4))&3])
			}
			text = append(append(text, sequence.name...), ':')
			sequenceAndName := string(strconv.AppendUint(text, uint64(d.Order.Uint32(packed[bpmapPackedSize+4:])), 10))
			p.Sequence, p.Set = sequenceAndName[:length], sequenceAndName[length:]
			a.Probes = append(a.Probes, p)
		}
	})
}
