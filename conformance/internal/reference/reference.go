// Package reference is the job written as plainly as possible, to judge the
// real one by. It takes its settings from package job, and none of the code
// that reads, compares, adds or writes: the standard library does all that.
//
// It is meant for good input. It returns an error for much that is not, but it
// does not say which inputs a job must refuse.
package reference

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/onesort/onesort/job"
)

// A Row is a row of output.
type Row struct {
	Text string // with its line end
	Key  string // the same for rows that tie
	Part int    // with hash partitions
}

// A group is the records whose keys are all equal, in input order. As records
// are gathered and only groups are sorted, ties cannot leave that order.
type group struct {
	id      string
	keys    []value
	records []Record
	result  *big.Rat // the count or sum
}

// Output returns the header of j's output, which may be empty, and its rows
// before they are cut into parts.
func Output(t Table, j job.Job) (header string, rows []Row, err error) {
	p, err := newPlan(t, j)
	if err != nil {
		return "", nil, err
	}
	groups, err := p.gather()
	if err != nil {
		return "", nil, err
	}
	slices.SortFunc(groups, p.compare)

	taken := map[string]int64{} // for each value of --per
	for _, g := range groups {
		per := ""
		if j.Per != "" {
			per = g.keys[0].String()
		}
		for i, r := range g.records {
			if j.Reduce != nil && i > 0 || j.Limit != nil && taken[per] == *j.Limit {
				break
			}
			text, err := p.write(r, g.result)
			if err != nil {
				return "", nil, err
			}
			rows = append(rows, Row{text + "\n", g.id, hash(g.keys[0]) % max(j.Partitions, 1)})
			taken[per]++
		}
	}
	header, err = p.header()
	return header, rows, err
}

// A plan is a job with its columns found in a table.
type plan struct {
	job.Job
	table   Table
	keys    []key // the one of --per first
	value   int   // a column, or none
	columns []int
	csv     bool
}

const (
	wholeRow = -1
	none     = -2
)

func newPlan(t Table, j job.Job) (*plan, error) {
	p := &plan{Job: j, table: t, value: none}
	p.csv = j.OutputFormat == "csv" || j.OutputFormat == "" && regexp.MustCompile(`(?i)\.csv(\.gz|\.zst)?$`).MatchString(j.Output)
	specs := j.KeyList()
	if len(specs) == 0 {
		specs = []string{"2"}
	}
	if j.Per != "" {
		specs = append([]string{j.Per}, specs...)
	}
	for i, spec := range specs {
		k, err := p.findKey(spec)
		if err != nil {
			return nil, err
		}
		if j.Reverse && !j.Rank && (i > 0 || j.Per == "") {
			k.falling = !k.falling
		}
		p.keys = append(p.keys, k)
		p.KeepLine = p.KeepLine || k.column == wholeRow && j.Reduce != job.Count
	}
	for _, name := range j.Columns {
		column, err := t.column(name)
		if err != nil {
			return nil, err
		}
		p.columns = append(p.columns, column)
	}
	if j.Value != "" {
		var err error
		p.value, err = t.column(j.Value)
		return p, err
	}
	for column := range t.width() {
		if !slices.ContainsFunc(p.keys, func(k key) bool { return k.column == column }) {
			p.value = column
			break
		}
	}
	return p, nil
}

func (p *plan) adds() bool { return p.Reduce == job.Count || p.Reduce == job.Sum }

func (p *plan) gather() ([]*group, error) {
	var groups []*group
	byID := map[string]*group{}
	for _, r := range p.table.Records {
		keys, term, err := p.read(r)
		if errors.Is(err, errMissing) && p.Missing == job.MissingSkip {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("%.40q: %w", r.Text, err)
		}
		id := keys[0].String()
		if len(keys) > 1 {
			id = fmt.Sprintf("%q", keys)
		}
		g := byID[id]
		if g == nil {
			g = &group{id: id, keys: keys, result: new(big.Rat)}
			groups, byID[id] = append(groups, g), g
		}
		if g.records = append(g.records, r); term != nil {
			g.result.Add(g.result, term)
		}
	}
	return groups, nil
}

