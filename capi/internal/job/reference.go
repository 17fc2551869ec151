package job

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"psaa/goengine"
	"psaa/goengine/table"
)

// readReferenceInput reads the input "reference" from its content or its path. It returns nil if there is none.
func readReferenceInput(in *inputs) (*goengine.Reference, error) {
	if content := in.getColumn("reference", "content").Bytes; content != nil {
		return goengine.ParseReference("its content", content)
	}
	path, err := in.getPath("reference")
	if path == "" {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the reference: %w", err)
	}
	defer file.Close()
	return goengine.ReadReference(path, file)
}

func readReference(_ context.Context, t task) error {
	var option outputOption
	if err := goengine.DecodeOptions(t.inputs.options, &option); err != nil {
		return err
	}
	if err := goengine.CheckOutput(option.Output, t.inputs.listPaths()...); err != nil {
		return err
	}
	reference, err := readReferenceInput(t.inputs)
	if err != nil {
		return err
	}
	if reference == nil {
		return newRequestError("the input reference is required")
	}
	return addReference(t.results, reference, option.Output)
}

func addReference(r *results, reference *goengine.Reference, outputPath string) error {
	content, err := reference.MarshalBinary()
	if err != nil {
		return err
	}
	r.addBytes("reference", "content", content)
	r.addRow("frozen", table.NewField("chips", reference.ChipCount), table.NewField("chip_type", reference.ChipType), table.NewField("sets", reference.SetCount))
	for _, name := range slices.Sorted(maps.Keys(reference.Settings)) {
		r.addRow("settings", table.NewField(name, reference.Settings[name]))
	}
	return writeOutput(outputPath, content)
}
