package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// match writes a kernel that compares each block of 64 bytes with one byte.
func match(name string, vector func() reg.VecVirtual, compare func(text reg.Register, pattern reg.VecVirtual) reg.GPVirtual) {
	TEXT(name, NOSPLIT, "func(masks []uint64, text []byte, c byte) int")
	masks, text, block, count, pattern := base("masks"), base("text"), zero(), zero(), vector()
	VMOVD(Load(Param("c"), GP32()), pattern.AsX())
	VPBROADCASTB(pattern.AsX(), pattern)
	repeat("block", block, length("masks"), 1, func() {
		mask := compare(text, pattern)
		MOVQ(mask, element(masks, block, 8, 0))
		POPCNTQ(mask, mask)
		ADDQ(mask, count)
		ADDQ(operand.U8(64), text)
	})
	Store(count, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func compareAVX2(text reg.Register, pattern reg.VecVirtual) reg.GPVirtual {
	low, high := GP64(), GP64()
	VPMOVMSKB(apply(VPCMPEQB, at(text, 0), pattern), low.As32())
	VPMOVMSKB(apply(VPCMPEQB, at(text, 32), pattern), high.As32())
	SHLQ(operand.U8(32), high)
	ORQ(high, low)
	return low
}

func compareAVX512(text reg.Register, pattern reg.VecVirtual) reg.GPVirtual {
	k, mask := K(), GP64()
	VPCMPEQB(at(text, 0), pattern, k)
	KMOVQ(k, mask)
	return mask
}

// A lister sets up its constants, and returns what it does for each mask: write
// from cursor to end the place of each set bit plus after. It writes in groups,
// wanted or not, which is cheaper than a branch on each.
type lister func() func(cursor, end reg.Register, mask, after reg.GPVirtual)

func list(name string, newLister lister) {
	TEXT(name, NOSPLIT, "func(dst []uint32, masks []uint64, offset uint32)")
	end, masks, block, after := base("dst"), base("masks"), zero(), GP32()
	Load(Param("offset"), after)
	INCL(after)
	write := newLister()
	repeat("block", block, length("masks"), 1, func() {
		mask, cursor, count := GP64(), GP64(), GP64()
		MOVQ(element(masks, block, 8, 0), mask)
		MOVQ(end, cursor)
		POPCNTQ(mask, count)
		LEAQ(element(end, count, 4, 0), end)
		write(cursor, end, mask, after)
		ADDL(operand.U8(64), after)
	})
	VZEROUPPER()
	RET()
}

func listAVX2() func(_, _ reg.Register, _, _ reg.GPVirtual) {
	return func(cursor, end reg.Register, mask, after reg.GPVirtual) {
		Label("group")
		for i := range 4 {
			place := GP64()
			TZCNTQ(mask, place)
			BLSRQ(mask, mask)
			ADDL(after, place.As32())
			MOVL(place.As32(), at(cursor, 4*i))
		}
		ADDQ(operand.U8(4*4), cursor)
		CMPQ(cursor, end)
		JB(operand.LabelRef("group"))
	}
}

func listAVX512() func(_, _ reg.Register, _, _ reg.GPVirtual) {
	table, places := GLOBL("places", RODATA|NOPTR), ZMM()
	for i := range uint64(8) {
		DATA(8*int(i), operand.U64(0x0706050403020100+i*eachByte(8)))
	}
	VMOVDQU64(table, places)
	return func(cursor, end reg.Register, mask, after reg.GPVirtual) {
		k, packed, wide, offset := K(), ZMM(), ZMM(), ZMM()
		KMOVQ(mask, k)
		VPCOMPRESSB_Z(places, k, packed)
		VPBROADCASTD(after, offset)
		Label("group")
		VPMOVZXBD(packed.AsX(), wide)
		VPADDD(offset, wide, wide)
		VMOVDQU32(wide, at(cursor, 0))
		ADDQ(operand.U8(16*4), cursor)
		CMPQ(cursor, end)
		JAE(operand.LabelRef("done"))
		VALIGND(operand.U8(4), packed, packed, packed)
		JMP(operand.LabelRef("group"))
		Label("done")
	}
}
