// Command pretrain regenerates the built-in weights of the combined model, or scores the pretraining.
//
//	go run ./cmd/pretrain -data ../shared/data
//	go run ./cmd/pretrain -data ../shared/data -evaluate
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"psaa/goengine/background/combined"
	"psaa/goengine/fold"
)

// chemistries maps each kind of target to the size of its ensemble. The file of its weights has its name.
var chemistries = []struct {
	name        string
	memberCount int
}{{"rna", 6}, {"dna", 3}}

const iterationCount = 300

func main() {
	dataDirectory := flag.String("data", "../shared/data", "the `directory` of the real chips")
	outputDirectory := flag.String("output", "goengine/background/combined/weights", "the `directory` for the weights")
	isEvaluation := flag.Bool("evaluate", false, "print each dataset's error after pretraining without it, and write nothing")
	flag.Parse()
	if err := run(context.Background(), *dataDirectory, *outputDirectory, *isEvaluation); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dataDirectory, outputDirectory string, isEvaluation bool) error {
	energyModel, err := fold.NewModel(fold.GetDefaultParameters(), fold.Standard)
	if err != nil {
		return err
	}
	datasets, err := readDatasets(ctx, dataDirectory)
	if err != nil {
		return err
	}
	ensembles := map[string]combined.Ensemble{}
	for _, chemistry := range chemistries {
		if ensembles[chemistry.name], _, err = pretrain(ctx, datasets, chemistry.name, chemistry.memberCount, energyModel); err != nil {
			return err
		}
	}
	if isEvaluation {
		return printEvaluation(ctx, datasets, ensembles, energyModel)
	}
	for name, ensemble := range ensembles {
		content, err := ensemble.MarshalBinary()
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(outputDirectory, name+".bin"), content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// pretrain uses the datasets of one chemistry. isTrained is false if there are none.
func pretrain(ctx context.Context, datasets []dataset, chemistry string, memberCount int, energyModel *fold.Model) (ensemble combined.Ensemble, isTrained bool, err error) {
	var selected []combined.Dataset
	for _, d := range datasets {
		if d.chemistry == chemistry {
			selected = append(selected, d.chips)
		}
	}
	if len(selected) == 0 {
		return ensemble, false, nil
	}
	ensemble, err = combined.Pretrain(ctx, selected, energyModel, combined.PretrainOptions{MemberCount: memberCount, IterationCount: iterationCount})
	return ensemble, true, err
}

// printEvaluation prints the table of docs/combined-model.md. complete holds the ensembles from all datasets.
func printEvaluation(ctx context.Context, datasets []dataset, complete map[string]combined.Ensemble, energyModel *fold.Model) error {
	for i, d := range datasets {
		var ensembles []combined.Ensemble
		for _, chemistry := range chemistries {
			ensemble, isTrained := complete[chemistry.name], true
			if chemistry.name == d.chemistry {
				var err error
				others := slices.Delete(slices.Clone(datasets), i, i+1)
				if ensemble, isTrained, err = pretrain(ctx, others, chemistry.name, chemistry.memberCount, energyModel); err != nil {
					return err
				}
			}
			if isTrained {
				ensembles = append(ensembles, ensemble)
			}
		}
		fmt.Printf("| %s |", d.directory)
		for _, start := range [][]combined.Ensemble{nil, ensembles} {
			meanSquareError, err := combined.Evaluate(ctx, d.chips, energyModel, start, 0)
			if err != nil {
				return err
			}
			fmt.Printf(" %.4f |", meanSquareError)
		}
		fmt.Println()
	}
	return nil
}
