package input

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/rows"
)

func TestEverySplitSize(t *testing.T) {
	for name, c := range map[string]struct {
		files          []string
		want, bad, err string // bad and err are parts of messages, between "…"
	}{
		"line ends":            {files: []string{"a\t4\r\nb\t3\r\r\nc\t2\rd\t1\n\r\ne\tbad"}, want: "a=4 b=3 c=2 d=1", bad: "1:7: refused"},
		"files do not join":    {files: []string{"a\t1\r", "", "\nb,2", "c;3\nd;bad\ne;4"}, want: "a=1 b=2 c=3 e=4", bad: "4:2:"},
		"quoted line ends":     {files: []string{"\"a\r\n,\"\"\n\",1\r\n\"\n\",2\n5\" disk,3\nx,bad\n"}, want: "a\r\n,\"\n=1 \n=2 5\" disk=3", bad: "1:7:"},
		"Spark":                {files: []string{"\"a\\\"\n\\\\\",1\n\"b\\\" c\",2\n"}, want: "a\"\n\\=1 b\" c=2"},
		"MySQL":                {files: []string{"id\tclicks\na\\\nb\\\t\t1\nc\\\\\t2\n"}, want: "a\nb\t=1 c\\=2"},
		"never closed":         {files: []string{"a,1\nb,2\n\"c,3\nd,4\n", "e\",5\n"}, bad: "1:3:", err: "1:3:…never closed"},
		"closed by chance":     {files: []string{"a,1\nb,2\n\"c,3\n\"d\",4\n"}, bad: "1:3:", err: "1:3:…closing quote…--quotes"},
		"text after a quote":   {files: []string{"a,1\n\"b\"c,2\nd,3\n"}, want: "a=1 d=3", bad: "1:2:…closing quote"},
		"another width":        {files: []string{"a,5\nb,1,000\nc,2\n"}, want: "a=5 c=2", bad: "1:2:…3 fields"},
		"the header again":     {files: []string{"id,clicks\na,1\nid,clicks\n\ufeffid,clicks\nb,2\n"}, want: "a=1 b=2", bad: "1:3:…1:4:…header again"},
		"past the header":      {files: []string{"id\tclicks\na\t1\t\nMug\tlarge\t30\n"}, want: "a=1", bad: "1:3:…past the header"},
		"a total":              {files: []string{"Page,Views\n,60,Grand total\n/a,60\n"}, want: "/a=60", bad: "1:2:…Grand total"},
		"row names":            {files: []string{"id\tclicks\n1\ta\t30\n2\tb\t10\n"}, want: "a=30 b=10"},
		"a title, no header":   {files: []string{"Title\na\t1\n"}, want: "a=1", bad: "1:1: too short…--skip"},
		"Hadoop's odd bytes":   {files: []string{"\"a\t1\nb\t2\nC:\\\t3\nd\t4\ttv 32\"\ne\t5\tC:\\\nf\t6\n"}, want: `"a=1 b=2 C:\=3 d=4 e=5 f=6`},
		"a quoted tab":         {files: []string{"\"shoe\t42\tEU\"\t5\nhat\t3\n"}, want: "hat=3", bad: "1:1:…--quotes"},
		"an escaped tab":       {files: []string{"shoe\\\t42\t5\nhat\t3\n"}, want: "hat=3", bad: "1:1:…--quotes"},
		"a quoted line end":    {files: []string{"a\t1\n\"b\nc\"\t2\n"}, bad: "1:2:", err: "1:2:…--quotes"},
		"in the last column":   {files: []string{"a\t1\tx\nb\t2\t\"y\nc\t3\"\n"}, bad: "1:3:", err: "1:3:…--quotes"},
		"an escaped line end":  {files: []string{"a\t1\tx\nb\t2\ty\\\r\nc\n"}, bad: "1:3:", err: "1:3:…--quotes"},
		"a fault, then a file": {files: []string{"a,1\nb,2\n\"c\n", "1|2,3\n"}, bad: "1:3:", err: "1:3:"},
	} {
		t.Run(name, func(t *testing.T) {
			for size := range 2 * len(strings.Join(c.files, "")) {
				r := run{files: filesOf(size%2 == 1, c.files...), splitSize: size/2 + 1}
				records, err := r.read(t)
				if got := strings.Join(records, " "); got != c.want || !says(messageOf(err), c.err) || !says(strings.Join(r.bad, "\n"), c.bad) {
					t.Fatalf("splits of %d: got %q, %v, with the bad rows %q", r.splitSize, got, err, r.bad)
				}
			}
		})
	}
}

