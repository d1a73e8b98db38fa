// Command pickeval holds the advice of "onesort pick" against real runs, and
// prints the table in docs/pick.md.
//
//	go build ./cmd/onesort && go run ./results/pickeval ./onesort
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/onesort/onesort/bench/pick"
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/process"
)

const (
	runs        = 3 // of pick, on each combination
	realSamples = 2 // of each engine, after each run of pick
	seed        = 7 // which pick was not developed on
)

// A combination is a data set and a job.
type combination struct {
	shape    string
	millions int64 // of rows
	form     dataset.Form
	sampled  bool // pick sees only an eighth of the rows, and --rows
	flags    string
}

func main() {
	only := flag.String("run", "", "only the combinations that match `regexp`")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: pickeval [-run REGEXP] ONESORT")
	}
	if err := evaluate(flag.Arg(0), regexp.MustCompile(*only)); err != nil {
		log.Fatal(err)
	}
}

func evaluate(binary string, only *regexp.Regexp) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	scores := score{}
	for _, c := range combinations {
		if !only.MatchString(fmt.Sprint(c)) {
			continue
		}
		advice, actual, err := measure(ctx, binary, c)
		if err != nil {
			return fmt.Errorf("%v: %w", c, err)
		}
		for run := range advice {
			log.Println(c, "run", run+1, scores.add(run, advice[run], actual))
		}
	}
	fmt.Print(scores.table())
	return nil
}

// measure returns each run's advice, and the real runs of each engine that fits.
func measure(ctx context.Context, binary string, c combination) (advice [runs]pick.Advice, actual map[string][]process.Usage, err error) {
	cache, cacheErr := dataset.DefaultCache()
	scratch, scratchErr := cache.Scratch()
	defer os.RemoveAll(scratch)
	set := dataset.Set{Shape: c.shape, Rows: c.millions * 1e6, Seed: seed, Form: c.form}
	input, _, inputErr := cache.Get(ctx, set)
	seen, output := []string{input}, filepath.Join(scratch, "sorted")
	if c.sampled {
		seen = append(seen, fmt.Sprint("--rows=", set.Rows))
		set.Rows /= 8
		seen[0], _, err = cache.Get(ctx, set)
	}
	if err := errors.Join(cacheErr, scratchErr, inputErr, err); err != nil {
		return advice, nil, err
	}
	onesort := func(args ...string) *exec.Cmd {
		return exec.Command(binary, slices.Concat(args, strings.Fields(c.flags), []string{"--temp-dir", scratch, "-o", output})...)
	}

	actual = map[string][]process.Usage{}
	refused := map[string]bool{}
	for run := range advice {
		text, err := process.Output(ctx, onesort(append([]string{"pick", "--json"}, seen...)...))
		if err := errors.Join(err, json.Unmarshal([]byte(text), &advice[run])); err != nil {
			return advice, nil, err
		}
		// Every engine runs, whether or not pick thinks that it fits.
		for _, candidate := range slices.Repeat(advice[run].Candidates, realSamples) {
			if name := candidate.Engine; !refused[name] {
				usage, err := process.Measure(ctx, onesort("sort", "--engine", name, input))
				if refused[name] = err != nil && strings.Contains(err.Error(), engines.ErrMemory.Error()); refused[name] {
					delete(actual, name)
				} else if err := errors.Join(err, os.Remove(output)); err != nil {
					return advice, nil, err
				} else {
					actual[name] = append(actual[name], usage)
				}
			}
		}
	}
	return advice, actual, nil
}
