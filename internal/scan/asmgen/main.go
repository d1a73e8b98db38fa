// Command asmgen writes the reader's vector kernels. It is a module of its
// own, so that the project does not depend on avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	match("matchAVX512", ZMM, compareAVX512)
	match("matchAVX2", YMM, compareAVX2)
	list("listAVX512", listAVX512)
	list("listAVX2", listAVX2)
	zip()
	readInts()
	Generate()
}

// base loads the address of a slice parameter's first element.
func base(name string) reg.Register { return Load(Param(name).Base(), GP64()) }

func at(address reg.Register, offset int) operand.Mem {
	return operand.Mem{Base: address, Disp: offset}
}

// apply returns a new vector that holds instruction's result on the operands.
func apply(instruction func(...operand.Op), operands ...operand.Op) reg.VecVirtual {
	result := YMM()
	instruction(append(operands, result)...)
	return result
}

var constants = map[string]operand.Mem{}

// constant returns a vector in memory that holds four copies of value.
func constant(name string, value uint64) operand.Mem {
	if _, ok := constants[name]; !ok {
		constants[name] = GLOBL(name, RODATA|NOPTR)
		for i := range 4 {
			DATA(8*i, operand.U64(value))
		}
	}
	return constants[name]
}

// eachByte returns a word of eight copies of c.
func eachByte(c byte) uint64 { return uint64(c) * 0x0101010101010101 }

// repeat runs body for an index that rises by step while it is below count, a
// multiple of step. It starts at index's present value.
func repeat(name string, index, count reg.Register, step uint8, body func()) {
	JMP(operand.LabelRef(name + "_test"))
	Label(name)
	body()
	ADDQ(operand.U8(step), index)
	Label(name + "_test")
	CMPQ(index, count)
	JB(operand.LabelRef(name))
}

func zero() reg.GPVirtual {
	r := GP64()
	XORQ(r, r)
	return r
}

func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// element addresses the entry that is ahead entries after list[index].
func element(list, index reg.Register, size uint8, ahead int) operand.Mem {
	return operand.Mem{Base: list, Index: index, Scale: size, Disp: ahead * int(size)}
}

func load(from operand.Mem) reg.VecVirtual {
	v := YMM()
	VMOVDQU(from, v)
	return v
}
