package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// zip makes four spans at a time. Their starts are the even lanes of one load,
// and their ends the odd lanes of another.
func zip() {
	TEXT("zipAVX2", NOSPLIT, "func(dst []uint64, starts, ends []uint32, gap uint32)")
	dst, starts, ends, i := base("dst"), base("starts"), base("ends"), zero()
	gap := YMM()
	VMOVD(Load(Param("gap"), GP32()), gap.AsX())
	VPBROADCASTD(gap.AsX(), gap)
	repeat("four", i, length("dst"), 4, func() {
		spans := apply(VPSUBD, gap, load(element(ends, i, 8, 0)))
		VPBLENDD(operand.U8(0b01010101), element(starts, i, 8, 0), spans, spans)
		VMOVDQU(spans, element(dst, i, 8, 0))
	})
	VZEROUPPER()
	RET()
}
