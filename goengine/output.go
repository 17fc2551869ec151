package goengine

import (
	"os"
	"slices"

	"psaa/goengine/affy"
	"psaa/goengine/affy/cel"
	"psaa/goengine/atomicfile"
)

// CheckOutput returns an error if output cannot be written, or would replace one of inputs, a scan or an annotation file.
// Standard output, which is "" or "-", devices and pipes pass.
func CheckOutput(output string, inputs ...string) error {
	if output == "" || output == "-" {
		return nil
	}
	existing, err := os.Stat(output)
	switch {
	case err != nil:
	case existing.IsDir():
		return NewOptionError("the output %s is a directory; name a file", output)
	case existing.Mode().IsRegular():
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
				return NewOptionError("the output %s is one of the inputs; choose another name", output)
			}
		}
		// A shell expands "-o *.CEL" to an output that is the first scan, and not an input.
		if !atomicfile.IsStream(output) {
			if err := CheckOverwrite(cel.File{Path: output}); err != nil {
				return err
			}
		}
	}
	return atomicfile.CheckWritable(output)
}

// CheckOverwrite returns an error if file is a scan or an annotation file. file.Data may be a prefix of the content.
func CheckOverwrite(file cel.File) error {
	if format, isData := affy.DetectDataFormat(file); isData {
		return NewOptionError("the output %s is a %s file, which psaa never replaces; choose another name", file.Path, format)
	}
	return nil
}

// checkOutputs applies CheckOutput to each output, with inputPaths as further inputs.
func (in Input) checkOutputs(inputPaths []string) error {
	if len(in.Outputs) == 0 {
		return nil
	}
	inputPaths = slices.Concat(in.Paths, inputPaths, in.OtherInputs)
	for i, path := range inputPaths {
		inputPaths[i] = cel.GetDiskPath(path)
	}
	for _, output := range in.Outputs {
		if err := CheckOutput(output, inputPaths...); err != nil {
			return err
		}
	}
	return nil
}
