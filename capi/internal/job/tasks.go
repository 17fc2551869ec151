package job

import (
	"context"

	"psaa/goengine"
	"psaa/goengine/assess"
	"psaa/goengine/samplesheet"
	"psaa/goengine/simulate"
	"psaa/goengine/table"
)

var tasks = map[string]taskFunc{
	"analyse":    bindEngineTask(goengine.TaskAnalyse),
	"background": bindEngineTask(goengine.TaskBackground),
	"calls":      bindEngineTask(goengine.TaskCalls),
	"correct":    bindEngineTask(goengine.TaskCorrect),
	"expression": bindEngineTask(goengine.TaskExpression),
	"fit":        bindEngineTask(goengine.TaskFit),
	"prepare":    bindEngineTask(goengine.TaskPrepare),
	"reference":  bindEngineTask(goengine.TaskReference),
	"report":     bindEngineTask(goengine.TaskReport),

	"describe":       describeDesign,
	"fetch":          fetchTargets,
	"fold":           foldSequences,
	"list_files":     listFiles,
	"match_samples":  matchSamples,
	"read_reference": readReference,
	"score":          computeScores,
	"simulate":       simulateChips,
}

func bindEngineTask(engineTask goengine.Task) taskFunc {
	return func(ctx context.Context, t task) error { return runEngineTask(ctx, t, engineTask) }
}

func foldSequences(ctx context.Context, t task) error {
	var output struct {
		OmitSequences bool `json:"omit_sequences"`
	}
	options, err := t.inputs.decodeEngineOptions(&output)
	if err != nil {
		return err
	}
	folds, err := goengine.Fold(ctx, t.inputs.getColumn("sequences", "sequence").Text, options, t.progress)
	if err != nil {
		return err
	}
	if output.OmitSequences {
		folds.Columns = folds.Columns[1:]
	}
	t.results.addColumns("folds", folds.Columns...)
	return nil
}

// listFiles expands the input "files" to single scans, and returns their names, type and shape.
func listFiles(ctx context.Context, t task) error {
	source, err := decodeSource(t)
	if err != nil {
		return err
	}
	if err := source.options.Validate(); err != nil {
		return err
	}
	list, err := goengine.ListChips(ctx, source.input, source.options)
	if err != nil {
		return err
	}
	t.results.addColumns("files", table.Text("path", list.Paths), table.Text("name", list.Names))
	t.results.addRow("design", table.NewField("chip_type", list.ChipType), table.NewField("columns", list.Columns), table.NewField("rows", list.Rows))
	t.results.addMessages(nil, list.Warnings)
	return nil
}

// matchSamples returns a sample table or sheet, and the index of each chip's row in it.
func matchSamples(_ context.Context, t task) error {
	chipNames := t.inputs.getColumn("chips", "name").Text
	samples, err := t.inputs.getSampleTable("samples", chipNames)
	if err != nil {
		return err
	}
	if samples == nil {
		return newRequestError("the input samples or sheet is required")
	}
	rows, err := samplesheet.Match(samples, chipNames)
	if err != nil {
		return err
	}
	matches := make([]int32, len(rows))
	for index, row := range rows {
		matches[index] = int32(row)
	}
	t.results.addColumns("samples", samples.Columns...)
	t.results.addColumns("matches", table.Ints("row", matches))
	return nil
}

func computeScores(_ context.Context, t task) (err error) {
	request := assess.Request{Values: t.inputs.getTable("values"), PM: t.inputs.getTable("pm")}
	if err := goengine.DecodeOptions(t.inputs.options, &request); err != nil {
		return err
	}
	if request.Values == nil {
		return newRequestError("the input values is required")
	}
	var chipNames []string
	for _, column := range request.Values.Columns {
		if column.Floats != nil {
			chipNames = append(chipNames, column.Name)
		}
	}
	if request.Concentrations, err = t.inputs.getSampleTable("concentrations", chipNames); err != nil {
		return err
	}
	firsts, seconds := t.inputs.getColumn("pairs", "first").Text, t.inputs.getColumn("pairs", "second").Text
	if len(firsts) != len(seconds) {
		return newRequestError("pairs has %d chips in first and %d in second", len(firsts), len(seconds))
	}
	for i := range firsts {
		request.Pairs = append(request.Pairs, [2]string{firsts[i], seconds[i]})
	}
	scores, err := assess.Score(request)
	if err != nil {
		return err
	}
	t.results.addColumns("scores", scores.Columns...)
	t.results.addMessages(nil, assess.ListSpikeWarnings(request.Concentrations, t.inputs.getColumn("values", "probeset").Text))
	return nil
}

func simulateChips(ctx context.Context, t task) error {
	options := struct {
		simulate.Options
		Directory string `json:"folder"`
	}{Options: simulate.DefaultOptions()}
	if err := goengine.DecodeOptions(t.inputs.options, &options); err != nil {
		return err
	}
	if options.Directory == "" {
		return newRequestError("the option folder is required")
	}
	paths, err := simulate.Write(ctx, options.Directory, options.Options)
	t.results.addColumns("files", table.Text("path", paths))
	return err
}
