package main

import (
	"fmt"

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
	repeat("long", r.index, count, 4, func() { VMOVDQU(r.long(2, "longest"), element(dst, r.index, 8, 0)) })
	repeat("longest", r.index, count, 4, func() { VMOVDQU(r.long(3, "done"), element(dst, r.index, 8, 0)) })
	Label("done")
	Store(r.index, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// short reads 1 to 8 digits, or jumps.
func (r intReader) short(otherwise string) reg.VecVirtual {
	word, bits := r.word(8), r.bits()
	r.keepDigits(word, bits)
	r.require(word, bits, 6, otherwise)
	return joinEight(word)
}

// long reads fields of up to two or three words, or jumps. Each is a minus sign or
// none, and then 1 to 19 digits within int64.
func (r intReader) long(size int, otherwise string) reg.VecVirtual {
	even, odd := YMM(), YMM()
	for field, v := range []reg.VecVirtual{even, odd} {
		VMOVDQU(r.before(field, 16), v.AsX())
		VINSERTI128(operand.U8(1), r.before(field+2, 16), v, v)
	}
	words := []reg.VecVirtual{apply(VPUNPCKHQDQ, odd, even), apply(VPUNPCKLQDQ, odd, even)} // the last first
	if size == 3 {
		words = append(words, r.word(24))
	}
	bits := r.bits()

	// A shift that is negative or too long gives 0, so one word yields the first byte.
	firstIn := func(i int) reg.VecVirtual { return apply(VPSRLVQ, apply(VPSUBQ, bits, load(wordBits(i+1))), words[i]) }
	first := firstIn(0)
	for i := 1; i < size; i++ {
		VPOR(firstIn(i), first, first)
	}
	VPAND(constant("lowByte", 0xff), first, first)
	negative := apply(VPCMPEQQ, constant("minus", '-'), first)
	VPADDQ(apply(VPSLLQ, operand.U8(3), negative), bits, bits)

	r.keepDigits(words[0], bits)
	largest := words[0]
	for i, word := range words[1:] {
		r.keepDigits(word, apply(VPSUBUSW, wordBits(i+1), bits))
		largest = apply(VPMAXUB, word, largest)
	}
	r.require(largest, bits, uint8(5+size), otherwise)

	eights := apply(VPMADDWD, constant("myriads", 0x0001271000012710), apply(VPACKUSDW, joinFours(words[0]), joinFours(words[1])))
	VPSHUFD(operand.U8(0b11_01_10_00), eights, eights)
	value := apply(VPADDQ, apply(VPMULUDQ, constant("hundredMillion", 1e8), eights), apply(VPSRLQ, operand.U8(32), eights))
	if size == 3 {
		addLeadingDigits(value, words[2], bits, otherwise)
	}
	VPXOR(negative, value, value)
	return apply(VPSUBQ, negative, value)
}

// addLeadingDigits adds the digits that come before the last 16 to value. It jumps
// if there are more than three, or if the sum is beyond int64.
func addLeadingDigits(value, digits, bits reg.VecVirtual, otherwise string) {
	const weight uint64 = 1e16
	leading := joinEight(digits)
	VPADDQ(apply(VPMULUDQ, constant("weightLow", weight%(1<<32)), leading), value, value)
	VPADDQ(apply(VPSLLQ, operand.U8(32), apply(VPMULUDQ, constant("weightHigh", weight>>32), leading)), value, value)
	faults := apply(VPSUBUSW, constant("mostBits", 19*8), bits)
	VPOR(apply(VPSRLQ, operand.U8(63), value), faults, faults)
	VPTEST(faults, faults)
	JNZ(operand.LabelRef(otherwise))
}

func wordBits(words int) operand.Mem {
	return constant(fmt.Sprint("wordBits", words), uint64(64*words))
}

// word loads the eight bytes that start n before each field's end.
func (r intReader) word(n int) reg.VecVirtual {
	word, second := YMM(), XMM()
	for i, half := range []operand.Op{word.AsX(), second} {
		VMOVQ(r.before(2*i, n), half)
		VPINSRQ(operand.U8(1), r.before(2*i+1, n), half, half)
	}
	VINSERTI128(operand.U8(1), second, word, word)
	return word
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

// joinEight joins each word's digits into a number.
func joinEight(digits reg.VecVirtual) reg.VecVirtual {
	fours := joinFours(digits)
	return apply(VPADDQ, apply(VPMULUDQ, constant("myriad", 1e4), fours), apply(VPSRLQ, operand.U8(32), fours))
}

// joinFours joins digits into pairs, and those into two fours a word.
func joinFours(digits reg.VecVirtual) reg.VecVirtual {
	pairs := apply(VPMADDUBSW, constant("tens", 0x010a010a010a010a), digits)
	return apply(VPMADDWD, constant("hundreds", 0x0001006400010064), pairs)
}
