#include "textflag.h"

// func pext(words []uint64, mask uint64)
TEXT ·pext(SB), NOSPLIT, $0-32
	MOVQ words_base+0(FP), AX
	MOVQ words_len+8(FP), CX
	MOVQ mask+24(FP), DX
	LEAQ (AX)(CX*8), CX
	JMP  test

word:
	MOVQ  (AX), BX
	PEXTQ DX, BX, BX
	MOVQ  BX, (AX)
	ADDQ  $8, AX

test:
	CMPQ AX, CX
	JB   word
	RET
