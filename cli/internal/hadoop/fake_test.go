//go:build ignore

package hadoop

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/onesort/onesort/job/storage"
)

// The test binary doubles as a "mapred" that follows Streaming's rules, on an
// "HDFS" that is the local disk. The command's own tests use the real ones.

const (
	fakeDirVariable = "ONESORT_FAKE_MAPRED" // names a folder in which it records a kill
	fakeJobID       = "job_1_0001"
)

var fakeHDFS = storage.Mounts{Schemes: map[string]func(context.Context, *url.URL) (storage.FS, error){
	"hdfs": func(context.Context, *url.URL) (storage.FS, error) { return struct{ storage.FS }{storage.OS{}}, nil },
}}

func TestMain(m *testing.M) {
	switch dir := os.Getenv(fakeDirVariable); {
	case dir == "":
		check(errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")))
		m.Run()
	case os.Args[1] == "job":
		check(os.WriteFile(filepath.Join(dir, "killed"), []byte(strings.Join(os.Args[1:], " ")), 0o600))
	default:
		newFakeJob(os.Args[2:]).run()
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

type fakeJob struct {
	conf     map[string]string // settings and flags
	counters counters
}

func newFakeJob(args []string) fakeJob {
	j := fakeJob{map[string]string{}, counters{}}
	for pair := range slices.Chunk(args, 2) {
		j.conf[pair[0]] = pair[1]
	}
	var conf configuration
	check(xml.Unmarshal(must(os.ReadFile(j.conf["-conf"])), &conf))
	for _, p := range conf.Properties {
		j.conf[p.Name] = p.Value
	}
	check(os.Chdir(filepath.Dir(j.conf["-conf"])))
	return j
}

func (j fakeJob) log(message string) {
	fmt.Println("2030-01-01 00:00:00,000 INFO mapreduce.Job: " + message)
}

func (j fakeJob) fail(cause string) {
	j.log("Job " + fakeJobID + " failed with state FAILED due to: " + cause)
	os.Exit(1)
}

func (j fakeJob) number(name string) int { return must(strconv.Atoi(cmp.Or(j.conf[name], "1"))) }

func (j fakeJob) run() {
	_, output, _ := splitURL(j.conf["-output"])
	check(os.MkdirAll(output+"/_temporary/1", 0o700))
	j.log("Submitting tokens for job: " + fakeJobID)
	j.log("The url to track the job: http://localhost/")
	j.log(" map 0% reduce 0%")
	switch j.conf["fake.trouble"] {
	case "hang":
		time.Sleep(time.Minute)
	case "queue":
		j.fail("no such queue")
	}

	records := j.mapAll()
	j.counters["Map output records"] = int64(len(records))
	slices.SortFunc(records, func(a, b string) int { return strings.Compare(fakeKey(a), fakeKey(b)) })
	if j.conf["fake.trouble"] == "lose" {
		records = records[1:]
	}
	cuts := j.cuts()
	for part, cut := range append(cuts, "\xff") {
		n, _ := slices.BinarySearchFunc(records, cut, func(r, cut string) int { return strings.Compare(fakeKey(r), cut) })
		rows := j.task("reduce", strings.Join(records[:n], ""), "mapreduce_task_partition", strconv.Itoa(part))
		check(os.WriteFile(fmt.Sprintf("%s/part-%05d", output, part), []byte(rows), 0o600))
		j.counters["Reduce output records"] += int64(strings.Count(rows, "\n"))
		records = records[n:]
	}
	check(os.WriteFile(output+"/_SUCCESS", nil, 0o600))
	j.log(" map 100% reduce 100%")
	j.log("Job " + fakeJobID + " completed successfully")
	for name, n := range j.counters {
		fmt.Printf("\t\t%s=%d\n", name, n)
	}
}

func fakeKey(record string) string { return record[:strings.IndexByte(record, '\t')] }

func (j fakeJob) cuts() (cuts []string) {
	_, name, _ := splitURL(j.conf["mapreduce.totalorderpartitioner.path"])
	for data := must(os.ReadFile(name))[len(partitionFile(nil)):]; len(data) > 0; {
		end := 8 + binary.BigEndian.Uint32(data)
		key := data[8:end]
		if int8(key[0]) < 0 {
			key = key[-112-int8(key[0]):]
		}
		cuts, data = append(cuts, string(key[1:])), data[end:]
	}
	if len(cuts) != j.number("mapreduce.job.reduces")-1 || !slices.IsSorted(cuts) || len(slices.Compact(slices.Clone(cuts))) != len(cuts) {
		panic(fmt.Sprint("wrong cuts: ", cuts))
	}
	return cuts
}

var (
	fakeListItem = regexp.MustCompile(`(\\.|[^,])+`)
	fakeEscape   = regexp.MustCompile(`\\(.)`)
	fakeLine     = regexp.MustCompile(`[^\r\n]*(\r\n|\r|\n)|[^\r\n]+`)
)

// mapAll gives each split the lines that start in it or just after it.
func (j fakeJob) mapAll() (records []string) {
	for _, item := range fakeListItem.FindAllString(j.conf["mapreduce.input.fileinputformat.inputdir"], -1) {
		name := fakeEscape.ReplaceAllString(fakeEscape.ReplaceAllString(item, "$1"), "$1")
		in := must(fakeHDFS.List(context.Background(), []string{name}, nil))[0]
		text := string(must(io.ReadAll(must(in.Open(context.Background())))))
		size := max(len(text)/j.number("mapreduce.job.maps"), j.number(minSplitSetting))
		switch j.conf["fake.trouble"] {
		case "garble":
			text = "?" + text
		case "short splits":
			size = 10
		}
		splits := make([]bytes.Buffer, len(text)/size+1)
		for _, line := range fakeLine.FindAllStringIndex(text, -1) {
			splits[max(line[0]-1, 0)/size].WriteString(strings.TrimRight(text[line[0]:line[1]], "\r\n") + "\n")
			j.counters["Map input records"]++
		}
		check(os.Setenv("mapreduce_map_input_file", name))
		if j.conf["fake.trouble"] == "retry" { // after an attempt that Hadoop killed in mid-line
			check(os.Setenv("mapreduce_map_input_start", "0"))
			for _, input := range []string{"", text[:len(text)-2]} {
				_ = Task{strings.NewReader(input), io.Discard, io.Discard, fakeHDFS}.Run(context.Background(), mapPhase)
			}
			j.log("Task Id : attempt_1_0001_m_000000_0, Status : FAILED")
		}
		for i := range splits {
			out := j.task("map", splits[i].String(), "mapreduce_map_input_start", strconv.Itoa(i*size))
			records = append(slices.Collect(strings.Lines(out)), records...) // Hadoop keeps no order
		}
	}
	return records
}

func (j fakeJob) task(phase, input, variable, value string) string {
	check(os.Setenv(variable, value))
	var stdout, stderr strings.Builder
	if (Task{strings.NewReader(input), &stdout, &stderr, fakeHDFS}).Run(context.Background(), phase) != nil {
		j.log("Task Id : attempt_1_0001_m_000000_0, Status : FAILED")
		if phase == mapPhase {
			time.Sleep(time.Minute) // as further attempts would
		}
		j.fail("tasks failed")
	}
	for line := range strings.Lines(stderr.String()) {
		fields := strings.Split(strings.TrimSpace(line), ",")
		j.counters[fields[1]] += must(strconv.ParseInt(fields[2], 10, 64))
	}
	return stdout.String()
}
