//go:build unix

package hadoop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/onesort/onesort/gen"
	"github.com/onesort/onesort/internal/tasks"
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

func TestClusterGivesTheLocalResult(t *testing.T) {
	for _, trouble := range []string{"none", "retry"} {
		s := newSite(t, map[string]string{"a": string(must(gen.Spec{Shape: "hot", Rows: 3000, Seed: 1}.Bytes()))})
		s.Settings = []string{"fake.trouble=" + trouble}
		j := s.job(job.Job{Partitions: 3, Partitioner: job.Hash, SplitSize: 8 << 10})
		counters := must(s.Run(t.Context(), j))
		j.OutputDir = s.url("local")
		must(j.Run(t.Context()))
		if !slices.Equal(s.parts("new/out"), s.parts("local")) || counters.Splits < 3 || len(s.names("new")) != 1 {
			t.Errorf("trouble %s: the parts differ, or there were few maps in %+v, or %q was left", trouble, counters, s.names("new"))
		}
	}
}

func TestRoutesReachTheirReducers(t *testing.T) {
	for _, reducers := range []int{1, 2, 31, 32, 961, 65_537, job.MaxPartitions} {
		for reducer := reducers - 1; reducer >= 0; reducer -= reducers/1000 + 1 {
			if got := javaPartition(appendRoute(nil, reducer, reducers), reducers); got != reducer {
				t.Fatalf("the route to %d of %d leads to %d", reducer, reducers, got)
			}
		}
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
		{"bad row", "id\tclicks\n" + good + "b\t2.5\n", "", job.Job{}, "/in/a:202: ", true},
		{"overflow", "9223372036854775807\t1\n1\t1\n", "", job.Job{Reduce: job.Sum}, "int64", false},
		{"job fails", good, "queue", job.Job{}, "no such queue", false},
		{"no commit", good, "no commit", job.Job{}, "did not commit", false},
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

func TestContainersHoldBothPrograms(t *testing.T) {
	site := t.TempDir()
	t.Setenv("HADOOP_CONF_DIR", site)
	check(os.WriteFile(site+"/mapred-site.xml", []byte(`<configuration><property name="mapreduce.map.memory.mb" value="4096"/>
		<property name="mapreduce.map.java.opts" value="-Dsite -Xmx3500m"/></configuration>`), 0o600))
	s := newSite(t, nil)
	plan := must(tasks.New(t.Context(), s.job(job.Job{})))
	defer plan.Abort()
	s.Settings = []string{"mapred.job.reduce.memory.mb=512"}
	conf := must(s.configure(s.job(job.Job{}), plan, new(workDir)))
	for name, want := range map[string]string{
		"mapreduce.map.java.opts": "^-Dsite .* -Xmx1024m$", "onesort.map.memory.mb": "^2912$",
		"mapreduce.reduce.java.opts": "-Xmx160m$", "onesort.reduce.memory.mb": "^192$",
	} {
		if got := conf.get(name); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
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
	s := newSite(t, map[string]string{"a": "a\t1\n"})
	s.Mapred = s.dir + "/no-such-command"
	for want, change := range map[string]func(*job.Job, *Cluster){
		"as --output-dir": func(j *job.Job, _ *Cluster) { j.OutputDir, j.Output = "", s.url("file") },
		"as inputs":       func(j *job.Job, _ *Cluster) { j.Inputs = nil },
		"/in: --cluster":  func(j *job.Job, _ *Cluster) { j.Inputs = []string{s.dir + "/in"} },
		"already exists":  func(j *job.Job, _ *Cluster) { j.Inputs, j.OutputDir = []string{s.url("in/a")}, s.url("in") },
		"Job.Engine":      func(j *job.Job, _ *Cluster) { j.Engine = job.Engines()[0] },
		"--memory":        func(j *job.Job, _ *Cluster) { j.Memory = 1 << 30 },
		"--workers":       func(j *job.Job, _ *Cluster) { j.Workers = 1 },
		"--temp-dir":      func(j *job.Job, _ *Cluster) { j.Spill.Dir = s.dir },
		"of your own":     func(j *job.Job, _ *Cluster) { j.Reduce = &job.Reducer{Reduce: job.Count.Reduce} },
		"memory.mb=384":   func(_ *job.Job, c *Cluster) { c.Settings = []string{"mapreduce.map.memory.mb=256"} },
		"-D stream.":      func(_ *job.Job, c *Cluster) { c.Settings = []string{"stream.num.map.output.key.fields=2"} },
	} {
		j, c := s.job(job.Job{}), s.Cluster
		change(&j, &c)
		if _, err := c.Run(t.Context(), j); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
