package job_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/external"
	"github.com/onesort/onesort/gen"
	"github.com/onesort/onesort/job"
)

func withSettings(t *testing.T, j job.Job, settings string) job.Job {
	t.Helper()
	for setting := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(setting, "=")
		if err := j.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	return j
}

func TestSettingsUnderEveryName(t *testing.T) {
	for _, c := range []struct {
		names, value string
		want         job.Job
	}{
		{"mapreduce.input.fileinputformat.split.maxsize mapred.max.split.size", "1000", job.Job{SplitSize: 1000}},
		{"dfs.blocksize dfs.block.size", "128M", job.Job{SplitSize: 128 << 20}},
		{"mapreduce.task.io.sort.mb io.sort.mb", " 100 ", job.Job{Spill: engines.SpillOptions{Buffer: 100 << 20}}},
		{"mapreduce.map.sort.spill.percent io.sort.spill.percent", "0.80", job.Job{Spill: engines.SpillOptions{SpillAt: 0.8}}},
		{"mapreduce.task.io.sort.factor io.sort.factor", "10", job.Job{Spill: engines.SpillOptions{Factor: 10}}},
		{"mapreduce.map.output.compress mapred.compress.map.output mapred.compress.map.out", "TRUE",
			job.Job{Spill: engines.SpillOptions{Compress: true}}},
		{"mapreduce.reduce.shuffle.input.buffer.percent mapred.job.shuffle.input.buffer.percent", "0.70",
			job.Job{Spill: engines.SpillOptions{Hold: 0.7}}},
		{"mapreduce.reduce.shuffle.merge.percent mapred.job.shuffle.merge.percent", "1", job.Job{Spill: engines.SpillOptions{MergeAt: 1}}},
		{"mapreduce.job.reduces mapred.reduce.tasks", "3", job.Job{Partitions: 3, Partitioner: job.Hash}},
		{"mapreduce.output.textoutputformat.separator mapred.textoutputformat.separator", ", ", job.Job{OutputSeparator: ", "}},
		{"mapreduce.input.fileinputformat.input.dir.recursive mapred.input.dir.recursive", "true", job.Job{}},
		{"mapreduce.job.queuename mapreduce.job.name mapreduce.map.memory.mb", "anything", job.Job{}},
	} {
		for name := range strings.FieldsSeq(c.names) {
			var got job.Job
			if err := got.Set(name, c.value); err != nil || !reflect.DeepEqual(got, c.want) {
				t.Errorf("%s=%s gives %+v, %v", name, c.value, got, err)
			}
		}
	}
}

func TestSettingsOutOfRange(t *testing.T) {
	for name, values := range map[string][]string{
		"dfs.blocksize":                           {"0", "-1", "1x", "9999999t"},
		"io.sort.mb":                              {"0", "2048", "100m"},
		"io.sort.spill.percent":                   {"0", "80", "NaN"},
		"io.sort.factor":                          {"1"},
		"mapred.compress.map.output":              {"yes"},
		"mapred.job.shuffle.input.buffer.percent": {"70", "-0.1"},
		"mapred.job.shuffle.merge.percent":        {"0", "66"},
		"mapred.reduce.tasks":                     {"0"},
		"mapred.textoutputformat.separator":       {"\n"},
		"mapred.input.dir.recursive":              {"false"},
	} {
		for _, value := range append(values, "") {
			err := new(job.Job).Set(name, value)
			if err == nil || errors.Is(err, job.ErrUnknownSetting) || !strings.Contains(err.Error(), name) {
				t.Errorf("%s=%s gives %v", name, value, err)
			}
		}
	}
	if err := new(job.Job).Set("io.sort.mbs", "1"); !errors.Is(err, job.ErrUnknownSetting) {
		t.Errorf("a misspelt name gives %v", err)
	}
}

