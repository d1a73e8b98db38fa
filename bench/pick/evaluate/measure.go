package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/onesort/onesort/bench/pick"
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/process"
)

// An outcome is what pick said of one combination, and what then happened.
type outcome struct {
	Name        string           `json:"name"`
	Advice      pick.Advice      `json:"advice"`
	PickSeconds float64          `json:"pick_seconds"`
	Runs        map[string][]run `json:"runs"` // by engine; none if it ran out of memory
}

type run struct {
	Seconds   float64 `json:"seconds"`
	PeakBytes float64 `json:"peak_bytes"`
	TempBytes float64 `json:"temp_bytes"`
}

func measure(ctx context.Context, binary string, c combination, count int) (*outcome, error) {
	cache, err := dataset.DefaultCache()
	if err != nil {
		return nil, err
	}
	set := dataset.Set{Shape: c.shape, Rows: c.rows, Seed: c.seed()}
	input, _, err := cache.Get(ctx, set)
	if err != nil {
		return nil, err
	}
	pickArgs := []string{input}
	if c.sample > 0 {
		set.Rows = c.sample
		sample, _, err := cache.Get(ctx, set)
		if err != nil {
			return nil, err
		}
		pickArgs = []string{sample, "--rows", strconv.FormatInt(c.rows, 10)}
	}
	scratch, err := cache.Scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	flags := append(c.flags(), "--temp-dir", scratch)

	o := &outcome{Name: c.name(), Runs: map[string][]run{}}
	usage, printed, err := execute(ctx, binary, slices.Concat([]string{"pick", "--json"}, flags, pickArgs))
	if err != nil {
		return nil, err
	}
	o.PickSeconds = usage.Wall.Seconds()
	if err := json.Unmarshal(printed, &o.Advice); err != nil {
		return nil, err
	}
	o.Advice.Command = "" // it holds this machine's paths
	return o, o.runEngines(ctx, binary, append(flags, input), filepath.Join(scratch, "sorted"), count)
}

// runEngines has all engines take turns, whether or not pick thinks they fit.
func (o *outcome) runEngines(ctx context.Context, binary string, args []string, output string, count int) error {
	spilled := regexp.MustCompile(`Map output materialized bytes=(\d+)`)
	for round := range count + 1 {
		for _, c := range o.Advice.Candidates {
			if round > 1 && o.Runs[c.Engine] == nil || round == 0 && c.Engine != o.Advice.Engine {
				continue // it did not fit; or round 0, in which one engine warms the machine up
			}
			usage, printed, err := execute(ctx, binary, append([]string{"sort", "--counters", "--engine", c.Engine, "-o", output}, args...))
			if bytes.Contains(printed, []byte(engines.ErrMemory.Error())) {
				continue
			} else if err != nil {
				return err
			}
			if err := os.Remove(output); err != nil {
				return err
			}
			match := spilled.FindSubmatch(printed)
			if match == nil {
				return fmt.Errorf("no count of spilled bytes in %q", printed)
			}
			temp, _ := strconv.ParseFloat(string(match[1]), 64) // it is all digits
			if round > 0 {
				o.Runs[c.Engine] = append(o.Runs[c.Engine], run{usage.Wall.Seconds(), float64(usage.PeakRSS), temp})
			}
		}
	}
	return nil
}

func execute(ctx context.Context, binary string, args []string) (process.Usage, []byte, error) {
	var printed bytes.Buffer
	cmd := exec.Command(binary, args...)
	cmd.Stdout, cmd.Stderr = &printed, &printed
	usage, err := process.Measure(ctx, cmd)
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", args[0], err, &printed)
	}
	return usage, printed.Bytes(), err
}
