package job

import (
	"context"

	"psaa/goengine"
	"psaa/goengine/fetch"
)

func fetchTargets(ctx context.Context, t task) error {
	var options fetch.Options
	if err := goengine.DecodeOptions(t.inputs.options, &options); err != nil {
		return err
	}
	result, err := fetch.Fetch(ctx, t.inputs.getColumn("targets", "target").Text, options, func(fileName string, doneBytes, totalBytes int64) {
		t.progress("bytes of "+fileName, int(doneBytes), int(max(totalBytes, 0)))
	})
	if err != nil {
		return err
	}
	t.results.addColumns("items", result.GetTable().Columns...)
	t.results.addMessages(nil, result.Warnings)
	return nil
}
