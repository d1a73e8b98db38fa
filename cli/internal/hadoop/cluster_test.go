//go:build ignore

package hadoop

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/gen"
	"github.com/onesort/onesort/job"
)

// A site is a folder with inputs in "in", and a fake cluster that works on it.
type site struct {
	Cluster
	dir string
}

func newSite(t *testing.T, files map[string]string) site {
	s := site{Cluster{Mapred: must(os.Executable()), Program: "unused"}, t.TempDir()}
	t.Setenv(fakeDirVariable, s.dir)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	check(os.Mkdir(s.dir+"/in", 0o700))
	for name, text := range files {
		check(os.WriteFile(s.dir+"/in/"+name, []byte(text), 0o600))
	}
	return s
}

func (s site) url(name string) string { return "hdfs://fake" + s.dir + "/" + name }

func (s site) job(j job.Job) job.Job {
	j.Inputs, j.OutputDir, j.Storage = []string{s.url("in")}, s.url("new/out"), fakeHDFS
	return j
}

func (s site) names(dir string) (names []string) {
	for _, entry := range must(os.ReadDir(filepath.Join(s.dir, dir))) {
		names = append(names, entry.Name())
	}
	return names
}

func (s site) parts(dir string) (parts []string) {
	for _, name := range must(filepath.Glob(filepath.Join(s.dir, dir, "part-r-*"))) {
		parts = append(parts, string(must(os.ReadFile(name))))
	}
	return parts
}

func generate(shape string, rows int64) string {
	return string(must(gen.Spec{Shape: shape, Rows: rows, Seed: 1}.Bytes()))
}

func gzipped(text string) string {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	must(w.Write([]byte(text)))
	check(w.Close())
	return data.String()
}

func TestClusterGivesTheLocalResult(t *testing.T) {
	hot := map[string]string{"a": generate("hot", 3000), "b.gz": gzipped(generate("hot", 500)), "c": ""}
	signed := map[string]string{"a": generate("int64", 500)}
	csv := map[string]string{
		"0 blank":    "\n\n",
		"1, {a}*[b]": "\ufeffVisits in May\r\nid,clicks\r\n\"a,b\",3\r\n\r\nc,-1\r\nd,NULL\r\n\xb5\xe3,3",
		"2 五月.gz":    gzipped("id,clicks\re,3\rf,0\r"),
	}
	longKeys := map[string]string{"a": strings.Repeat(strings.Repeat("k", 600)+"1\t1\n"+strings.Repeat("k", 600)+"2\t2\n", 9)}
	for _, c := range []struct {
		name  string
		files map[string]string
		job   job.Job
	}{
		{"one part", hot, job.Job{}},
		{"range", hot, job.Job{Partitions: 4}},
		{"reverse", signed, job.Job{Partitions: 3, Reverse: true, OutputSeparator: "::"}},
		{"hash", signed, job.Job{Partitions: 20, Partitioner: job.Hash}},
		{"hash of text", hot, job.Job{Partitions: 3, Partitioner: job.Hash, Key: "1", KeyType: engines.Text, Reverse: true}},
		{"count", hot, job.Job{Partitions: 4, Reduce: job.Count}},
		{"sum", hot, job.Job{Partitions: 4, Reduce: job.Sum, Reverse: true}},
		{"unique", hot, job.Job{Partitions: 4, Reduce: job.Unique, KeepLine: true}},
		{"long keys", longKeys, job.Job{Partitions: 4, Key: "1", KeyType: engines.Text, Reduce: job.Sum}},
		{"csv", csv, job.Job{Partitions: 9, Missing: job.MissingSkip}},
		{"named columns", map[string]string{"a": "id;n\nb;1\n", "b": "n;id\n2;a\n"}, job.Job{Key: "id", Value: "n", KeyType: engines.Text}},
		{"header kept", csv, job.Job{Partitions: 2, KeepLine: true, Missing: job.MissingZero}},
		{"header alone", map[string]string{"a": "id,clicks\n"}, job.Job{Partitions: 2, KeepLine: true}},
		{"skip", hot, job.Job{Skip: 400}},
		{"no text", map[string]string{"a": ""}, job.Job{Partitions: 2}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSite(t, c.files)
			j := s.job(c.job)
			j.SplitSize = int64(max(len(c.files["a"])/20, 5))
			got, err := s.Run(t.Context(), j)
			if err != nil {
				t.Fatal(err)
			}
			j.OutputDir, j.SplitSize = s.url("local"), 0
			want := must(j.Run(t.Context()))

			gotParts, wantParts := s.parts("new/out"), s.parts("local")
			if j.Partitioner == job.Range {
				gotParts, wantParts = []string{strings.Join(gotParts, "")}, []string{strings.Join(wantParts, "")}
			}
			if diff := cmp.Diff(wantParts, gotParts); diff != "" {
				t.Errorf("parts (-local +cluster):\n%s", diff)
			}
			if diff := cmp.Diff(append(s.names("local"), "out"), append(s.names("new/out"), s.names("new")...)); diff != "" {
				t.Errorf("files (-local +cluster):\n%s", diff)
			}
			if j.Partitions > 1 && j.Partitioner == job.Range && j.Reduce == nil {
				got.ReduceInputGroups = want.ReduceInputGroups // a key counts in each part that shares it
			}
			if got, want := rowCounters(got), rowCounters(want); got != want {
				t.Errorf("counters are %v, want %v", got, want)
			}
		})
	}
}

