package quality

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"psaa/goengine/chip"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/stats"
	"psaa/goengine/spill"
)

// Baseline holds the statistics of a batch that each chip is compared with.
// Those that the batch has too few chips for are nil or empty.
type Baseline struct {
	medianRanks []uint16 // by cell; zero if missing
	expression  *expressionBaseline
	probeModel  *probeModel
	components  componentModel
	profiles    []Profile // only in a frozen baseline
}

// MaxBaselineChipCount is the number of chips of a reference batch that are measured.
const MaxBaselineChipCount = 64

func (c *Collector) fitBaseline(ctx context.Context, components *componentModel) (*Baseline, error) {
	b := new(Baseline)
	if len(c.chips) == 1 {
		return b, nil
	}
	setMedians := slices.Repeat([]float64{math.NaN()}, len(c.config.Design.Sets))
	err := c.computeRowMedians(ctx, c.expression, setMedians, func(value float64) (float64, bool) { return value, !math.IsNaN(value) })
	if b.expression = newExpressionBaseline(setMedians); err != nil || len(c.chips) < MinBatchSize {
		return b, err
	}
	b.components, b.medianRanks = components.truncate(), make([]uint16, c.config.Design.CellCount())
	err = c.computeRowMedians(ctx, c.cells, b.medianRanks, func(packed uint32) (float64, bool) {
		return float64(packedCell(packed).getRank()), packedCell(packed).getRank() > 0
	})
	if err != nil {
		return nil, err
	}
	b.probeModel, err = c.fitProbeModel(ctx)
	return b, err
}

// blockValueCount is the number of spilled values that a worker reads at a time.
const blockValueCount = 1 << 19

// computeRowMedians sets dst[row] to the median over chips of the row's present values. It skips rows without any.
func (c *Collector) computeRowMedians[T uint32 | float64, M uint16 | float64](ctx context.Context, matrix *spill.Matrix[T], dst []M,
	decode func(T) (value float64, isPresent bool),
) error {
	blocks := make([][]T, parallel.ResolveThreadCount(c.config.ThreadCount))
	return parallel.RunBlocks(ctx, c.config.ThreadCount, len(dst), 1+blockValueCount/len(c.chips), func(worker, from, to int) error {
		blocks[worker] = stats.Resize(blocks[worker], (to-from)*len(c.chips))
		if err := matrix.ReadRows(from, to, blocks[worker]); err != nil {
			return err
		}
		present := make([]float64, 0, len(c.chips))
		for row := from; row < to; row++ {
			present = present[:0]
			for i := row - from; i < len(blocks[worker]); i += to - from {
				if value, isPresent := decode(blocks[worker][i]); isPresent {
					present = append(present, value)
				}
			}
			if len(present) > 0 {
				dst[row] = M(stats.Median(present))
			}
		}
		return nil
	})
}

// baselineVersion changes with the encoding, with Profile and with the sampling of probes and sets.
const baselineVersion = 1

// ErrNoBaseline is returned for an encoding that is empty or of another version.
var ErrNoBaseline = errors.New("the quality section is missing or has an unsupported version")

// listFields returns the fixed-size values that follow the version and the chip count in the encoding.
func (b *Baseline) listFields() []any {
	m, pca := b.probeModel, &b.components
	return []any{
		b.profiles, b.medianRanks, b.expression.setMedians, m.target, m.probeEffects, m.scales, m.medianErrors,
		pca.varianceFractions[:], pca.means, pca.loadings[0], pca.loadings[1],
	}
}

// MarshalBinary encodes a baseline that Freeze returned, in little-endian order.
func (b *Baseline) MarshalBinary() (encoded []byte, err error) {
	encoded = []byte{baselineVersion, byte(len(b.profiles))}
	for _, field := range b.listFields() {
		if encoded, err = binary.Append(encoded, binary.LittleEndian, field); err != nil {
			return nil, err
		}
	}
	return encoded, nil
}

// DecodeBaseline decodes the baseline of a batch with the given design.
func DecodeBaseline(encoded []byte, design *chip.Design) (*Baseline, error) {
	if len(encoded) < 2 || encoded[0] != baselineVersion {
		return nil, ErrNoBaseline
	}
	chipCount := int(encoded[1])
	if chipCount < MinBatchSize {
		return nil, fmt.Errorf("the quality section has %d chips; the minimum is %d", chipCount, MinBatchSize)
	}
	b := &Baseline{
		profiles: make([]Profile, chipCount), medianRanks: make([]uint16, design.CellCount()),
		expression: &expressionBaseline{setMedians: make([]float64, len(design.Sets))},
		probeModel: newProbeModel(newProbeSample(design)), components: newComponentModel(len(design.Sets), 2),
	}
	expectedSize := 2
	for _, field := range b.listFields() {
		expectedSize += binary.Size(field)
	}
	if len(encoded) != expectedSize {
		return nil, fmt.Errorf("the quality section has %d bytes, expected %d for %s", len(encoded), expectedSize, design.Source)
	}
	encoded = encoded[2:]
	for _, field := range b.listFields() {
		size, err := binary.Decode(encoded, binary.LittleEndian, field)
		if err != nil {
			return nil, err
		}
		encoded = encoded[size:]
	}
	b.expression = newExpressionBaseline(b.expression.setMedians)
	b.probeModel.adjustForNewChips(chipCount)
	return b, nil
}
