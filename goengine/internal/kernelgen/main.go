// Command kernelgen generates the assembly of the packages vec and fold. It is a separate module,
// so that the engine does not depend on avo. Run it with go generate.
//
// Each kernel is written once, and instantiated for 128-bit, AVX2 and AVX-512 vectors.
// The arm64 file is a translation of the 128-bit instance.
//
// Usage: kernelgen vec|fold OUTPUT_DIRECTORY
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"

	"psaa/goengine/internal/kernelgen/foldgen"
	"psaa/goengine/internal/kernelgen/neon"
	"psaa/goengine/internal/kernelgen/vecgen"
)

// generator emits the kernels for all vector widths up to maxBits, and returns the headers that they need.
type generator func(context *build.Context, maxBits int) (includes []string)

var generators = map[string]generator{"vec": vecgen.Generate, "fold": foldgen.Generate}

func main() {
	if len(os.Args) != 3 || generators[os.Args[1]] == nil {
		log.Fatal("usage: kernelgen vec|fold OUTPUT_DIRECTORY")
	}
	generate, directory, config := generators[os.Args[1]], os.Args[2], printer.Config{Name: "kernelgen"}
	if err := writeFile(filepath.Join(directory, "kernels_amd64.s"), generate, 512, printer.NewGoAsm(config)); err != nil {
		log.Fatal(err)
	}
	if err := writeFile(filepath.Join(directory, "kernels_arm64.s"), generate, 128, neon.Printer{Config: config}); err != nil {
		log.Fatal(err)
	}
}

func writeFile(path string, generate generator, maxBits int, output printer.Printer) error {
	context := build.NewContext()
	includes := generate(context, maxBits)
	file, err := context.Result()
	if err != nil {
		return err
	}
	file.Includes = append(file.Includes, includes...)
	if err := pass.Compile.Execute(file); err != nil {
		return err
	}
	text, err := output.Print(file)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}
