package form

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/onesort/onesort/internal/scan"
)

type text struct{ rest []byte }

func (t *text) Peek(n int) ([]byte, error) { return t.rest[:min(n, len(t.rest))], nil }
func (t *text) Discard(n int)              { t.rest = t.rest[n:] }

func detect(file string, opts Options) (*Form, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	return Detect("in", &text{[]byte(file)}, opts, 1<<20)
}

// summary shows a form as "[names] record record", with / between fields.
func summary(f *Form) string {
	var parts []string
	if f.Header != nil {
		parts = append(parts, "["+strings.Join(f.Names, "/")+"]")
	}
	for _, record := range f.Sample[:min(len(f.Sample), 4)] {
		parts = append(parts, string(bytes.Join(record, []byte("/"))))
	}
	return strings.Join(parts, " ")
}

func named(names ...string) Options {
	var opts Options
	for _, name := range names {
		opts.Names = append(opts.Names, []string{name})
	}
	return opts
}

var (
	header   = Options{Header: new(true)}
	noHeader = Options{Header: new(false)}
	noSpaces = Options{NoSpaces: true}
)

type formCase struct {
	file string
	opts Options
	want string // the summary; or, after "error ", parts of the message between "…"
}

func run(t *testing.T, cases map[string]formCase) {
	t.Helper()
	for name, c := range cases {
		f, err := detect(c.file, c.opts)
		parts, refused := strings.CutPrefix(c.want, "error ")
		switch {
		case err == nil && summary(f) != c.want:
			t.Errorf("%s: got %q; want %q", name, summary(f), c.want)
		case err != nil:
			for part := range strings.SplitSeq(parts, "…") {
				if !refused || !strings.Contains(err.Error(), part) {
					t.Errorf("%s: got %v; want %q", name, err, c.want)
				}
			}
		}
	}
}

func TestSeparators(t *testing.T) {
	run(t, map[string]formCase{
		"line ends":               {"a\t1\r\nb\t2\rc\t3\n\r\r\nd\t4", Options{}, "a/1 b/2 c/3 d/4"},
		"blank rows":              {",\n\"\",\"\"\na,1\n , ,\n", Options{}, "a/1"},
		"only separators":         {",,\n,,\n", Options{}, ""},
		"many blank rows first":   {strings.Repeat("\n;\n", 5000) + "id;clicks\na;1\n", Options{}, "[id/clicks] a/1"},
		"many under the header":   {"id;clicks\n" + strings.Repeat(";\n", 1<<20) + "a;1\n", Options{}, "[id/clicks] a/1"},
		"wide blank rows first":   {strings.Repeat(strings.Repeat(",", 9000)+"\n", 200) + "id,clicks\na,1\n", Options{}, "[id/clicks] a/1"},
		"marks that are no blank": {strings.Repeat("|\n", 5000) + strings.Repeat("a,1\n", 5000), Options{Separator: ","}, "error in:…'|'…--separator"},
		"ragged tabs":             {"a\t1\tx\ty\nb\t2\n", Options{}, "a/1/x/y b/2"},
		"tab over comma":          {"a,1\t2\n", Options{}, "a,1/2"},
		"tabs within quotes":      {"\"a\tb\",1\n\"c\td\",2\n", Options{}, "a\tb/1 c\td/2"},
		"tabs in most rows":       {"a\tb,1\nc\td,2\ne,3\n", Options{}, "error --separator"},
		"hive":                    {"a\x011\n", Options{}, "a/1"},
		"bar":                     {"a,b|1\n", Options{}, "a,b/1"},
		"semicolon":               {"a,b;1\n", Options{}, "a,b/1"},
		"decimal commas":          {"name;clicks\na;1,5\nb;2,5\n", Options{}, "[name/clicks] a/1,5 b/2,5"},
		"semicolons in quotes":    {"12,\"a;1\"\n", Options{}, "12/a;1"},
		"comma and space":         {"a, 1\nb, \"2\"\n", Options{}, "a/ 1 b/2"},
		"comma over spaces":       {"96,item 7\n97,item 8\n", Options{}, "96/item 7 97/item 8"},
		"runs of spaces":          {"id clicks\n  a   1\nb 2 \n", Options{}, "[id/clicks] a/1 b/2"},
		"no spaces for text":      {"a 1\n", noSpaces, "a 1"},
		"one column":              {"a b\nc,d\ne\n", Options{}, "a b c,d e"},
		"one column of amounts":   {"1,000\n2,000\n", Options{Thousands: ","}, "1,000 2,000"},
		"one named column":        {"price\n1,50\n2,30\n", named("price"), "[price] 1,50 2,30"},
		"given":                   {"1|2,3\n", Options{Separator: "|"}, "1/2,3"},
		"given as an escape":      {"a\x021\n", Options{Separator: `\x02`}, "a/1"},
		"of several bytes":        {"a:b::1\n", Options{Separator: "::"}, "a:b/1"},
		"Excel's line":            {"sep=;\na,1;2\n", Options{}, "a,1/2"},
		"two fit":                 {"1|2,3\n", Options{}, "error in:…--separator"},
		"two fit text":            {"a;b,c\n", noHeader, "error in:…--separator"},
		"two fit with numbers":    {"a,1,x;2\nb,2,y;1\n", Options{}, "error --separator"},
		"a name settles it":       {"a,b;c\n1,2;3\n", named("c"), "[a,b/c] 1,2/3"},
		"line end given":          {"", Options{Separator: `\n`}, "error --separator"},
	})
}

