package vecgen

import (
	"github.com/mmcloughlin/avo/gotypes"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	positionTableOffset = 256 * unitsBytes // in vec.Tables
	featureRowBytes     = unitsBytes + 4*floatBytes
)

// scanType has the layout of vec.Scan.
const scanType = "struct{Codes []uint64; PositionCount int; Features, Sums, Totals, States, FeatureGradients, TotalGradients []float32}"

func getScanField(name string) gotypes.Component { return asm.Dereference(asm.Param("s")).Field(name) }

func loadPositionCount() reg.Register { return asm.Load(getScanField("PositionCount"), asm.GP64()) }

func loadFieldBase(name string) op.Mem {
	return op.Mem{Base: asm.Load(getScanField(name).Base(), asm.GP64())}
}

// locateElement returns the address of sample's element in a slice field of the Scan.
func locateElement(name string, sample reg.Register, elementBytes int) op.Mem {
	m, offset := loadFieldBase(name), asm.GP64()
	asm.IMUL3Q(op.U32(elementBytes), sample, offset)
	asm.ADDQ(offset, m.Base)
	return m
}

// locateStates returns the states of the group that starts at sample. They are ordered by position, then by sample.
func locateStates(sample reg.Register) op.Mem {
	states, offset := loadFieldBase("States"), loadPositionCount()
	asm.IMULQ(sample, offset)
	asm.SHLQ(op.U8(5), offset)
	asm.ADDQ(offset, states.Base)
	return states
}

// emitGroupLoop interleaves groupSize samples, which hides the latency of the recurrence and shares the position loads.
func emitGroupLoop(label string, groupSize int, body func(sample reg.Register, codes []reg.GPVirtual)) {
	sample := asm.GP64()
	asm.XORQ(sample, sample)
	asm.Label(label)
	address, codes := locateElement("Codes", sample, 8), make([]reg.GPVirtual, groupSize)
	for i := range codes {
		codes[i] = asm.GP64()
		asm.MOVQ(address.Offset(8*i), codes[i])
	}
	body(sample, codes)
	asm.ADDQ(op.I32(groupSize), sample)
	asm.CMPQ(sample, asm.Load(getScanField("Codes").Len(), asm.GP64()))
	asm.JL(op.LabelRef(label))
}

// computeRowOffset returns the byte offset of the embedding of code's lowest k-mer.
func computeRowOffset(code reg.GPVirtual) reg.Register {
	row := asm.GP64()
	asm.MOVBQZX(code.As8(), row)
	asm.SHLQ(op.U8(6), row)
	return row
}

func emitExpProductChannels() {
	beginFunction("expProductChannels", "func(dst, src [][16]float32)")
	dst, src, emitOnProducts := loadBase("dst"), loadBase("src"), newProductEmitter()
	emitLoop("next", "src", 1, unitsBytes, []op.Mem{dst, src}, func() {
		for _, offset := range set.passOffsets {
			registers := loadUnits(src.Offset(offset))
			emitOnProducts(asm.VMOVAPS, computeExp(load(src.Offset(offset))), registers[0])
			storeUnits(registers, dst.Offset(offset))
		}
	})
	emitReturn()
}

func emitScanForward() {
	const inferenceGroupSize = 4
	beginFunction("scanForward", "func(s *"+scanType+", tables *float32)")
	emitOnProducts, states := newProductEmitter(), loadFieldBase("States")
	asm.TESTQ(states.Base, states.Base)
	asm.JZ(op.LabelRef("without_states"))
	forEachPass("training", func(label string, offset int) {
		emitForwardPass(label, offset, set.trainingGroupSize, true, emitOnProducts)
	})
	emitReturn()
	asm.Label("without_states")
	forEachPass("inference", func(label string, offset int) {
		emitForwardPass(label, offset, inferenceGroupSize, false, emitOnProducts)
	})
	emitReturn()
}

func emitForwardPass(label string, passOffset, groupSize int, storesStates bool, emitOnProducts maskedEmitter) {
	emitGroupLoop(label, groupSize, func(sample reg.Register, codes []reg.GPVirtual) {
		var state []reg.VecVirtual
		var sums [][]reg.VecVirtual
		for range codes {
			state, sums = append(state, newZero()), append(sums, newZeroUnits())
		}
		var states op.Mem
		if storesStates {
			states = locateStates(sample).Offset(passOffset)
		}
		tables, position := loadPointer("tables").Offset(passOffset), loadPointer("tables").Offset(passOffset)
		emitCountdown(label+"_position", loadPositionCount(), 1, func() {
			weights := loadUnits(position.Offset(positionTableOffset))
			for i, code := range codes {
				emitForwardStep(tables.Idx(computeRowOffset(code), 1), code, state[i], weights, sums[i], emitOnProducts)
				if storesStates {
					asm.VMOVUPS(getProductLanes(state[i]), states.Offset(i*lanesBytes))
				}
			}
			if storesStates {
				advance(states, groupSize*lanesBytes)
			}
			advance(position, unitsBytes)
		})
		features, sumsOut := locateElement("Features", sample, featureRowBytes).Offset(passOffset), locateElement("Sums", sample, lanesBytes).Offset(passOffset)
		totals := locateElement("Totals", sample, floatBytes)
		for i, sum := range sums {
			asm.VMOVUPS(getProductLanes(sum[0]), sumsOut.Offset(i*lanesBytes))
			total := sumProductLanes(sum[0])
			if passOffset > 0 {
				asm.VADDPS(broadcast(totals.Offset(i*floatBytes)), total, total)
			}
			asm.VMOVSS(total, totals.Offset(i*floatBytes))
			emitOnProducts(asm.VMOVAPS, computeLog(sum[0]), sum[0])
			storeUnits(sum, features.Offset(i*featureRowBytes))
		}
	})
}

