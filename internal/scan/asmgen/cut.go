package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// alternate compares by the sign of differences, which are small, since AVX2
// cannot compare unsigned numbers.
func alternate() {
	TEXT("alternateAVX2", NOSPLIT, "func(starts, fields []uint32) bool")
	starts, fields, i := base("starts"), base("fields"), zero()
	rising := load(constant("ones", 1<<64-1))
	repeat("eight", i, length("starts"), 8, func() {
		field, next := load(element(fields, i, 4, 0)), load(element(starts, i, 4, 1))
		VPAND(apply(VPSUBD, next, field), rising, rising)
		VPAND(apply(VPSUBD, element(fields, i, 4, 1), next), rising, rising)
	})
	signs, all := GP32(), GP8()
	VMOVMSKPS(rising, signs)
	CMPL(signs, operand.U32(0xff))
	SETEQ(all)
	Store(all, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func zip() {
	TEXT("zipAVX2", NOSPLIT, "func(dst []uint64, starts, nexts []uint32, gap uint32)")
	dst, starts, nexts, i := base("dst"), base("starts"), base("nexts"), zero()
	gap := YMM()
	VMOVD(Load(Param("gap"), GP32()), gap.AsX())
	VPBROADCASTD(gap.AsX(), gap)
	repeat("eight", i, length("dst"), 8, func() {
		// Unpacking works within each half, so the middle quarters change places first.
		swapped := func(list reg.Register) reg.VecVirtual {
			return apply(VPERMQ, operand.U8(0b11_01_10_00), element(list, i, 4, 0))
		}
		start, end := swapped(starts), apply(VPSUBD, gap, swapped(nexts))
		VMOVDQU(apply(VPUNPCKLDQ, end, start), element(dst, i, 8, 0))
		VMOVDQU(apply(VPUNPCKHDQ, end, start), element(dst, i, 8, 4))
	})
	VZEROUPPER()
	RET()
}
