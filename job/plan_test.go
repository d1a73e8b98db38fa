package job_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/gen"
	"github.com/onesort/onesort/internal/tasks"
	"github.com/onesort/onesort/job"
)

// A cluster runs a plan's tasks one after another, in this process.
type cluster struct {
	shuffle func(blocks [][]byte) [][]byte // what becomes of the first reducer's blocks
	before  func(dir string)               // the commit
}

func (c cluster) run(t *testing.T, j job.Job) (job.Counters, error) {
	plan, err := tasks.New(t.Context(), j)
	if err != nil {
		return job.Counters{}, err
	}
	defer plan.Abort()
	encoded, err := plan.Encode()
	if err != nil {
		t.Fatal(err)
	}
	load := func(workers int) tasks.Runner {
		runner, err := tasks.Load(encoded, job.Job{Memory: 64 << 20, Workers: workers})
		if err != nil {
			t.Fatal(err)
		}
		return runner
	}

	// Every map is run twice, and the reducers take their blocks from either attempt.
	dir, blocks := filepath.ToSlash(t.TempDir()), make([][][]byte, plan.Reduces())
	for task := range plan.Maps() {
		for attempt := range 2 {
			err := load(1+2*attempt).Map(t.Context(), task, dir, func(reducer int, block []byte) error {
				if (reducer+task)%2 == attempt {
					blocks[reducer] = append(blocks[reducer], bytes.Clone(block))
				}
				return nil
			})
			if err != nil {
				return job.Counters{}, err
			}
		}
	}
	if c.shuffle != nil {
		blocks[0] = c.shuffle(blocks[0])
	}
	for task, mine := range blocks {
		err := load(2).Reduce(t.Context(), task, dir, func(buffer []byte) ([]byte, error) {
			if len(mine) == 0 {
				return buffer, io.EOF
			}
			buffer, mine = append(buffer, mine[0]...), mine[1:]
			return buffer, nil
		})
		if err != nil {
			return job.Counters{}, err
		}
	}
	if c.before != nil {
		c.before(dir)
	}
	result, err := plan.Commit(t.Context(), "", dir)
	counters, _ := result.(job.Counters)
	return counters, err
}

