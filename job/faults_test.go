package job_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage/storagetest"
)

// scrambledRows returns n rows with the keys 0 to n-1, and their sorted output.
func scrambledRows(n int) (rows []string, sorted string) {
	output := make([]string, n)
	for id := range n {
		key := id * 7919 % n // a prime, so each key comes once
		rows = append(rows, fmt.Sprintf("%d\t%d\n", id, key))
		output[key] = fmt.Sprintf("%d\t%d\n", key, id)
	}
	return rows, strings.Join(output, "")
}

// A faultScene is a job among files, some of which it replaces.
type faultScene struct {
	job           job.Job
	basic         bool
	before, after storagetest.Files
}

func faultScenes() map[string]faultScene {
	rows, sorted := scrambledRows(3000)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, strings.Join(rows[2000:], ""))
	w.Close()
	inputs := storagetest.Files{"in/a": strings.Join(rows[:2000], ""), "in/b.gz": packed.String(), "tmp/": ""}
	with := func(more storagetest.Files) storagetest.Files {
		maps.Copy(more, inputs)
		return more
	}
	var byHash [2]string
	for key, row := range slices.Collect(strings.Lines(sorted)) {
		byHash[key%2] += row
	}
	half := strings.Index(sorted, "\n1500\t") + 1

	scenes := map[string]faultScene{
		"file": {
			job:    job.Job{Inputs: []string{"in"}, Output: "out"},
			before: with(storagetest.Files{"out": "earlier"}),
			after:  with(storagetest.Files{"out": sorted}),
		},
		"in place": {
			job:    job.Job{Inputs: []string{"in"}, Output: "in"},
			before: storagetest.Files{"in": strings.Join(rows, ""), "tmp/": ""},
			after:  storagetest.Files{"in": sorted, "tmp/": ""},
		},
		"new folder": {
			job:    job.Job{Inputs: []string{"in/*"}, OutputDir: "out/new", Partitions: 2},
			before: inputs,
			after: with(storagetest.Files{
				"out/new/part-r-00000": sorted[:half], "out/new/part-r-00001": sorted[half:], "out/new/_SUCCESS": "",
			}),
		},
		"replaced folder": {
			job:    job.Job{Inputs: []string{"in"}, OutputDir: "out", Overwrite: true, Partitions: 2, Partitioner: job.Hash},
			before: with(storagetest.Files{"out/part-r-00007": "earlier"}),
			after:  with(storagetest.Files{"out/part-r-00000": byHash[0], "out/part-r-00001": byHash[1], "out/_SUCCESS": ""}),
		},
	}
	for _, name := range []string{"file", "replaced folder"} {
		scene := scenes[name]
		scene.basic = true
		scenes[name+" without Linux"] = scene
	}
	return scenes
}

// run does the job in a fresh folder, and checks that it leaves nothing open.
func (s faultScene) run(t *testing.T, ctx context.Context, hook func(op, name string) error) (storagetest.Files, error) {
	t.Helper()
	s.before.Enter(t)
	disk := &storagetest.Disk{Basic: s.basic, Before: hook}
	j := s.job
	j.Storage.Local, j.Workers, j.SplitSize = disk, 2, 5000
	j.Spill.Dir, j.Spill.Buffer, j.Spill.Factor = "tmp", 8<<10, 2
	_, err := j.Run(ctx)
	if n := disk.OpenFiles(); n != 0 {
		t.Errorf("%d files are still open after: %v", n, err)
	}
	return storagetest.Snapshot(t), err
}

// An upset is a run in which something happened at one file operation.
type upset struct {
	op    string
	files storagetest.Files
	err   error
}

