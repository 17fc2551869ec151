//go:build linux

package main

import (
	"path/filepath"
	"slices"
)

const binaryPath = "bin/psaa"

// feature is one task and the tools that perform it, baselines first.
type feature struct {
	name  string
	tools []tool
	setUp func() error // optional; writes the inputs
}

func (b batch) newRTool(name, call string) tool {
	return tool{name: name, reportsOwnTime: true, command: []string{"Rscript", "cmd/bench/case.R", call, b.directory, b.getSequencePath()}}
}

func (b batch) newRBaseline(name, call string) tool {
	baseline := b.newRTool(name, call)
	baseline.isBaseline = true
	return baseline
}

func (b batch) newPythonTool(call string) tool {
	return tool{name: "Python", reportsOwnTime: true, command: []string{"python", "cmd/bench/case.py", call, b.directory, b.getSequencePath()}}
}

func (b batch) newCLITool(name, outputName string, arguments ...string) tool {
	output := []string{"-o", filepath.Join(b.scratchDirectory, outputName)}
	return tool{name: name, command: slices.Concat([]string{binaryPath}, arguments, output, b.celPaths)}
}

// listChipFeatures passes no annotation: psaa, like the baselines, finds the installed packages of the chip type.
func listChipFeatures(b batch) []feature {
	const cli = "command line"
	justRMA := b.newRBaseline("justRMA", "affy::just.rma(filenames = files)")
	fromFiles := []tool{b.newRBaseline("justGCRMA", "gcrma::just.gcrma(filenames = files)"), justRMA}
	rmaFromFiles := []tool{justRMA}
	if b.usesOligo {
		fromFiles = []tool{b.newRBaseline("oligo", "oligo::rma(oligo::read.celfiles(files))")}
		rmaFromFiles = slices.Clone(fromFiles)
	}
	features := []feature{
		{name: "expression from files", tools: append(fromFiles,
			b.newRTool("R", "justPSAA(files)"),
			b.newPythonTool("client.expression(files)"),
			b.newCLITool(cli, "expression.tsv", "expression"),
			restrictTo128Bits(b.newCLITool(cli, "expression.tsv", "expression")),
		)},
		{name: "rma from files", tools: append(rmaFromFiles,
			b.newRTool("R", "justPSAA(files, model = 'rma')"),
			b.newPythonTool("client.expression(files, model='rma')"),
			b.newCLITool(cli, "rma.tsv", "expression", "--model", "rma"),
		)},
		{name: "reference", tools: []tool{
			b.newRTool("R", "psaaReference(files)"),
			b.newPythonTool("client.reference(files)"),
			b.newCLITool(cli, "batch.reference", "reference"),
		}},
		{name: "report", tools: []tool{
			b.newRTool("R", "psaaReport(files, tempfile(fileext = '.html'))"),
			b.newPythonTool("client.report(files)"),
			b.newCLITool(cli, "report.html", "report"),
		}},
	}
	if b.usesOligo {
		return features
	}
	return append(features,
		feature{name: "expression in memory", tools: []tool{
			b.newRBaseline("gcrma", "gcrma::gcrma(batch)"),
			b.newRBaseline("rma", "affy::rma(batch)"),
			b.newRTool("R", "psaa(batch)"),
		}},
		feature{name: "background", tools: []tool{
			b.newRBaseline("compute.affinities", "gcrma::compute.affinities(cdfName(batch))"),
			b.newRTool("R", "psaaBackground(batch)"),
			b.newRTool("R, model psaa", "psaaBackground(batch, 'psaa')"),
			b.newRTool("R, model nm", "psaaBackground(batch, 'nm')"),
			b.newPythonTool("client.background(files)"),
			b.newCLITool(cli, "background.arrow", "background"),
		}},
		feature{name: "calls", tools: []tool{
			b.newRBaseline("mas5calls", "affy::mas5calls(batch)"),
			b.newRTool("R", "psaaCalls(batch)"),
			b.newPythonTool("client.calls(files)"),
			b.newCLITool(cli, "calls.tsv", "calls"),
		}},
	)
}

// restrictTo128Bits makes t run the kernels at NEON's width, as a stand-in for timing on arm64.
func restrictTo128Bits(t tool) tool {
	t.name += ", 128-bit stand-in"
	t.environment = []string{"GODEBUG=cpu.avx2=off,cpu.avx512f=off"}
	return t
}

func newFoldingFeature(b batch) feature {
	return feature{name: "folding on one core", setUp: b.writeSequences, tools: []tool{
		{name: "ntthal", isBaseline: true, stdinPath: b.getSequencePath(), command: []string{"ntthal", "-a", "HAIRPIN", "-mv", "1000", "-t", "45", "-i"}},
		b.newRTool("R", "foldProbes(sequences, threads = 1)"),
		b.newPythonTool("client.fold(sequences, threads=1)"),
		{name: "command line", command: []string{binaryPath, "fold", "--threads", "1", b.getSequencePath()}},
	}}
}

func newLargeChipFeature(b batch, cellCount int) feature {
	return feature{name: "large chips", setUp: func() error { return b.simulateChips(cellCount) }, tools: []tool{
		b.newCLITool("expression", "large.tsv", "expression", "--threads", "2", "--probes", b.probeTable),
		b.newCLITool("report", "large.html", "report", "--threads", "2", "--probes", b.probeTable),
	}}
}
