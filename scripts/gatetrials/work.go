// Package gatetrials is the code that run.py changes, to measure how often
// "onesort gate" is right.
package gatetrials

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"
)

// planted gives the steps of extra work for each benchmark. The trials edit it.
var planted = map[string]int{}

// Planted returns a function that does the extra work of a benchmark.
func Planted(benchmark string) func() uint64 {
	steps := planted[benchmark]
	return func() uint64 { return spin(steps) }
}

// spin is a chain of multiplications, which takes the same time in any layout.
//
//go:noinline
func spin(steps int) uint64 {
	x := uint64(steps)
	for range steps {
		x = x*x + 1
	}
	return x
}

func decode(text []byte) (value any) {
	_ = json.Unmarshal(text, &value)
	return value
}

func countWords(text string) map[string]int {
	counts := map[string]int{}
	for word := range strings.FieldsSeq(text) {
		counts[word]++
	}
	return counts
}

func sortCopy(scratch, numbers []int) {
	copy(scratch, numbers)
	slices.Sort(scratch)
}

func spinInParallel(steps int) {
	var group sync.WaitGroup
	var results [8]uint64
	for i := range results {
		group.Go(func() { results[i] = spin(steps) })
	}
	group.Wait()
}

func poll() { time.Sleep(2 * time.Millisecond) }