func TestQuoting(t *testing.T) {
	const pasted = "id\tclicks\tnote\n1001\t5\t\"pasted:\nsize\t42\tEU\"\n"
	run(t, map[string]formCase{
		"quotes":                  {`"a,b","1"` + "\n" + `"c""d",2` + "\n" + `5" disk,3`, Options{}, `a,b/1 c"d/2 5" disk/3`},
		"line ends":               {"Handle,Body,Qty\nmug,\"<ul>\n<li>a</li>\n<li>b</li>\n<li>c</li>\n</ul>\",30\ncap,Red,10\n", header, "[Handle/Body/Qty] mug/<ul>\n<li>a</li>\n<li>b</li>\n<li>c</li>\n</ul>/30 cap/Red/10"},
		"a field past the sample": {"id,clicks\n\"a" + strings.Repeat("\nx\t1", 200_000) + "\",1\n", Options{}, "[id/clicks] a" + strings.Repeat("\nx\t1", 256)[:longestCell-1] + "/1"},
		"tabs with a header":      {pasted, Options{}, "[id/clicks/note] 1001/5/pasted:\nsize\t42\tEU"},
		"turned off":              {pasted, Options{Quotes: "none"}, "[id/clicks/note] 1001/5/\"pasted: size/42/EU\""},
		"not valid in tabs":       {"name\tclicks\n\"Best\" mug\t5\n\"cap\"\t3\n", Options{}, `[name/clicks] "Best" mug/5 "cap"/3`},
		"valid in part":           {pasted + "1002\t7\t5\" disk\n", Options{}, "error in:2:…--quotes"},
		"Hadoop's tabs":           {"\"q\"\t1\n\"open\t2\n", Options{}, `"q"/1 "open/2`},
		"quoted numbers":          {"\"a\"\t\"1\"\n", Options{}, "a/1"},
		"a quoted tab":            {"\"shoe\t42\tEU\"\t5\nhat\t3\n", Options{}, "hat/3"},
		"a quoted tab, said":      {"\"shoe\t42\tEU\"\t5\nhat\t3\n", Options{Quotes: "csv"}, "shoe\t42\tEU/5 hat/3"},
		"bars":                    {"\"a|b\"|1\n", Options{}, "a|b/1"},
		"bars, not valid":         {"\"Best\" mug|1\n", Options{}, `"Best" mug/1`},
		"Spark":                   {"\"TV 32\\\" stand\",30\nC:\\dir,1\n", Options{}, `TV 32" stand/30 C:\dir/1`},
		"a backslash in CSV":      {"\"C:\\\",30\n\"D:\\\",1\n", Options{}, `C:\/30 D:\/1`},
		"MySQL":                   {"shoe\\\t42\t5\nhat\t3\n", Options{}, "hat/3"},
		"MySQL, said":             {"shoe\\\t42\t5\n\"Best\" hat\\\n\\\\\t\\N\n", Options{Quotes: "backslash"}, "shoe\t42/5 \"Best\" hat\n\\/\\N"},
		"MySQL with a header":     {"name\tclicks\nshoe\\\t42\t5\nhat\t3\n", Options{}, "[name/clicks] shoe\t42/5 hat/3"},
		"open in the header":      {"\"id,clicks\na,1\n", header, "error in:1:…--quotes"},
		"open in the first row":   {"\"a,1\nb,2\n", Options{}, ""},
		"Spark's tabs":            {"name\tclicks\n\"TV 32\\\" stand\"\t30\n", Options{}, `[name/clicks] TV 32" stand/30`},
		"unknown":                 {"", Options{Quotes: "yes"}, "error --quotes"},
	})
}

