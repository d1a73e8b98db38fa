package job_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
)

// A readingCase is a folder of files, and what every engine must make of it.
type readingCase struct {
	job     job.Job
	files   []string // named 1, 2...
	want    string
	wantErr string // parts of the message, between "…"
}

// folderOf writes files that are named by their places, from 1.
func folderOf(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i, text := range files {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i+1)), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// runAtEverySplitSize tries each case on each engine, with splits from one byte to a whole file.
func runAtEverySplitSize(t *testing.T, cases map[string]readingCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			j := c.job
			j.Inputs, j.Workers, j.Memory = []string{folderOf(t, c.files...)}, 3, 64<<20
			for _, j.Engine = range job.Engines() {
				for size := range len(strings.Join(c.files, "")) + 1 {
					var got strings.Builder
					j.SplitSize, j.Stdout = int64(size)+1, &got
					if _, err := j.Run(t.Context()); got.String() != c.want || !errorSays(err, c.wantErr) {
						t.Fatalf("%s, splits of %d: got %q, %v; want %q, %s", j.Engine.Name(), j.SplitSize, got.String(), err, c.want, c.wantErr)
					}
				}
			}
		})
	}
}

func errorSays(err error, parts string) bool {
	if err == nil || parts == "" {
		return err == nil && parts == ""
	}
	for part := range strings.SplitSeq(parts, "…") {
		if !strings.Contains(filepath.ToSlash(err.Error()), part) {
			return false
		}
	}
	return true
}

func TestReadingAcrossBoundaries(t *testing.T) {
	runAtEverySplitSize(t, map[string]readingCase{
		"no line end, then a file": {files: []string{"a1\t7\nb2\t4", "1001\t2"}, want: "2\t1001\n4\tb2\n7\ta1\n"},
		"CR, then a file's LF":     {files: []string{"a\t1\r", "\nb\tx\n"}, wantErr: "/2:2:"},
		"line ends":                {files: []string{"a\t4\r\nb\t3\r\r\nc\t2\rd\t1\n\r\n"}, want: "1\td\n2\tc\n3\tb\n4\ta\n"},
		"CRLF is one line end":     {files: []string{"a\t4\r\n\r\nb\t3\r\nc\tx\r\n"}, wantErr: "/1:4:"},
		"byte-order marks":         {files: []string{"\ufeffa\t3\n\ufeffb\t2\n", "\ufeffc\t1\n"}, want: "1\tc\n2\t\ufeffb\n3\ta\n"},
		"UTF-16":                   {files: []string{"\xff\xfe\xe9\x00\t\x002\x00\r\x00\n\x00b\x00\t\x001\x00"}, want: "1\tb\n2\té\n"},
		"quoted fields":            {files: []string{"\"a,b\",\"3\"\r\n\"c\"\",\",2\r\n\"\",1"}, want: "1\t\n2\tc\",\n3\ta,b\n"},
		"quoted text keys in lines": {
			job:   job.Job{Key: "id", KeyType: engines.Text, KeepLine: true},
			files: []string{"id,n\r\n\"b\"\"\",1\r\nb!,2\r\n\"a\"\"\",3"}, want: "id,n\n\"a\"\"\",3\nb!,2\n\"b\"\"\",1\n",
		},
		"quote that never closes": {
			job:   job.Job{BadRows: filepath.Join(t.TempDir(), "bad"), MaxBadRows: "100%"},
			files: []string{"a,1\n\"b,2\nc,3\n"}, wantErr: "/1:2:…quote",
		},
		"a form for each file": {files: []string{"a,3\n", "b;2\n", "", "c  1\n"}, want: "1\tc\n2\tb\n3\ta\n"},
	})
}

