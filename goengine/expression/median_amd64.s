#include "textflag.h"

DATA half<>(SB)/8, $0.5
GLOBL half<>(SB), RODATA, $8

// func computeNetworkMedians(medians, values, offsets []float64, network []comparator, scratch []float64)
TEXT ·computeNetworkMedians(SB), NOSPLIT, $0-120
	MOVQ medians_base+0(FP), DI
	MOVQ medians_len+8(FP), R8
	SHLQ $3, R8                    // bytes in a row
	MOVQ offsets_base+48(FP), R9
	MOVQ offsets_len+56(FP), R10
	MOVQ network_base+72(FP), R11
	MOVQ network_len+80(FP), R12
	LEAQ (R11)(R12*4), R12         // end of the network
	MOVQ scratch_base+96(FP), R13
	VBROADCASTSD half<>(SB), Y4
	XORQ DX, DX                    // byte offset of the four columns

columns:
	MOVQ values_base+24(FP), SI
	ADDQ DX, SI
	MOVQ R13, BX
	XORQ CX, CX

load:
	VBROADCASTSD (R9)(CX*8), Y0
	VMOVUPD (SI), Y1
	VSUBPD  Y0, Y1, Y1
	VMOVUPD Y1, (BX)
	ADDQ    R8, SI
	ADDQ    $32, BX
	INCQ    CX
	CMPQ    CX, R10
	JLT     load

	MOVQ R11, SI

compare:
	MOVWQZX (SI), AX
	MOVWQZX 2(SI), BX
	VMOVUPD (R13)(AX*1), Y0
	VMOVUPD (R13)(BX*1), Y1
	VMINPD  Y0, Y1, Y2
	VMAXPD  Y0, Y1, Y3
	VMOVUPD Y2, (R13)(AX*1)
	VMOVUPD Y3, (R13)(BX*1)
	ADDQ    $4, SI
	CMPQ    SI, R12
	JLT     compare

	// The mean of rows (n-1)/2 and n/2.
	LEAQ    -1(R10), AX
	SHRQ    $1, AX
	SHLQ    $5, AX
	MOVQ    R10, BX
	SHRQ    $1, BX
	SHLQ    $5, BX
	VMOVUPD (R13)(AX*1), Y0
	VADDPD  (R13)(BX*1), Y0, Y0
	VMULPD  Y4, Y0, Y0
	VMOVUPD Y0, (DI)(DX*1)
	ADDQ    $32, DX
	CMPQ    DX, R8
	JLT     columns

	VZEROUPPER
	RET
