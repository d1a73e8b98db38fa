package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/peers"
)

// DefaultTimeout is how long a case may take before it counts as a hang.
const DefaultTimeout = time.Minute

// A Suite says which cases to run, and how. The zero value runs them all.
type Suite struct {
	Cases    fs.FS          // files GROUP/NAME.txtar, in place of the embedded ones
	Match    *regexp.Regexp // run only the cases in whose "group/name" it is found
	Required bool           // run only the cases that every sorter must pass
	Timeout  time.Duration  // for each case; 0 for DefaultTimeout
	Parallel int            // cases at once; 0 for one per usable CPU, up to 4

	// Failures is the folder in which the inputs of failed cases are saved. If it
	// is empty, the system's temporary folder is used.
	Failures string

	// Progress, if not nil, is called after each case, never concurrently.
	Progress func(done, total int)
}

// An entry is a case of either kind.
type entry struct {
	Case
	job      *jobCase // nil for a contract case
	contract contractCase
}

// entries returns every case, whether or not it matches.
func (s Suite) entries() ([]entry, error) {
	cases, err := loadCases(s.Cases)
	var entries []entry
	if s.Cases == nil {
		for _, c := range contractCases() {
			entries = append(entries, entry{Case: newCase(c.name, c.why, goOnly), contract: c})
		}
	}
	for _, c := range cases {
		entries = append(entries, entry{Case: newCase(c.name, c.why, c.needs...), job: c})
	}
	return entries, err
}

func (s Suite) selected() ([]entry, error) {
	entries, err := s.entries()
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		return s.Match != nil && !s.Match.MatchString(e.Name) || s.Required && !e.Required
	})
	if err == nil && len(entries) == 0 {
		err = ErrNoCases
	}
	return entries, err
}

// A Case is what [Suite.List] tells of a case.
type Case struct {
	Name     string          `json:"name"` // "group/name"
	Why      string          `json:"why"`
	Required bool            `json:"required"` // it needs no feature, so every sorter must pass it
	Needs    []peers.Feature `json:"needs"`
}

// List returns the cases that [Suite.Run] would run.
func (s Suite) List() ([]Case, error) {
	entries, err := s.selected()
	cases := make([]Case, len(entries))
	for i, e := range entries {
		cases[i] = e.Case
	}
	return cases, err
}

func newCase(name, why string, needs ...peers.Feature) Case {
	return Case{name, why, len(needs) == 0, append([]peers.Feature{}, needs...)}
}

// ErrNoCases is the error of a run that would test nothing.
var ErrNoCases = errors.New("no case to run")

// Run runs the cases on every target. A target's failures are in the report;
// an error means that the suite could not do its work.
func (s Suite) Run(ctx context.Context, targets ...Target) (*Report, error) {
	all, err := s.entries()
	if err != nil {
		return nil, err
	}
	entries, err := s.selected()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "onesort-conform-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	report := &Report{Format: reportFormat, Suite: Version, Results: make([]Result, len(targets))}
	runners := map[*Result]runner{}
	for i, t := range targets {
		if report.Results[i] = t.newResult(ctx, all); report.Results[i].Missing == "" {
			report.Results[i].Cases = make([]Outcome, len(entries))
			runners[&report.Results[i]] = runner{t, dir, cmp.Or(s.Timeout, DefaultTimeout), s.Failures}
		}
	}
	if err := s.runAll(ctx, entries, runners); err != nil {
		return nil, err
	}
	for result, r := range runners {
		if result.Tally("").ran() == 0 {
			result.Problems = append(result.Problems, "no case ran: each needs a feature that it does not declare")
		}
		if err := r.explainFailures(ctx, entries, result.Cases); err != nil {
			return nil, err
		}
	}
	return report, ctx.Err()
}

// runAll goes case by case, so that each input is generated once.
func (s Suite) runAll(ctx context.Context, entries []entry, runners map[*Result]runner) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(max(s.Parallel, 0), min(runtime.GOMAXPROCS(0), 4)))
	var mu sync.Mutex
	done := 0
	for i, e := range entries {
		group.Go(func() (err error) {
			input := sync.OnceValues(e.job.generated)
			for result, r := range runners {
				if result.Cases[i], err = r.outcome(ctx, e, input); err != nil {
					return fmt.Errorf("%s: %w", e.Name, err)
				}
			}
			mu.Lock()
			defer mu.Unlock()
			if done++; s.Progress != nil {
				s.Progress(done, len(entries))
			}
			return nil
		})
	}
	return group.Wait()
}

// newResult returns the result before any case has run.
func (t Target) newResult(ctx context.Context, all []entry) Result {
	result := Result{Engine: t.name(), Version: t.Version, AnyTies: t.anyTies(), Cases: []Outcome{}}
	if t.Engine != nil {
		return result
	}
	ctx, cancel := context.WithTimeout(ctx, DefaultTimeout)
	defer cancel()
	var err error
	if result.Version, err = t.Program.Version(ctx); err != nil {
		result.Missing = err.Error()
		return result
	}
	for _, known := range t.Program.KnownFailures {
		if !slices.ContainsFunc(all, func(e entry) bool { return known.Pattern.MatchString(e.Name) && t.skips(e.Needs) == "" }) {
			result.Problems = append(result.Problems, fmt.Sprintf("the known failure %q matches no case within its features", known.Pattern))
		}
	}
	return result
}

func (r runner) outcome(ctx context.Context, e entry, input func() (*jobCase, error)) (Outcome, error) {
	if reason := r.skips(e.Needs); reason != "" || ctx.Err() != nil {
		return Outcome{Case: e.Name, Status: Skipped, Reason: reason}, ctx.Err()
	}
	fault, err := r.fault(ctx, e, input)
	o := Outcome{Case: e.Name, Required: e.Required, Status: Failed, Reason: r.knownFailure(e.Name), Fault: fault}
	switch {
	case fault == nil && o.Reason == "":
		o.Status = Passed
	case fault == nil:
		o.Fault = faultf(Unexpected, "it passes, but is declared a known failure: %s", o.Reason)
	case o.Reason != "":
		o.Status, o.Fault = Known, &Fault{Property: fault.Property}
	}
	return o, cmp.Or(ctx.Err(), err)
}

func (r runner) fault(ctx context.Context, e entry, input func() (*jobCase, error)) (*Fault, error) {
	if e.job == nil {
		return r.contract(ctx, e.contract)
	}
	c, err := input()
	if err != nil {
		return nil, err
	}
	return r.job(ctx, c)
}

// explainFailures gives each failure its command, and explains the one with
// the smallest input of each kind.
func (r runner) explainFailures(ctx context.Context, entries []entry, outcomes []Outcome) error {
	for n, kind := range failuresByKind(outcomes) {
		for _, i := range kind {
			if r.Command != "" {
				outcomes[i].Fault.Rerun = fmt.Sprintf("%s --run '^%s$'", r.Command, regexp.QuoteMeta(outcomes[i].Case))
			}
		}
		if n < mostKinds {
			i := slices.MinFunc(kind, func(a, b int) int { return entries[a].job.size() - entries[b].job.size() })
			if err := r.explain(ctx, entries[i].job, outcomes[i].Fault); err != nil {
				return err
			}
		}
	}
	return nil
}