func TestReadingNumbers(t *testing.T) {
	runAtEverySplitSize(t, map[string]readingCase{
		"beyond int32":    {files: []string{"a\t2147483648\nb\t-2147483649\nc\t5\n"}, want: "-2147483649\tb\n5\tc\n2147483648\ta\n"},
		"beyond int64":    {files: []string{"a\t1\nb\t18446744073709551617\n"}, wantErr: "/1:2:…int64"},
		"NaN":             {files: []string{"a\t1\nb\tNaN\n"}, wantErr: "/1:2:…NaN…Job.Missing"},
		"NaN skipped":     {job: job.Job{Missing: job.MissingSkip}, files: []string{"a\t1\nb\tNaN\n"}, want: "1\ta\n"},
		"NaN as zero":     {job: job.Job{Missing: job.MissingZero}, files: []string{"a\t1\nb\tNaN\n"}, want: "0\tb\n1\ta\n"},
		"spellings":       {files: []string{"007\t007\nb\t1.2e3\nc\t-0\nd\t+5.0\n"}, want: "0\tc\n5\td\n7\t007\n1200\tb\n"},
		"thousands":       {files: []string{"a\t1,000\n"}, wantErr: "/1:1:…Job.Thousands"},
		"thousands given": {job: job.Job{Thousands: "."}, files: []string{"a\t1.000\nb\t2\n"}, want: "2\tb\n1000\ta\n"},
		"values that grow": {
			job:   job.Job{Reduce: job.Sum},
			files: []string{"1e18\t1\n2e18\t1\n07\t2\n"}, want: "1\t3000000000000000000\n2\t7\n",
		},
	})
}

func TestReadingHeadersAndColumns(t *testing.T) {
	const pandas = ",goods_id,clicks\n0,1010037,100\n1,1010038,9\n"
	runAtEverySplitSize(t, map[string]readingCase{
		"a header in each file": {files: []string{"goods_id\tclicks\na\t2\n", "goods_id\tclicks\nb\t1\n"}, want: "1\tb\n2\ta\n"},
		"no header but N/A":     {files: []string{"1010037\tN/A\n1010038\t1\n"}, wantErr: "/1:1:…N/A…Job.Missing"},
		"titles count as lines": {files: []string{"May\n\nid,clicks\na,1\nb,x\n"}, wantErr: "/1:5:"},
		"skip in each file":     {job: job.Job{Skip: 1}, files: []string{"x\t9\na\t2\n", "y\t8\nb\t1\n"}, want: "1\tb\n2\ta\n"},
		"pandas":                {files: []string{pandas}, wantErr: `/1:1:…Job.Keys…2 "goods_id", 3 "clicks"`},
		"pandas by name":        {job: job.Job{Key: "Clicks", Value: "goods_id"}, files: []string{pandas}, want: "9\t1010038\n100\t1010037\n"},
		"headers differ":        {files: []string{"a\t1\n", "id\tclicks\nb\t2\n", "id\tviews\nc\t3\n"}, wantErr: "/3:…/2…Job.Keys"},
		"columns move": {
			job:   job.Job{Key: "clicks"},
			files: []string{"id\tclicks\na\t2\n", "clicks\tid\n1\tb\n"}, want: "1\tb\n2\ta\n",
		},
	})
}

func TestEveryEngineReportsTheFirstBadRow(t *testing.T) {
	// Later splits meet a bad row at once, long before the first one is reached.
	good, bad := strings.Repeat("1010037\t100\n", 20_000), strings.Repeat("1010037\tlater\n", 20_000)
	j := job.Job{Inputs: []string{folderOf(t, good, good+"1010037\tfirst\n"+bad, bad)}}
	for _, j.Engine = range job.Engines() {
		for _, j.Workers = range []int{1, 2, 16} {
			for _, j.SplitSize = range []int64{500, int64(len(good)) + 1, 0} {
				var output strings.Builder
				j.Stdout = &output
				_, err := j.Run(t.Context())
				row, ok := errors.AsType[*job.BadRowError](err)
				if !ok || filepath.Base(row.File) != "2" || row.Line != 20_001 || output.Len() > 0 {
					t.Errorf("%s, %d workers, splits of %d: %v", j.Engine.Name(), j.Workers, j.SplitSize, err)
				}
			}
		}
	}
}

func TestFormIsFoundBelowMegabytesOfNothing(t *testing.T) {
	const rows = "id,clicks\na,2\nb,1\n"
	for skip, top := range map[int]string{0: strings.Repeat(" \r\n", 1<<20), 1 << 19: strings.Repeat("x\t9\n", 1<<19)} {
		var got strings.Builder
		j := job.Job{Stdin: strings.NewReader(top + rows), Stdout: &got, Skip: skip}
		if _, err := j.Run(t.Context()); err != nil || got.String() != "1\tb\n2\ta\n" {
			t.Errorf("--skip %d: got %q, %v", skip, got.String(), err)
		}
	}
}