func TestHeaders(t *testing.T) {
	const asks = "error in:1:…--header to…--header=false"
	run(t, map[string]formCase{
		"a count's name":          {"goods_id\tTotal Clicks\na\t1\n", Options{}, "[goods_id/Total Clicks] a/1"},
		"in Chinese":              {"商品\t点击次数\na\t1\n", Options{}, "[商品/点击次数] a/1"},
		"two columns":             {"sku,stock\nZ1,3\nA1,\n", noSpaces, "[sku/stock] Z1/3 A1/"},
		"alone":                   {"goods_id,clicks\n", Options{}, "[goods_id/clicks]"},
		"above a bad row":         {"id\tclicks\nunit\ttimes\n1001\t1\n", Options{}, "[id/clicks] unit/times 1001/1"},
		"above itself":            {"sku,stock\nZ1,3\nsku,stock\nA1,4\n", Options{}, "[sku/stock] Z1/3 A1/4"},
		"above a total":           {"Page,Views\n,60,Grand total\n/a,40\n", Options{}, "[Page/Views] /a/40"},
		"said":                    {"id\t2024\na\t1\n", header, "[id/2024] a/1"},
		"denied":                  {"id,clicks\na,1\n", noHeader, "id/clicks a/1"},
		"by name":                 {"Report\n,Goods_ID, CLICKS\n0,a,1\n", named("clicks", "goods_id"), "[/Goods_ID/CLICKS] 0/a/1"},
		"by a name that it lacks": {"Report\nid,name\na,b\n", named("clicks"), "[id/name] a/b"},
		"named, but denied":       {"", Options{Names: [][]string{{"id"}}, Header: new(false)}, "error --header=false"},
		"R's row names":           {"goods_id\tclicks\n1\t1010037\t30\n2\t1010102\t10\n", named("clicks"), "[goods_id/clicks] 1010037/30 1010102/10"},
		"R's, unasked":            {"\"id\" \"n\"\n\"1\" 1010037 30\n\"2\" 1010102 10\n", Options{}, "[id/n] 1010037/30 1010102/10"},
		"not R's":                 {"id\tclicks\n7\t1010037\t30\n", named("clicks"), "[id/clicks]"},
		"a surplus field":         {"name\tclicks\tstock\ncap\t10\t20\nMug\tlarge\t30\t7\n", named("stock"), "[name/clicks/stock] cap/10/20"},
		"trailing separators":     {"id,clicks\na,1,\n", Options{}, "[id/clicks] a/1/"},
		"a number above numbers":  {"a\t2\nb1\t1\n", Options{}, "a/2 b1/1"},
		"a missing count":         {"1010037\tN/A\n1010178\t96\n", Options{}, "1010037/N/A 1010178/96"},
		"a missing count in CSV":  {"a,NULL\nb,\nc,1\n", Options{}, "a/NULL b/ c/1"},
		"text in tabs":            {"a\tb\nc\td\n", Options{}, "a/b c/d"},
		"ids and text":            {"r1,x\nr2,y\n", Options{}, "r1/x r2/y"},
		"a year among counts":     {"mug,2000\ncap,1500\n", Options{}, "mug/2000 cap/1500"},
		"one column suggests":     {"name\tprice\nmug\t5\n", Options{}, asks},
		"all text":                {"name,city\nAnn,Oslo\n", Options{}, asks},
		"years":                   {"product,2025,2026\nmug,5,1200\ncap,7,9\n", Options{}, asks},
		"years above large sums":  {"product,2025,2026\nmug,51000,12000\n", Options{}, asks},
		"years alone":             {"product,2025,2026\n", Options{}, asks},
		"pandas' default":         {",0\n0,5\n1,7\n", Options{}, asks},
		"too long":                {"clicks\t" + strings.Repeat("x", 1<<17) + "\n1\t2\n", Options{}, "error in:1:…header is longer"},
	})
}

