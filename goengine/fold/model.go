package fold

import (
	"math"
	"slices"
	"sync"
)

const (
	// forbidden is far above any real energy, and a few of them add up without overflow.
	forbidden int32 = 1 << 28
	// maxLoop is the maximum number of unpaired bases in a bulge or internal loop, and the last tabulated size.
	maxLoop = 30
	// longHairpin is the Jacobson-Stockmayer slope, in kcal/mol, for hairpins past maxLoop.
	longHairpin = 1.07857764
)

// The dangle modes of a helix end in the exterior loop or a multiloop, in tie-breaking order.
// Bit 0 is set if the 5' neighbor dangles, and bit 1 if the 3' neighbor does.
const (
	dangleNone = iota
	dangle5
	dangle3
	dangleBoth
	dangleModeCount
)

// Model is a table of energies at fixed conditions. It is immutable and may be shared.
type Model struct {
	// Indexed by key.
	stack, mismatch [256]int32
	internal        [256]int32                  // one side of a general internal loop
	side2x3         [256]int32                  // one side of a 2x3 loop
	half            [256]float64                // one side of a 1x2 or 2x2 loop, in kcal/mol, because only the sum is rounded
	end             [256][dangleModeCount]int32 // terminal penalty and dangles
	bestEnd         [256]int32                  // the minimum over the modes
	int11           [256][16]int32              // by closing key and enclosed pair

	salt1x2, salt2x2 float64
	hairpinSize      [MaxLength]int32
	triloop          [1 << 10]int32 // bonuses, by the bases from i to j
	tetraloop        [1 << 12]int32
	shape            [maxLoop + 1][maxLoop + 1]int32 // the term of a loop's energy that depends on its two lengths only

	multiClose, multiBranch, multiUnpaired int32

	minLoopEnergy      [shapeCount]int32 // lower bounds, by getShapeIndex
	minMultiloopEnergy int32             // a lower bound, excluding helix ends and inner helices

	solvers sync.Pool // allocating one takes as long as folding over 1,000 probes
}

// NewModel scales the parameters to the conditions.
func NewModel(p *Parameters, c Conditions) (*Model, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	m, t := new(Model), scaledTable{p, c.newScale()}
	for k := range iteratePairKeys {
		m.setKeyed(t, k)
	}
	m.setHairpins(t)
	m.setShapes(t)
	m.multiClose, m.multiBranch, m.multiUnpaired = t.getMisc("multiClose"), t.getMisc("multiBranch"), t.getMisc("multiUnpaired")
	m.setMinLoopEnergies()
	newSolver := implementations[len(implementations)-1].newSolverFactory(m)
	m.solvers.New = func() any { return newSolver() }
	return m, nil
}

// iteratePairKeys yields the keys whose W and Y can pair.
func iteratePairKeys(yield func(key) bool) {
	for k := range 256 {
		if w, _, y, _ := key(k).getBases(); canPair(w, y) && !yield(key(k)) {
			return
		}
	}
}

type scaledTable struct {
	*Parameters
	scale
}

func (t scaledTable) getKeyed(table string, k key) thermo { return t.values[newKeyedEntry(table, k)] }

func (t scaledTable) getRawMisc(name string) thermo { return t.values[entry{"misc", name}] }

func (t scaledTable) getMisc(name string) int32 {
	return roundEnergy(t.computeKcal(t.getRawMisc(name), 0))
}

func (t scaledTable) getSizeEnergy(table string, unpaired int, stackCount float64) int32 {
	return roundEnergy(t.computeKcal(t.values[newSizeEntry(table, unpaired)], stackCount))
}

func (m *Model) setKeyed(t scaledTable, k key) {
	w, x, y, z := k.getBases()
	m.stack[k] = forbidden
	if canPair(x, z) {
		m.stack[k] = roundEnergy(t.computeKcal(t.getKeyed("stack", k), 1))
	}
	m.half[k] = t.computeKcal(t.getKeyed("half", k), 0)

	mismatch := t.getKeyed("mismatch", k)
	m.mismatch[k] = roundEnergy(t.computeKcal(mismatch, 0))
	if isWatsonCrick(w, y) && isWatsonCrick(x, z) {
		mismatch = thermo{}
	}
	m.internal[k] = roundEnergy(t.computeKcal(mismatch, 0))
	mismatch.dG37 += t.getRawMisc("add2x3").dG37
	m.side2x3[k] = roundEnergy(t.computeKcal(mismatch, 0))

	var terminal int32
	if w == baseT || y == baseT {
		terminal = t.getMisc("terminalAT")
	}
	five := t.computeKcal(t.getKeyed("dangle5", k), 0.5)
	three := t.computeKcal(t.getKeyed("dangle3", k), 0.5)
	m.end[k] = [dangleModeCount]int32{terminal, terminal + roundEnergy(five), terminal + roundEnergy(three), terminal + roundEnergy(five+three)}
	m.bestEnd[k] = slices.Min(m.end[k][:])

	for pair := range uint8(16) {
		m.int11[k][pair] = t.computeInt11(k, pair>>2, pair&3)
	}
}

// computeInt11 returns the energy of the 1x1 loop 5'-WXU-3' opposite 3'-YZV-5'.
func (t scaledTable) computeInt11(k key, u, v uint8) int32 {
	w, x, y, z := k.getBases()
	if !canPair(u, v) || canPair(x, z) || isWobble(w, y) && isWobble(u, v) {
		return forbidden
	}
	// A G-T pair is looked up as G-C.
	lookUp := func(base, partner uint8) uint8 {
		if base == baseT && partner == baseG {
			return baseC
		}
		return base
	}
	value, _ := t.find(newInt11Entry(newKey(lookUp(w, y), x, lookUp(y, w), z), lookUp(u, v), lookUp(v, u)))
	if isWobble(w, y) || isWobble(u, v) {
		value = thermo{dG37: value.dG37 + t.getRawMisc("add1x1GT").dG37}
	}
	return roundEnergy(t.computeKcal(value, 2))
}

func (m *Model) setHairpins(t scaledTable) {
	for n := minHairpin; n < MaxLength; n++ {
		m.hairpinSize[n] = t.getSizeEnergy("size_hairpin", min(n, maxLoop), 0)
		if n > maxLoop {
			m.hairpinSize[n] += int32(unitsPerKcal * t.temperatureRatio * longHairpin * math.Log(float64(n)/maxLoop))
		}
	}
	var loop strand
	for name, value := range t.values {
		if name.table == "bonus" {
			loop.encode(name.key)
			*m.findBonus(&loop, 0, loop.length-1) = roundEnergy(t.computeKcal(value, 0))
		}
	}
}

func (m *Model) setShapes(t scaledTable) {
	m.salt1x2, m.salt2x2 = t.computeKcal(thermo{}, 2.5), t.computeKcal(thermo{}, 3)
	asymmetry := [...]int32{1: t.getMisc("asym1"), t.getMisc("asym2"), t.getMisc("asym3"), t.getMisc("asym4")}
	for n := 1; n <= maxLoop; n++ {
		stackCount := 1 + 0.5*float64(min(n-1, 10))
		bulge, internal := t.getSizeEnergy("size_bulge", n, stackCount), t.getSizeEnergy("size_internal", n, stackCount)
		m.shape[0][n], m.shape[n][0] = bulge, bulge
		for a := 1; a < n; a++ {
			b := n - a
			m.shape[a][b] = internal + min(t.getMisc("asymMax"), int32(max(a-b, b-a))*asymmetry[min(a, b, 4)])
		}
	}
}
