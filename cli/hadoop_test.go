package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/onesort/onesort/job/storage"
)

// hadoopDir returns a URL for the test's files on the cluster of
// scripts/hadoop.sh. Without that cluster the test is skipped.
func hadoopDir(t *testing.T) string {
	root := os.Getenv("ONESORT_TEST_HDFS")
	if root == "" {
		t.Skip("needs scripts/hadoop.sh")
	}
	return fmt.Sprintf("%s/%s-%d", root, t.Name(), os.Getpid())
}

// tryProgram returns a command's stdout and stderr, and its exit status.
func tryProgram(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = &out, &log
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return out.String(), log.String(), cmd.ProcessState.ExitCode()
}

func runProgram(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, status := tryProgram(t, args...)
	if status != 0 {
		t.Fatalf("%q: exit status %d\n%s", args, status, stderr)
	}
	return stdout
}

// putMillion has Hadoop's client make the folder dir, with a million rows in
// the file name below it. That is several blocks.
func putMillion(t *testing.T, dir, name, shape string) (local string) {
	t.Helper()
	root := t.TempDir()
	local = filepath.Join(root, name)
	if err := os.MkdirAll(filepath.Dir(local), 0o755); err != nil {
		t.Fatal(err)
	}
	runProgram(t, "onesort", "gen", "--shape", shape, "--rows", "1000000", "-o", local)
	runProgram(t, "hadoop", "fs", "-put", root, dir)
	return local
}

// fetchParts has Hadoop's client read a finished output folder.
func fetchParts(t *testing.T, url string) []string {
	t.Helper()
	local := filepath.Join(t.TempDir(), "out")
	runProgram(t, "hadoop", "fs", "-get", url, local)
	return readParts(t, local)
}

func readParts(t *testing.T, dir string) (parts []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) == 0 || entries[0].Name() != "_SUCCESS" {
		t.Fatalf("%s holds %v, with no _SUCCESS: %v", dir, entries, err)
	}
	for i, entry := range entries[1:] {
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil || entry.Name() != fmt.Sprintf("part-r-%05d", i) {
			t.Fatalf("%s is not part %d: %v", entry.Name(), i, err)
		}
		parts = append(parts, string(text))
	}
	return parts
}

func TestHadoopHasOnlyLoopback(t *testing.T) {
	hadoopDir(t)
	addresses, err := net.InterfaceAddrs()
	if err != nil || slices.ContainsFunc(addresses, func(a net.Addr) bool { return !a.(*net.IPNet).IP.IsLoopback() }) {
		t.Errorf("the cluster can listen on %v: %v", addresses, err)
	}
}

func TestHadoopReadsWhatWeWrite(t *testing.T) {
	local := putMillion(t, hadoopDir(t), "mymapreduce3/in/goods_visit1", "zipf")
	dir := hadoopDir(t) + "/mymapreduce3"
	want := runProgram(t, "onesort", "sort", local)

	runProgram(t, "onesort", "sort", dir+"/in/goods_visit1", "--output-dir", dir+"/out")
	if !slices.Equal(fetchParts(t, dir+"/out"), []string{want}) {
		t.Error("the folder differs from a local run's result")
	}
	if _, stderr, status := tryProgram(t, "onesort", "sort", dir+"/in", "--output-dir", dir+"/out"); status != 2 {
		t.Errorf("an existing folder gave exit status %d: %s", status, stderr)
	}
	runProgram(t, "onesort", "sort", dir+"/i?/goods*", "--output-dir", dir+"/out", "--overwrite", "--partitions", "3")
	if parts := fetchParts(t, dir+"/out"); len(parts) != 3 || strings.Join(parts, "") != want {
		t.Error("the overwritten folder differs from a local run's result")
	}

	runProgram(t, "onesort", "sort", local, "-o", dir+"/sorted.gz")
	if runProgram(t, "hadoop", "fs", "-text", dir+"/sorted.gz") != want {
		t.Error("the compressed file differs from a local run's result")
	}
	if got := strings.Fields(runProgram(t, "hadoop", "fs", "-ls", "-C", dir)); len(got) != 3 {
		t.Errorf("found %q, want only in, out and sorted.gz", got)
	}
}

func TestHadoopJavaJobGivesTheSameParts(t *testing.T) {
	dir, build := hadoopDir(t), t.TempDir()
	jar := filepath.Join(t.TempDir(), "onesort-job.jar")
	classpath := strings.TrimSpace(runProgram(t, "hadoop", "classpath"))
	runProgram(t, "javac", "-proc:none", "-cp", classpath, "-d", build, "../peers/hadoop/OneSort.java")
	runProgram(t, "jar", "cf", jar, "-C", build, ".")

	for _, c := range []struct{ keyType, column, shape string }{{"int", "2", "uniform"}, {"text", "1", "chinese"}} {
		t.Run(c.keyType, func(t *testing.T) {
			in, out := dir+c.keyType+"/in", dir+c.keyType+"/out"
			putMillion(t, dir+c.keyType, "in", c.shape)
			runProgram(t, "hadoop", "jar", jar, "OneSort", "-D", "mapreduce.job.reduces=4",
				"-D", "mapreduce.input.fileinputformat.split.minsize=32000000", // every map costs a JVM
				"-D", "onesort.key="+c.column, "-D", "onesort.key.type="+c.keyType, in, out+"-java")
			runProgram(t, "onesort", "sort", "-D", "mapreduce.job.reduces=4",
				"--key", c.column, "--key-type", c.keyType, in, "--output-dir", out)

			theirs, ours := fetchParts(t, out+"-java"), fetchParts(t, out)
			if len(theirs) != 4 || len(ours) != 4 {
				t.Fatalf("Hadoop made %d parts, and we %d", len(theirs), len(ours))
			}
			for i := range theirs {
				if theirs[i] == "" || !slices.Equal(withTiesSorted(theirs[i]), withTiesSorted(ours[i])) {
					t.Errorf("part %d differs from Hadoop's", i)
				}
			}
		})
	}
}