func TestTitles(t *testing.T) {
	const comments = "# ------\n# Site, all pages\n# 20270101-20270131\n"
	run(t, map[string]formCase{
		"titles":                 {"Visits, May\n\nAuthor\tAnn\nid\tclicks\na\t1\n", Options{}, "[id/clicks] a/1"},
		"ten":                    {strings.Repeat("Week 1 of 2\n", 10) + "id,clicks\na,1\n", Options{}, "[id/clicks] a/1"},
		"padded":                 {"Report 2027,,\nAs of,2027-01-31,\nsku,name,stock\nA1,mug,5\n", Options{}, "[sku/name/stock] A1/mug/5"},
		"with a count's name":    {"Clicks by day,\nsku,stock\nA1,5\n", Options{}, "[sku/stock] A1/5"},
		"comments":               {strings.Repeat(comments, 5) + "\nPage,Views\n/a,40\n", noSpaces, "[Page/Views] /a/40"},
		"comments and no record": {comments + "Page,Views\n", Options{}, "[Page/Views]"},
		"Excel's line":           {"sep=;\nname;city\nAnn;Oslo\n", header, "[name/city] Ann/Oslo"},
		"above a said header":    {"Report\n# by Ann\nname\tcity\nAnn\tOslo\n", header, "[name/city] Ann/Oslo"},
		"no header below":        {"Report\t\n1001\t5\n", Options{}, "error in:1:…title…--skip"},
		"a record is no header":  {"Report\na\t1\nb\t2\n", header, "[Report]"},
		"above years":            {"Report\nname\t2027\nAnn\t5\n", header, "[name/2027] Ann/5"},
		"above a doubtful one":   {"Report\nname,price\nmug,5\n", Options{}, "error in:2:…--header"},
		"like a name":            {"Price,\nid,price\na,1\n", named("price"), "[id/price] a/1"},
		"records are none":       {"1001\t\n1002\t\nmisc\tunknown\n1004\t3\n", Options{}, "1001/ 1002/ misc/unknown 1004/3"},
		"nor these ids":          {"A1\t\nmisc\tunknown\nB4\t3\n", Options{}, "A1/ misc/unknown B4/3"},
		"like the rows":          {"Week 1,\nstreet,zip\n12 Main St,5\n", Options{}, "error in:2:…--header"},
		"like them, but said":    {"Week 1,\nstreet,zip\n12 Main St,5\n", header, "[street/zip] 12 Main St/5"},
		"nor above a last word":  {"ann\tclicks\nbob\tviews\n", Options{}, "ann/clicks bob/views"},
		"nor a said header":      {"name,city\nAnn,Oslo,x\nBob,Rome\n", header, "[name/city] Bob/Rome"},
		"nor one above a total":  {"sku,stock\nall,goods,total\nA1,5\n", Options{}, "[sku/stock] A1/5"},
		"nor are these":          {"a\tb\nc\td\ne1\tf2\n", Options{}, "a/b c/d e1/f2"},
		"nor above a count":      {"1001\t5\nid\tclicks\n1002\t7\n", Options{}, "1001/5 id/clicks 1002/7"},
		"skip":                   {"x\t9\n\ny\t8\na\t1\n", Options{Skip: 3}, "a/1"},
		"skip everything":        {"x\t9\n", Options{Skip: 3}, ""},
		"skip a negative number": {"", Options{Skip: -1}, "error --skip"},
	})
}

func TestTheTopIsAccountedFor(t *testing.T) {
	const top = "x,9\r\n\r\nTitle\r\n\"id\r\nof goods\",clicks\r\n"
	f, err := detect(top+"a,1\r\n", Options{Skip: 1})
	want := &Form{
		Name: "in", Dialect: scan.Dialect{Separator: ",", Quoting: scan.CSV},
		Header: []byte("\"id\r\nof goods\",clicks"), Names: []string{"id\r\nof goods", "clicks"}, Line: 4,
		Width: 2, Fields: 2, MostFilled: 2, Start: int64(len(top)), Lines: 5, Skipped: []string{`"x,9"`, `"Title"`}, SkippedRows: 2,
	}
	if diff := cmp.Diff(want, f, cmpopts.IgnoreFields(Form{}, "Sample")); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestFormSurvivesJSON(t *testing.T) {
	want, err := detect("\xc9\xcc\x01clicks\na\x011\n", Options{})
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got *Form
	err = json.Unmarshal(data, &got)
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Form{}, "Sample")); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestColumn(t *testing.T) {
	f := Form{Names: []string{"id", "n", "N"}}
	for name, want := range map[string]string{" ID ": "0 <nil>", "n": "two columns", "x": `1 "id", 2 "n"`} {
		if got := fmt.Sprint(f.Column(name)); !strings.Contains(got, want) {
			t.Errorf("%q: got %s; want %s", name, got, want)
		}
	}
}

func BenchmarkDetect(b *testing.B) {
	for name, file := range map[string]string{
		"one-row": "1010037\t100\n",
		"tab":     strings.Repeat("1010037\t100\n", 1000),
		"catalog": "id,title,price\n" + strings.Repeat("1010037,\"Mug, large; red\",9.99\n", 1000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := detect(file, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
