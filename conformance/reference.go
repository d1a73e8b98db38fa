package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
)

// This file is the job written as plainly as possible. It takes the job's
// settings from package job and none of its code, nor any engine's.

// A pair is an input record. An int key is in its plain decimal form.
type pair struct{ key, value string }

// A row is a line of output, with its line end, and the key that placed it.
type row struct{ key, text string }

// referenceRows returns the job's whole output, before it is cut into parts.
// Values are gathered under their keys, so ties cannot leave input order.
func referenceRows(pairs []pair, j job.Job) ([]row, error) {
	values := map[string][]string{}
	for _, p := range pairs {
		values[p.key] = append(values[p.key], p.value)
	}
	var rows []row
	for _, key := range referenceOrder(slices.Collect(maps.Keys(values)), j) {
		reduced, err := referenceReduce(values[key], j.Reduce)
		if err != nil {
			return nil, err
		}
		for _, value := range reduced {
			if !j.KeepLine {
				value = key + cmp.Or(j.OutputSeparator, "\t") + value
			}
			rows = append(rows, row{key, value + "\n"})
		}
	}
	if j.Limit != nil && *j.Limit < int64(len(rows)) {
		rows = rows[:*j.Limit]
	}
	return rows, nil
}

func referenceOrder(keys []string, j job.Job) []string {
	if j.KeyType == engines.Text {
		slices.Sort(keys)
	} else {
		numbers := make([]int64, len(keys))
		for i, key := range keys {
			numbers[i], _ = strconv.ParseInt(key, 10, 64) // a pair's key is valid
		}
		slices.Sort(numbers)
		for i, n := range numbers {
			keys[i] = strconv.FormatInt(n, 10)
		}
	}
	if j.Reverse {
		slices.Reverse(keys)
	}
	return keys
}

func referenceReduce(values []string, reducer *job.Reducer) ([]string, error) {
	switch reducer {
	case job.Count:
		return []string{strconv.Itoa(len(values))}, nil
	case job.Unique:
		return values[:1], nil
	case job.Sum:
		var total, n big.Int
		for _, value := range values {
			if _, ok := n.SetString(value, 10); !ok {
				return nil, fmt.Errorf("cannot add %q", value)
			}
			total.Add(&total, &n)
		}
		if !total.IsInt64() {
			return nil, errors.New("a sum is beyond int64")
		}
		return []string{total.String()}, nil
	}
	return values, nil
}

// referencePart returns the part that Hadoop's HashPartitioner gives a key.
func referencePart(key string, j job.Job) int {
	hash := int32(1)
	if j.KeyType == engines.Text {
		for _, b := range []byte(key) {
			hash = 31*hash + int32(int8(b))
		}
	} else {
		n, _ := strconv.ParseInt(key, 10, 64) // a pair's key is valid
		if hash = int32(n); int64(hash) != n {
			hash ^= int32(n >> 32)
		}
	}
	return int(hash&0x7fffffff) % max(j.Partitions, 1)
}

// pairs reads the case's input, which must be plain: tabs, line feeds and
// numbered columns.
func (c *jobCase) pairs() ([]pair, error) {
	files, split := c.files, c.splitPlain
	if c.clean != nil {
		files, split = []file{{"clean", *c.clean}}, splitClean
	}
	var pairs []pair
	for _, f := range files {
		for line := range strings.Lines(f.data) {
			p, ok := split(strings.TrimSuffix(line, "\n"))
			if ok && c.job.KeyType == engines.Int {
				n, err := strconv.ParseInt(p.key, 10, 64)
				p.key, ok = strconv.FormatInt(n, 10), err == nil
			}
			if !ok {
				return nil, fmt.Errorf("%s: %.40q is no plain row; give the case a clean section", f.name, line)
			}
			pairs = append(pairs, p)
		}
	}
	return pairs, nil
}

func splitClean(line string) (pair, bool) {
	tab := strings.LastIndexByte(line, '\t')
	return pair{line[tab+1:], line[:max(tab, 0)]}, tab >= 0
}

func (c *jobCase) splitPlain(line string) (p pair, ok bool) {
	fields := strings.Split(line, "\t")
	column := func(number string) (string, bool) {
		n, err := strconv.Atoi(number)
		if err != nil || n < 1 || n > len(fields) {
			return "", false
		}
		return fields[n-1], true
	}
	if p.key, ok = column(cmp.Or(c.job.Key, "2")); !ok {
		return p, false
	}
	switch {
	case c.job.KeepLine || c.job.Reduce == job.Count:
		p.value = line
	case c.job.Key == "1":
		p.value, ok = column(cmp.Or(c.job.Value, "2"))
	default:
		p.value, ok = column(cmp.Or(c.job.Value, "1"))
	}
	return p, ok
}
