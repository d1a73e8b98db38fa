//go:build unix

package hadoop

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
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
		m.Run()
	case os.Args[1] == "job":
		check(os.WriteFile(filepath.Join(dir, "killed"), []byte(strings.Join(os.Args[1:], " ")), 0o600))
	default:
		runFakeJob(os.Args[2:])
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

func fakeLog(message string) { fmt.Println("2030-01-01 00:00:00,000 INFO mapreduce.Job: " + message) }

func fakeFail(cause string) {
	fakeLog("Job " + fakeJobID + " failed with state FAILED due to: " + cause)
	os.Exit(1)
}

func fakeSet(name, value string) { check(os.Setenv(strings.ReplaceAll(name, ".", "_"), value)) }

// javaPartition is what Hadoop's BinaryPartitioner makes of a key's route.
func javaPartition(route []byte, reducers int) int {
	hash := int32(1)
	for _, b := range route {
		hash = 31*hash + int32(int8(b))
	}
	return int(hash&0x7fffffff) % reducers
}

func runFakeJob(args []string) {
	flag := func(name string) string { return args[slices.Index(args, name)+1] }
	var conf configuration
	check(xml.Unmarshal(must(os.ReadFile(flag("-conf"))), &conf))
	for _, p := range conf.Properties {
		fakeSet(p.Name, p.Value)
	}
	fakeSet("mapreduce.task.output.dir", flag("-output"))
	check(os.Chdir(filepath.Dir(flag("-conf"))))
	fakeLog("Submitting tokens for job: " + fakeJobID)
	fakeLog("The url to track the job: http://localhost/")
	fakeLog(" map 0% reduce 0%")
	switch setting("fake.trouble") {
	case "hang":
		time.Sleep(time.Minute)
	case "queue":
		fakeFail("no such queue")
	}

	shuffled := make([][][]byte, must(strconv.Atoi(setting("mapreduce.job.reduces"))))
	_, maps, _ := splitURL(setting("mapreduce.input.fileinputformat.inputdir"))
	for i, file := range slices.Backward(must(filepath.Glob(maps + "/*"))) {
		for out := fakeTask(mapPhase, i, must(os.ReadFile(file))); len(out) > 0; {
			keyEnd := 4 + binary.BigEndian.Uint32(out)
			end := keyEnd + 4 + binary.BigEndian.Uint32(out[keyEnd:])
			reducer := javaPartition(out[4:4+routeSize], len(shuffled))
			shuffled[reducer], out = append(shuffled[reducer], out[:end]), out[end:]
		}
	}
	for i, records := range shuffled {
		slices.SortFunc(records, bytes.Compare)
		fakeSet("mapreduce.task.partition", strconv.Itoa(i))
		fakeTask(reducePhase, i, slices.Concat(records...))
	}
	if _, output, _ := splitURL(flag("-output")); setting("fake.trouble") != "no commit" {
		check(os.WriteFile(output+"/_SUCCESS", nil, 0o600))
	}
	fakeLog(" map 100% reduce 100%")
	fakeLog("Job " + fakeJobID + " completed successfully")
}

func fakeTask(phase string, number int, input []byte) []byte {
	var stdout bytes.Buffer
	attempt := func(n int, input []byte) bool {
		id := fmt.Sprintf("attempt_1_0001_%c_%06d_%d", phase[0], number, n)
		fakeSet("mapreduce.task.attempt.id", id)
		check(os.RemoveAll("conf"))
		err := Task{Stdin: bytes.NewReader(input), Stdout: &stdout, Stderr: io.Discard, Storage: fakeHDFS}.Run(context.Background(), phase)
		if err != nil {
			fakeLog("Task Id : " + id + ", Status : FAILED")
		}
		return err == nil
	}
	if setting("fake.trouble") == "retry" && attempt(0, input[:max(len(input)-2, 0)]) { // Hadoop killed it before its input was over
		panic("an attempt succeeded on part of its input")
	}
	if !attempt(1, input) {
		if phase == mapPhase {
			time.Sleep(time.Minute) // as further attempts would
		}
		fakeFail("tasks failed")
	}
	return stdout.Bytes()
}
