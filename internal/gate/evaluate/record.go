package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/internal/gate"
	"github.com/onesort/onesort/internal/gate/gotest"
)

const seconds = "sec/op"

// A recording is all that an evaluation has measured so far.
type recording struct {
	Benchmarks []gate.Benchmark
	Rounds     []round
	Live       []liveRun
}

// A round is what a round of the gate measures, but for every build at once.
type round struct {
	Relink float64             // seconds to link two sides
	Takes  map[string][][]take // by build, benchmark and pair
}

// A take is a sample, and the seconds that it took to get.
type take struct {
	Sample gate.Sample
	Cost   float64
}

// A liveRun is one real "onesort gate --base".
type liveRun struct {
	Build   string
	Budget  string
	Verdict gate.Verdict
	Seconds float64
}

const recordingName = "recording.json.zst"

func (l *lab) load() (*recording, error) {
	f, err := os.Open(l.path(recordingName))
	if errors.Is(err, fs.ErrNotExist) {
		return new(recording), nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	decompressor, err := zstd.NewReader(f)
	if err != nil {
		return nil, err
	}
	defer decompressor.Close()
	r := new(recording)
	return r, json.NewDecoder(decompressor).Decode(r)
}

func (l *lab) save(r *recording) error {
	var packed bytes.Buffer
	compressor, err := zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(compressor).Encode(r), compressor.Close()); err != nil {
		return err
	}
	if err := os.WriteFile(l.path("saving"), packed.Bytes(), 0o644); err != nil {
		return err
	}
	return os.Rename(l.path("saving"), l.path(recordingName))
}

// extend adds to the recording, a step at a time, until the time is up.
func (l *lab) extend(step func(*recording) error) error {
	r, err := l.load()
	if err != nil {
		return err
	}
	for err == nil && l.hasTime() {
		err = step(r)
	}
	fmt.Printf("%d rounds, %d live runs\n", len(r.Rounds), len(r.Live))
	return errors.Join(err, l.save(r))
}

func (l *lab) record(ctx context.Context) error {
	pkg, err := l.benchmarks(ctx)
	if err != nil {
		return err
	}
	text, err := pkg.RunAll(ctx, l.binary(base, 0), tenBenchmarks) // also the warm-up
	if err != nil {
		return err
	}
	var survey gate.Results
	survey.Parse(base, text)
	relink, err := l.timeRelink(ctx, pkg)
	if err != nil {
		return err
	}
	return l.extend(func(r *recording) error {
		r.Benchmarks = survey.Benchmarks()
		takes, err := l.takeRound(ctx, pkg, r.Benchmarks, 1+len(r.Rounds)%layouts)
		if err == nil {
			r.Rounds = append(r.Rounds, round{relink, takes})
		}
		return err
	})
}

// timeRelink times what a live run does before each round.
func (l *lab) timeRelink(ctx context.Context, pkg gotest.Package) (float64, error) {
	start := time.Now()
	var group errgroup.Group
	for _, name := range []string{"old.test.exe", "new.test.exe"} {
		group.Go(func() error { return pkg.Link(ctx, l.path("bin", name), rand.Int32()) })
	}
	err := group.Wait()
	return time.Since(start).Seconds(), err
}

func (l *lab) takeRound(ctx context.Context, pkg gotest.Package, benchmarks []gate.Benchmark, layout int) (map[string][][]take, error) {
	takes := map[string][][]take{}
	for _, build := range builds {
		takes[build] = make([][]take, len(benchmarks))
	}
	for _, i := range rand.Perm(len(benchmarks)) {
		sessions := map[string]*gotest.Session{}
		for range gotest.MaxPairs {
			for _, which := range rand.Perm(len(builds)) {
				build, start := builds[which], time.Now()
				var err error
				if sessions[build] == nil {
					if sessions[build], err = pkg.Start(ctx, l.binary(build, layout), benchmarks[i]); err != nil {
						return nil, err
					}
				}
				sample, err := sessions[build].Sample()
				if err != nil {
					return nil, err
				}
				takes[build][i] = append(takes[build][i], take{sample, time.Since(start).Round(100 * time.Microsecond).Seconds()})
			}
		}
		for _, session := range sessions {
			session.Close()
		}
	}
	return takes, nil
}

// runLive runs the onesort on the PATH, on harmless and slower builds in turn.
func (l *lab) runLive(ctx context.Context) error {
	// A shorter budget only makes a slowdown harder to catch.
	turns := []liveRun{
		{Build: movedCode, Budget: "2m"}, {Build: slower10, Budget: "55s"}, {Build: slower10, Budget: "55s"},
		{Build: movedData, Budget: "2m"},
	}
	return l.extend(func(r *recording) error {
		run := turns[len(r.Live)%len(turns)]
		if err := l.git(ctx, "switch", run.Build); err != nil {
			return err
		}
		args := []string{"gate", "--base", base, "--budget", run.Budget, "--bench", tenBenchmarks, "--json", "./bench", "--"}
		cmd := exec.CommandContext(ctx, "onesort", append(args, l.flags...)...)
		cmd.Dir, cmd.Stderr = l.path("clone"), os.Stderr
		start := time.Now()
		output, runErr := cmd.Output() // any verdict but a pass is an error here
		run.Seconds = time.Since(start).Seconds()

		var report gate.Report
		if err := json.Unmarshal(output, &report); err != nil {
			return errors.Join(runErr, err)
		}
		run.Verdict = report.Verdict
		r.Live = append(r.Live, run)
		fmt.Printf("%s: %s in %.0f s\n", run.Build, run.Verdict, run.Seconds)
		return os.WriteFile(l.path(fmt.Sprintf("live-%d.json", len(r.Live))), output, 0o644)
	})
}
