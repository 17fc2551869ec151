// Package processor reports which vector kernels the CPU supports.
package processor

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

var (
	// Vector128 is NEON on arm64, and AVX with fused multiply-add on x86-64. GODEBUG=cpu.avx2=off selects it there.
	Vector128 = runtime.GOARCH == "arm64" || cpu.X86.HasAVX && cpu.X86.HasFMA
	// AVX2 includes fused multiply-add.
	AVX2 = Vector128 && cpu.X86.HasAVX2
	// AVX512 requires VBMI, which no kernel uses, to exclude the first AVX-512 processors: they reduce their clock rate for it.
	AVX512 = AVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VBMI
)