// catalog returns a CSV file whose first quote comes after plain rows, and its records.
func catalog(random *rand.Rand, plain, quoted int) (string, []string) {
	parts := []string{"mug", ",", "\n", "\r\n", `"`, "1,2\n", " ", strings.Repeat("3,4\n", 500), strings.Repeat("x", 9000)}
	var file strings.Builder
	var records []string
	for i := range plain + quoted {
		key := fmt.Sprint("k", i)
		if i < plain || random.IntN(3) == 0 {
			fmt.Fprintf(&file, "%s,%d\n", key, i)
		} else {
			for range random.IntN(4) {
				key += parts[random.IntN(len(parts)-2*min(random.IntN(20), 1))]
			}
			fmt.Fprintf(&file, "\"%s\",%d\r\n", strings.ReplaceAll(key, `"`, `""`), i)
		}
		records = append(records, fmt.Sprintf("%s=%d", key, i))
	}
	return file.String(), records
}

func TestQuotesThatStartDeepInAFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{7, 300, 1025, 5000, 40_000, 1 << 20} {
		for _, pipe := range []bool{false, true} {
			file, want := catalog(random, 2000, 1500)
			r := run{files: filesOf(pipe, file+"z,bad\n"), splitSize: size, workers: 4}
			got, err := r.read(t)
			if bad := fmt.Sprintf("1:%d: refused", strings.Count(file, "\n")+1); err != nil || !slices.Equal(got, want) || !slices.Equal(r.bad, []string{bad}) {
				t.Errorf("splits of %d: got %d of %d records, %v, with the bad rows %q", size, len(got), len(want), err, r.bad)
			}
		}
	}
}

func TestTheRowLimit(t *testing.T) {
	const limit = 20_000
	top := strings.Repeat("a,1\n", 2000)
	for text, want := range map[string]string{
		strings.Repeat("x", limit-2) + ",1\r\n":           "",
		strings.Repeat("x", limit-1) + ",1\n":             "1:2001:…longer than the limit",
		strings.Repeat("x", 5*limit):                      "1:2001:…longer than the limit",
		"\"b,1\n" + strings.Repeat("c,2\n", limit):        "1:2001:…quote…not closed",
		"\"" + strings.Repeat("\n", limit-4) + "\",1\r\n": "",
	} {
		for _, size := range []int{100, 4000, limit} {
			r := run{files: filesOf(size == 4000, top+text+top), splitSize: size, longest: limit}
			if records, err := r.read(t); !says(messageOf(err), want) || err == nil && len(records) != 4001 {
				t.Errorf("%.9q in splits of %d: got %d records, %v; want %q", text, size, len(records), err, want)
			}
		}
	}
}

func TestSkippedRowsAreQuotedThenCounted(t *testing.T) {
	want := []string{`1: skipped the header "id,clicks" and, above it, "Title"`, `2: skipped the header "id,clicks"`}
	for line := 4; len(want) < 9; line++ {
		want = append(want, fmt.Sprintf(`2:%d: skipped "b,NA", for its missing value`, line))
	}
	want = append(want, "skipped 14 more rows that are not blank")
	for _, size := range []int{1, 9, 1000} {
		r := run{splitSize: size, files: filesOf(false,
			"Title\n\nid,clicks\n", "id,clicks\n\"a\n\",1\n"+strings.Repeat("b,NA\n", 20), "id,clicks\n\nc,2\n")}
		if _, err := r.read(t); err != nil || !slices.Equal(r.notices, want) {
			t.Errorf("splits of %d: %v\n%s", size, err, cmp.Diff(want, r.notices))
		}
	}
}

