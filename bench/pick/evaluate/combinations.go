package main

import "fmt"

// The two halves of the evaluation. Tune pick on the first alone.
const (
	tuning  = "tuning"
	heldOut = "held-out"
)

const million = 1_000_000

// A combination is a data set and the limits to sort it under.
type combination struct {
	half   string
	shape  string
	rows   int64
	memory string
	text   bool  // sort by the id
	sample int64 // if not 0, pick sees a file of so many rows, and --rows
}

// The halves share no shape and no seed.
var combinations = []combination{
	{half: tuning, shape: "zipf", rows: 1000, memory: "1G"},
	{half: tuning, shape: "zipf", rows: million, memory: "32M"},
	{half: tuning, shape: "zipf", rows: million, memory: "1G"},
	{half: tuning, shape: "zipf", rows: 20 * million, memory: "32M"},
	{half: tuning, shape: "zipf", rows: 20 * million, memory: "128M"},
	{half: tuning, shape: "zipf", rows: 20 * million, memory: "4G"},
	{half: tuning, shape: "zipf", rows: 80 * million, memory: "256M", sample: 4 * million},
	{half: tuning, shape: "uniform", rows: 100_000, memory: "64M"},
	{half: tuning, shape: "uniform", rows: 5 * million, memory: "256M"},
	{half: tuning, shape: "uniform", rows: 20 * million, memory: "64M"},
	{half: tuning, shape: "uniform", rows: 20 * million, memory: "256M"},
	{half: tuning, shape: "uniform", rows: 20 * million, memory: "1G"},
	{half: tuning, shape: "sku", rows: 8 * million, memory: "64M"},
	{half: tuning, shape: "sku", rows: 8 * million, memory: "1G"},
	{half: tuning, shape: "sku", rows: 8 * million, memory: "128M", text: true},
	{half: tuning, shape: "sku", rows: 2 * million, memory: "1G", text: true},

	{half: heldOut, shape: "few", rows: 5000, memory: "32M"},
	{half: heldOut, shape: "few", rows: 30 * million, memory: "96M"},
	{half: heldOut, shape: "equal", rows: 10 * million, memory: "512M"},
	{half: heldOut, shape: "sorted", rows: 15 * million, memory: "48M"},
	{half: heldOut, shape: "reversed", rows: 15 * million, memory: "2G"},
	{half: heldOut, shape: "nearly-sorted", rows: 300_000, memory: "512M"},
	{half: heldOut, shape: "hot", rows: 12 * million, memory: "192M"},
	{half: heldOut, shape: "hot", rows: 50 * million, memory: "384M", sample: 3 * million},
	{half: heldOut, shape: "int64", rows: 10 * million, memory: "96M"},
	{half: heldOut, shape: "clustered", rows: 6 * million, memory: "2G"},
	{half: heldOut, shape: "drift", rows: 25 * million, memory: "192M"},
	{half: heldOut, shape: "wide", rows: 2 * million, memory: "48M"},
	{half: heldOut, shape: "wide", rows: 2 * million, memory: "768M"},
	{half: heldOut, shape: "url", rows: 4 * million, memory: "512M"},
	{half: heldOut, shape: "url", rows: 4 * million, memory: "96M", text: true},
	{half: heldOut, shape: "chinese", rows: 3 * million, memory: "512M", text: true},
}

func (c combination) name() string {
	name := fmt.Sprintf("%s/%s/rows=%d/memory=%s", c.half, c.shape, c.rows, c.memory)
	if c.text {
		name += "/text"
	}
	if c.sample > 0 {
		name += fmt.Sprintf("/sample=%d", c.sample)
	}
	return name
}

func (c combination) seed() uint64 {
	if c.half == heldOut {
		return 2
	}
	return 1
}

func (c combination) flags() []string {
	if c.text {
		return []string{"--memory", c.memory, "--key", "1", "--key-type", "text"}
	}
	return []string{"--memory", c.memory}
}