func rowCounters(c job.Counters) [6]int64 {
	return [...]int64{c.MapInputRecords, c.MapOutputRecords, c.ReduceInputGroups, c.ReduceOutputRecords, c.SkippedRows, c.MissingKeys}
}

func TestRangePartsAreNearlyEqual(t *testing.T) {
	const rows, parts = 40_000, 4
	for _, shape := range []string{"hot", "sorted"} {
		s := newSite(t, map[string]string{"a": generate(shape, rows)})
		must(s.Run(t.Context(), s.job(job.Job{Partitions: parts, SplitSize: 8 << 10})))
		for i, part := range s.parts("new/out") {
			if n := strings.Count(part, "\n"); n < rows/parts*3/4 || n > rows/parts*5/4 {
				t.Errorf("%s: part %d has %d of %d rows", shape, i, n, rows)
			}
		}
	}
}

func TestCombinerKeepsToItsMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("fills the combiner")
	}
	const keys = combineMemory / groupOverhead
	var text strings.Builder
	for i := range 2 * keys {
		fmt.Fprintf(&text, "%06d\t%d\n", i, i%keys)
	}
	s := newSite(t, map[string]string{"a.gz": gzipped(text.String())})
	counters := must(s.Run(t.Context(), s.job(job.Job{Reduce: job.Unique, KeepLine: true})))
	if counters.CombineOutputRecords <= keys || s.parts("new/out")[0] != text.String()[:text.Len()/2] {
		t.Errorf("want the first row of each key, from several rounds of combining; got %+v", counters)
	}
}

func TestFailureLeavesNothing(t *testing.T) {
	good := strings.Repeat("a\t1\n", 200)
	for _, c := range []struct {
		name, text, trouble string
		job                 job.Job
		want                string
		killed              bool
	}{
		{"bad row", "id\tclicks\n" + good + "b\t2.5\n", "", job.Job{}, `/in/a:202: the key "2.5" is not a whole number`, true},
		{"later split", good + good + "b\tx\n" + good[4:], "", job.Job{SplitSize: 1200}, "/in/a: line 100 of the split at byte 1200: ", true},
		{"overflow", "9223372036854775807\t1\n1\t1\n", "", job.Job{Reduce: job.Sum}, "beyond int64", false},
		{"top lines cut off", good, "short splits", job.Job{Skip: 50}, "did not fit in its first split", false},
		{"other decoding", good, "garble", job.Job{}, `Hadoop reads "?a\t1" where the file has "a\t1"`, true},
		{"lost record", good, "lose", job.Job{}, "Map output records=200, Records received=199", false},
		{"job fails", good, "queue", job.Job{}, "no such queue", false},
		{"UTF-16", "\xff\xfea\x00\t\x001\x00", "", job.Job{}, "cannot cut UTF-16", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSite(t, map[string]string{"a": c.text})
			s.Settings = []string{"fake.trouble=" + c.trouble}
			_, err := s.Run(t.Context(), s.job(c.job))
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			want := []string{"in"}
			if c.killed {
				want = append(want, "killed")
			}
			if got := s.names(""); !slices.Equal(got, want) {
				t.Errorf("found %q, want %q", got, want)
			}
		})
	}
}

func TestKilledAttemptIsNoFaultOfTheData(t *testing.T) {
	s := newSite(t, map[string]string{"a": "id\tclicks\na\t-1\n"})
	s.Settings = []string{"fake.trouble=retry"}
	if _, err := s.Run(t.Context(), s.job(job.Job{})); err != nil {
		t.Error(err)
	}
}

