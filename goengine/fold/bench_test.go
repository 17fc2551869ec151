//go:build unix

package fold

import (
	"bytes"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkAgainstNtthal folds real 25-mers on one core, with structures, and reports the speedup of
// each implementation over primer3's ntthal. Runs are interleaved and compared by CPU time.
func BenchmarkAgainstNtthal(b *testing.B) {
	ntthal, err := exec.LookPath("ntthal")
	if err != nil {
		b.Skip("ntthal, from the primer3 package, is not installed")
	}
	probes := readRealProbes(b)
	solvers, results := newSolvers(getStandardModel()), make([]Result, len(probes))
	const sample = 4000 // enough to make ntthal's start-up negligible
	var input strings.Builder
	for i := range sample {
		input.WriteString(probes[i*len(probes)/sample] + "\n")
	}

	var baselineTime time.Duration
	cpuTimes := map[string]time.Duration{}
	for b.Loop() {
		command := exec.CommandContext(b.Context(), ntthal, "-a", "HAIRPIN", "-mv", "1000", "-t", "45", "-i")
		command.Stdin = strings.NewReader(input.String())
		if output, err := command.Output(); err != nil || !bytes.Contains(output, []byte("dG")) {
			b.Fatalf("ntthal folded nothing: %v", err)
		}
		baselineTime += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		for name, f := range solvers {
			start := getCPUTime(b)
			f.foldEach(probes, results)
			cpuTimes[name] += getCPUTime(b) - start
		}
	}
	getTimePerProbe := func(total time.Duration, count int) float64 { return float64(total) / float64(b.N*count) }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(getTimePerProbe(baselineTime, sample), "ntthal-ns/probe")
	for name, total := range cpuTimes {
		b.ReportMetric(getTimePerProbe(total, len(probes)), name+"-ns/probe")
		b.ReportMetric(getTimePerProbe(baselineTime, sample)/getTimePerProbe(total, len(probes)), name+"-x-ntthal")
	}
}

func getCPUTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
