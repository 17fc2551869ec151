package combined

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/chip"
)

// stateVersion must be incremented when the definition of a feature changes.
const stateVersion = 1

// getStateTag identifies the features and the pretrained weights.
func getStateTag() uint32 {
	return crc32.ChecksumIEEE(slices.Concat([]byte{stateVersion}, rnaWeights, dnaWeights))
}

// AppendState implements background.Cacheable. The state is the networks' inputs,
// which depend on the design's sequences, on whether it is paired, and on the energy model.
func (m *model) AppendState(buffer []byte) []byte {
	buffer = binary.LittleEndian.AppendUint32(buffer, getStateTag())
	for _, vector := range listStateVectors(m.features, m.starts) {
		buffer, _ = binary.Append(buffer, binary.LittleEndian, vector) // fails only for types without a fixed size
	}
	return buffer
}

func listStateVectors(f *features, starts []start) []any {
	vectors := []any{f.codes, f.hairpin, f.dimer[pm], f.dimer[mm]}
	for _, s := range starts[:len(starts)-1] {
		vectors = append(vectors, s.inputs.corrections)
	}
	return vectors
}

// Restore is New with the result of AppendState in place of folding.
// It returns an error if state has another version or size.
func Restore(ctx context.Context, d *chip.Design, state []byte, threads int) (background.Model, error) {
	rest, hasTag := bytes.CutPrefix(state, binary.LittleEndian.AppendUint32(nil, getStateTag()))
	if !hasTag {
		return nil, errors.New("the state of the combined model has another version")
	}
	m, err := buildModel(ctx, d, getBuiltInEnsembles(), threads, func(f *features, starts []start) error {
		for _, vector := range listStateVectors(f, starts) {
			size := min(binary.Size(vector), len(rest))
			if _, err := binary.Decode(rest[:size], binary.LittleEndian, vector); err != nil {
				return fmt.Errorf("decoding the state of the combined model: %w", err)
			}
			rest = rest[size:]
		}
		if len(rest) > 0 {
			return fmt.Errorf("the state of the combined model has %d excess bytes", len(rest))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// EstimateMemory returns upper estimates of the heap size of a model and of each of its fitters, excluding the Estimate.
func EstimateMemory(cellCount, probeCount int) (modelBytes, fitterBytes int64) {
	const modelBytesPerProbe, fitterBytesPerProbe, fitterBytesPerCell = 31, 27, 4
	cells, probes := int64(cellCount), int64(probeCount)
	// The training set and the spatial grid grow with the probes up to fixed limits.
	return 2<<20 + modelBytesPerProbe*probes, 8<<20 + fitterBytesPerCell*cells + fitterBytesPerProbe*probes + min(40*probes, 22<<20)
}
