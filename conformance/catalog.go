package conformance

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// A catalogColumn is a column of a generated table. Its values repeat, and
// equal ones are spelled in several ways.
type catalogColumn struct {
	name  string
	field func(r *rand.Rand, row int) string
}

func catalogColumns() []catalogColumn {
	price := func(r *rand.Rand, _ int) string {
		cents := oneOf(r, r.IntN(30)*50, r.IntN(200_000))
		return oneOf(r, "", "", "", "-") + oneOf(r,
			fmt.Sprintf("%d.%02d", cents/100, cents%100), fmt.Sprintf("%d.%02d00", cents/100, cents%100),
			strconv.Itoa(cents/100), fmt.Sprintf("%de-2", cents))
	}
	clicks := func(r *rand.Rand, _ int) string {
		return fmt.Sprintf(oneOf(r, "%d", "%d", "%d", "%d.0", "%03d", "%+d"), r.IntN(1<<r.IntN(12))-2)
	}
	moment := func(r *rand.Rand, _ int) string {
		t := time.Date(oneOf(r, 1500, 1969, 2027, 2027, 2500), 2, 27+r.IntN(3), r.IntN(3)*11, 0, 0, r.IntN(2)*r.IntN(3)*1_000_001, time.UTC)
		if r.IntN(2) == 0 {
			return t.In(time.FixedZone("", oneOf(r, 0, 8*3600, -5400))).Format(time.RFC3339Nano)
		}
		return t.Format(oneOf(r, time.DateOnly, time.DateTime, "2006/01/02 15:04", "2 Jan 2006", "02/Jan/2006:15:04:05 -0700"))
	}
	orMissing := func(field func(*rand.Rand, int) string) func(*rand.Rand, int) string {
		return func(r *rand.Rand, row int) string {
			if row%5 == 3 {
				return oneOf(r, "", "NULL", "N/A")
			}
			return field(r, row)
		}
	}
	return []catalogColumn{
		{"id", func(_ *rand.Rand, row int) string { return strconv.Itoa(1_000_000 + row*7919%9_000_000) }},
		// One brand is a prefix of another, with the bytes after it that a joined key might use as marks.
		{"brand", func(r *rand.Rand, _ int) string {
			return oneOf(r, "Acme", "Acme", "Acme Ltd", "Acme\x01", "Acm", "acme", "Zeta", "商品", "NULL", "")
		}},
		{"title", func(r *rand.Rand, _ int) string {
			return "Mug" + spell(r, r.IntN(4), []string{"s", ", large", ` 12"`, "\n", "\n7,8", ";", "\t", " "})
		}},
		{"clicks", clicks},
		{"price", price},
		{"added", moment},
		{"day", func(r *rand.Rand, _ int) string {
			return time.Date(2027, 1, 1+r.IntN(90), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		}},
		// These differ past the digits of a float64 and of an int64.
		{"balance", func(r *rand.Rand, _ int) string {
			return oneOf(r, "", "-") + oneOf(r, "0", "12345678901234567890") + "." + spell(r, 9, []string{"0", "0", "0", "9"}) + "1"
		}},
		{"stock", orMissing(clicks)},
		{"discount", orMissing(price)},
		{"sold", orMissing(moment)},
	}
}

// catalog returns the header and the rows of a shop's catalog, as RFC 4180 text.
func (r recipe) catalog(comma rune) (header string, rows []string) {
	random, columns := rand.New(rand.NewPCG(uint64(r.seed), uint64(r.rows))), catalogColumns()
	var text strings.Builder
	w := csv.NewWriter(&text)
	w.Comma = comma
	row := func(field func(catalogColumn) string) string {
		fields := make([]string, len(columns))
		for i, c := range columns {
			fields[i] = field(c)
		}
		text.Reset()
		_ = w.WriteAll([][]string{fields}) // a Builder cannot fail
		return text.String()
	}
	for i := range r.rows {
		rows = append(rows, row(func(c catalogColumn) string { return c.field(random, i) }))
	}
	return row(func(c catalogColumn) string { return c.name }), rows
}