// emitForwardStep updates state and sums with the embedding of one k-mer, and shifts code to the next.
func emitForwardStep(embedding op.Mem, code reg.GPVirtual, state reg.VecVirtual, weights, sums []reg.VecVirtual, emitOnProducts maskedEmitter) {
	// If one register holds exactly the product channels, the state is updated in place.
	if set.bits == 8*lanesBytes {
		term := load(embedding)
		asm.SHRQ(op.U8(2), code)
		asm.VFMADD213PS(term, term, state)
		asm.VFMADD231PS(embedding.Offset(lanesBytes), weights[1], sums[1])
		asm.VFMADD231PS(weights[0], state, sums[0])
		return
	}
	terms := loadUnits(embedding)
	asm.SHRQ(op.U8(2), code)
	emitOnProducts(asm.VFMADD231PS, state, terms[0], terms[0])
	asm.VMOVAPS(terms[0], state)
	for p, term := range terms {
		asm.VFMADD231PS(weights[p], term, sums[p])
	}
}

func emitScanBackward() {
	beginFunction("scanBackward", "func(s *"+scanType+", tables, gradient *float32)")
	emitOnProducts := newProductEmitter()
	forEachPass("group", func(label string, offset int) { emitBackwardPass(label, offset, emitOnProducts) })
	emitReturn()
}

func emitBackwardPass(label string, passOffset int, emitOnProducts maskedEmitter) {
	emitGroupLoop(label, set.trainingGroupSize, func(sample reg.Register, codes []reg.GPVirtual) {
		var sumGradients [][]reg.VecVirtual
		var nextGradient, nextEmbedding []reg.VecVirtual // of the product channels at the following position
		featureGradients, sums := locateElement("FeatureGradients", sample, unitsBytes).Offset(passOffset), locateElement("Sums", sample, lanesBytes).Offset(passOffset)
		totalGradients := locateElement("TotalGradients", sample, floatBytes)
		for i := range codes {
			g := loadUnits(featureGradients.Offset(i * unitsBytes))
			emitOnProducts(asm.VDIVPS, loadProductLanes(sums.Offset(i*lanesBytes)), g[0], g[0])
			emitOnProducts(asm.VADDPS, broadcast(totalGradients.Offset(i*floatBytes)), g[0], g[0])
			sumGradients, nextGradient, nextEmbedding = append(sumGradients, g), append(nextGradient, newZero()), append(nextEmbedding, newZero())
		}

		// Rotate the codes past their last k-mer; each iteration rotates back by one base.
		asm.MOVQ(loadPositionCount(), reg.RCX)
		asm.ADDQ(reg.RCX, reg.RCX)
		for _, code := range codes {
			asm.RORQ(reg.CL, code)
		}
		states, endOffset := locateStates(sample).Offset(passOffset), loadPositionCount()
		tables, gradient := loadPointer("tables").Offset(passOffset), loadPointer("gradient").Offset(passOffset)
		asm.SHLQ(op.U8(6), endOffset)
		emitCountdown(label+"_position", endOffset, unitsBytes, func() {
			locatePosition := func(m op.Mem) op.Mem { return m.Idx(endOffset, 1).Offset(positionTableOffset - unitsBytes) }
			positionStates := states.Idx(endOffset, uint8(len(codes)*lanesBytes/unitsBytes)).Offset(-len(codes) * lanesBytes)
			weights, weightGradients := loadUnits(locatePosition(tables)), loadUnits(locatePosition(gradient))
			for i, code := range codes {
				asm.ROLQ(op.U8(2), code)
				row := computeRowOffset(code)
				for p, offset := range set.registerOffsets {
					term, termGradient, embeddingGradient := load(tables.Idx(row, 1).Offset(offset)), set.newVector(), gradient.Idx(row, 1).Offset(offset)
					asm.VMULPS(sumGradients[i][p], weights[p], termGradient)
					if p == 0 {
						state := loadProductLanes(positionStates.Offset(i * lanesBytes))
						emitOnProducts(asm.VFMADD231PS, nextGradient[i], nextEmbedding[i], termGradient)
						asm.VMOVAPS(termGradient, nextGradient[i])
						asm.VMOVAPS(term, nextEmbedding[i])
						emitOnProducts(asm.VMOVAPS, state, term)
						emitOnProducts(asm.VMULPS, state, termGradient, termGradient)
					}
					asm.VFMADD231PS(sumGradients[i][p], term, weightGradients[p])
					asm.VADDPS(embeddingGradient, termGradient, termGradient)
					asm.VMOVUPS(termGradient, embeddingGradient)
				}
			}
			storeUnits(weightGradients, locatePosition(gradient))
		})
	})
}
