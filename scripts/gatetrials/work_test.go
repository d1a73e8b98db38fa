package gatetrials

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

var (
	numbers = rand.New(rand.NewPCG(1, 1)).Perm(20_000)
	words   = fmt.Sprint(numbers[:2000])
)

func loop(b *testing.B, work func()) {
	extra := Planted(b.Name())
	for b.Loop() {
		work()
		extra()
	}
}

func BenchmarkDecode(b *testing.B) {
	text := []byte("[" + strings.Repeat(`{"id":12345,"name":"mug","tags":["a","b"],"price":9.99},`, 50) + "null]")
	loop(b, func() { decode(text) })
}

func BenchmarkCount(b *testing.B) { loop(b, func() { countWords(words) }) }

func BenchmarkSortInts(b *testing.B) {
	scratch := make([]int, len(numbers))
	loop(b, func() { sortCopy(scratch, numbers) })
}

func BenchmarkMatch(b *testing.B) {
	pattern := regexp.MustCompile(`(1[0-4]|7)+[89]0* x`)
	loop(b, func() { pattern.MatchString(words) })
}

func BenchmarkHash(b *testing.B) {
	text := []byte(words)
	loop(b, func() { sha256.Sum256(text) })
}

func BenchmarkParallel(b *testing.B) { loop(b, func() { spinInParallel(200_000) }) }

func BenchmarkSleep(b *testing.B) { loop(b, poll) }

// BenchmarkSpin tells run.py how many steps make a slowdown of a given size.
func BenchmarkSpin(b *testing.B) { loop(b, func() { _ = spin(100_000) }) }
