package rows

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
)

// read returns a file's records as "key=value", between spaces.
func read(file string, opts Options) (string, error) {
	if err := opts.Validate(); err != nil {
		return "", err
	}
	f, err := Detect("in", []byte(file), true, opts)
	if err != nil {
		return "", err
	}
	b := engines.Batch{KeyType: opts.KeyType, Data: slices.Grow([]byte(file), Slack)}
	new(Parser).Parse(f, &b, f.Start, len(file), func(bad BadRow) bool {
		err = fmt.Errorf("in:%d: %s", f.Lines+bad.Line+1, bad.Cause)
		return false
	})
	var records []string
	for r := range b.Records() {
		if opts.KeyType == engines.Int {
			r.Text = fmt.Append(nil, r.Int)
		}
		records = append(records, fmt.Sprintf("%s=%s", r.Text, r.Value))
	}
	return strings.Join(records, " "), err
}

var (
	textKeys = Options{KeyType: engines.Text}
	visitLog = Options{KeyType: engines.Text, Key: "1", Values: ValueNone}
)

func TestFilesThatAreRead(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		opts Options
		want string
	}{
		"line ends":                     {"a\t1\r\nb\t2\rc\t3\n\r\r\nd\t4", Options{}, "1=a 2=b 3=c 4=d"},
		"blank rows":                    {"\n \n\t\na\t1\n \t \t\n", Options{}, "1=a"},
		"blank comma rows":              {",\n\"\",\"\"\na,1\n , ,\n", Options{}, "1=a"},
		"only separators":               {",,\n,,\n", Options{}, ""},
		"many blank rows first":         {strings.Repeat("\n;\n", 500) + "id;clicks\na;1\n", Options{}, "1=a"},
		"values untouched":              {" 007 \t1\n\"q\"\t2\n\t3\n\xc9\xcc\t4", Options{}, "1= 007  2=\"q\" 3= 4=\xc9\xcc"},
		"more columns, as Hadoop":       {"a\t1\tx\ty\nb\t2\n", Options{}, "1=a 2=b"},
		"tab over comma":                {"a,1\t2\n", Options{}, "2=a,1"},
		"hive":                          {"a\x011\n", Options{}, "1=a"},
		"bar":                           {"a,b|1\n", Options{}, "1=a,b"},
		"semicolon":                     {"a,b;1\n", Options{}, "1=a,b"},
		"comma and space":               {"a, 1\nb, \"2\"\n", Options{}, "1=a 2=b"},
		"trailing comma":                {"a,1,\nb,2,\n", Options{}, "1=a 2=b"},
		"runs of spaces":                {"id clicks\n  a   1\nb 2 \n", Options{}, "1=a 2=b"},
		"uniq -c":                       {"      3 a\n     12 b\n", Options{Key: "1"}, "3=a 12=b"},
		"separator given":               {"1|2,3\n", Options{Separator: "|", Key: "1"}, "1=2,3"},
		"separator escaped":             {"a\x021\n", Options{Separator: `\x02`}, "1=a"},
		"separator of several bytes":    {"a:b::1\n", Options{Separator: "::"}, "1=a:b"},
		"quotes":                        {`"a,b","1"` + "\n" + `"c""d",2` + "\n" + `5" disk,3`, Options{}, `1=a,b 2=c"d 3=5" disk`},
		"quoted tab file":               {"\"id\"\t\"clicks\"\n\"a\"\t\"1\"\n", Options{}, "1=a"},
		"quoted header only":            {"\"id\"\t\"clicks\"\n\"a\"\t1\n", Options{}, `1="a"`},
		"header names a count":          {"goods_id\tTotal Clicks\na\t1\n", Options{}, "1=a"},
		"header in Chinese":             {"商品\t点击次数\na\t1\n", Options{}, "1=a"},
		"header of other words":         {"sku\tscore\na1\t1\n", Options{}, "1=a1"},
		"header alone":                  {"goods_id,clicks\n", Options{}, ""},
		"header with digits":            {"id\t2024\na\t1\n", Options{Header: new(true)}, "1=a"},
		"titles":                        {"Visits, May\n\nAuthor\tAnn\nid\tclicks\na\t1\n", Options{}, "1=a"},
		"ten titles":                    {strings.Repeat("Week 1 of 2\n", 10) + "id,clicks\na,1\n", Options{}, "1=a"},
		"Excel's separator line":        {"sep=;\nid;clicks\na;1\n", Options{}, "1=a"},
		"skip":                          {"x\t9\n\ny\t8\na\t1\n", Options{Skip: 3}, "1=a"},
		"skip everything":               {"x\t9\n", Options{Skip: 3}, ""},
		"header calls the second count": {"id,clicks,name\na,1,x\n", Options{}, "1=a"},
		"columns by name":               {"Report\n,Goods_ID, CLICKS\n0,a,1\n", Options{Key: "clicks", Value: "goods_id"}, "1=a"},
		"columns by number":             {"x,a,1\n", Options{Key: "3", Value: "2"}, "1=a"},
		"first other column":            {"clicks\tid\n1\ta\n", Options{Key: "clicks"}, "1=a"},
		"thousands":                     {"a,\"1,000\"\n", Options{Thousands: ","}, "1000=a"},
		"thousands in one column":       {"1,000\n2,000\n", Options{Thousands: ",", Key: "1", Values: ValueNone}, "1000= 2000="},
		"missing skipped":               {"a,NULL\nb,\nc,1\n", Options{Missing: MissingSkip}, "1=c"},
		"missing as zero":               {"a\t\\N\nb\t\n", Options{Missing: MissingZero}, "0=a 0=b"},
		"text keys":                     {"a\t007\nb\t\nc\t\"x\"\n", textKeys, `007=a =b "x"=c`},
		"text keys under a header":      {"id,clicks\na,1\n", Options{KeyType: engines.Text, Header: new(true)}, "1=a"},
		"text keys and no header":       {"id,clicks\na,1\n", Options{KeyType: engines.Text, Header: new(false)}, "clicks=id 1=a"},
		"one column":                    {"a b\nc,d\ne\n", visitLog, "a b= c,d= e="},
		"comma log":                     {"a,x\nb,y\n", visitLog, "a= b="},
		"whole lines":                   {"\"a\"\"\",1\r\n", Options{KeyType: engines.Text, Key: "1", Values: ValueLine}, `a"="a""",1`},
		"int values":                    {"1\t+05\n2\t1e18\n3\t-0\n", Options{Key: "1", Values: ValueInt}, "1=5 2=1000000000000000000 3=0"},
	} {
		if got, err := read(c.file, c.opts); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		opts Options
		want string // parts of the message, between "…"
	}{
		"missing first key":            {"1010037\tN/A\n1010038\t1\n", Options{}, `in:1:…"N/A"…--missing`},
		"missing key, no digit":        {"abc\tNULL\n1010038\t1\n", Options{}, "in:1:…--missing"},
		"word among word values":       {"abc\tmany\ndef\t1\n", Options{}, `in:1:…"many"…--header`},
		"word and no record":           {"abc\tmany\n", Options{}, "in:1:…--header"},
		"bad row under a header":       {"id\tclicks\nunit\ttimes\na\t1\n", Options{}, `in:2:…"times"`},
		"second header":                {"id\tclicks\na\t1\nid\tclicks\n", Options{}, `in:3:…"clicks"`},
		"header denied":                {"id\tclicks\na\t1\n", Options{Header: new(false)}, "in:1:"},
		"eleven titles":                {strings.Repeat("Title\n", 11) + "id,clicks\na,1\n", Options{}, "in:1:…--skip"},
		"title and no header":          {"Title\na\t1\n", Options{}, "in:1:…--skip"},
		"no key column":                {"a\t1\nb\n", Options{}, "in:2:…no key column 2…--separator"},
		"no value column":              {"1\n2\n", Options{Key: "1"}, "in:1:…--keep-line"},
		"fraction":                     {"a\t2.5\n", Options{}, `in:1:…"2.5" is not a whole number`},
		"beyond int64":                 {"a\t18446744073709551617\n", Options{}, "in:1:…int64"},
		"thousands":                    {"a\t1\nb\t1.000\n", Options{}, "in:2:…--thousands '.'"},
		"thousands in spaces":          {"a\t1 000\n", Options{}, "in:1:…--thousands"},
		"thousands unquoted":           {"a,5\nb,1,000\n", Options{}, "in:2:…3 fields"},
		"thousands all unquoted":       {"id,clicks\na,1,000\nb,2,000\n", Options{}, "in:1:…--key"},
		"two separators":               {"1|2,3\n", Options{}, "in:…--separator"},
		"two separators for text":      {"a;b,c\n", textKeys, "in:…--separator"},
		"comma or space":               {"96,item 7\n97,item 8\n", Options{}, "in:…--separator"},
		"count first, ids with spaces": {"clicks,id\n96,item 7\n", Options{}, "in:1:…--key…\"id\""},
		"typographic minus":            {"a\t−5\n", Options{}, "in:1:…ASCII"},
		"no spaces for text":           {"a b\n", textKeys, "in:1:…no key column"},
		"late quote in tab file":       {"a\t1\nb\t\"2\"\n", Options{}, "in:2:…not an integer"},
		"open quote":                   {"a,1\n\"b\nc\",2\n", Options{}, "in:2:…quote is still open"},
		"text after a quote":           {"a,1\n\"b\"c,2\n", Options{}, "in:2:…closing quote"},
		"tab in a value":               {"a,1\nb,2\n\"c\td\",3\n", Options{}, "in:3:…holds a tab"},
		"pandas":                       {",goods_id,clicks\n0,1010037,100\n", Options{}, `in:1:…--key…1 "", 2 "goods_id", 3 "clicks"`},
		"pandas, word ids":             {"\tgoods_id\tclicks\n0\tabc\t100\n", Options{}, `in:1:…--key…3 "clicks"`},
		"pandas, default value":        {",goods_id,clicks\n0,1010037,100\n", Options{Key: "clicks"}, "in:1:…--value"},
		"R's row names":                {"goods_id\tclicks\n1\t1010037\t100\n", Options{}, "in:1:…--key"},
		"count first":                  {"clicks\tgoods_id\n100\t1010037\n", Options{}, "in:1:…first column…--key"},
		"count first, word ids":        {"clicks\tgoods_id\n100\tabc\n", Options{}, "in:1:…--key"},
		"three columns":                {"7,1010037,100\n", Options{}, "in:1:…more than two…--key"},
		"three under a header":         {"day\tid\tclicks\n7\t1010037\t100\n", Options{}, "in:1:…--key"},
		"count-like second name":       {"id,view_id,x\n7,1010037,100\n", Options{}, "in:1:…--key"},
		"unknown name":                 {"id,clicks\na,1\n", Options{Key: "views"}, `"views"…1 "id", 2 "clicks"`},
		"name twice":                   {"n,N\n1,1\n", Options{Key: "n"}, "two columns"},
		"name under a record":          {"a,1\nid,clicks\n", Options{Key: "clicks"}, "in:2:…--skip 1"},
		"header among text keys":       {"id\tclicks\na\t1\n", visitLog, "in:1:…--header"},
		"UTF-16 with no mark":          {"a\x00\t\x001\x00\n\x00", Options{}, "in:1:…UTF-16"},
		"long field":                   {"a\t\x1b" + strings.Repeat("é", 99), Options{}, `"\x1béé…é"...`},
		"column 0":                     {"", Options{Key: "0"}, "--key 0"},
		"name and no header":           {"", Options{Value: "id", Header: new(false)}, "--header=false"},
		"line end as separator":        {"", Options{Separator: `\n`}, "--separator"},
		"word as thousands":            {"", Options{Thousands: "comma"}, "--thousands"},
		"negative skip":                {"", Options{Skip: -1}, "--skip"},
	} {
		got, err := read(c.file, c.opts)
		for part := range strings.SplitSeq(c.want, "…") {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s: got %q, %v; want an error with %q", name, got, err, part)
			}
		}
	}
}