// upsetEachOperation runs the job with a mishap at its first read, then at its
// second, and so on until a run ends first, and likewise for every other kind of
// operation. Counted together, goroutines could reorder one past its turn.
func (s faultScene) upsetEachOperation(t *testing.T, mishap func(cancel func()) error, judge func(upset)) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	var kinds sync.Map
	files, err := s.run(t, t.Context(), func(op, _ string) error {
		kinds.Store(op, true)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	upset{files: files}.wantFiles(t, s.after)

	for kind := range kinds.Range {
		for n := int64(1); !t.Failed(); n++ {
			var count atomic.Int64
			ctx, cancel := context.WithCancel(t.Context())
			files, err := s.run(t, ctx, func(op, _ string) error {
				if op == kind && count.Add(1) == n {
					return mishap(cancel)
				}
				return nil
			})
			cancel()
			if count.Load() < n {
				break
			}
			judge(upset{kind.(string), files, err})
		}
	}
}

func (u upset) wantFiles(t *testing.T, want storagetest.Files) {
	t.Helper()
	if !maps.Equal(want, u.files) {
		t.Errorf("upset at %q, error %v; files (-want +got):\n%.1000s", u.op, u.err, cmp.Diff(want, u.files))
	}
}

// inPlace reports whether the error says that only the sync after the rename failed.
func (u upset) inPlace(name string) bool {
	return u.op == "syncdir" && strings.HasPrefix(fmt.Sprint(u.err), name+": is complete")
}

func inEachFaultScene(t *testing.T, test func(*testing.T, faultScene)) {
	for name, scene := range faultScenes() {
		for _, engine := range job.Engines() {
			if testing.Short() && engine.Name() != "external" && name != "file" {
				continue
			}
			scene.job.Engine = engine
			t.Run(name+"/"+engine.Name(), func(t *testing.T) { test(t, scene) })
		}
	}
}

var errInjected = errors.New("injected fault")

func injectFault(func()) error { return errInjected }

func TestEachFileOperationFails(t *testing.T) {
	inEachFaultScene(t, func(t *testing.T, s faultScene) {
		failed := map[string]bool{}
		s.upsetEachOperation(t, injectFault, func(u upset) {
			if u.err == nil && slices.Contains([]string{"readdir", "rename", "remove"}, u.op) {
				// Only tidying up has failed, and the next run will see to it.
				maps.DeleteFunc(u.files, func(name, _ string) bool { return strings.Contains(name, ".onesort-") })
				u.wantFiles(t, s.after)
				return
			}
			failed[u.op] = true
			if u.inPlace("out") || u.inPlace("out/new") || u.inPlace("in") {
				u.wantFiles(t, s.after)
			} else {
				u.wantFiles(t, s.before)
			}
			if !errors.Is(u.err, errInjected) {
				t.Errorf("%q failed, and the job's error is %v", u.op, u.err)
			}
		})

		must := []string{"open input", "read input", "close input", "write output", "sync output", "close output"}
		if s.job.Engine.Name() == "external" {
			must = append(must, "open spill", "write spill", "read spill", "close spill")
		}
		for _, op := range must {
			if !failed[op] && !t.Failed() {
				t.Errorf("no run failed at %q", op)
			}
		}
	})
}

func TestCancelAtEachFileOperation(t *testing.T) {
	inEachFaultScene(t, func(t *testing.T, s faultScene) {
		s.upsetEachOperation(t, func(cancel func()) error { cancel(); return nil }, func(u upset) {
			if u.err == nil && !strings.HasSuffix(u.op, "input") && !strings.HasPrefix(u.op, "write") {
				u.wantFiles(t, s.after) // too late to stop
				return
			}
			u.wantFiles(t, s.before)
			if !errors.Is(u.err, context.Canceled) {
				t.Errorf("canceled at %q, and the job's error is %v", u.op, u.err)
			}
		})
	})
}

// The bad rows are put in place just before the output, so sorting a file over
// itself never leaves a row in neither.
func TestBadRowsSurviveEachFailure(t *testing.T) {
	for _, engine := range job.Engines() {
		s := faultScene{
			job:    job.Job{Inputs: []string{"in"}, Output: "in", BadRows: "bad", MaxBadRows: "1", Engine: engine},
			before: storagetest.Files{"in": "a\t2\nb\t1\nc\t2.5\n", "bad": "earlier", "tmp/": ""},
		}
		var err error
		s.after, err = s.run(t, t.Context(), nil)
		if err != nil || s.after["in"] != "1\tb\n2\ta\n" || !strings.HasSuffix(s.after["bad"], "\tc\t2.5\n") {
			t.Fatalf("got %q, %v", s.after, err)
		}
		s.upsetEachOperation(t, injectFault, func(u upset) {
			tidying := u.err == nil && u.op == "readdir" // where staged files have names
			if !errors.Is(u.err, errInjected) && !tidying {
				t.Errorf("%q failed, and the job's error is %v", u.op, u.err)
			}
			if u.inPlace("in") || tidying {
				u.wantFiles(t, s.after)
				return
			}
			if u.files["bad"] == s.after["bad"] {
				u.files["bad"] = s.before["bad"]
			}
			u.wantFiles(t, s.before)
		})
	}
}

func TestInputThatChangesSizeFailsTheJob(t *testing.T) {
	for _, engine := range job.Engines() {
		for _, change := range []int{-100, 100} {
			for _, at := range []string{"open input", "read input", "stat input"} {
				s := faultScenes()["file"]
				s.job.Engine = engine
				resized := strings.Repeat(s.before["in/a"], 2)[:len(s.before["in/a"])+change]
				var once sync.Once
				files, err := s.run(t, t.Context(), func(op, name string) (err error) {
					if op == at && name == "in/a" {
						once.Do(func() { err = os.WriteFile(name, []byte(resized), 0o666) })
					}
					return err
				})
				if err == nil || !strings.Contains(err.Error(), "in/a: the file changed size") || files["out"] != "earlier" {
					t.Errorf("%s, %+d bytes at %q: got %v", engine.Name(), change, at, err)
				}
			}
		}
	}
}

// rottingSpill flips one bit of everything that is read from it.
type rottingSpill struct{ engines.TempFile }

func (f rottingSpill) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.TempFile.ReadAt(p, offset)
	p[n/2] ^= 1
	return n, err
}

func TestDamagedSpillFailsTheJob(t *testing.T) {
	for _, compress := range []bool{false, true} {
		s := faultScenes()["file"]
		s.job.Engine, _ = job.EngineNamed("external")
		s.job.Spill.Compress = compress
		s.job.Spill.Create = func(dir string) (engines.TempFile, error) {
			f, err := s.job.Storage.CreateTemp(dir)
			return rottingSpill{f}, err
		}
		files, err := s.run(t, t.Context(), nil)
		if err == nil || !strings.Contains(err.Error(), "damaged") || !maps.Equal(files, s.before) {
			t.Errorf("got %v", err)
		}
	}
}

func TestJobThatCannotFitIsRefusedAtOnce(t *testing.T) {
	rows, _ := scrambledRows(200_000)
	storagetest.Files{"in": strings.Join(rows, ""), "tmp/": ""}.Enter(t)
	external, _ := job.EngineNamed("external")
	for want, j := range map[string]job.Job{
		"out: not enough space": {Output: "out"},
		"dir: not enough space": {OutputDir: "dir"},
		"tmp: not enough space": {Engine: external, Spill: engines.SpillOptions{Dir: "tmp", Buffer: 64 << 10}},
	} {
		j.Inputs = []string{"in"}
		j.Storage.Local = &storagetest.Disk{Free: 100 << 10}
		if counters, err := j.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) || counters.Splits > 0 {
			t.Errorf("got %v after %d splits, want %q", err, counters.Splits, want)
		}
	}
}
