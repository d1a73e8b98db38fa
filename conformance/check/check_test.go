package check_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/onesort/onesort/conformance/check"
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// judge checks an output, in which a form feed starts the next part.
func judge(t *testing.T, j job.Job, opts check.Options, input, output string) check.Verdict {
	t.Helper()
	dir := t.TempDir()
	j.Inputs = []string{write(t, filepath.Join(dir, "in"), input)}
	write(t, filepath.Join(dir, "out", "_SUCCESS"), "")
	for i, part := range strings.Split(output, "\f") {
		write(t, filepath.Join(dir, "out", fmt.Sprint(i)), part)
	}
	verdict, err := check.Output(t.Context(), j, filepath.Join(dir, "out"), opts)
	if err != nil {
		t.Fatal(err)
	}
	verdict.File = filepath.Base(verdict.File)
	return verdict
}

func TestVerdicts(t *testing.T) {
	const visits = "a 2\nb 1\nc 2\nd 3\ne 2\n"
	var (
		plain   = job.Job{}
		hash    = job.Job{Partitioner: job.Hash}
		three   = job.Job{Limit: new(int64(3))}
		count   = job.Job{Reduce: job.Count}
		sum     = job.Job{Reduce: job.Sum}
		unique  = job.Job{Reduce: job.Unique}
		lines   = job.Job{KeepLine: true}
		text    = job.Job{KeyType: engines.Text}
		anyTies = true
	)
	// Spaces stand for tabs. want is the start of the verdict, whose file is a part's number.
	for name, c := range map[string]struct {
		job                 job.Job
		anyTies             bool
		input, output, want string
	}{
		"right":             {plain, false, visits, "1 b\n2 a\n2 c\n2 e\n3 d\n", "ok: 5 rows"},
		"nothing":           {plain, false, "", "", "ok: 0 rows"},
		"order":             {plain, false, visits, "1 b\n2 a\n3 d\n2 c\n2 e\n", "0:4: order: the key 2 comes after 3"},
		"reversed":          {job.Job{Reverse: true}, false, visits, "3 d\n2 a\n2 c\n2 e\n1 b\n", "ok"},
		"ties reversed too": {job.Job{Reverse: true}, false, visits, "3 d\n2 e\n2 c\n2 a\n1 b\n", "0:2: tie order"},
		"ties":              {plain, false, visits, "1 b\n2 a\n2 e\n2 c\n3 d\n", `0:3: tie order: rows with equal keys are not in input order; got "2\te", want "2\tc"`},
		"ties allowed":      {plain, anyTies, visits, "1 b\n2 a\n2 e\n2 c\n3 d\n", "ok"},
		"lost key":          {plain, anyTies, visits, "1 b\n2 a\n2 c\n2 e\n", "0:5: lost rows"},
		"lost tie":          {plain, false, visits, "1 b\n2 a\n2 c\n3 d\n", `0:4: lost rows: got "3\td", want "2\te" (missing in all: 1)`},
		"lost everything":   {plain, false, visits, "", "0:1: lost rows"},
		"extra key":         {plain, false, visits, "0 z\n1 b\n2 a\n2 c\n2 e\n3 d\n", "0:1: extra rows"},
		"doubled row":       {plain, false, visits, "1 b\n2 a\n2 c\n2 e\n2 e\n3 d\n", "0:5: extra rows"},
		"changed value":     {plain, false, visits, "1 b\n2 a\n2 C\n2 e\n3 d\n", "0:3: changed rows"},
		"changed key":       {plain, anyTies, visits, "1 b\n2 a\n2 c\n2 e\n4 d\n", "0:5: changed rows"},
		"zero byte added":   {plain, anyTies, "a 1\n", "1 \x00a\n", "0:1: changed rows"},
		"eighth byte":       {plain, anyTies, "1234567a 1\n", "1 1234567b\n", "0:1: changed rows"},
		"ninth byte":        {plain, anyTies, "a 1\n12345678a 2\n", "1 a\n2 12345678b\n", "0:2: changed rows"},
		"keys that cancel":  {plain, anyTies, "a 1\na 4\n", "2 a\n3 a\n", "0:1: changed rows"},
		"traded keys":       {plain, anyTies, visits, "1 d\n2 a\n2 c\n2 e\n3 b\n", "0:1: changed rows"},

		"padded key":   {plain, false, "a 7\n", "07 a\n", "0:1: format"},
		"exponent":     {plain, false, "a 100\n", "1e2 a\n", "0:1: format"},
		"minus zero":   {plain, false, strings.Repeat("a 0\n", 20), strings.Repeat("0 a\n", 19) + "-0 a\n", "0:20: format"},
		"CRLF":         {plain, false, visits, "1 b\n2 a\r\n", "0:2: format"},
		"no line end":  {plain, false, "a 1\nb 2\n", "1 a\n2 b", "0:2: format"},
		"blank line":   {plain, false, "a 1\n", "1 a\n\n", "0:2: format"},
		"added mark":   {plain, false, "a 1\n", "\ufeff1 a\n", "0:1: format"},
		"mark in key":  {text, false, "a \ufeffx\n", "\ufeffx a\n", "ok"},
		"added column": {plain, false, "a 1\n", "1 a x\n", "0:1: changed rows"},

		"range parts":      {plain, false, visits, "1 b\n2 a\n\f\f2 c\n2 e\n3 d\n", "ok"},
		"parts overlap":    {plain, false, visits, "1 b\n3 d\n\f\f2 a\n2 c\n2 e\n", "2:1: order"},
		"ties over parts":  {plain, false, visits, "1 b\n2 a\n\f2 e\n2 c\n3 d\n", "1:1: tie order"},
		"number of parts":  {job.Job{Partitions: 3}, false, "a 1\n", "1 a\n\f", "out: partition"},
		"hash parts":       {hash, false, visits, "2 a\n2 c\n2 e\n\f1 b\n3 d\n", "ok"},
		"wrong part":       {hash, false, visits, "2 a\n2 c\n2 e\n3 d\n\f1 b\n", "0:4: partition: the key 3 belongs in part 1 of 2"},
		"lost from a part": {hash, false, visits, "2 a\n2 c\n2 e\n\f3 d\n", "1:1: lost rows"},
		"lost part's end":  {hash, false, visits, "\f1 b\n3 d\n", "0:1: lost rows"},

		"limit":               {three, false, visits, "1 b\n2 a\n2 c\n", "ok"},
		"limit 0":             {job.Job{Limit: new(int64(0))}, false, visits, "", "ok"},
		"limit not reached":   {three, false, visits, "1 b\n2 a\n", "0:3: lost rows"},
		"limit passed":        {three, false, visits, "1 b\n2 a\n2 c\n2 e\n", "0:4: extra rows"},
		"limit, later tie":    {three, false, visits, "1 b\n2 a\n2 e\n", "0:3: changed rows"},
		"limit, any tie":      {three, anyTies, visits, "1 b\n2 e\n2 a\n", "ok"},
		"limit, a tie twice":  {three, anyTies, visits, "1 b\n2 a\n2 a\n", "0:3: changed rows"},
		"limit, key left out": {three, anyTies, visits, "2 a\n2 c\n2 e\n", "0:1: changed rows"},

		"count":            {count, false, visits, "1 1\n2 3\n3 1\n", "ok"},
		"miscount":         {count, false, visits, "1 1\n2 2\n3 1\n", `0:2: changed rows: got "2\t2", want "2\t3"`},
		"count in two":     {count, false, visits, "1 1\n2 2\n2 1\n3 1\n", "0:3: extra rows"},
		"count of none":    {count, false, "a 1\n", "1 1\n2 0\n", "0:2: extra rows"},
		"count padded":     {count, false, "a 1\n", "1 01\n", "0:1: changed rows"},
		"count left out":   {count, false, "a 1\n", "1 \n", "0:1: changed rows"},
		"sum":              {sum, false, "9223372036854775807 1\n5 1\n-6 1\n", "1 9223372036854775806\n", "ok"},
		"sum wrapped":      {sum, false, "9223372036854775807 1\n1 1\n", "1 -9223372036854775808\n", "0:1: changed rows: got"},
		"sum of 0 lost":    {sum, false, "0 1\n", "", `0:1: lost rows: the file ends; want "1\t0"`},
		"sum of 0 added":   {sum, false, "1 1\n", "1 1\n2 0\n", "0:2: extra rows"},
		"sums that cancel": {sum, false, "5 1\n-5 1\n1 2\n", "2 1\n", "0:1: lost rows"},
		"unique":           {unique, false, visits, "1 b\n2 a\n3 d\n", "ok"},
		"unique, second":   {unique, false, visits, "1 b\n2 c\n3 d\n", "0:2: changed rows"},
		"unique, any":      {unique, anyTies, visits, "1 b\n2 c\n3 d\n", "ok"},
		"unique, none":     {unique, anyTies, visits, "1 b\n2 z\n3 d\n", "0:2: changed rows"},

		"lines":                  {lines, false, "id,clicks\r\n\"a,\",02\r\nb,1\r\n", "id,clicks\nb,1\n\"a,\",02\n", "ok: 2 rows"},
		"lines, no header":       {lines, false, "id,clicks\na,2\nb,1\n", "b,1\na,2\n", "0:1: format"},
		"lines, disordered":      {lines, false, "id,clicks\na,2\nb,1\n", "id,clicks\na,2\nb,1\n", "0:2: order"},
		"lines, blank":           {lines, false, "a,2\n", "\na,2\n", "0:1: format"},
		"lines, CRLF":            {lines, false, "a,2\n", "a,2\r\n", "0:1: format"},
		"lines, no end":          {lines, anyTies, "a,2\n", "a,2", "0:1: format"},
		"lines, ties":            {lines, false, "a,2\nb,2\n", "b,2\na,2\n", "0:1: tie order"},
		"lines, any ties":        {lines, anyTies, "a,2\nb,2\n", "b,2\na,2\n", "ok"},
		"lines, hashed":          {job.Job{KeepLine: true, Partitioner: job.Hash}, false, visits, "a 2\nc 2\ne 2\n\fb 1\nd 3\n", "ok"},
		"lines, wrong part":      {job.Job{KeepLine: true, Partitioner: job.Hash}, anyTies, visits, "a 2\nc 2\ne 2\nb 1\n\fd 3\n", "0:4: partition"},
		"text":                   {text, false, "a 9\nb 10\nc \n", " c\n10 b\n9 a\n", "ok"},
		"text by value":          {text, false, "a 9\nb 10\n", "9 a\n10 b\n", "0:1: order"},
		"tabs in whole rows":     {job.Job{Key: "0", Reduce: job.Count}, false, "a 2\na 1\na 2\n", "a 1 1\na 2 2\n", "ok"},
		"lines moved among ties": {job.Job{KeepLine: true}, anyTies, "id,clicks\n\"a\nb\",1\n\"c\nd\",1\n", "id,clicks\n\"a\nd\",1\n\"c\nb\",1\n", "0:2: changed rows"},
		"row cut between parts":  {job.Job{KeepLine: true}, false, "id,clicks\n\"a\nb\",1\n", "id,clicks\n\"a\n\fb\",1\n", "0:3: "},
		"separator":              {job.Job{OutputSeparator: "-"}, false, "a-b -1\n", "-1-a-b\n", "ok"},
		"other separator":        {job.Job{OutputSeparator: "::"}, false, "a 1\n", "1 a\n", "0:1: changed rows"},
		"separator in key":       {job.Job{KeyType: engines.Text, OutputSeparator: "::"}, false, "a x:\n", "x:::a\n", "ok"},
		"bad rows":               {job.Job{BadRows: "unused", MaxBadRows: "1"}, false, "a 1\nb x\n", "1 a\n", "ok"},
	} {
		tabs := strings.NewReplacer(" ", "\t").Replace
		if got := judge(t, c.job, check.Options{AnyTies: c.anyTies}, tabs(c.input), tabs(c.output)); !strings.HasPrefix(got.String(), c.want) {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestNoVerdict(t *testing.T) {
	custom := &job.Reducer{Reduce: func(engines.Record, iter.Seq[[]byte], func([]byte)) error { return nil }}
	dir := t.TempDir()
	out := write(t, filepath.Join(dir, "out"), "1\ta\n")
	for _, c := range []struct {
		job                 job.Job
		input, output, want string
	}{
		{job.Job{}, "a\t1\nb\tx\n", out, ":2:"},
		{job.Job{}, "a\t1\n", out + ".gone", "out.gone"},
		{job.Job{}, "a\t1\n", write(t, out+".gz", "1\ta\n"), "out.gz"},
		{job.Job{}, "a\t1\n", "-", "both"},
		{job.Job{Reduce: job.Count, KeyType: engines.Text, Memory: 4 << 20}, "a\t" + strings.Repeat("k", 300_000), out, "Job.Memory must be"},
		{job.Job{Reduce: custom}, "a\t1\n", out, "built-in"},
	} {
		c.job.Stdin = strings.NewReader(c.input)
		if v, err := check.Output(t.Context(), c.job, c.output, check.Options{}); err == nil || v.OK || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, %v; want an error with %q", v, err, c.want)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := check.Output(ctx, job.Job{Inputs: []string{out}}, out, check.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestStreamsAndCompressedOutput(t *testing.T) {
	const input, swapped = "a\t1\nb\t1\n", "1\tb\n1\ta\n"
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, swapped)
	w.Close()
	dir := t.TempDir()
	for _, c := range []struct{ input, output, stdin string }{
		{"-", write(t, filepath.Join(dir, "out.gz"), packed.String()), input},
		{write(t, filepath.Join(dir, "in"), input), "-", swapped},
	} {
		j := job.Job{Inputs: []string{c.input}, Stdin: strings.NewReader(c.stdin)}
		if v, err := check.Output(t.Context(), j, c.output, check.Options{}); err != nil || v.Property != check.TieOrder {
			t.Errorf("%s against %s: got %v, %v", c.output, c.input, v, err)
		}
	}
}

func TestLongRows(t *testing.T) {
	var input, output string
	for i, size := range []int{5, 256<<10 - 4, 256<<10 - 3, 256<<10 - 2, 700 << 10, 5, 600 << 10} {
		value := strings.Repeat("x", size)
		input, output = fmt.Sprintf("%s\t%d\n", value, i)+input, output+fmt.Sprintf("%d\t%s\n", i, value)
	}
	j := job.Job{Memory: 32 << 20}
	if v := judge(t, j, check.Options{}, input, output); !v.OK {
		t.Error(v)
	}
	if v := judge(t, j, check.Options{}, input, output[:len(output)-2]+"y\n"); v.Property != check.ChangedRows || v.Line != 7 {
		t.Error(v)
	}
	if v := judge(t, j, check.Options{}, input, output+strings.Repeat("9", 10<<20)); v.Property != check.Format || v.Line != 8 {
		t.Error(v)
	}
}

func TestPartsPast99999(t *testing.T) {
	dir := t.TempDir()
	for key, part := range []int{9999, 10000, 10001, 99999, 100000} {
		write(t, filepath.Join(dir, fmt.Sprintf("part-r-%05d", part)), fmt.Sprintf("%d\ta\n", key))
	}
	j := job.Job{Stdin: strings.NewReader("a\t4\na\t3\na\t2\na\t1\na\t0\n")}
	if v, err := check.Output(t.Context(), j, dir, check.Options{}); err != nil || !v.OK {
		t.Error(v, err)
	}
}

func TestVerdictOfVersion1Opens(t *testing.T) {
	const stored = `{"version":1,"ok":false,"property":"order","file":"out","line":2,"detail":"the key 1 comes after 2","input_rows":2,"output_rows":0,"passes":1}`
	var v check.Verdict
	if err := json.Unmarshal([]byte(stored), &v); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(v); string(again) != stored {
		t.Errorf("got %s", again)
	}
}
