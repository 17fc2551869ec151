package motif

import (
	"math"

	"psaa/goengine/internal/vec"
)

// An effect is stored in 15 bits, as effect / effectStep + effectOffset.
const (
	effectStep   = 1.0 / (1 << 13)
	effectOffset = 1 << 14
	maxEffect    = (effectOffset - 1) * effectStep
)

// scorer sums the effects of a probe's motifs. Cache misses limit its speed, so it looks up two adjacent motifs at a time.
type scorer struct {
	pairs   [4 * motifCount]uint16 // by 9-mer: the sum of its two effects
	effects [motifCount]uint16
}

// load quantizes effects, which it overwrites.
func (s *scorer) load(effects *table) {
	// A float32 between 2^23 and 2^24 is an integer, and its low bits are those of that integer.
	vec.Clamp(effects[:], effects[:], -maxEffect, maxEffect)
	vec.Affine(effects[:], effects[:], 1/effectStep, effectOffset+1<<23)
	for motif, effect := range effects {
		s.effects[motif] = uint16(math.Float32bits(effect))
	}
	// A word holds the 4 values that differ in the first base, and so have the same second motif.
	pairs, firsts := vec.AsWords(s.pairs[:])[:motifCount], vec.AsWords(s.effects[:])[:motifCount/4]
	for second, effect := range &s.effects {
		pairs[second] = firsts[second&(motifCount/4-1)] + uint64(effect)*0x0001000100010001
	}
}

// scoreProbes sets scores[probe] to the sum of its effects, for each of probes.
func (s *scorer) scoreProbes(scores []float32, d *Design, probes []int32) {
	const mask = 4*motifCount - 1
	codes, positionCount, pairs := d.codes, max(d.positionCount, 0), &s.pairs
	for _, probe := range probes {
		code, remaining, sum := codes[probe], positionCount, -effectOffset*positionCount
		for ; remaining >= 6; remaining, code = remaining-6, code>>12 {
			sum += int(pairs[code&mask]) + int(pairs[code>>4&mask]) + int(pairs[code>>8&mask])
		}
		for ; remaining > 0; remaining, code = remaining-1, code>>2 {
			sum += int(s.effects[uint16(code)])
		}
		scores[probe] = effectStep * float32(sum)
	}
}
