#include "go_asm.h"
#include "textflag.h"

// func lookUpAVX512(found []uint16, words []uint64, flip uint64, cells []uint16, s *scale) uint16
TEXT ·lookUpAVX512(SB), NOSPLIT, $0-90
	MOVQ         found_base+0(FP), DI
	MOVQ         words_base+24(FP), SI
	MOVQ         words_len+32(FP), CX
	MOVQ         cells_base+56(FP), DX
	MOVQ         s+80(FP), AX
	VPBROADCASTQ flip+48(FP), Z8
	VPBROADCASTQ scale_origin(AX), Z9
	VPBROADCASTQ scale_end(AX), Z10
	VPBROADCASTQ scale_coarse(AX), Z11
	VPBROADCASTQ scale_unit(AX), Z12
	VPBROADCASTQ scale_shift(AX), Z13
	VPBROADCASTQ scale_first(AX), Z14
	MOVL         $const_shared, AX
	VPBROADCASTW AX, X7
	VPXOR        X6, X6, X6 // the marks
	XORQ         BX, BX

eight:
	VPXORQ     (SI)(BX*8), Z8, Z0
	VPMAXUQ    Z9, Z0, Z0
	VPMINUQ    Z10, Z0, Z0
	VPSUBQ     Z9, Z0, Z0
	VPSRLVQ    Z11, Z0, Z0
	VCVTQQ2PD  Z0, Z0
	VADDPD     Z12, Z0, Z0
	VPSRLVQ    Z13, Z0, Z0
	VPSUBQ     Z14, Z0, Z0
	KXNORB     K0, K0, K1
	VPXOR      Y1, Y1, Y1 // or the gather would wait for the last
	VPGATHERQD (DX)(Z0*2), K1, Y1
	VPMOVDW    Y1, X1
	VPOR       X1, X6, X6
	VPANDN     X1, X7, X1
	VMOVDQU    X1, (DI)(BX*2)
	ADDQ       $8, BX
	CMPQ       BX, CX
	JB         eight

	XORL    AX, AX
	MOVL    $const_shared, BX
	VPTEST  X7, X6
	CMOVLNE BX, AX
	MOVW    AX, ret+88(FP)
	VZEROUPPER
	RET

// func searchAVX512(found []uint16, words []uint64, flip uint64, highest []uint64, step uint64)
TEXT ·searchAVX512(SB), NOSPLIT, $0-88
	MOVQ         found_base+0(FP), DI
	MOVQ         words_base+24(FP), SI
	MOVQ         words_len+32(FP), CX
	MOVQ         highest_base+56(FP), DX
	VPBROADCASTQ flip+48(FP), Z8
	VPBROADCASTQ step+80(FP), Z9
	XORQ         BX, BX

eight:
	VPXORQ     (SI)(BX*8), Z8, Z0
	VPMOVZXWQ  (DI)(BX*2), Z1
	KXNORB     K0, K0, K1
	VPXORQ     Z2, Z2, Z2
	VPGATHERQQ (DX)(Z1*8), K1, Z2
	VPCMPUQ    $1, Z0, Z2, K2 // the range ends before the word
	VPADDQ     Z9, Z1, K2, Z1
	VPMOVQW    Z1, (DI)(BX*2)
	ADDQ       $8, BX
	CMPQ       BX, CX
	JB         eight
	VZEROUPPER
	RET