func TestDoneNeedsEveryRow(t *testing.T) {
	r := run{files: filesOf(false, "id,clicks\na,1\n\nb,NA\nc,bad\n", "d,2\n"), splitSize: 4}
	s := r.source(t)
	stop := errors.New("stop")
	if err := s.Each(t.Context(), func(int, *engines.Batch) error { return stop }); !errors.Is(err, stop) || s.Done() == nil {
		t.Fatalf("after one split, Each gave %v and Done %v", err, s.Done())
	}
	if err := s.Each(t.Context(), func(int, *engines.Batch) error { return nil }); err != nil || s.Done() != nil {
		t.Fatalf("after all splits, Each gave %v and Done %v", err, s.Done())
	}
	c := &s.Stats
	got := []int64{c.Rows.Load(), c.Records.Load(), c.Bad.Load(), c.Skipped.Load(), c.Dropped.Load(), c.Stored.Load()}
	if want := []int64{6, 2, 1, 2, 1, 30}; !slices.Equal(got, want) {
		t.Errorf("got the counts %v; want %v", got, want)
	}
	if c.Records.Add(-1); s.Done() == nil {
		t.Error("a lost record went unnoticed")
	}
}

func TestStartGoesOnUntilAFileHasRecords(t *testing.T) {
	r := run{files: filesOf(false, "", "id,clicks\n", "id,clicks\n,0,Total\n", "id,clicks\na,1\n", "b,2\n")}
	s := r.source(t)
	var seen []string
	builder := s.config.Builder
	s.config.Builder = func(f *form.Form) (rows.Builder, error) {
		seen = append(seen, f.Name)
		return builder(f)
	}
	if err := s.Start(); err != nil || strings.Join(seen, "") != "1234" {
		t.Errorf("Start showed the files %v, %v", seen, err)
	}
}

func TestLineNumbersPastFourBillion(t *testing.T) {
	r := run{files: filesOf(true, "a\t1\nb\t2\nc\tbad\n"), splitSize: 1}
	s := r.source(t)
	err := s.Each(t.Context(), func(split int, _ *engines.Batch) error {
		if split == 0 {
			s.current.lines += 1 << 32
		}
		return nil
	})
	if err != nil || !slices.Equal(r.bad, []string{"1:4294967299: refused"}) {
		t.Errorf("got the bad rows %q, %v", r.bad, err)
	}
}

func TestRangesOfAFile(t *testing.T) {
	const file = "Title\r\nid,clicks\r\na,1\r\n\"b\",2\rc,3\n\nd,4"
	for cut := range int64(len(file) - 1) {
		r := run{files: filesOf(false, file, file), splitSize: 5}
		r.files[0].To, r.files[1].From, r.files[1].To = cut+1, cut+1, int64(len(file))
		if got, err := r.read(t); err != nil || strings.Join(got, " ") != "a=1 b=2 c=3 d=4" || len(r.notices) != 1 {
			t.Errorf("cut at %d: got %q, %v, with the notices %q", cut+1, got, err, r.notices)
		}
	}
	r := run{files: filesOf(false, "a,1\n\"b\nc\",2\n")}
	r.files[0].To = 5
	if _, err := r.read(t); !errors.Is(err, ErrCutRow) {
		t.Errorf("a range that ends within quotes gave %v", err)
	}
}

