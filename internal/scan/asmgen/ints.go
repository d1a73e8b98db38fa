package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An intReader gives each of four fields one 64-bit lane of every vector.
type intReader struct {
	data, fields, index reg.Register
	ones, nines         reg.VecVirtual
}

// readInts reads counts while it can, and then goes on with longer numbers.
func readInts() {
	// A span is two uint32, its start and then its end.
	TEXT("readIntsAVX2", NOSPLIT, "func(dst []int64, data []byte, fields []uint64) int")
	dst, count := base("dst"), length("fields")
	ANDQ(operand.I8(-4), count)
	r := intReader{base("data"), base("fields"), zero(), load(constant("ones", 1<<64-1)), load(constant("nines", eachByte(9)))}

	repeat("short", r.index, count, 4, func() { VMOVDQU(r.short("long"), element(dst, r.index, 8, 0)) })
	repeat("long", r.index, count, 4, func() { VMOVDQU(r.long("done"), element(dst, r.index, 8, 0)) })
	Label("done")
	Store(r.index, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// short reads 1 to 8 digits, or jumps.
func (r intReader) short(otherwise string) reg.VecVirtual {
	word, second := YMM(), XMM()
	for i, half := range []operand.Op{word.AsX(), second} {
		VMOVQ(r.before(2*i, 8), half)
		VPINSRQ(operand.U8(1), r.before(2*i+1, 8), half, half)
	}
	VINSERTI128(operand.U8(1), second, word, word)
	bits := r.bits()
	r.keepDigits(word, bits)
	r.require(word, bits, 6, otherwise)

	fours := joinFours(word)
	return apply(VPADDQ, apply(VPMULUDQ, constant("myriad", 1e4), fours), apply(VPSRLQ, operand.U8(32), fours))
}

// long reads 1 to 16 bytes of which the first may be a minus sign, or jumps.
func (r intReader) long(otherwise string) reg.VecVirtual {
	even, odd := YMM(), YMM()
	for field, v := range []reg.VecVirtual{even, odd} {
		VMOVDQU(r.before(field, 16), v.AsX())
		VINSERTI128(operand.U8(1), r.before(field+2, 16), v, v)
	}
	high, low := apply(VPUNPCKLQDQ, odd, even), apply(VPUNPCKHQDQ, odd, even)
	bits := r.bits()

	// A shift that is negative or too long gives 0, so one word yields the first byte.
	first := apply(VPSRLVQ, apply(VPSUBQ, bits, load(constant("oneWord", 64))), low)
	VPOR(apply(VPSRLVQ, apply(VPSUBQ, bits, load(constant("twoWords", 128))), high), first, first)
	VPAND(constant("lowByte", 0xff), first, first)
	negative := apply(VPCMPEQQ, constant("minus", '-'), first)
	VPADDQ(apply(VPSLLQ, operand.U8(3), negative), bits, bits)

	r.keepDigits(low, bits)
	r.keepDigits(high, apply(VPSUBUSW, constant("oneWord", 64), bits))
	r.require(apply(VPMAXUB, high, low), bits, 7, otherwise)

	eights := apply(VPMADDWD, constant("myriads", 0x0001271000012710), apply(VPACKUSDW, joinFours(low), joinFours(high)))
	VPSHUFD(operand.U8(0b11_01_10_00), eights, eights)
	value := apply(VPADDQ, apply(VPMULUDQ, constant("hundredMillion", 1e8), eights), apply(VPSRLQ, operand.U8(32), eights))
	VPXOR(negative, value, value)
	return apply(VPSUBQ, negative, value)
}

// before addresses the n bytes before a field's end.
func (r intReader) before(field, n int) operand.Mem {
	end := GP64()
	MOVL(element(r.fields, r.index, 8, field).Offset(4), end.As32())
	return operand.Mem{Base: r.data, Index: end, Scale: 1, Disp: -n}
}

// bits returns the fields' lengths in bits.
func (r intReader) bits() reg.VecVirtual {
	spans := load(element(r.fields, r.index, 8, 0))
	lengths := apply(VPSUBD, apply(VPSLLQ, operand.U8(32), spans), spans)
	return apply(VPSLLQ, operand.U8(3), apply(VPSRLQ, operand.U8(32), lengths))
}

// keepDigits turns each word's last bits into digit values, and zeroes the rest.
func (r intReader) keepDigits(word, bits reg.VecVirtual) {
	VPXOR(constant("zeros", eachByte('0')), word, word)
	VPANDN(word, apply(VPSRLVQ, bits, r.ones), word)
}

// require jumps unless no digit is above 9, and bits are from 1 to 1<<power.
func (r intReader) require(digits, bits reg.VecVirtual, power uint8, otherwise string) {
	faults := apply(VPSRLQ, operand.U8(power), apply(VPADDQ, r.ones, bits))
	VPOR(apply(VPSUBUSB, r.nines, digits), faults, faults)
	VPTEST(faults, faults)
	JNZ(operand.LabelRef(otherwise))
}

// joinFours joins digits into pairs, and those into two fours a word.
func joinFours(digits reg.VecVirtual) reg.VecVirtual {
	pairs := apply(VPMADDUBSW, constant("tens", 0x010a010a010a010a), digits)
	return apply(VPMADDWD, constant("hundreds", 0x0001006400010064), pairs)
}
