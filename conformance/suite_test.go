package conformance

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/onesort/onesort/peers"
)

func run(t *testing.T, s Suite, targets ...Target) *Report {
	t.Helper()
	s.Failures = t.TempDir()
	report, err := s.Run(t.Context(), targets...)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func text(t *testing.T, r *Report) string {
	t.Helper()
	var b strings.Builder
	if err := r.WriteText(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// program returns a target that runs a shell command.
func program(t *testing.T, command string, features ...peers.Feature) Target {
	if _, err := exec.LookPath("sh"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	p := peers.Exec(command)
	p.Features = features
	return Target{Program: p}
}

const (
	swapColumns = `awk -F'\t' '{print $2 "\t" $1}' "$IN"`
	rightSort   = swapColumns + ` | LC_ALL=C sort -s -n -k1,1 > "$OUT"`
	tiesByID    = swapColumns + ` | LC_ALL=C sort -n > "$OUT"`
)

func TestProgramsAreJudged(t *testing.T) {
	t.Parallel()
	// parts is right for hadoop/part3-empty-partitions, whose rows all hash to 0.
	const parts = `D=$OUT; mkdir "$D"; OUT=$D/part-r-00000; ` + rightSort + `; cd "$D"; touch _SUCCESS part-r-00001 part-r-00002`
	const setAside = `printf '1\tc3\n2\ta1\n' > "$OUT"`
	for _, test := range []struct {
		name, command, on string
		ties              peers.Ties
		want              Property
	}{
		{"right", rightSort, "core/ties-not-by-id", peers.StableTies, ""},
		{"unstable", tiesByID, "core/ties-not-by-id", peers.StableTies, TieOrder},
		{"unstable, as declared", tiesByID, "core/ties-not-by-id", peers.AnyTies, ""},
		{"any ties, but unsorted", swapColumns + ` > "$OUT"`, "core/ties-not-by-id", peers.AnyTies, Order},
		{"any ties under a limit", swapColumns + ` | sort -n | head -3 > "$OUT"`, "limit/inside-ties", peers.AnyTies, ""},
		{"any ties, but one row twice", `printf '%s\t%s\n' -1 a 5 m 5 m > "$OUT"`, "limit/inside-ties", peers.AnyTies, ChangedRows},
		{"any ties for unique", swapColumns + ` | sort -n | sort -s -n -u > "$OUT"`, "reduce/unique", peers.AnyTies, ""},
		{"no output file", "true", "hadoop/empty-file", peers.StableTies, LostRows},
		{"no last line end", `printf '100\t1010037' > "$OUT"`, "core/one-row", peers.StableTies, ChangedRows},
		{"right, but fails", rightSort + "; exit 2", "core/one-row", peers.StableTies, Refused},
		{"crashes", "exit 1", "core/one-row", peers.StableTies, Crashed},
		{"is killed", "kill -9 $$", "core/one-row", peers.StableTies, Crashed},
		{"sets bad rows aside", setAside + `; printf '%s:2: no\tb2\t2.5\n%s:4: no\td4\n' "$IN" "$IN" > "$BAD_ROWS"`, "reading/bad-rows-aside", peers.StableTies, ""},
		{"drops bad rows", setAside, "reading/bad-rows-aside", peers.StableTies, BadRows},
		{"compresses", rightSort + `; gzip < "$OUT" > "$OUT.x"; mv "$OUT.x" "$OUT"`, "output/gzip", peers.StableTies, ""},
		{"does not compress", rightSort, "output/zstd", peers.StableTies, ChangedRows},
		{"refuses bad input", "exit 2", "errors/fraction", peers.StableTies, ""},
		{"accepts bad input", rightSort, "errors/fraction", peers.StableTies, Accepted},
		{"crashes on bad input", "exit 1", "errors/fraction", peers.StableTies, Crashed},
		{"leaves partial output", `: > "$OUT"; exit 2`, "errors/fraction", peers.StableTies, Leftovers},
		{"spoils the earlier output", `: > "$OUT"; exit 2`, "errors/earlier-output", peers.StableTies, Leftovers},
		{"right parts", parts, "hadoop/part3-empty-partitions", peers.StableTies, ""},
		{"wrong part", parts + "; mv part-r-00000 part-r-00002; touch part-r-00000", "hadoop/part3-empty-partitions", peers.StableTies, Partition},
		{"no marker", parts + "; rm _SUCCESS", "hadoop/part3-empty-partitions", peers.StableTies, Partition},
		{"uneven parts", parts, "partitions/range", peers.StableTies, Partition},
		{"uneven parts, any ties", strings.Replace(parts, "-s -n -k1,1", "-n", 1), "partitions/range", peers.AnyTies, Partition},
	} {
		t.Run(test.name, func(t *testing.T) {
			target := program(t, test.command, peers.Features()...)
			target.Program.Ties = test.ties
			report := run(t, Suite{Match: only(test.on)}, target)
			var got Property
			if fault := report.Results[0].Cases[0].Fault; fault != nil {
				got = fault.Property
			}
			if got != test.want || report.OK() != (test.want == "") {
				t.Errorf("want a fault in %q, got:\n%s", test.want, text(t, report))
			}
		})
	}
}

func TestKnownFailures(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name, command, pattern string
		status                 Status
		ok                     bool
	}{
		{"fails as declared", tiesByID, "ties-not", Known, true},
		{"passes after all", rightSort, "ties-not", Failed, false},
		{"matches nothing", rightSort, "no-such-case", Passed, false},
		{"matches only beyond its features", rightSort, "^text/", Passed, false},
		{"matches outside this run", rightSort, "core/hot", Passed, true},
	} {
		t.Run(test.name, func(t *testing.T) {
			target := program(t, test.command)
			target.Program.KnownFailures = []peers.KnownFailure{{Pattern: regexp.MustCompile(test.pattern), Reason: "it is so"}}
			report := run(t, Suite{Match: only("core/ties-not-by-id")}, target)
			if report.Results[0].Cases[0].Status != test.status || report.OK() != test.ok {
				t.Errorf("want %s and OK %v, got:\n%s", test.status, test.ok, text(t, report))
			}
		})
	}
}

func TestTestingNothingIsNoPass(t *testing.T) {
	t.Parallel()
	if _, err := (Suite{Match: only("nothing")}).Run(t.Context(), Target{Engine: sorter{}}); !errors.Is(err, ErrNoCases) {
		t.Errorf("no matching case gave %v", err)
	}
	if report := run(t, Suite{Match: only("text/nul-bytes")}, program(t, rightSort)); report.OK() {
		t.Error("a program passed with every case skipped")
	}
	missing := program(t, rightSort)
	missing.Program.VersionCommand = "exit 127"
	if report := run(t, Suite{}, missing); report.OK() || report.Results[0].Verdict() != "missing" {
		t.Errorf("a missing program gave:\n%s", text(t, report))
	}
}

func TestHungProgramIsStoppedWithItsChildren(t *testing.T) {
	t.Parallel()
	target := program(t, `(echo started; sleep 600) > "$FIFO" & wait`)
	path := filepath.Join(t.TempDir(), "fifo")
	target.Program.Env = []string{"FIFO=" + path}
	if err := exec.Command("mkfifo", path).Run(); err != nil {
		t.Fatal(err)
	}
	fifo, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer fifo.Close()
	// On a busy machine the timeout may come before the child starts, which proves nothing.
	for timeout := 200 * time.Millisecond; timeout < time.Minute; timeout *= 4 {
		report := run(t, Suite{Match: only("core/one-row"), Timeout: timeout}, target)
		if fault := report.Results[0].Cases[0].Fault; fault == nil || fault.Property != Hang {
			t.Fatalf("got %v, want a hang", fault)
		}
		_ = fifo.SetReadDeadline(time.Now().Add(time.Minute))
		if said, err := io.ReadAll(fifo); err != nil { // the FIFO ends when the child does
			t.Fatalf("the child is still running: %v", err)
		} else if len(said) > 0 {
			return
		}
	}
	t.Error("the child never started")
}

func TestCancelledRunGivesNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	suite := Suite{Progress: func(int, int) { cancel() }, Match: regexp.MustCompile("^hadoop/")}
	if _, err := suite.Run(ctx, Target{Engine: sorter{}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFailuresAreShrunk(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		flaw, on string
		rows     int
	}{
		{"compares as float64", "int64/edges", 2},
		{"trims ids", "core/varied-ids", 1},
		{"is unstable only after a spill", "spills/ties", 5}, // its least buffer holds four
	} {
		all := slices.Concat(wrongOrder(), wrongTies(), wrongRows())
		engine := all[slices.IndexFunc(all, func(b brokenEngine) bool { return b.flaw == test.flaw })].engine
		report := run(t, Suite{Match: only(test.on)}, Target{Engine: engine, Command: "conform"})
		fault := report.Results[0].Cases[0].Fault
		if fault == nil || fault.Shrunk == nil || fault.Shrunk.Rows != test.rows || fault.Rerun != "conform --run '^"+test.on+"$'" {
			t.Fatalf("%s: want %d rows and a rerun command, got:\n%v", test.flaw, test.rows, fault)
		}
		for _, name := range []string{"input", "want"} {
			if data, err := os.ReadFile(filepath.Join(fault.Folder, name)); err != nil || bytes.Count(data, []byte("\n")) != test.rows {
				t.Errorf("%s: the saved %s is %q, %v", test.flaw, name, data, err)
			}
		}
	}
}

func TestOneBugIsShownOnce(t *testing.T) {
	t.Parallel()
	crashes := `if grep -q '	-2$' "$IN"; then echo "no negative keys: $$" >&2; exit 1; fi; ` + tiesByID
	got := text(t, run(t, Suite{Match: only("core/(few|equal|ties-not-by-id|rows-256|hot)")}, program(t, crashes)))
	for _, want := range []string{"FAIL exec core/ties-not-by-id", "more cases: core/equal core/hot", "crashed: exit status 1: no negative keys", "shrunk to 1 row:"} {
		if !strings.Contains(got, want) || strings.Count(got, "FAIL exec") != 2 {
			t.Fatalf("want two failures in full, and %q:\n%s", want, got)
		}
	}
}

// recorder stands in for the *testing.T of a broken engine's test.
type recorder struct {
	*testing.T
	name   string
	errors map[string]string
}

func (r recorder) Name() string      { return r.name }
func (r recorder) Error(args ...any) { r.errors[r.name] = fmt.Sprint(args...) }

func (r recorder) Run(name string, f func(recorder)) bool {
	if strings.HasPrefix(name, "hadoop/num-") || name == "contract/lent-batches" {
		f(recorder{r.T, r.name + "/" + name, r.errors})
	}
	return true
}

func TestTestReportsEveryFault(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	r := recorder{t, "TestMine", map[string]string{}}
	Test(r, byKey(func(r record) uint64 { return uint64(r.Int) }))
	if r.errors["TestMine/contract/lent-batches"] == "" || r.errors["TestMine/hadoop/num-hex"] != "" {
		t.Errorf("wrong cases failed: %v", r.errors)
	}
	got := r.errors["TestMine/contract/lent-batches"] + r.errors["TestMine/hadoop/num-negative"]
	for _, want := range []string{"The source reuses a batch", "(-want +got)", "go test -run '^TestMine$/^contract$/^lent-batches$'", "order: the same kind of fault as in contract/lent-batches"} {
		if !strings.Contains(got, want) {
			t.Errorf("the failure lacks %q:\n%s", want, got)
		}
	}
}

func TestCaseFiles(t *testing.T) {
	t.Parallel()
	const rows = "-- input --\nb\t2\na\t1\n"
	for content, want := range map[string]string{
		"# Why.\n" + rows: "",
		"\ufeff# Why.\r\n-- input --\r\na\t1\r\n-- want --\r\n1\ta\r\n": "",
		rows:                                     "why the case exists",
		"# Why.\nflag: -r\n" + rows:              `unknown field "flag"`,
		"# Why.\nflags: --revers\n" + rows:       "--revers",
		"# Why.\nflags: -o ../out\n" + rows:      "outside the case's folder",
		"# Why.\nneeds: magic\n" + rows:          `unknown feature "magic"`,
		"# Why.\ngenerate: rows=9 keys=odd\n":    `no keys are called "odd"`,
		"# Why.\n-- ../input --\n":               "leaves the case's folder",
		"# Why.\n-- input --\na\\q\t1\n":         "bad escape",
		"# Why.\n-- input --\na,1\n":             "give the case a form line or a clean section",
		"# Why.\n" + rows + "-- want --\n2\tb\n": "extra rows",
	} {
		suite := Suite{Failures: t.TempDir(), Cases: fstest.MapFS{"my/case.txtar": {Data: []byte(content)}}}
		report, err := suite.Run(t.Context(), Target{Engine: sorter{}})
		got := fmt.Sprint(err)
		if err == nil {
			got = text(t, report)
		}
		if !strings.Contains(got, want) || want == "" && (err != nil || !report.OK()) {
			t.Errorf("%q: want %q, got %s", content, want, got)
		}
	}
}

func TestEscapeRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"\\", "\n", "\t", "\r", `"`, "x", "\xff", "\x00", "\ufffd", "中", "\xe4"})
		data := strings.Join(rapid.SliceOf(pieces).Draw(t, "data"), "")
		if got, err := unescape(escape(data)); got != data || err != nil {
			t.Fatalf("%q became %q, %v", data, got, err)
		}
	})
}