func TestCursors(t *testing.T) {
	r := run{files: filesOf(true, "id,clicks\n", "id,clicks\n\"a\n\",1\nb,NA\n\nc,2\nx,bad\nd,3\n", "e\t4\n"), splitSize: 18}
	s := r.source(t)
	if err := s.Start(); err != nil {
		t.Fatal(err)
	}
	var cursors []*Cursor
	for c, err := s.NextFile(); c != nil || err != nil; c, err = s.NextFile() {
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		cursors = append(cursors, c)
	}
	var got []string
	for _, c := range slices.Backward(cursors) {
		for b, err := c.Next(t.Context()); b != nil || err != nil; b, err = c.Next(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			for i, record := range show(b) {
				got = append(got, fmt.Sprintf("%s:%d:%s", c.Name(), c.Line(i), record))
			}
		}
	}
	if want := "3:1:e=4 2:2:a\n=1 2:6:c=2 2:8:d=3"; strings.Join(got, " ") != want || s.Done() != nil {
		t.Errorf("got %q, %v; want %q", got, s.Done(), want)
	}
}

func TestSampleStandsForTheWholeInput(t *testing.T) {
	short, long := strings.Repeat("a,1\n", 50_000), strings.Repeat("\"a long\nname\",1000\n", 50_000)
	for name, c := range map[string]struct {
		files       []File
		want, error float64
	}{
		"small":      {filesOf(false, "id,clicks\na,1\n", "", "b,2\nc,3"), 3, 0},
		"uneven":     {filesOf(false, short+long), 100_000, 0.1},
		"many files": {filesOf(false, slices.Repeat([]string{short[:4000]}, 500)...), 500_000, 0.1},
		"compressed": {filesOf(true, short, long), 100_000, 0.1},
	} {
		r := run{files: c.files}
		s := r.source(t)
		var estimate float64
		err := s.Sample(64, 2000, func(at Stretch, b *engines.Batch) error {
			estimate += at.Scale * float64(b.Len())
			return nil
		})
		if err != nil || math.Abs(estimate-c.want) > c.error*c.want || s.Stats.Records.Load() > 0 {
			t.Errorf("%s: got %.0f records, %v; want %.0f", name, estimate, err, c.want)
		}
	}
}

func TestMostRows(t *testing.T) {
	r := run{files: filesOf(false, "a,1\r\nb,2\rc,3", "", "d,4\n")}
	if n, err := r.source(t).MostRows(); n < 4 || n > 4+3 || err != nil {
		t.Errorf("got %d, %v for 4 rows in 3 files", n, err)
	}
	r.files = filesOf(true, "a,1\n")
	if n, err := r.source(t).MostRows(); err == nil {
		t.Errorf("got %d for a file that must be decoded", n)
	}
}

// FuzzSplits checks that no split size, and no pipe, changes what a file gives.
func FuzzSplits(f *testing.F) {
	f.Add("Title\n,id,clicks\n0,\"a\n\",1\r\n", uint16(3), uint8(0), uint8(1))
	f.Add("a\t1\nb\\\nc\t\"2\n\"\t3\r", uint16(1), uint8(0), uint8(40))
	f.Add("\"a\\\"\r\n\"::1\n \"b\" ::2\n", uint16(2000), uint8(0x12), uint8(200))
	f.Add("1,\"\n2,\"\"\n3,\"\n4,5\" \n", uint16(1500), uint8(0x01), uint8(255))
	f.Fuzz(func(t *testing.T, text string, size uint16, dialect, copies uint8) {
		text = strings.Repeat(text[:min(len(text), 300)], int(copies)+1)
		opts := form.Options{Quotes: []string{"", "csv", "backslash", "none"}[dialect%4], Separator: []string{"", "::", " ", ","}[dialect>>4%4]}
		whole := run{files: filesOf(false, text), opts: opts, splitSize: len(text) + 1, workers: 1}
		want, wantErr := whole.read(t)
		if strings.Contains(messageOf(wantErr), "internal error") {
			t.Fatal(wantErr)
		}
		split := run{files: filesOf(size%2 == 0, text), opts: opts, splitSize: int(size%4096) + 1 + len(text)/200, workers: 2}
		got, err := split.read(t)
		if diff := cmp.Diff([]any{want, messageOf(wantErr), whole.bad, whole.notices}, []any{got, messageOf(err), split.bad, split.notices}); diff != "" {
			t.Error(diff)
		}
	})
}
