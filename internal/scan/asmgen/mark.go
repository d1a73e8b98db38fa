package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A classifier sets up its constants, and returns what it does for each block
// of 64 bytes: find the line ends, the separators and the odd bytes, as masks.
type classifier func() func(text reg.Register) (ends, separators, others reg.GPVirtual)

// A lister sets up likewise. For each block it writes from cursor to end the
// place of each set bit plus after. It writes in groups, wanted or not, which
// is cheaper than a branch on each.
type lister func() func(label string, cursor, end reg.Register, mask, after reg.GPVirtual)

func mark(name string, newClassifier classifier, newLister lister) {
	TEXT(name, NOSPLIT,
		"func(starts, fields, odd []uint32, text []byte, offset uint32, separator, quote byte) (nStarts, nFields, nOdd int)")
	starts, fields, odd, text := base("starts"), base("fields"), base("odd"), base("text")
	blocks, after := length("text"), GP32()
	SHRQ(operand.U8(6), blocks)
	Load(Param("offset"), after)
	INCL(after)
	classify, write := newClassifier(), newLister()
	list := func(label string, end reg.Register, mask reg.GPVirtual) {
		cursor, count := GP64(), GP64()
		MOVQ(end, cursor)
		POPCNTQ(mask, count)
		LEAQ(element(end, count, 4, 0), end)
		write(label, cursor, end, mask, after)
	}

	repeat("block", zero(), blocks, 1, func() {
		ends, separators, others := classify(text)
		list("starts", starts, ends)
		list("fields", fields, separators)
		TESTQ(others, others)
		JZ(operand.LabelRef("next"))
		list("odd", odd, others)
		Label("next")
		ADDQ(operand.U8(64), text)
		ADDL(operand.U8(64), after)
	})

	storeLength(starts, "starts", "nStarts")
	storeLength(fields, "fields", "nFields")
	storeLength(odd, "odd", "nOdd")
	VZEROUPPER()
	RET()
}

func storeLength(end reg.Register, list, result string) {
	SUBQ(base(list), end)
	SHRQ(operand.U8(2), end)
	Store(end, Return(result))
}

// markedBytes returns vectors full of each byte that a classifier looks for.
func markedBytes(vector func() reg.VecVirtual) (feed, carriageReturn, tab, separator, quote reg.VecVirtual) {
	fill := func(c reg.Register) reg.VecVirtual {
		v := vector()
		VMOVD(c, v.AsX())
		VPBROADCASTB(v.AsX(), v)
		return v
	}
	literal := func(c byte) reg.VecVirtual {
		r := GP32()
		MOVL(operand.U32(c), r)
		return fill(r)
	}
	return literal('\n'), literal('\r'), literal('\t'), fill(Load(Param("separator"), GP32())), fill(Load(Param("quote"), GP32()))
}

func classifyAVX2() func(reg.Register) (_, _, _ reg.GPVirtual) {
	feed, carriageReturn, tab, separator, quote := markedBytes(YMM)
	return func(text reg.Register) (_, _, _ reg.GPVirtual) {
		var ends, separators, others [2]reg.VecVirtual
		for half := range 2 {
			bytes := load(at(text, 32*half))
			loneReturns := apply(VPCMPEQB, at(text, 32*half+1), feed)
			VPANDN(apply(VPCMPEQB, bytes, carriageReturn), loneReturns, loneReturns)
			ends[half], others[half] = apply(VPCMPEQB, bytes, feed), apply(VPCMPEQB, bytes, quote)
			VPOR(loneReturns, ends[half], ends[half])
			separators[half] = apply(VPCMPEQB, bytes, separator)
			VPOR(apply(VPCMPEQB, bytes, tab), others[half], others[half])
			VPANDN(others[half], separators[half], others[half])
		}
		return maskOf(ends), maskOf(separators), maskOf(others)
	}
}

func maskOf(halves [2]reg.VecVirtual) reg.GPVirtual {
	low, high := GP64(), GP64()
	VPMOVMSKB(halves[0], low.As32())
	VPMOVMSKB(halves[1], high.As32())
	SHLQ(operand.U8(32), high)
	ORQ(high, low)
	return low
}

func listAVX2() func(string, reg.Register, reg.Register, reg.GPVirtual, reg.GPVirtual) {
	return func(label string, cursor, end reg.Register, mask, after reg.GPVirtual) {
		Label(label)
		for i := range 4 {
			place := GP64()
			TZCNTQ(mask, place)
			BLSRQ(mask, mask)
			ADDL(after, place.As32())
			MOVL(place.As32(), at(cursor, 4*i))
		}
		ADDQ(operand.U8(4*4), cursor)
		CMPQ(cursor, end)
		JB(operand.LabelRef(label))
	}
}

func classifyAVX512() func(reg.Register) (_, _, _ reg.GPVirtual) {
	feed, carriageReturn, tab, separator, quote := markedBytes(ZMM)
	return func(text reg.Register) (ends, separators, others reg.GPVirtual) {
		bytes := ZMM()
		VMOVDQU64(at(text, 0), bytes)
		equal := func(a operand.Op, b reg.VecVirtual) reg.GPVirtual {
			k, mask := K(), GP64()
			VPCMPEQB(a, b, k)
			KMOVQ(k, mask)
			return mask
		}
		ends, separators, others = equal(at(text, 1), feed), equal(bytes, separator), equal(bytes, quote)
		ANDNQ(equal(bytes, carriageReturn), ends, ends)
		ORQ(equal(bytes, feed), ends)
		ORQ(equal(bytes, tab), others)
		ANDNQ(others, separators, others)
		return ends, separators, others
	}
}

func listAVX512() func(string, reg.Register, reg.Register, reg.GPVirtual, reg.GPVirtual) {
	table, places := GLOBL("places", RODATA|NOPTR), ZMM()
	for i := range uint64(8) {
		DATA(8*int(i), operand.U64(0x0706050403020100+i*eachByte(8)))
	}
	VMOVDQU64(table, places)
	return func(label string, cursor, end reg.Register, mask, after reg.GPVirtual) {
		k, packed, wide, offset := K(), ZMM(), ZMM(), ZMM()
		KMOVQ(mask, k)
		VPCOMPRESSB_Z(places, k, packed)
		VPBROADCASTD(after, offset)
		Label(label)
		VPMOVZXBD(packed.AsX(), wide)
		VPADDD(offset, wide, wide)
		VMOVDQU32(wide, at(cursor, 0))
		ADDQ(operand.U8(16*4), cursor)
		CMPQ(cursor, end)
		JAE(operand.LabelRef(label + "_done"))
		VALIGND(operand.U8(4), packed, packed, packed)
		JMP(operand.LabelRef(label))
		Label(label + "_done")
	}
}