func TestExport(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	suite := Suite{Match: only("(hadoop/crlf|hadoop/part3-int|core/rows-256|errors/nan|contract/cancel|reading/bad-rows-aside|output/zstd|limit/inside-ties)")}
	if n, err := suite.Export(dir); n != 7 || err != nil {
		t.Fatalf("exported %d cases, %v", n, err)
	}
	files, err := readFiles(dir)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"hadoop/crlf/input":                    `^a\t2\r\nb\t1\r\n$`,
		"hadoop/crlf/want":                     `^1\tb\n2\ta\n$`,
		"hadoop/crlf/case.json":                `"needs": \[\s*"line-ends"`,
		"hadoop/part3-int/want/part-r-00002":   `^-3\tr03\n`,
		"core/rows-256/want":                   `^(-?\d+\t\d+\n){256}$`,
		"manifest.json":                        `^{\s*"format": 1,\s*"suite": "` + Version,
		"reading/bad-rows-aside/want-bad-rows": `^input:2\tb2\t2.5\n`,
		"output/zstd/case.json":                `"compression": "zstd"`,
		"limit/inside-ties/case.json":          `"options": {\s*"limit": "3"`,
		"errors/nan/case.json":                 `"fails": true`,
	} {
		if !slices.ContainsFunc(files, func(f file) bool { return f.name == name && regexp.MustCompile(want).MatchString(f.data) }) {
			t.Errorf("no %s that matches %s", name, want)
		}
	}
	if _, err := suite.Export(dir); err == nil {
		t.Error("a second export wrote over the first")
	}
}

// TestReportFormats reads a report of format 1, which every release must
// keep whole, and writes it in each form.
func TestReportFormats(t *testing.T) {
	sample, err := os.ReadFile("testdata/report-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	report, err := ReadReport(bytes.NewReader(sample))
	if err != nil {
		t.Fatal(err)
	}
	var json, plain, markdown, junit bytes.Buffer
	if err := errors.Join(report.WriteJSON(&json), report.WriteText(&plain), report.WriteMarkdown(&markdown), report.WriteJUnit(&junit)); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(junit.Bytes(), new(struct{})); err != nil {
		t.Error(err)
	}
	for suffix, got := range map[string][]byte{"json": json.Bytes(), "txt": plain.Bytes(), "md": markdown.Bytes(), "xml": junit.Bytes()} {
		name := "testdata/report-v1." + suffix
		if *update && suffix != "json" {
			if err := os.WriteFile(name, got, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(name)
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	if _, err := ReadReport(strings.NewReader(`{"format": 2}`)); err == nil {
		t.Error("a report of a later format was accepted")
	}
}
