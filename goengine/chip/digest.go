package chip

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
	"slices"
)

// ComputeGroupingDigest identifies the chip's shape and the cells of each set.
func (d *Design) ComputeGroupingDigest() string {
	cells := make([]int32, len(d.Members))
	for i, probe := range d.Members {
		cells[i] = d.PM[probe]
	}
	return computeDigest(d.Sets, []int32{int32(d.Columns), int32(d.Rows)}, d.SetStart, cells)
}

// ComputeProbeDigest identifies the inputs of a background fit: cells, sequences, MMs and controls.
func (d *Design) ComputeProbeDigest() string { return d.computeProbeDigest(d.Sequence, d.MM) }

// MatchesProbeDigest reports whether digest is the probe digest of d under any Revision.
// A design is revised only if a scan is available, so two designs of one annotation may differ.
func (d *Design) MatchesProbeDigest(digest string) bool {
	if digest == d.ComputeProbeDigest() {
		return true
	}
	mmVariants := [][]int32{d.MM}
	if d.rejectedMM != nil {
		mmVariants = append(mmVariants, d.rejectedMM)
	} else if d.IsPairingInferred {
		mmVariants = append(mmVariants, slices.Repeat([]int32{NoCell}, len(d.MM)))
	}
	reversed := transformSequences(d.Sequence, AppendReverse)
	for i, mm := range mmVariants {
		if digest == d.computeProbeDigest(reversed, mm) || i > 0 && digest == d.computeProbeDigest(d.Sequence, mm) {
			return true
		}
	}
	return false
}

func (d *Design) computeProbeDigest(sequences []string, mm []int32) string {
	return computeDigest(sequences, d.PM, mm, d.Control, d.HasUserControls)
}

func computeDigest(texts []string, vectors ...any) string {
	hash := sha256.New()
	buffered := bufio.NewWriter(hash)
	// Writing to a hash cannot fail.
	for _, text := range texts {
		_, _ = io.WriteString(buffered, text)
		_ = buffered.WriteByte(0)
	}
	for _, vector := range vectors {
		_ = binary.Write(buffered, binary.LittleEndian, vector)
	}
	_ = buffered.Flush()
	return hex.EncodeToString(hash.Sum(nil))
}
