//go:build unix

// Command pybench is the baseline of pyclient/benchmark/benchmark.py: the engine alone, with its results discarded.
//
//	pybench PROBES MATRIX CEL...
//
// It writes the chips to MATRIX as column-major doubles. Then, for each line "TASK files"
// or "TASK matrix" on standard input, it prints the wall and CPU seconds of one run.
package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"syscall"
	"time"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/chip"
)

func main() {
	ctx, options := context.Background(), goengine.DefaultOptions()
	input := goengine.Input{Paths: os.Args[3:]}
	input.Annotation.Files = map[annotation.Role]annotation.File{annotation.RoleProbes: {Path: os.Args[1]}}
	engine, matrixBatch, err := goengine.Open(ctx, input, options, nil)
	exitOnError(err)

	var scan chip.Intensities
	var values []float64
	for _, path := range input.Paths {
		exitOnError(cel.Read(cel.File{Path: path}, &scan))
		values = append(values, scan.Values...)
	}
	content, err := binary.Append(nil, binary.NativeEndian, values)
	exitOnError(err)
	exitOnError(os.WriteFile(os.Args[2], content, 0o600))
	cellCount := len(scan.Values)
	matrixBatch.Open = func(_ context.Context, index int) (goengine.Loader, error) {
		return func(into *chip.Intensities) error {
			*into = chip.Intensities{Values: values[index*cellCount:][:cellCount]}
			return nil
		}, nil
	}
	fmt.Println("ready")

	for {
		var source string
		request := goengine.Request{Batch: matrixBatch}
		if _, err := fmt.Scanln(&request.Task, &source); err != nil {
			return
		}
		start, startCPUTime := time.Now(), getCPUTime()
		if source == "files" {
			list, err := goengine.ListChips(ctx, input, options)
			exitOnError(err)
			request.Batch = list.Batch
		}
		_, err := engine.Run(ctx, request)
		exitOnError(err)
		fmt.Println(time.Since(start).Seconds(), (getCPUTime() - startCPUTime).Seconds())
	}
}

func getCPUTime() time.Duration {
	var usage syscall.Rusage
	exitOnError(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
