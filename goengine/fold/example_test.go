package fold_test

import (
	"context"
	"fmt"
	"log"

	"psaa/goengine/fold"
)

func ExampleModel_FoldAll() {
	model, err := fold.NewModel(fold.GetDefaultParameters(), fold.Standard)
	if err != nil {
		log.Fatal(err)
	}
	results, err := model.FoldAll(context.Background(), []string{"GGGTTGTGGACCTGGCTGGATGAGC"}, 0, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].GetDG(), results[0].String(), results[0].GetLongestUnpairedRun())
	// Output: -1.567 .(((.....)))..(((.....))) 5
}