func generatedInput(t *testing.T, shape string, rows int64) []string {
	t.Helper()
	name := filepath.Join(t.TempDir(), shape)
	data, err := gen.Spec{Shape: shape, Rows: rows}.Bytes()
	if err == nil {
		err = os.WriteFile(name, data, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return []string{name}
}

func TestSettingsShowInCounters(t *testing.T) {
	base := job.Job{Inputs: generatedInput(t, "sku", 200_000), Engine: external.Engine{}, Memory: 32 << 20, Workers: 1}
	var firstOutput []byte
	run := func(t *testing.T, settings, counter string) int64 {
		var output bytes.Buffer
		j := withSettings(t, base, "dfs.blocksize=64k io.sort.mb=1 "+settings)
		j.Stdout = &output
		counters, err := j.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if firstOutput == nil {
			firstOutput = output.Bytes()
		}
		if j.OutputSeparator == "" && !bytes.Equal(output.Bytes(), firstOutput) {
			t.Errorf("%s changes the output", settings)
		}
		for name, value := range counters.All() {
			if name == counter {
				return value
			}
		}
		panic("no counter " + counter)
	}

	const holding = "mapreduce.reduce.shuffle.input.buffer.percent=0.3 "
	for _, c := range []struct{ setting, counter, lower, higher string }{
		{"mapreduce.input.fileinputformat.split.maxsize", "Splits", "128k", "32k"},
		{"mapreduce.task.io.sort.mb", "Spills", "4", "1"},
		{"mapreduce.map.sort.spill.percent", "Spills", "0.9", "0.3"},
		{"mapreduce.task.io.sort.factor", "Merge passes", "100", "2"},
		{"mapreduce.map.output.compress", "Map output materialized bytes", "true", "false"},
		{"mapreduce.reduce.shuffle.input.buffer.percent", "Disk runs", "0.7", "0"},
		{holding + "mapreduce.reduce.shuffle.merge.percent", "Disk runs", "0.9", "0.1"},
		{"mapreduce.output.textoutputformat.separator", "Bytes Written", ",", "::"},
	} {
		t.Run(c.setting, func(t *testing.T) {
			lower, higher := run(t, c.setting+"="+c.lower, c.counter), run(t, c.setting+"="+c.higher, c.counter)
			t.Logf("%s is %d at %s, and %d at %s", c.counter, lower, c.lower, higher, c.higher)
			if lower >= higher {
				t.Error("the first should be less")
			}
		})
	}
}

func TestReducesSettingHashesANestedFolder(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.MkdirAll(dir+"/in/sub", 0o700), os.WriteFile(dir+"/in/sub/a", []byte("a\t4\nb\t3\nc\t1\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	j := withSettings(t, job.Job{Inputs: []string{dir + "/in"}, OutputDir: dir + "/out"},
		"mapreduce.job.reduces=3 mapreduce.input.fileinputformat.input.dir.recursive=true")
	if counters, err := j.Run(t.Context()); err != nil || counters.MapInputRecords != 3 {
		t.Fatalf("read %d records: %v", counters.MapInputRecords, err)
	}
	for i, want := range []string{"3\tb\n", "1\tc\n4\ta\n", ""} {
		if got, err := os.ReadFile(fmt.Sprintf("%s/out/part-r-%05d", dir, i)); err != nil || string(got) != want {
			t.Errorf("part %d is %q, want %q: %v", i, got, want, err)
		}
	}
}

func TestSortBufferSettingMustFitInMemory(t *testing.T) {
	j := withSettings(t, job.Job{Stdin: strings.NewReader("a\t1\n"), Memory: 64 << 20}, "io.sort.mb=100")
	if _, err := j.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "io.sort.mb") {
		t.Errorf("got %v", err)
	}
}

func TestCountingVisitsSpillsAlmostNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 90 MB")
	}
	j := job.Job{
		Inputs: generatedInput(t, "visits", 5_000_000), Stdout: new(bytes.Buffer),
		Key: "1", Reduce: job.Count, Engine: external.Engine{}, Memory: 32 << 20,
	}
	c, err := j.Run(t.Context())
	if err != nil || c.ReduceOutputRecords != 10_000 || c.MaterializedBytes > c.BytesRead/100 {
		t.Errorf("want 10,000 rows and under 1%% spilled; got %+v, %v", c, err)
	}
}