// planned writes files to the folder "in" of a new working directory, and returns a job on them.
func planned(t *testing.T, files map[string]string, flags string) job.Job {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("in", 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		var data bytes.Buffer
		if strings.HasSuffix(name, ".gz") {
			w := gzip.NewWriter(&data)
			fmt.Fprint(w, text)
			w.Close()
			text = data.String()
		}
		if err := os.WriteFile(filepath.Join("in", name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	j, err := job.ParseArgs(strings.Fields("in --output-dir out " + flags))
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func generated(t *testing.T, shape string, rows int64) string {
	data, err := gen.Spec{Shape: shape, Rows: rows, Seed: 1}.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// contents returns the names and the bytes of the files that match a pattern.
func contents(t *testing.T, pattern string) (names, texts []string) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		names, texts = append(names, filepath.Base(path)), append(texts, string(data))
	}
	return names, texts
}

func TestTasksGiveTheLocalResult(t *testing.T) {
	hot := map[string]string{"a": generated(t, "hot", 3000), "b.gz": generated(t, "hot", 500), "c": ""}
	signed := map[string]string{"a": generated(t, "int64", 500)}
	csv := map[string]string{
		"0 blank":   "\n\n",
		"1, {a}[b]": "\ufeffVisits in May\r\nid,clicks\r\n\"a,b\",3\r\n\r\nc,-1\r\nd,NULL\r\n\xb5\xe3,3",
		"2 五月.gz":   "id,clicks\re,3\rf,0\r",
	}
	longKeys := map[string]string{"a": strings.Repeat(strings.Repeat("k", 1600)+"1\t1\n"+strings.Repeat("k", 1600)+"2\t2\n", 19)}
	catalog, damaged := "sku,brand,price,added\n", ""
	for i := range 400 {
		catalog += fmt.Sprintf("s%d,b%d,$%d.%d0,2027-01-%02d\n", i%90, i%7, i*37%50, i%3, i%28+1)
		damaged += fmt.Sprintf("id%d\t%d\n", i, i%9) + map[int]string{0: "id\tx1\n", 1: "\n"}[(i+20)%50]
	}
	shop := map[string]string{"a": catalog, "b": catalog}

	for _, c := range []struct {
		name  string
		files map[string]string
		flags string
	}{
		{"one part", hot, ""},
		{"range", hot, "--partitions 4"},
		{"reverse", signed, "--partitions 3 -r -D mapred.textoutputformat.separator=::"},
		{"hash", signed, "-D mapreduce.job.reduces=20"},
		{"hash of text", hot, "-D mapreduce.job.reduces=3 -k 1:text -r"},
		{"count", hot, "--partitions 4 --reduce count"},
		{"sum", hot, "--partitions 4 --reduce sum -r"},
		{"unique", hot, "--partitions 4 --reduce unique --keep-line"},
		{"limit", hot, "--partitions 3 --limit 100"},
		{"limit of none", hot, "--limit 0"},
		{"limit after a count", hot, "-D mapreduce.job.reduces=2 --reduce count --limit 7"},
		{"long keys", longKeys, "--partitions 4 -k 1:text -r"},
		{"csv", csv, "--partitions 9 --missing skip"},
		{"header kept", csv, "--partitions 2 --keep-line --missing last"},
		{"header alone", map[string]string{"a": "id,clicks\n"}, "--partitions 2 --keep-line"},
		{"named columns", map[string]string{"a": "id;n\nb;1\n", "b": "n;id\n2;a\n"}, "-k id --value n"},
		{"typed keys", shop, "--partitions 3 -k brand -k price:desc -k added --columns sku,price --output-format csv"},
		{"sum by a label", shop, "--partitions 3 -k added --value price --reduce sum"},
		{"ranking", shop, "--partitions 2 --per brand -k sku --value price --reduce sum --rank -r --limit 3"},
		{"limit within groups", shop, "--partitions 2 --per brand -k price --limit 5 --keep-line"},
		{"line ends in fields", map[string]string{"a": "id,n\n" + strings.Repeat("\"a\n1,2\nb\",3\nc,1\n", 50)}, "--partitions 2 --keep-line --header"},
		{"UTF-16", map[string]string{"a": "\xff\xfe" + strings.Repeat("a\x00\t\x001\x00\n\x00", 50)}, ""},
		{"bad rows", map[string]string{"a": damaged, "b": damaged}, "--partitions 2 --bad-rows bad --max-bad-rows 5%"},
		{"skip", hot, "--skip 400"},
		{"no text", map[string]string{"a": ""}, "--partitions 2"},
		{"no files", nil, "--partitions 2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			local := planned(t, c.files, c.flags)
			j := local
			j.SplitSize = int64(max(len(c.files["a"])/7, 5))
			got, err := cluster{}.run(t, j)
			if err != nil {
				t.Fatal(err)
			}
			_, gotBad := contents(t, "bad")
			local.OutputDir = "local"
			want, err := local.Run(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			_, wantBad := contents(t, "bad")

			gotNames, gotParts := contents(t, "out/*")
			wantNames, wantParts := contents(t, "local/*")
			if j.Partitioner == job.Range && j.Limit == nil {
				gotParts, wantParts = []string{strings.Join(gotParts, "")}, []string{strings.Join(wantParts, "")}
			}
			if diff := cmp.Diff([][]string{wantNames, wantParts, wantBad}, [][]string{gotNames, gotParts, gotBad}); diff != "" {
				t.Errorf("files, parts and bad rows (-local +cluster):\n%s", diff)
			}
			rowCounters := func(c job.Counters) []int64 {
				return []int64{c.MapInputRecords, c.MapOutputRecords, c.ReduceOutputRecords, c.SkippedRows, c.MissingKeys, c.BadRows}
			}
			if got, want := rowCounters(got), rowCounters(want); !slices.Equal(got, want) {
				t.Errorf("counters are %v, want %v", got, want)
			}
		})
	}
}

func TestTasksCutNearlyEqualParts(t *testing.T) {
	const rows, parts = 40_000, 4
	for _, shape := range []string{"hot", "sorted", "equal"} {
		for _, splitSize := range []string{"50k", "1g"} {
			j := planned(t, map[string]string{"a": generated(t, shape, rows)}, "--partitions 4 --split-size "+splitSize)
			if _, err := (cluster{}).run(t, j); err != nil {
				t.Fatal(err)
			}
			_, texts := contents(t, "out/part*")
			for i := range parts {
				if n := strings.Count(texts[i], "\n"); n < rows/parts*3/4 || n > rows/parts*5/4 {
					t.Errorf("%s in splits of %s: part %d has %d of %d rows", shape, splitSize, i, n, rows)
				}
			}
		}
	}
}

func TestTasksSendOnlyWhatIsNeeded(t *testing.T) {
	for flags, most := range map[string]int64{"--reduce count": 400, "--limit 10": 40} {
		j := planned(t, map[string]string{"a": strings.Repeat(generated(t, "uniform", 100), 400)}, "--split-size 200k "+flags)
		if counters, err := (cluster{}).run(t, j); err != nil || counters.MaterializedBytes > most*20 {
			t.Errorf("%s: %d bytes were sent: %v", flags, counters.MaterializedBytes, err)
		}
	}
}

func TestTasksFailAndLeaveNothing(t *testing.T) {
	good := strings.Repeat("a\t1\n", 200)
	plain := "id,clicks\n" + strings.Repeat("a,1\n", 100_000)
	blank := "id,price\n" + strings.Repeat("a,\n", 100_000)
	remove := func(name string) cluster { return cluster{before: func(dir string) { os.Remove(dir + name) }} }
	for _, c := range []struct {
		text, flags string
		cluster     cluster
		want        string
	}{
		{"id\tclicks\n" + good + "b\t2.5\n", "", cluster{}, `in/a:202: `},
		{good + good + "b\tx\n" + good[4:], "--split-size 1200", cluster{}, "in/a (from byte 1200):101: "},
		{good + "b\tx\n" + good + "b\tx\n", "--split-size 900 --bad-rows bad --max-bad-rows 1", cluster{}, "the first is in/a:201"},
		{good + "b\tx\n" + good + "b\tx\n", "--split-size 900 --bad-rows bad --max-bad-rows 0.1%", cluster{}, "2 of 402 rows are bad"},
		{plain + "\"" + strings.Repeat("b,2\n", 10) + "\",3\n" + plain[10:], "--split-size 400030 --keep-line --bad-rows bad", cluster{}, "split.maxsize"},
		{blank + "a,$1\n" + blank[9:] + "a,€1\n", "--split-size 400k -k price:number --missing skip", cluster{}, `the unit "€"`},
		{"9223372036854775807\t1\n1\t1\n", "--split-size 10 --reduce sum", cluster{}, "int64"},
		{good, "--split-size 100", cluster{shuffle: func(b [][]byte) [][]byte { return b[1:] }}, "the shuffle brought"},
		{good, "--split-size 100", cluster{shuffle: func(b [][]byte) [][]byte { return b[:len(b)-1] }}, "the shuffle ended"},
		{good, "--split-size 100", cluster{shuffle: func(b [][]byte) [][]byte { return append(b, b[0]) }}, "the shuffle brought"},
		{good, "", cluster{shuffle: func(b [][]byte) [][]byte { return [][]byte{b[0][:len(b[0])-1]} }}, "damaged"},
		{good, "", cluster{shuffle: func(b [][]byte) [][]byte { return [][]byte{b[0][:len(b[0])-3]} }}, "200 sent, 199 received"},
		{good, "--split-size 100", remove("/map-3"), "left no report"},
		{good, "", remove("/parts-0/part-r-00000"), "part-r-00000"},
		{good, "", cluster{before: func(string) { _ = os.Truncate("in/a", 4) }}, "changed"},
		{good, "--merge", cluster{}, "--merge"},
	} {
		_, err := c.cluster.run(t, planned(t, map[string]string{"a": c.text}, c.flags))
		if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if left, _ := filepath.Glob("*"); len(left) != 1 {
			t.Errorf("%s: left %q", c.want, left)
		}
	}
}

func TestPlanRefusesWhatCannotReachATask(t *testing.T) {
	for _, j := range []job.Job{
		{Engine: job.Engines()[0]},
		{Reduce: &job.Reducer{Reduce: job.Count.Reduce}},
		{Map: func(engines.Record, func(engines.Record)) error { return nil }},
		{Stdin: strings.NewReader("a\t1\n")},
	} {
		j.OutputDir = filepath.Join(t.TempDir(), "out")
		if _, err := tasks.New(t.Context(), j); err == nil || !strings.Contains(err.Error(), "a cluster") {
			t.Errorf("%+v: got %v", j, err)
		}
	}
}
