package reference

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/onesort/onesort/job"
)

// A key is one column to sort by.
type key struct {
	column    int
	kind      string // "int", "number", "time" or "text"
	falling   bool
	dateOrder string
}

// A value is a key's field, as it is compared.
type value struct {
	text    string
	number  *big.Rat // of any key but text; a time's is in seconds
	missing bool
}

// String is the same for equal values, and only for those.
func (v value) String() string {
	if v.number != nil {
		return v.number.RatString()
	}
	return v.text
}

var keySpec = regexp.MustCompile(`^(.*?)(?::(int|number|time|text))?(:desc)?$`)

func (p *plan) findKey(spec string) (k key, err error) {
	name := spec
	if p.table.named(spec) < 0 {
		parts := keySpec.FindStringSubmatch(spec)
		name, k.kind, k.falling = parts[1], parts[2], parts[3] != ""
	}
	if k.column, err = p.table.column(name); err != nil {
		return k, err
	}
	var fields []string
	for _, r := range p.table.Records {
		if text, err := r.field(k.column); err == nil && !isMissing(text) {
			fields = append(fields, text)
		}
	}
	fits := func(text string) bool { _, err := p.parse(k, text); return err == nil }
	fitsAll := func() bool { return !slices.ContainsFunc(fields, func(text string) bool { return !fits(text) }) }

	kinds := []string{"int", "number", "time", "text"}
	switch stated := cmp.Or(k.kind, p.DefaultType()); {
	case k.column == wholeRow:
		kinds = []string{"text"}
	case stated != "":
		kinds = []string{stated}
	case p.table.named(name) < 0:
		kinds = []string{"int"}
	}
	for _, k.kind = range kinds {
		for _, k.dateOrder = range []string{cmp.Or(p.DateOrder, "dmy"), cmp.Or(p.DateOrder, "mdy")} {
			if len(kinds) == 1 && k.kind != "time" || fitsAll() {
				return k, nil
			}
		}
	}
	return k, fmt.Errorf("the key %s is not a time", spec)
}

var errMissing = errors.New("a value is missing")

func isMissing(text string) bool {
	return slices.Contains([]string{"", `\N`, "NULL", "NAN", "NA", "N/A", "#N/A", "NONE"}, strings.ToUpper(strings.TrimSpace(text)))
}

func (p *plan) readKey(k key, r Record) (value, error) {
	text, err := r.field(k.column)
	switch {
	case err != nil:
		return value{}, err
	case k.kind == "text" || !isMissing(text):
		return p.parse(k, text)
	case p.Missing == job.MissingZero && k.kind != "time":
		return value{number: new(big.Rat)}, nil
	case p.Missing == job.MissingFirst || p.Missing == job.MissingLast:
		return value{missing: true}, nil
	}
	return value{}, errMissing
}

func (p *plan) parse(k key, text string) (v value, err error) {
	switch k.kind {
	case "text":
		v.text = text
	case "time":
		v.number, err = readTime(text, k.dateOrder)
	case "number":
		v.number, err = readNumber(text, p.Thousands)
	default:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return value{number: new(big.Rat).SetInt64(n)}, nil
		}
		v.number, err = readNumber(text, p.Thousands)
		if err == nil && (!v.number.IsInt() || !v.number.Num().IsInt64() || unit.MatchString(text)) {
			err = fmt.Errorf("%q is not an int", text)
		}
	}
	return v, err
}

func (p *plan) compareKeys(k key, a, b value) int {
	place := func(v value) int {
		if v.missing {
			return map[job.Missing]int{job.MissingFirst: -1, job.MissingLast: 1}[p.Missing]
		}
		return 0
	}
	if a.missing || b.missing {
		return place(a) - place(b)
	}
	if k.falling {
		a, b = b, a
	}
	switch {
	case k.kind == "text":
		return strings.Compare(a.text, b.text)
	case a.number.IsInt() && b.number.IsInt():
		return a.number.Num().Cmp(b.number.Num()) // much quicker
	}
	return a.number.Cmp(b.number)
}

var (
	unit    = regexp.MustCompile(` *[\p{Sc}%] *`)
	decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
)

func readNumber(text, thousands string) (*big.Rat, error) {
	plain := unit.ReplaceAllString(strings.TrimSpace(text), "")
	if thousands != "" && thousands != "none" {
		plain = strings.ReplaceAll(plain, thousands, "")
	}
	if plain = strings.Replace(plain, ",", ".", 1); !decimal.MatchString(plain) {
		return nil, fmt.Errorf("%q is not a number", text)
	}
	n, _ := new(big.Rat).SetString(plain)
	return n, nil
}

func timeLayouts(dateOrder string) []string {
	layouts := []string{"02/Jan/2006:15:04:05 -0700", "[02/Jan/2006:15:04:05 -0700]"}
	numeric := map[string]string{"dmy": "2/1/2006", "mdy": "1/2/2006"}[dateOrder]
	for _, date := range []string{"2006-01-02", "2006/01/02", numeric, "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		layouts = append(layouts, date)
		for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04"} { // a fraction may follow the seconds
			layouts = append(layouts, date+clock, date+clock+"Z07:00", date+clock+"Z0700")
		}
	}
	return layouts
}

var layoutsByOrder = map[string][]string{"dmy": timeLayouts("dmy"), "mdy": timeLayouts("mdy")}

func readTime(text, dateOrder string) (*big.Rat, error) {
	for _, layout := range layoutsByOrder[dateOrder] {
		if t, err := time.Parse(layout, text); err == nil {
			seconds := new(big.Rat).SetInt64(t.Unix())
			return seconds.Add(seconds, big.NewRat(int64(t.Nanosecond()), 1e9)), nil
		}
	}
	return nil, fmt.Errorf("%q is not a time", text)
}
