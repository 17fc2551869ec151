package analysis

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"psaa/goengine/chip"
	"psaa/goengine/table"
)

// newIdentity measures the sequence identity of adjacent cells, which explains why neighbors predict each other's background.
func newIdentity(_ context.Context, _ Request, config Config) (Analysis, error) {
	d := config.Design
	return Analysis{Finalize: func(results *Results) error {
		sequenceByCell, centers := make([]string, d.CellCount()), d.PM
		assignSequences := func(cells []int32, sequences []string) {
			for probe, cell := range cells {
				if cell != chip.NoCell && d.Regular[probe] {
					sequenceByCell[cell] = sequences[probe]
				}
			}
		}
		if d.Paired {
			centers = d.MM
			assignSequences(d.MM, d.ComputeMismatchSequences())
		}
		assignSequences(d.PM, d.Sequence)

		fractions := computeComposition(sequenceByCell)
		for dy := -1; dy <= 1; dy++ {
			for dx := -1; dx <= 1; dx++ {
				if dx != 0 || dy != 0 {
					pairCount, matchCount := countMatches(d, sequenceByCell, centers, dx, dy)
					results.getTable("identity").Append(table.NewField("dx", dx), table.NewField("dy", dy), table.NewField("pairs", pairCount),
						table.NewField("identity", float64(matchCount)/float64(pairCount*d.Length)), table.NewField("chance", floats.Dot(fractions, fractions)))
				}
			}
		}
		for base, fraction := range fractions {
			results.getTable("composition").Append(table.NewField("base", string(chip.Bases[base])), table.NewField("share", fraction))
		}
		return nil
	}}, nil
}

func computeComposition(sequences []string) []float64 {
	fractions := make([]float64, len(chip.Bases))
	for _, sequence := range sequences {
		for i := range len(sequence) {
			fractions[chip.BaseCode[sequence[i]]]++
		}
	}
	floats.Scale(1/floats.Sum(fractions), fractions)
	return fractions
}

// countMatches counts the centers that have a known sequence at offset dx, dy, and the bases that match.
func countMatches(d *chip.Design, sequenceByCell []string, centers []int32, dx, dy int) (pairCount, matchCount int) {
	for _, cell := range centers {
		if cell == chip.NoCell {
			continue
		}
		position := d.GetPosition(cell)
		x, y := int(position.X)+dx, int(position.Y)+dy
		if x < 0 || x >= d.Columns || y < 0 || y >= d.Rows {
			continue
		}
		if sequence, neighbor := sequenceByCell[cell], sequenceByCell[y*d.Columns+x]; sequence != "" && neighbor != "" {
			pairCount++
			for k := range len(sequence) {
				if sequence[k] == neighbor[k] {
					matchCount++
				}
			}
		}
	}
	return pairCount, matchCount
}
