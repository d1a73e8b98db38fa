package layout

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/rows"
)

const catalog = `id,title,brand,price,clicks
1,"Mug, large",acme,9.99,007
2,"TV 32""",zeta,100.00,30
3,Cap,acme,,30.0
4,Hat,zeta,9.990,5
`

func list(words string) []string { return strings.Fields(words) }

func TestOutput(t *testing.T) {
	const isNumber = "# a: column \"price\" is read as number\n"
	for name, c := range map[string]struct {
		spec  Spec
		files []string
		want  string
	}{
		"the plain job": {Spec{}, []string{"b\t010\na\t9\n"}, "9\ta\n10\tb\n"},
		"two keys, whole rows": {Spec{Keys: list("brand clicks:desc"), KeepLine: true}, nil, `# a: column "brand" is read as text
id,title,brand,price,clicks
3,Cap,acme,,30.0
1,"Mug, large",acme,9.99,007
2,"TV 32""",zeta,100.00,30
4,Hat,zeta,9.990,5
`},
		"-r turns every key": {Spec{Keys: list("3:text 5:desc"), Reverse: true, Value: "id"}, nil, "zeta\t5\t4\nzeta\t30\t2\nacme\t7\t1\nacme\t30\t3\n"},
		"-r does not turn --per": {Spec{Per: "brand:text", Keys: list("clicks"), Reverse: true, Columns: list("id clicks")}, nil,
			"id\tclicks\n3\t30.0\n1\t007\n--\n2\t30\n4\t5\n"},
		"columns left out": {Spec{Keys: list("clicks"), OutputFormat: CSV}, nil,
			"# a: columns left out: \"title\", \"brand\", \"price\" (see --keep-line and --columns)\nclicks,id\n5,4\n7,1\n30,2\n30,3\n"},
		"missing last, in csv": {Spec{Keys: list("price"), Reverse: true, Missing: "last", Thousands: "none", Columns: list("title price"), OutputFormat: CSV}, nil,
			isNumber + "title,price\n\"TV 32\"\"\",100.00\n\"Mug, large\",9.99\nHat,9.990\nCap,\n"},
		"equal numbers are one group": {Spec{Keys: list("price"), Missing: "first", Thousands: "none", Reduce: Count, OutputFormat: CSV}, nil,
			isNumber + "price,count\n,1\n9.99,2\n100.00,1\n"},
		"missing as zero":              {Spec{Keys: list("price"), Missing: "zero", Thousands: "none", Value: "id"}, nil, isNumber + "0\t3\n9.99\t1\n9.990\t4\n100.00\t2\n"},
		"missing ints keep their text": {Spec{Missing: "last", Reverse: true}, []string{"a\tNA\nb\t05\nc\t\nd\t7\n"}, "7\td\n5\tb\nNA\ta\n\tc\n"},
		"a ranking of sums within --per": {Spec{Per: "brand:text:desc", Keys: list("title:text"), Value: "price", Missing: "zero", Thousands: "none",
			Reduce: Sum, Rank: true, Reverse: true, OutputFormat: CSV}, nil,
			"brand,sum_price,title\nzeta,100,\"TV 32\"\"\"\nzeta,9.99,Hat\n--\nacme,9.99,\"Mug, large\"\nacme,0,Cap\n"},
		"equal counts by rising key": {Spec{Keys: list("clicks"), Reduce: Count, Rank: true, Reverse: true}, nil, "2\t30\n1\t5\n1\t7\n"},
		"a skipped term":             {Spec{Keys: list("brand:text"), Value: "price", Missing: "skip", Thousands: "none", Reduce: Sum}, nil, "acme\t9.99\nzeta\t109.99\n"},
		"bad rows in any column": {Spec{Keys: list("1 2:number"), Missing: "skip"}, []string{"1\tx\ta\ny\t2\tb\n\t3\tc\n4\t4.0\td\n\tz\te\n"},
			`# record 1: the key "x" is not a number (see --key)
# record 2: the key "y" is not an integer (see --key)
# record 5: the key "z" is not a number (see --key)
4	4.0	d
`},
		"keys may be all the columns": {Spec{Keys: list("2 1:text")}, []string{"b\t1\na\t1\n"}, "1\ta\n1\tb\n"},
		"column 0":                    {Spec{Keys: list("0")}, []string{"b\t1\na\t2\n"}, "a\t2\nb\t1\n"},
		"column 0, counted":           {Spec{Keys: list("0"), Reduce: Count}, []string{"b\t1\na\t2\nb\t1\n"}, "a\t2\t1\nb\t1\t2\n"},
		"a whole name wins":           {Spec{Keys: list("n:desc"), Value: "n"}, []string{"n,n:desc\n1,9\n2,8\n"}, "8\t2\n9\t1\n"},
		"the first file's mark, the first header": {Spec{Keys: list("2"), OutputFormat: CSV}, []string{"\ufeffx,y\t2\n", "id,n\na,1\n"},
			"\ufeffn,id\n1,a\n2,\"x,y\"\n"},
		"no mark in tsv":            {Spec{KeepLine: true}, []string{"\ufeffid,n\na,1\n"}, "id,n\na,1\n"},
		"a lone empty field":        {Spec{Columns: list("id"), OutputFormat: CSV}, []string{"id,n\n,1\n"}, "id\n\"\"\n"},
		"no records need no type":   {Spec{Keys: list("price"), KeepLine: true}, []string{"", "id,price\n"}, "id,price\n"},
		"a later file has the type": {Spec{Keys: list("price")}, []string{"id,price\n", "id,price\na,10\nb,9.5\n"}, "# b: column \"price\" is read as number\n9.5\tb\n10\ta\n"},
		"a mapped pair in csv":      {Spec{Type: "text", Mapped: true, OutputFormat: CSV}, []string{"a,b\tc,d\n"}, "\"c,d\",\"a,b\"\n"},
		"what tsv cannot hold": {Spec{}, []string{"id,n\n\"a\nb\",1\nc,2\n"},
			"# record 1: \"a\\nb\" holds a tab or a line end, which tsv cannot hold (see --output-format csv)\n2\tc\n"},
		"an input may be replaced by all its columns": {Spec{Replaces: always}, []string{"b\t0\n"}, "0\tb\n"},
	} {
		if c.files == nil {
			c.files = []string{catalog}
		}
		got, err := run(t, c.spec, c.files...)
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func always(string) bool { return true }

func TestRefusals(t *testing.T) {
	sampled := strings.Repeat("a\t1\n", sampleRows)
	for _, c := range []struct {
		spec  Spec
		files []string
		want  string
	}{
		{Spec{Rank: true}, nil, "--reduce count or sum"},
		{Spec{Rank: true, Reduce: Count, Merge: true}, nil, "--merge"},
		{Spec{Columns: list("1"), KeepLine: true}, nil, "--keep-line cannot go with --columns"},
		{Spec{Columns: list("1"), Value: "1"}, nil, "--value cannot go"},
		{Spec{Columns: list("1"), Reduce: Sum}, nil, "--columns cannot go"},
		{Spec{Columns: list("0")}, nil, "from 1"},
		{Spec{Keys: list("0"), Reduce: Sum}, nil, "column 0 implies"},
		{Spec{Keys: list("0:int")}, nil, "which is text"},
		{Spec{Keys: list("-1")}, nil, "from 1"},
		{Spec{Type: "date"}, nil, "int, number, time, text"},
		{Spec{Thousands: "ab"}, nil, "--thousands"},
		{Spec{DateOrder: "ymd"}, nil, "--date-order"},
		{Spec{Keys: list("1 2"), Hashed: true}, nil, "--partitioner hash needs one int or text key"},
		{Spec{Per: "1", Mapped: true}, nil, "Job.Map needs"},
		{Spec{Missing: "last", Reduce: Custom}, nil, "--missing last"},
		{Spec{Keys: list("price"), Hashed: true}, []string{"id,price\na,9.5\n"}, `"price" is a number`},
		{Spec{Keys: list("cost")}, []string{catalog}, `a:1: --key: no column is named "cost"`},
		{Spec{Keys: list("price")}, []string{catalog}, "--thousands"},
		{Spec{Keys: list("n")}, []string{"id,n\na,1\n", "id,n\nb,2.5\n"}, "--key n:number"},
		{Spec{}, []string{catalog}, "more than two columns"},
		{Spec{}, []string{"a,b,c\n,1001,5\n"}, "more than two columns"},
		{Spec{}, []string{"clicks,id\n1,2\n"}, "first column"},
		{Spec{Keys: list("clicks")}, []string{",id,clicks\n0,1,2\n"}, "like an index"},
		{Spec{}, []string{"id,clicks\na,1\n", "id,views\na,1\n"}, "differ from those of a"},
		{Spec{Keys: list("n")}, []string{"id,x,n\na,b,1\n", "x,id,n\nb,a,1\n"}, "differ from those of a"},
		{Spec{KeepLine: true}, []string{"id,n\na,1\n", "b\t2\n"}, "separator or quoting"},
		{Spec{KeepLine: true, OutputFormat: CSV}, []string{"a\t1\n"}, "--columns"},
		{Spec{Keys: list("2"), Columns: list("1")}, []string{"\"a\nb\",n\nx,1\n"}, "--output-format"},
		{Spec{Keys: list("clicks"), Replaces: always}, []string{catalog}, `without column "title"`},
		{Spec{Replaces: always}, []string{sampled + "b\t2\tlate\n"}, "would replace this file"},
		{Spec{Columns: list("1"), LongestCopy: 8}, []string{"a\t1\nlong value\t2\n"}, "--memory"},
	} {
		if got, err := run(t, c.spec, c.files...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %q, %v, want an error with %q", c.spec, got, err, c.want)
		}
	}
}

// Whatever a field holds, encoding/csv must read back the same from both ways
// of writing a row: as it is read, and after a count.
func TestCSVRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	table := [][]string{{"n", "a", "b"}}
	for n := range 3 * stripRows {
		row := []string{fmt.Sprint(n), "", ""}
		for i := 1; i < len(row); i++ {
			for range r.IntN(25) {
				row[i] += []string{"\"", ",", "\n", "\t", "\x00", "\x01", "é", "word"}[min(r.IntN(50), 7)][:1]
			}
		}
		table = append(table, row)
	}
	var text strings.Builder
	if err := csv.NewWriter(&text).WriteAll(table); err != nil {
		t.Fatal(err)
	}
	for _, spec := range []Spec{{Keys: list("n"), Columns: list("n a b")}, {Keys: list("n a:text:desc b:text"), Reduce: Count}} {
		spec.OutputFormat = CSV
		out, err := run(t, spec, text.String())
		if err != nil {
			t.Fatal(err)
		}
		got, err := csv.NewReader(strings.NewReader(out)).ReadAll()
		if err != nil || !slices.EqualFunc(got, table, func(a, b []string) bool { return slices.Equal(a[:3], b) }) {
			t.Errorf("%+v: the rows differ (%v)", spec, err)
		}
	}
}

func TestStateSurvivesJSON(t *testing.T) {
	spec := Spec{Keys: list("day:desc price"), OutputFormat: CSV}
	l := New(spec)
	if _, err := l.Builder(parse(t, "a", "id,day,price\na,31/01/2027,$5\n").form); err != nil {
		t.Fatal(err)
	}
	var state State
	if text, err := json.Marshal(l.State()); err != nil || json.Unmarshal(text, &state) != nil {
		t.Fatal(err)
	}
	var batches [2]engines.Batch
	for i, l := range []*Layout{l, Resume(spec, state)} {
		in := parse(t, "b", "id,day,price\nb,01/02/2027,$7\n")
		in.form.Sample = nil
		builder, err := l.Builder(in.form)
		if err != nil {
			t.Fatal(err)
		}
		b := &batches[i]
		b.KeyType = l.Order().KeyType
		if _, fault := builder.Append(b, in.table(b, builder.Columns()), 0, new(rows.Stats)); fault != nil {
			t.Fatal(fault.Cause)
		}
		b.Store(l.Header())
	}
	if diff := cmp.Diff(batches[0], batches[1]); diff != "" {
		t.Error(diff)
	}
}

// The memory budget relies on this.
func TestCopiesBoundsWhatIsAppended(t *testing.T) {
	for _, field := range []string{"1", "1e18", "1e37", "\x00\x01\x00", `""""`} {
		for _, spec := range []Spec{
			{Keys: list("1:text 2:text"), OutputFormat: CSV},
			{Keys: list("1 2")},
			{Keys: list("1:number 2"), Reduce: Count},
			{Keys: list("1:text"), Columns: list("2 2 2 2 2 2"), OutputFormat: CSV},
			{Keys: list("1:text")},
			{Keys: list("1:text"), Reduce: Sum},
		} {
			text := "a,b\n" + strings.Repeat(field+","+field+"\n", 2*stripRows)
			in, l := parse(t, "a", text), New(spec)
			builder, err := l.Builder(in.form)
			if err != nil {
				t.Fatal(err)
			}
			b := &engines.Batch{KeyType: l.Order().KeyType}
			table := in.table(b, builder.Columns())
			before := len(b.Data) - len(text)
			builder.Append(b, table, 0, new(rows.Stats))
			if size := len(b.Data) - before + 16*b.Len(); size > (10+4*spec.Copies())*len(text) {
				t.Errorf("%q, %+v: %d bytes of text take %d, with %d copies", field, spec, len(text), size, spec.Copies())
			}
		}
	}
}
