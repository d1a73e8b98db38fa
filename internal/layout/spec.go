// Package layout decides which fields of an input row make a record, and what
// text makes an output row.
//
// A record has one of three shapes:
//
//   - A pair is a plain key and one field. Nothing is copied.
//   - Without a count or a sum, any other record's value is its finished row.
//   - With a count or a sum, the value is a term, which is empty for one counted
//     row. Each key that cannot be decoded adds a tab and its text to it. That
//     part is the label. [Layout.Finish] makes rows of the reduced records.
package layout

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/keys"
	"github.com/onesort/onesort/internal/message"
)

// The kinds of reducer.
const (
	Count  = "count"
	Sum    = "sum"
	Unique = "unique"
	Custom = "custom" // a user's function
)

// The output formats.
const (
	TSV = "tsv"
	CSV = "csv"
)

// A Spec is what the user has said about columns and output rows.
type Spec struct {
	Keys    []string // each COL[:TYPE][:desc]; none means column 2
	Per     string
	Type    string // of keys that state none
	Value   string
	Columns []string

	Reverse, KeepLine, Rank, Merge bool

	Reduce string
	Mapped bool // records pass through a user's function
	Hashed bool // rows are partitioned by the hash of their key

	Missing, Thousands, DateOrder string

	OutputFormat    string
	OutputSeparator string // "" for that of the format

	Form form.Options

	// Replaces, if not nil, says whether the output will replace an input file.
	Replaces func(file string) bool

	// LongestCopy, if not 0, limits the bytes of one row's fields that may be
	// copied to build its key and its output row.
	LongestCopy int

	Notice  func(message string)
	Printer message.Printer
}

// wholeRow is the place of column 0. The others are counted from zero.
const wholeRow = -1

// place returns where a column lies that is given by its number.
func place(column string) (int, bool) {
	n, err := strconv.Atoi(column)
	return n - 1, err == nil
}

// A givenKey is a key as the user gave it. What its text means may depend on a header.
type givenKey struct {
	role     keys.Role
	meanings []keys.Key
}

// plainest is the meaning with every suffix read.
func (g givenKey) plainest() keys.Key { return g.meanings[len(g.meanings)-1] }

// keys returns the --per key, if there is one, and then the others. Each has the
// direction that it is sorted in, and its type if that needs no sample.
func (s Spec) keys() []givenKey {
	var all []givenKey
	add := func(role keys.Role, text string, turn bool) {
		meanings := keys.Parse(text)
		last := meanings[len(meanings)-1]
		at, byNumber := place(last.Column)
		if byNumber {
			meanings = []keys.Key{last}
		}
		for i := range meanings {
			key := &meanings[i]
			switch key.Desc = key.Desc != turn; {
			case !byNumber:
				key.Type = cmp.Or(key.Type, s.Type)
			case at == wholeRow:
				key.Type = cmp.Or(key.Type, keys.Text)
			default:
				key.Type = cmp.Or(key.Type, s.Type, keys.Int)
			}
		}
		all = append(all, givenKey{role, meanings})
	}
	if s.Per != "" {
		add(keys.RolePer, s.Per, false)
	}
	if len(s.Keys) == 0 {
		add(keys.RoleKey, "2", s.Reverse && !s.Rank)
	}
	for _, text := range s.Keys {
		add(keys.RoleKey, text, s.Reverse && !s.Rank)
	}
	return all
}

// KeepsLine says whether the output's rows are the input's, as column 0 implies.
func (s Spec) KeepsLine() bool {
	return s.KeepLine || s.Reduce != Count && slices.ContainsFunc(s.keys(), func(g givenKey) bool {
		at, byNumber := place(g.plainest().Column)
		return byNumber && at == wholeRow
	})
}

// totals says whether an output row holds a count or a sum.
func (s Spec) totals() bool { return s.Reduce == Count || s.Reduce == Sum }

// choosesColumns says whether any column that is left out was left out on
// purpose. It is for a layout's spec, whose KeepLine is set if it is implied.
func (s Spec) choosesColumns() bool {
	return s.KeepLine || s.Value != "" || len(s.Columns) > 0 || s.Reduce != ""
}

// takesValue says whether records are made of a value column, if there is one.
func (s Spec) takesValue() bool {
	return !s.KeepsLine() && len(s.Columns) == 0 && (s.Reduce != Count || s.Mapped)
}

func (s Spec) keyOptions() keys.Options {
	return keys.Options{Thousands: s.Thousands, DateOrder: s.DateOrder, Missing: s.Missing, Printer: s.Printer}
}

// FormOptions returns s.Form, with what the columns say about a file's form.
func (s Spec) FormOptions() form.Options {
	options := s.Form
	options.Thousands, options.Printer, options.Names = s.Thousands, s.Printer, nil
	for _, key := range s.keys() {
		options.NoSpaces = options.NoSpaces || key.plainest().Type == keys.Text
		if _, byNumber := place(key.plainest().Column); !byNumber {
			var spellings []string
			for _, meaning := range key.meanings {
				spellings = append(spellings, meaning.Column)
			}
			options.Names = append(options.Names, spellings)
		}
	}
	for _, column := range append([]string{s.Value}, s.Columns...) {
		if _, byNumber := place(column); !byNumber && column != "" {
			options.Names = append(options.Names, []string{column})
		}
	}
	return options
}

// Copies returns how often a field may be copied into keys, or into output
// rows. A batch, with its text, its columns and what a builder appends, takes at
// most 10 + 4 × Copies times the size of the text.
func (s Spec) Copies() int {
	given := s.keys()
	if key := given[0].plainest(); len(given) == 1 && key.Type != "" && len(s.Columns) == 0 && s.OutputFormat != CSV &&
		keys.NewTuple([]*keys.Column{{Key: key, Options: s.keyOptions()}}).Plain() {
		return 0
	}
	most, uses := 1, map[[2]string]int{}
	use := func(list, column string) {
		id := [2]string{list, strings.ToLower(column)}
		uses[id]++
		most = max(most, uses[id])
	}
	for _, key := range given {
		use("keys", key.plainest().Column)
	}
	for _, column := range s.Columns {
		use("columns", column)
	}
	return most
}