// withTiesSorted returns a part's rows, with each run of one key in byte order.
func withTiesSorted(part string) []string {
	rows := slices.Collect(strings.Lines(part))
	for start, end := 0, 0; start < len(rows); start = end {
		key := rows[start][:strings.IndexByte(rows[start], '\t')+1]
		for end < len(rows) && strings.HasPrefix(rows[end], key) {
			end++
		}
		slices.Sort(rows[start:end])
	}
	return rows
}

// orderCluster has Cluster.java stop or start a daemon, and waits until it has.
func orderCluster(t *testing.T, command string) {
	t.Helper()
	conn, err := net.Dial("tcp", "localhost:9999")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintln(conn, command)
	if answer, err := io.ReadAll(conn); string(answer) != "ok" {
		t.Fatalf("the cluster could not %s: %v", command, err)
	}
}

func TestHadoopFailsOverInMidJob(t *testing.T) {
	dir := hadoopDir(t)
	local := putMillion(t, dir, "in", "uniform")
	rows := runProgram(t, "onesort", "gen", "--rows", "100000")
	cmd := exec.Command("onesort", "sort", "-", dir+"/in", "--output-dir", dir+"/out")
	cmd.Stderr = t.Output()
	stdin, err := cmd.StdinPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(stdin, rows); err != nil { // more than a pipe holds, so the job has begun
		t.Fatal(err)
	}
	orderCluster(t, "failover")
	defer orderCluster(t, "failover")
	if err := errors.Join(stdin.Close(), cmd.Wait()); err != nil {
		t.Fatal(err)
	}
	want := runProgram(t, "sh", "-c", `onesort gen --rows 100000 | onesort sort - "$0"`, local)
	if !slices.Equal(fetchParts(t, dir+"/out"), []string{want}) {
		t.Error("the folder differs from a local run's result")
	}
}

// The NameNode gives such a file the length 0, which must not pass for an empty file.
func TestHadoopFileThatIsBeingWrittenStopsTheJob(t *testing.T) {
	dir := hadoopDir(t)
	u, err := url.Parse(dir)
	if err != nil {
		t.Fatal(err)
	}
	fsys, err := mounts().Schemes["hdfs"](t.Context(), u)
	if err != nil {
		t.Fatal(err)
	}
	file, err := fsys.Create(u.Path, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.Write(bytes.Repeat([]byte("b\t1234\n"), 100_000)); err != nil {
		t.Fatal(err)
	}
	if _, stderr, status := tryProgram(t, "onesort", "sort", dir); status != 2 || !strings.Contains(stderr, "still open for writing") {
		t.Errorf("exit status %d: %s", status, stderr)
	}
}

func TestHadoopCodecsWorkBothWays(t *testing.T) {
	hadoopDir(t)
	t.Chdir(t.TempDir())
	texts := map[string]string{"empty": "", "large": runProgram(t, "onesort", "gen", "--shape", "uniform", "--rows", "300000")}
	suffixes := []string{".gz", ".deflate", ".snappy", ".lz4"} // Hadoop's zstd needs native code
	write := func(name, text string) {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	var theirs, ours []string
	for name, text := range texts {
		write(name, text)
		for _, suffix := range suffixes {
			theirs, ours = append(theirs, name+suffix), append(ours, "our-"+name+suffix)
			part, err := mounts().Create(t.Context(), "our-"+name+suffix, storage.WriteOptions{Compression: suffix})
			if err != nil {
				t.Fatal(err)
			}
			if _, err := io.WriteString(part, text); errors.Join(err, part.Commit()) != nil {
				t.Fatalf("cannot write %s: %v", suffix, err)
			}
		}
		theirs = append(theirs, name+".bz2")
	}
	write("repetitive", strings.Repeat("1010037\t1\n", 200_000))
	compress := []string{"hadoop", "org.apache.hadoop.io.compress.CompressionCodecFactory", "-in", "repetitive.bz2"}
	runProgram(t, append(compress, theirs...)...)

	sorted := map[string]string{"large": runProgram(t, "onesort", "sort", "large")}
	for _, file := range theirs {
		if name, _, _ := strings.Cut(file, "."); runProgram(t, "onesort", "sort", file) != sorted[name] {
			t.Errorf("Hadoop's %s gives other rows", file)
		}
	}
	if runProgram(t, append([]string{"hadoop", "fs", "-fs", "file:///", "-text"}, ours...)...) != strings.Repeat(texts["large"], len(suffixes)) {
		t.Errorf("Hadoop reads other rows from %q", ours)
	}
	if _, stderr, status := tryProgram(t, "onesort", "sort", "repetitive.bz2"); status != 2 || !strings.Contains(stderr, "randomised") {
		t.Errorf("Hadoop's randomised bzip2 gave exit status %d: %s", status, stderr)
	}
}