// read returns a record's keys, and what it adds to a count or sum.
func (p *plan) read(r Record) (keys []value, term *big.Rat, err error) {
	for _, k := range p.keys {
		v, err := p.readKey(k, r)
		if err != nil {
			return nil, nil, err
		}
		keys = append(keys, v)
	}
	switch p.Reduce {
	case job.Count:
		term = big.NewRat(1, 1)
	case job.Sum:
		var text string
		if text, err = r.field(p.value); err == nil && !isMissing(text) {
			term, err = readNumber(text, p.Thousands)
		} else if err == nil && p.Missing != job.MissingZero {
			err = errMissing
		}
	}
	return keys, term, err
}

func (p *plan) compare(a, b *group) int {
	for i, k := range p.keys {
		if p.Rank && i == p.perColumns() {
			order := a.result.Cmp(b.result)
			if p.Reverse {
				order = -order
			}
			if order != 0 {
				return order
			}
		}
		if order := p.compareKeys(k, a.keys[i], b.keys[i]); order != 0 {
			return order
		}
	}
	return 0
}

func (p *plan) perColumns() int { return min(len(p.Per), 1) }

// write returns the output row of a record, or of the group that it is the first of.
func (p *plan) write(r Record, result *big.Rat) (string, error) {
	if p.KeepLine {
		return r.Text, nil
	}
	decimals, _ := result.FloatPrec()
	return p.arrange(r, result.FloatString(decimals), func(k key, text string) string {
		if k.kind != "text" && isMissing(text) && p.Missing == job.MissingZero {
			return "0"
		} else if k.kind == "int" && !isMissing(text) {
			v, _ := p.readKey(k, r) // it was read before
			return v.String()
		}
		return text
	})
}

func (p *plan) header() (text string, err error) {
	head := p.table.Header
	switch {
	case head == nil:
	case p.KeepLine:
		text = head.Text + "\n"
	case p.csv || p.columns != nil:
		result := "count"
		if p.Reduce == job.Sum {
			result = "sum_" + head.Fields[p.value]
		}
		text, err = p.arrange(*head, result, func(_ key, name string) string { return name })
		text += "\n"
	}
	if p.csv && p.table.BOM {
		text = "\ufeff" + text
	}
	return text, err
}

// arrange chooses a row's fields and joins them.
func (p *plan) arrange(r Record, result string, showKey func(key, string) string) (string, error) {
	var fields []string
	columns := p.columns
	if columns == nil {
		for _, k := range p.keys {
			text, _ := r.field(k.column) // it was read before
			fields = append(fields, showKey(k, text))
		}
		switch {
		case p.Rank:
			fields = slices.Insert(fields, p.perColumns(), result)
		case p.adds():
			fields = append(fields, result)
		case p.value != none:
			columns = []int{p.value}
		}
	}
	for _, column := range columns {
		text, err := r.field(column)
		if err != nil {
			return "", fmt.Errorf("%.40q: %w", r.Text, err)
		}
		fields = append(fields, text)
	}
	if !p.csv {
		return strings.Join(fields, cmp.Or(p.OutputSeparator, "\t")), nil
	}
	// A csv.Writer would also quote a field for a space at its start, which RFC 4180 does not ask.
	for i, text := range fields {
		if strings.ContainsAny(text, ",\"\r\n") || len(fields) == 1 && text == "" {
			fields[i] = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
	}
	return strings.Join(fields, ","), nil
}

// hash is what Hadoop's HashPartitioner makes of an int or text key.
func hash(v value) int {
	h := int32(1)
	for _, b := range []byte(v.text) {
		h = 31*h + int32(int8(b))
	}
	if v.number != nil {
		n := v.number.Num().Int64()
		if h = int32(n); int64(h) != n {
			h ^= int32(n >> 32)
		}
	}
	return int(h & 0x7fffffff)
}
