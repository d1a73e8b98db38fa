package conformance

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/onesort/onesort/gen"
)

// A recipe makes input too large to write down, the same on every machine.
type recipe struct {
	rows         int
	keys, values string // names of distributions
	shape        string // or a shape of package gen
	table        string // or "catalog", in the case's form
	seed         int
	pieces       int // if above 0, the rows go to this many files in a folder
}

// A pair is a record as text. An int key is in its plain decimal form.
type pair struct{ key, value string }

// parseRecipe reads words such as "rows=50000 keys=hot".
func parseRecipe(text string) (*recipe, error) {
	var r recipe
	names := map[string]*string{"keys": &r.keys, "values": &r.values, "shape": &r.shape, "table": &r.table}
	numbers := map[string]*int{"rows": &r.rows, "seed": &r.seed, "files": &r.pieces}
	for word := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(word, "=")
		n, err := strconv.ParseUint(value, 10, 31)
		switch {
		case names[name] != nil:
			*names[name] = value
		case numbers[name] != nil && err == nil:
			*numbers[name] = int(n)
		default:
			return nil, fmt.Errorf("generate: cannot read %q", word)
		}
	}
	switch {
	case r.table == "catalog":
	case r.shape != "":
		return &r, r.spec().Validate()
	case r.keyDistribution() == nil:
		return nil, fmt.Errorf("generate: no keys are called %q", r.keys)
	case r.valueDistribution() == nil:
		return nil, fmt.Errorf("generate: no values are called %q", r.values)
	}
	return &r, nil
}

func (r recipe) spec() gen.Spec {
	return gen.Spec{Shape: r.shape, Rows: int64(r.rows), Seed: uint64(r.seed)}
}

func (r recipe) keyDistribution() distribution {
	if key := intKeys()[r.keys]; key != nil {
		return func(r *rand.Rand, i, n int) string { return strconv.FormatInt(key(r, i, n), 10) }
	}
	return textKeys()[r.keys]
}

func (r recipe) valueDistribution() distribution { return values()[cmp.Or(r.values, "numbered")] }

func (r recipe) pairs() []pair {
	random := rand.New(rand.NewPCG(uint64(r.seed), uint64(r.rows)))
	key, value := r.keyDistribution(), r.valueDistribution()
	pairs := make([]pair, r.rows)
	for i := range pairs {
		pairs[i] = pair{key(random, i, r.rows), value(random, i, r.rows)}
	}
	return pairs
}

// text returns the rows, and the header that each file must start with.
func (r recipe) text(comma rune) (header string, rows []string, err error) {
	switch {
	case r.table != "":
		header, rows = r.catalog(comma)
	case r.shape != "":
		data, err := r.spec().Bytes()
		return "", lines(string(data)), err
	default:
		for _, p := range r.pairs() {
			rows = append(rows, p.value+"\t"+p.key+"\n")
		}
	}
	return header, rows, nil
}

// files returns the file "input", or files of growing size in the folder "in".
func (r recipe) files(comma rune) ([]file, error) {
	header, rows, err := r.text(comma)
	if err != nil || r.pieces == 0 {
		return []file{{"input", header + strings.Join(rows, "")}}, err
	}
	files := make([]file, r.pieces)
	start := func(i int) int { return int(int64(len(rows)) * int64(i*i) / int64(r.pieces*r.pieces)) }
	for i := range files {
		files[i] = file{fmt.Sprintf("in/%05d.tsv", i), header + strings.Join(rows[start(i):start(i+1)], "")}
	}
	return files, nil
}
