package job_test

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/onesort/onesort/job"
)

// A table is random data, and the file that encoding/csv writes of it.
type table struct {
	names     []string
	numeric   []bool
	rows      [][]string
	separator rune
	hasHeader bool
	file      string
}

func randomTable(random *rand.Rand) table {
	words := []string{"mug", "Red cap", "5", "A1", "été", " "}
	marks := []string{`"`, `""`, ",", ";", "\t", "\n", "\n\n", "|", `\`, `\"`, "#", ",7\n", "\t42\t"}
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	t := table{separator: []rune(",;\t")[random.IntN(3)], hasHeader: random.IntN(3) > 0}
	names := []string{"goods_id", "clicks", "title", "Unit price", "note, if any", "stock"}
	random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	t.names = names[:2+random.IntN(4)]
	for range t.names {
		t.numeric = append(t.numeric, random.IntN(2) == 0)
	}
	t.rows = make([][]string, 1+random.IntN(1<<random.IntN(9)))
	firstMark, rarity := random.IntN(2)*random.IntN(len(t.rows)), 1+random.IntN(8)
	for i := range t.rows {
		for _, numeric := range t.numeric {
			field := strconv.Itoa(random.IntN(1 << random.IntN(24)))
			if !numeric {
				field = pick(words[:2])
				// Words above nothing but digits would be a header, so the second row is plain.
				for i >= firstMark && i != 1 && random.IntN(1+rarity) == 0 {
					field = pick([]string{field, ""}) + pick(marks) + pick(words) + pick(words[:2]) + pick([]string{"", "", pick(marks)})
				}
			}
			t.rows[i] = append(t.rows[i], field)
		}
	}

	var file strings.Builder
	w := csv.NewWriter(&file)
	w.Comma, w.UseCRLF = t.separator, random.IntN(2) == 0
	if t.hasHeader {
		padding := make([]string, random.IntN(2)*(len(t.names)-1))
		for range random.IntN(2) * random.IntN(4) {
			_ = w.Write(append([]string{pick([]string{"Goods report", "Week 1 of 2027", "Sales, by day", "# exported"})}, padding...))
		}
		_ = w.Write(t.names)
	}
	_ = w.WriteAll(t.rows) // a strings.Builder takes everything
	t.file = file.String()
	return t
}

// sorted returns the rows in the order of one column.
func (t table) sorted(key int) [][]string {
	return slices.SortedStableFunc(slices.Values(t.rows), func(a, b []string) int {
		if t.numeric[key] {
			return cmp.Or(len(a[key])-len(b[key]), strings.Compare(a[key], b[key]))
		}
		return strings.Compare(a[key], b[key])
	})
}

var lineWithNoTab = regexp.MustCompile(`(?m)^[^\t\r\n]+\r?$`)

// TestTablesFromEncodingCSV asks for every column of random tables. A job may
// refuse a table, but it may never give other rows.
func TestTablesFromEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 1))
	var tried, refused [2]int // by number and by name
	for range 2000 {
		table := randomTable(random)
		key, byName := random.IntN(len(table.names)), random.IntN(3)%2
		if !table.hasHeader {
			byName = 0
		}
		var output strings.Builder
		j := job.Job{
			Stdin: strings.NewReader(table.file), Stdout: &output, OutputFormat: "csv",
			Keys: []string{table.names[key]}, Columns: table.names, Workers: 2, SplitSize: 16 << random.IntN(8),
		}
		if byName == 0 {
			j.Keys, j.Columns = []string{strconv.Itoa(key + 1)}, nil
			for column := range table.names {
				j.Columns = append(j.Columns, strconv.Itoa(column+1))
			}
		}
		if !table.numeric[key] {
			j.Keys[0] += ":text"
		}
		// A file with a tab in every line may be Hadoop's own input, which is read as it stands.
		if byName == 0 && (table.separator == '\t' || !lineWithNoTab.MatchString(table.file)) {
			j.Separator, j.Quotes, j.Header = string(table.separator), "csv", &table.hasHeader
		}

		tried[byName]++
		if _, err := j.Run(t.Context()); err != nil {
			if refused[byName]++; byName == 1 {
				t.Logf("refused %.100q: %v", table.file, err)
			}
			continue
		}
		got, err := csv.NewReader(strings.NewReader(output.String())).ReadAll()
		want := table.sorted(key)
		if table.hasHeader {
			want = slices.Insert(want, 0, table.names)
		}
		if err != nil || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			t.Errorf("key %s of %.300q:\ngot  %.40q, %v\nwant %.40q", j.Keys[0], table.file, got[:min(len(got), 3)], err, want[:min(len(want), 3)])
		}
	}
	t.Logf("refused %d of %d tables with a key by number, and %d of %d by name", refused[0], tried[0], refused[1], tried[1])
	if 100*refused[1] >= tried[1] || 2*refused[0] >= tried[0] {
		t.Error("too many tables were refused")
	}
}