func TestInputThatGrowsIsAnError(t *testing.T) {
	s := newSite(t, map[string]string{"a": "a\t1\n"})
	s.Progress = func(mapped, _ int) {
		if mapped == 100 {
			check(os.WriteFile(s.dir+"/in/a", []byte("a\t1\nb\t2\n"), 0o600))
		}
	}
	if _, err := s.Run(t.Context(), s.job(job.Job{})); err == nil || !strings.Contains(err.Error(), "changed size") {
		t.Errorf("got %v", err)
	}
}

func TestCancelKillsTheJobAndKeepsTheEarlierResult(t *testing.T) {
	s := newSite(t, map[string]string{"a": "a\t1\n"})
	j := s.job(job.Job{Overwrite: true})
	var said []string
	s.Notice = func(message string) { said = append(said, message) }
	s.Progress = func(mapped, reduced int) { said = append(said, fmt.Sprint(mapped, reduced)) }
	must(s.Run(t.Context(), j))
	if want := []string{"submitted job_1_0001, see http://localhost/", "0 0", "100 100"}; !slices.Equal(said, want) {
		t.Errorf("heard %q, want %q", said, want)
	}

	ctx, cancel := context.WithCancel(t.Context())
	s.Settings, s.Progress = []string{"fake.trouble=hang"}, func(int, int) { cancel() }
	if _, err := s.Run(ctx, j); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
	if got := string(must(os.ReadFile(s.dir + "/killed"))); got != "job -kill "+fakeJobID {
		t.Errorf("ran mapred %s", got)
	}
	if names, parts := s.names("new"), s.parts("new/out"); len(names) != 1 || !slices.Equal(parts, []string{"1\ta\n"}) {
		t.Errorf("left %q, with the parts %q", names, parts)
	}
}

func TestNextRunRemovesTheWorkOfAKilledOne(t *testing.T) {
	s := newSite(t, map[string]string{"a": "a\t1\n"})
	j := s.job(job.Job{})
	check(os.Mkdir(s.dir+"/new", 0o700))
	must(newWorkDir(t.Context(), j))
	must(s.Run(t.Context(), j))
	if names := s.names("new"); !slices.Equal(names, []string{"out"}) {
		t.Errorf("left %q", names)
	}
}

func TestRefusedBeforeSubmitting(t *testing.T) {
	s := newSite(t, map[string]string{"a": "a\t1\n", "_b": "b\t2\n"})
	s.Mapred = s.dir + "/no-such-command"
	for want, change := range map[string]func(*job.Job, *Cluster){
		"as --output-dir":  func(j *job.Job, _ *Cluster) { j.OutputDir, j.Output = "", s.url("file") },
		"as inputs":        func(j *job.Job, _ *Cluster) { j.Inputs = nil },
		"/in: --cluster":   func(j *job.Job, _ *Cluster) { j.Inputs = []string{s.dir + "/in"} },
		"one path twice":   func(j *job.Job, _ *Cluster) { j.Inputs = append(j.Inputs, s.url("in//a")) },
		"starts with _":    func(j *job.Job, _ *Cluster) { j.Inputs = []string{s.url("in/_b")} },
		"already exists":   func(j *job.Job, _ *Cluster) { j.Inputs, j.OutputDir = []string{s.url("in/a")}, s.url("in") },
		"--limit":          func(j *job.Job, _ *Cluster) { j.Limit = new(int64(1)) },
		"--bad-rows":       func(j *job.Job, _ *Cluster) { j.BadRows = "bad" },
		"--engine":         func(j *job.Job, _ *Cluster) { j.Engine = job.Engines()[0] },
		"--memory":         func(j *job.Job, _ *Cluster) { j.Memory = 1 << 30 },
		"--workers":        func(j *job.Job, _ *Cluster) { j.Workers = 1 },
		"--temp-dir":       func(j *job.Job, _ *Cluster) { j.Spill.Dir = s.dir },
		"of your own":      func(j *job.Job, _ *Cluster) { j.Reduce = &job.Reducer{Reduce: job.Count.Reduce} },
		"-D mapred.output": func(_ *job.Job, c *Cluster) { c.Settings = []string{"mapred.output.compress=true"} },
		"-D stream.":       func(_ *job.Job, c *Cluster) { c.Settings = []string{"stream.num.map.output.key.fields=2"} },
	} {
		j, c := s.job(job.Job{}), s.Cluster
		change(&j, &c)
		if _, err := c.Run(t.Context(), j); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
