package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/onesort/onesort/cli/internal/hadoop"
	"github.com/onesort/onesort/job"
)

// dyingTask stands in for the program. The first attempts at one map and one
// reduce do all their work, files included, and then kill the JVM that runs them.
// The first attempt at another map hangs, until a speculative one has won.
const dyingTask = `#!/bin/sh
case $mapreduce_task_attempt_id in
*_[mr]_000001_0) '%[1]s' "$@"; kill -KILL $PPID ;;
*_m_000002_0) '%[1]s' "$@"; sleep 500 ;;
*) exec '%[1]s' "$@" ;;
esac
`

func TestHadoopClusterSurvivesKilledAndSlowAttempts(t *testing.T) {
	const rows = 1_000_000
	dir := hadoopDir(t)
	local := putMillion(t, dir, "in", "hot")
	program, err := exec.LookPath("onesort")
	if err != nil {
		t.Fatal(err)
	}
	var failed []string
	cluster := hadoop.Cluster{Program: filepath.Join(t.TempDir(), "task"), Notice: func(message string) {
		if strings.HasSuffix(message, "_000001_0 failed") {
			failed = append(failed, message)
		}
	}}
	cluster.Settings = []string{"mapreduce.map.speculative=true"}
	if err := os.WriteFile(cluster.Program, fmt.Appendf(nil, dyingTask, program), 0o700); err != nil {
		t.Fatal(err)
	}
	counters, err := cluster.Run(t.Context(), job.Job{
		Inputs: []string{dir + "/in"}, OutputDir: dir + "/out", Partitions: 4, SplitSize: 4 << 20, Storage: mounts(),
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(failed) != 2 || counters.Splits < 3 || counters.MapInputRecords != rows || counters.ReduceOutputRecords != rows {
		t.Errorf("want two failed attempts, several maps, and every row counted once; got %q, %+v", failed, counters)
	}
	parts := fetchParts(t, dir+"/out")
	if len(parts) != 4 || strings.Join(parts, "") != runProgram(t, "onesort", "sort", local) {
		t.Error("the parts differ from a local run's result")
	}
	for i, part := range parts {
		if n := strings.Count(part, "\n"); n > rows/2 {
			t.Errorf("part %d has %d rows: the hot key was not shared", i, n)
		}
	}
}

// csvFiles writes three files with headers, and names that Hadoop must not read as patterns.
const csvFiles = `
csv() { printf '\357\273\277id,clicks\r\n'; onesort gen --shape "$1" --rows "$2" | sed 's/\(.*\)\t\(.*\)/"\1",\2\r/'; }
csv chinese 500 >"$0/五月, {a}[1] %20.csv"
csv url 500 | gzip >"$0/b.csv.gz"
csv visits 60000 | bzip2 -1 >"$0/c.csv.bz2"
`

func TestHadoopClusterReadsAsWeDo(t *testing.T) {
	dir, local := hadoopDir(t), t.TempDir()
	runProgram(t, "sh", "-ec", csvFiles, local)
	runProgram(t, "hadoop", "fs", "-put", local, dir)
	for name, flags := range map[string]string{
		"lines":   "--reverse --keep-line --partitions 2 --compress-spills -D mapred.max.split.size=120k",
		"ranking": "--reduce sum --rank --limit 50 --partitions 2 -D mapreduce.output.textoutputformat.separator=,",
	} {
		t.Run(name, func(t *testing.T) {
			sort := strings.Fields("onesort sort --key id --key-type text " + flags)
			out, localOut := dir+"-"+name, filepath.Join(t.TempDir(), "out")
			runProgram(t, append(sort, local, "--output-dir", localOut)...)
			_, stderr, status := tryProgram(t, append(sort, "hdfs:///"+filepath.Base(dir), "--output-dir", out,
				"--cluster", "hadoop", "--counters", "--progress", "-D", "known.only.to.hadoop=1")...)
			for _, want := range []string{"skipped the header", "map 100% reduce 100%", "\nMap input records=61000\n"} {
				if status != 0 || !strings.Contains(stderr, want) {
					t.Fatalf("exit status %d, and no %q in:\n%s", status, want, stderr)
				}
			}

			got, want := fetchParts(t, out), readParts(t, localOut)
			if name == "lines" { // range parts are cut at other rows
				got, want = []string{strings.Join(got, "")}, []string{strings.Join(want, "")}
			}
			if !slices.Equal(got, want) {
				t.Error("the parts differ from a local run's")
			}
		})
	}
}

func TestHadoopClusterNamesABadRow(t *testing.T) {
	dir, local := hadoopDir(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(local, "in"), []byte("a\t1\nb\t2.5\n"+strings.Repeat("c\t3\n", 9)), 0o600); err != nil {
		t.Fatal(err)
	}
	runProgram(t, "hadoop", "fs", "-put", local, dir)
	_, stderr, status := tryProgram(t, "onesort", "sort", "--cluster", "hadoop", dir+"/in", "--output-dir", dir+"/out")
	if want := "onesort: " + dir + "/in:2: "; status != 2 || !strings.Contains(stderr, want) {
		t.Errorf("exit status %d, and no %q in:\n%s", status, want, stderr)
	}
	if jobs := runProgram(t, "mapred", "job", "-list"); !strings.Contains(jobs, "Total jobs:0") {
		t.Errorf("the job was not stopped:\n%s", jobs)
	}
	if left := runProgram(t, "hadoop", "fs", "-ls", "-C", dir); left != dir+"/in\n" {
		t.Errorf("left %q", left)
	}
}

func TestHadoopClusterSetsBadRowsAsideAndCompresses(t *testing.T) {
	dir, local := hadoopDir(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(local, "in"), []byte(strings.Repeat("c\t3\n", 300)+"b\tx1\na\t1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	runProgram(t, "hadoop", "fs", "-put", local, dir)
	runProgram(t, "onesort", "sort", "--cluster", "hadoop", dir+"/in", "--output-dir", dir+"/out", "--bad-rows", local+"/bad",
		"-D", "mapred.max.split.size=700", "-D", "dfs.replication=3",
		"-D", "mapred.output.compress=true", "-D", "mapred.output.compression.codec=org.apache.hadoop.io.compress.SnappyCodec")
	part := dir + "/out/part-r-00000.snappy"
	if got := runProgram(t, "hadoop", "fs", "-text", part); got != "1\ta\n"+strings.Repeat("3\tc\n", 300) {
		t.Errorf("Hadoop reads %q", got)
	}
	if got := runProgram(t, "hadoop", "fs", "-stat", "%r", part); got != "3\n" {
		t.Errorf("the part has %q replicas", got)
	}
	if bad, err := os.ReadFile(local + "/bad"); !strings.HasPrefix(string(bad), dir+"/in:301: ") {
		t.Errorf("the bad rows are %q: %v", bad, err)
	}
}

// The tasks have neither the ticket nor the keytab, so they must use Hadoop's tokens.
func TestKerberosCluster(t *testing.T) {
	keytab := os.Getenv("ONESORT_TEST_KEYTAB")
	if keytab == "" {
		t.Skip("needs scripts/hadoop.sh --kerberos")
	}
	dir := hadoopDir(t)
	want := runProgram(t, "onesort", "sort", putMillion(t, dir, "in", "zipf"))
	for name, env := range map[string][]string{
		"ticket": nil,
		"keytab": {"KRB5CCNAME=" + filepath.Join(t.TempDir(), "none"), "KRB5KEYTAB=" + keytab, "KRB5PRINCIPAL=alice@TEST"},
	} {
		runProgram(t, slices.Concat([]string{"env"}, env, []string{"onesort", "sort", "--cluster", "hadoop", dir + "/in", "--output-dir", dir + "/" + name})...)
		if !slices.Equal(fetchParts(t, dir+"/"+name), []string{want}) {
			t.Errorf("with a %s, the part differs from a local run's", name)
		}
	}
}
