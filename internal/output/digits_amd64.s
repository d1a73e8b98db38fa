#include "go_asm.h"
#include "textflag.h"

#define EACH_WORD(value, x, y) MOVQ value, AX; VMOVQ AX, x; VPBROADCASTQ x, y

// func digitsAVX2(b *band, keys []int64) int
TEXT ·digitsAVX2(SB), NOSPLIT, $0-40
	MOVQ b+0(FP), DI
	MOVQ keys_base+8(FP), SI
	MOVQ keys_len+16(FP), CX

	// Vectors compare as signed numbers, so both sides have their top bit flipped.
	MOVQ band_least(DI), R8
	MOVQ band_width(DI), R9
	BTCQ $63, R8
	BTCQ $63, R9
	EACH_WORD(R8, X3, Y3)
	EACH_WORD(R9, X4, Y4)
	MOVQ $8, R8
	SUBQ band_digits(DI), R8
	SHLQ $3, R8
	EACH_WORD(R8, X5, Y5)
	EACH_WORD(band_sign(DI), X6, Y6)
	EACH_WORD(band_base(DI), X7, Y7)
	EACH_WORD($109951163, X8, Y8)
	EACH_WORD($10000, X9, Y9)
	EACH_WORD($0x0000147b0000147b, X10, Y10)
	EACH_WORD($0x0000006400000064, X11, Y11)
	EACH_WORD($0x199a199a199a199a, X12, Y12)
	EACH_WORD($0x000a000a000a000a, X13, Y13)
	EACH_WORD($const_asciiZeros, X14, Y14)
	XORQ BX, BX
	JMP  test

four:
	VPXOR     (SI)(BX*8), Y6, Y0
	VPSUBQ    Y6, Y0, Y0 // the magnitudes
	VPSUBQ    Y3, Y0, Y1
	VPCMPGTQ  Y1, Y4, Y1
	VPMOVMSKB Y1, AX
	INCL      AX
	JNZ       done       // one is outside the band
	VPSUBQ    Y7, Y0, Y0

	// Each step divides by multiplying, and puts the remainder after the quotient:
	// by 10,000, then both halves by 100, then all four pairs by 10.
	VPMULUDQ Y8, Y0, Y1
	VPSRLQ   $40, Y1, Y1
	VPMULUDQ Y9, Y1, Y2
	VPSUBQ   Y2, Y0, Y0
	VPSLLQ   $32, Y0, Y0
	VPOR     Y1, Y0, Y0

	VPMULHUW Y10, Y0, Y1
	VPSRLW   $3, Y1, Y1
	VPMULLW  Y11, Y1, Y2
	VPSUBW   Y2, Y0, Y0
	VPSLLD   $16, Y0, Y0
	VPOR     Y1, Y0, Y0

	VPMULHUW Y12, Y0, Y1
	VPMULLW  Y13, Y1, Y2
	VPSUBW   Y2, Y0, Y0
	VPSLLW   $8, Y0, Y0
	VPOR     Y1, Y0, Y0

	VPOR    Y14, Y0, Y0
	VPSRLVQ Y5, Y0, Y0
	VMOVDQU Y0, band_texts(DI)(BX*8)
	ADDQ    $4, BX

test:
	CMPQ BX, CX
	JB   four

done:
	MOVQ BX, ret+32(FP)
	VZEROUPPER
	RET