func detect(t *testing.T, file string, opts Options) *Form {
	t.Helper()
	f, err := Detect("in", []byte(file), true, opts)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAgrees(t *testing.T) {
	const first = "id,clicks,name\na,1,x\n"
	for name, c := range map[string]struct {
		file   string
		opts   Options
		agrees bool
	}{
		"letter case and separator": {"ID;Clicks;Name\na;1;x\n", Options{}, true},
		"no header":                 {"a\t1\n", Options{}, true},
		"empty":                     {"\n", Options{Values: ValueLine}, true},
		"other names":               {"id,views\na,1\n", Options{}, false},
		"other order, by name":      {"name,id,clicks\nx,a,1\n", Options{Key: "clicks", Value: "id"}, true},
		"other default value":       {"name,id,clicks\nx,a,1\n", Options{Key: "clicks"}, false},
		"lines in another order":    {"name,id,clicks\nx,a,1\n", Options{Key: "clicks", Values: ValueLine}, false},
		"lines otherwise separated": {"a\t1\n", Options{Values: ValueLine}, false},
	} {
		if err := detect(t, c.file, c.opts).Agrees(detect(t, first, c.opts)); (err == nil) != c.agrees {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFormDoesNotDependOnTheHeadsLength(t *testing.T) {
	file := strings.Repeat("\n", 150) + "Title\nid,clicks\n" + strings.Repeat("a,1\n", 98) + strings.Repeat("b\t2\n", 200)
	want := detect(t, file, Options{})
	if want.Lines != 152 || want.Notice != `in: skipped the header "id,clicks" and, above it, "Title"` {
		t.Errorf("skipped %d lines: %s", want.Lines, want.Notice)
	}
	for end, c := range file {
		if c != '\n' {
			continue
		}
		got, err := Detect("in", []byte(file[:end+1]), false, Options{})
		if short := end < strings.Index(file, "b")-1; short != errors.Is(err, ErrShortHead) || !short && !cmp.Equal(got, want) {
			t.Fatalf("from %d bytes: got %+v, %v", end+1, got, err)
		}
	}
}

func TestFormSurvivesJSON(t *testing.T) {
	want := detect(t, "\xc9\xcc\x01clicks\na\x011\n", Options{Key: "clicks", Header: new(true), Missing: MissingZero})
	data, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got *Form
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadRowsAndStats(t *testing.T) {
	const file = "a,1\n\nb,NULL\n\"c\"\"\",x\n\"d,4\n"
	b := engines.Batch{Data: []byte(file)}
	var got []BadRow
	stats := new(Parser).Parse(detect(t, file, Options{Missing: MissingSkip}), &b, 0, len(file), func(bad BadRow) bool {
		bad.Cause = ""
		got = append(got, bad)
		return true
	})
	want := []BadRow{{Line: 3, Offset: 12, Raw: []byte(`"c""",x`)}, {Line: 4, Offset: 20, Raw: []byte(`"d,4`), Fatal: true}}
	if diff := cmp.Diff(want, got); diff != "" || stats != (Stats{Lines: 5, Blank: 1, Missing: 1}) {
		t.Errorf("%+v\n%s", stats, diff)
	}
}

func TestWidthComesFromAWellFormedRecord(t *testing.T) {
	if f := detect(t, "\"a\"x,1\nb,2\nc,1,000\n", Options{}); f.Width != 2 {
		t.Errorf("got a width of %d, which would let 1,000 pass for 1", f.Width)
	}
}

func FuzzDetect(f *testing.F) {
	f.Add("Title\n,id,clicks\n0,\"a\",1\n", "clicks", "", false)
	f.Add("a 1\r\n\r\nb 1,000", "", ",", true)
	f.Fuzz(func(t *testing.T, file, key, thousands string, text bool) {
		opts := Options{Key: key, Thousands: thousands}
		if text {
			opts.KeyType = engines.Text
		}
		if records, err := read(file, opts); err == nil && strings.ContainsAny(records, "\t\r\n") {
			t.Errorf("the records %q would break the output's form", records)
		}
	})
}
