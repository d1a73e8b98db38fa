#include "textflag.h"

// func measureAVX2(spans []engines.Span) (bytes, end int64)
TEXT ·measureAVX2(SB), NOSPLIT, $0-40
	MOVQ  spans_base+0(FP), AX
	MOVQ  spans_len+8(FP), CX
	LEAQ  (AX)(CX*8), CX
	VPXOR Y0, Y0, Y0 // four sums
	VPXOR Y1, Y1, Y1 // four ends, each in the high half of a word

four:
	VMOVDQU (AX), Y2
	VPMAXUD Y2, Y1, Y1
	VPSLLQ  $32, Y2, Y3
	VPSUBD  Y3, Y2, Y2
	VPSRLQ  $32, Y2, Y2
	VPADDQ  Y2, Y0, Y0
	ADDQ    $32, AX
	CMPQ    AX, CX
	JB      four

	VEXTRACTI128 $1, Y0, X2
	VEXTRACTI128 $1, Y1, X3
	VPADDQ       X2, X0, X0
	VPMAXUD      X3, X1, X1
	VPSRLDQ      $8, X0, X2
	VPSRLDQ      $8, X1, X3
	VPADDQ       X2, X0, X0
	VPMAXUD      X3, X1, X1
	VPSRLQ       $32, X1, X1
	VMOVQ        X0, bytes+24(FP)
	VMOVQ        X1, end+32(FP)
	VZEROUPPER
	RET
