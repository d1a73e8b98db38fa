//go:build unix

package harness

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/cli/internal/suite"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/process"
	"github.com/onesort/onesort/peers"
)

const (
	swap     = `awk -F'\t' '{ print $2 "\t" $1 }' "$IN"`
	stable   = swap + ` | LC_ALL=C sort -s -n -k1,1 > "$OUT"`
	unstable = swap + ` | LC_ALL=C sort -n > "$OUT"`
)

var small = suite.Workload{Data: dataset.Set{Shape: "zipf", Rows: 500, Seed: 1}}

func planOf(t *testing.T, count int, programs ...peers.Program) Plan {
	plan := Plan{Cache: dataset.Cache{Dir: t.TempDir()}, Count: count, Programs: Programs{}}
	for _, p := range programs {
		plan.Programs.AddOutside(p)
		plan.Suite.Cases = append(plan.Suite.Cases, suite.Case{Workload: small, Program: p.Name})
	}
	return plan
}

func runPlan(t *testing.T, plan Plan) *results.Run {
	t.Helper()
	run, err := plan.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestOnlyARightOutputGetsATime(t *testing.T) {
	runs := filepath.Join(t.TempDir(), "runs")
	tests := []struct {
		program peers.Program
		want    results.Failure
	}{
		{peers.Program{Name: "stable", Command: stable}, ""},
		{peers.Program{Name: "admits-ties", Command: unstable, Ties: peers.AnyTies}, ""},
		{peers.Program{Name: "fastest-form", Command: `[ "$TIES" = any ] && ` + unstable, Ties: peers.EitherTies}, ""},
		{peers.Program{Name: "finds-no-output", Command: `[ ! -e "$OUT" ] && ` + stable}, ""},
		{peers.Program{Name: "hides-ties", Command: unstable}, results.Wrong},
		{peers.Program{Name: "drops-a-row", Command: swap + ` | sort -n | sed 1d > "$OUT"`, Ties: peers.AnyTies}, results.Wrong},
		{peers.Program{Name: "writes-nothing", Command: "true"}, results.Wrong},
		{peers.Program{
			Name: "wrong-at-last", Env: []string{"RUNS=" + runs},
			Command: stable + `; echo >> "$RUNS"; [ $(wc -l < "$RUNS") -lt 3 ] || : > "$OUT"`,
		}, results.Wrong},
		{peers.Program{Name: "fails", Command: `echo "cannot read $IN" >&2; exit 3`}, results.Failed},
		{peers.Program{Name: "absent", Command: stable, VersionCommand: "false"}, results.Missing},
	}
	var programs []peers.Program
	for _, test := range tests {
		programs = append(programs, test.program)
	}
	plan := planOf(t, 2, programs...)
	run := runPlan(t, plan)
	for i, test := range tests {
		c := run.Cases[i]
		if wantSamples := map[bool]int{true: 2}[test.want == ""]; c.Failure != test.want || c.Samples() != wantSamples {
			t.Errorf("%s: %q (%s) with %d samples, want %q", c.Program, c.Failure, c.Detail, c.Samples(), test.want)
		}
		if c.Failure == results.Failed && c.Detail != "exit status 3: cannot read visits.tsv" {
			t.Errorf("%s: detail is %q", c.Program, c.Detail)
		}
	}
	if run.OK() || !run.Program("fastest-form").AnyTies || run.Program("stable").AnyTies {
		t.Errorf("OK is %t, and the programs are %+v", run.OK(), run.Programs)
	}
	if left, _ := os.ReadDir(plan.Cache.Dir); len(left) != 1 {
		t.Errorf("the cache holds %v, want only the data set", left)
	}
}

func TestTimeOut(t *testing.T) {
	plan := planOf(t, 2, peers.Program{Name: "hangs", Command: "sleep 60"})
	plan.Timeout = 50 * time.Millisecond
	if c := runPlan(t, plan).Cases[0]; c.Failure != results.TimedOut {
		t.Errorf("got %+v", c)
	}
}

func TestPipes(t *testing.T) {
	piped := peers.Program{Name: "piped", Command: `[ -p /dev/stdin ] && [ -p /dev/stdout ] && ` + stable}
	plan := planOf(t, 1, piped, peers.Program{Name: "files-only", Command: stable, Features: []peers.Feature{peers.Int64}})
	for i := range plan.Suite.Cases {
		plan.Suite.Cases[i].Workload.Pipe = "both"
	}
	run := runPlan(t, plan)
	if run.Cases[0].Samples() != 1 || run.Cases[1].Failure != results.Unsupported {
		t.Errorf("got %+v and %+v", run.Cases[0], run.Cases[1])
	}
}

func TestAChangedInputEndsTheRun(t *testing.T) {
	plan := planOf(t, 2, peers.Program{Name: "scribbles", Command: `printf 'a\t1\n' >> "$IN"; ` + stable})
	if run, err := plan.Run(t.Context()); err == nil || run.Measured() {
		t.Errorf("error %v, and samples: %t", err, run.Measured())
	}
}

func TestOrderIsSeededAndInterleaved(t *testing.T) {
	order := func(seed uint64) string {
		log := filepath.Join(t.TempDir(), "log")
		var programs []peers.Program
		for _, name := range []string{"a", "b", "c"} {
			programs = append(programs, peers.Program{Name: name, Command: `printf "$0" >> "$LOG"; ` + stable, Env: []string{"LOG=" + log}})
		}
		plan := planOf(t, 3, programs...)
		plan.Seed = seed
		runPlan(t, plan)
		text, _ := os.ReadFile(log)
		return string(text)
	}
	one, again, other := order(1), order(1), order(2)
	if len(one) != 3*(1+3) || one != again || one == other {
		t.Errorf("seeds 1, 1 and 2 give %s, %s and %s", one, again, other)
	}
	for round := range slices.Chunk([]byte(one), 3) {
		if slices.Sort(round); string(round) != "abc" {
			t.Errorf("%s is not made of whole rounds", one)
		}
	}
}

func TestSlowProgramsGetFewerSamples(t *testing.T) {
	newTrial := func(role results.Role, warmUp time.Duration) *trial {
		program := &Program{Program: results.Program{Role: role}}
		if role == results.Peer {
			program.outside = new(peers.Program)
		}
		return &trial{program: program, warmUp: Sample{Usage: process.Usage{Wall: warmUp}}, result: new(results.Case)}
	}
	const s = time.Second
	for name, test := range map[string]struct {
		role                  results.Role
		budget, warmUp, rival time.Duration
		samples, want         int
	}{
		"no budget":             {results.Peer, 0, time.Hour, s, 0, MaxCount},
		"time for many":         {results.Peer, 80 * s, 2 * s, s, 0, 40},
		"time for a few":        {results.Peer, 8 * s, 2 * s, s, 0, 4},
		"no time for two":       {results.Peer, 8 * s, 7 * s, s, 0, 0},
		"the fastest peer":      {results.Peer, s, 7 * s, 9 * s, 0, 6},
		"nearly the fastest":    {results.Peer, s, 11 * s, 10 * s, 0, 6},
		"an engine":             {results.Own, s, 40 * s, s, 0, 6},
		"a number from a suite": {results.Peer, s, 7 * s, s, 3, 3},
	} {
		own := newTrial(test.role, test.warmUp)
		own.Budget, own.Samples = test.budget, test.samples
		if got := own.quota([]*trial{own, newTrial(results.Peer, test.rival), newTrial(results.Own, 1)}); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestWorkloadsReachTheProgram(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/shm and CPU affinity")
	}
	plan := planOf(t, 1, peers.Program{Name: "looks", Command: `[ "$(nproc)$WORKERS" = 11 ] && [ "${OUT#/dev/shm/}" != "$OUT" ] && ` + stable})
	plan.Suite.Cases[0].Workload.CPUs, plan.Suite.Cases[0].Workload.OutputTo = 1, "memory"
	if run := runPlan(t, plan); run.Cases[0].Samples() != 1 || run.Workloads[0].CPUs != 1 {
		t.Errorf("got %+v", run.Cases[0])
	}
}

func TestAnInterruptedRunLeavesTheFileAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.txt")
	if err := os.WriteFile(path, []byte("earlier"), 0o666); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	plan := planOf(t, 3, peers.Program{Name: "stable", Command: stable})
	plan.Progress = func(done float64, _ string) {
		if done >= 0.5 {
			cancel()
		}
	}
	if _, err := plan.RunTo(ctx, path); err == nil || !strings.Contains(err.Error(), "results.txt.partial") {
		t.Errorf("error %v, want one that names the partial file", err)
	}
	if text, _ := os.ReadFile(path); string(text) != "earlier" {
		t.Errorf("the earlier file now holds %q", text)
	}
	if partial, err := results.ReadFile(path + ".partial"); err != nil || !partial.Interrupted || !partial.Measured() {
		t.Errorf("the partial file: %+v, %v", partial, err)
	}
}

func TestSuitesNameOnlyBuiltinPrograms(t *testing.T) {
	known := Builtin("onesort", []string{"inmem", "parallel", "external"})
	for _, name := range []string{"quick", "full", "scaling", "../../../results/suite.toml"} {
		s, err := suite.Load(name, 1)
		if err != nil || len(s.Cases) == 0 || len(s.Reachable()) != len(s.Targets) {
			t.Fatalf("%s: %d cases, error %v", name, len(s.Cases), err)
		}
		for _, c := range s.Cases {
			if known[c.Program] == nil {
				t.Errorf("%s names %s", name, c.Program)
			}
		}
	}
}

func TestBenchstatCompares(t *testing.T) {
	dir := t.TempDir()
	for _, version := range []string{"old", "new"} {
		plan := planOf(t, 4, peers.Program{Name: "stable", Command: stable}, peers.Program{Name: "sort-9", Command: stable},
			peers.Program{Name: "noisy", Command: "echo 'warning: slow' >&2; exit 1"})
		plan.Header = results.Header{Version: version, Command: "onesort bench " + version}
		if _, err := plan.RunTo(t.Context(), filepath.Join(dir, version)); err != nil {
			t.Fatal(err)
		}
	}
	before, after := filepath.Join(dir, "old"), filepath.Join(dir, "new")
	for _, test := range []struct {
		args          []string
		columns, line string
	}{
		{[]string{"-col", "/engine", after}, `stable +│ +sort_9`, `Sort/shape=zipf/rows=500 .*\(p=[\d.]+ n=4\)`},
		{[]string{"old=" + before, "new=" + after}, `old +│ +new`, `Sort/shape=zipf/rows=500/engine=sort_9 .*\(p=[\d.]+ n=4\)`},
	} {
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), "go", append([]string{"tool", "benchstat"}, test.args...)...)
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v\n%s", err, stderr.String())
		}
		wanted := []string{test.columns, test.line}
		for _, unit := range []string{results.Time, results.RowRate, results.ByteRate, results.CPU} {
			wanted = append(wanted, unit+` +vs base`)
		}
		for _, want := range wanted {
			if !regexp.MustCompile(want).Match(out) {
				t.Errorf("benchstat %v lacks %s:\n%s", test.args, want, out)
			}
		}
	}
}
