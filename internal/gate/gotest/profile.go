package gotest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/onesort/onesort/internal/gate"
)

// A profile of time runs for between these many seconds on each side, and all
// of them together for about profileBudget, if there are many.
const (
	shortestProfile, longestProfile = 0.3, 4.0
	profileBudget                   = 10.0
)

// Explain profiles both sides of each regression in the report, and records its
// causes. If dir is not empty, it keeps the profiles there.
func (s *Sampler) Explain(ctx context.Context, report *gate.Report, dir string) {
	longest := min(longestProfile, profileBudget/float64(len(report.Regressions())))
	for _, regression := range report.Regressions() {
		causes, err := s.explain(ctx, regression, longest, dir)
		if err != nil {
			report.Notes = append(report.Notes, fmt.Sprintf("%s: cannot profile it: %v", regression.Name, err))
		}
		for i, c := range report.Comparisons {
			if c.Benchmark == regression.Benchmark && c.Unit == regression.Unit {
				report.Comparisons[i].Causes = causes
			}
		}
	}
}

func (s *Sampler) explain(ctx context.Context, c gate.Comparison, longest float64, dir string) ([]gate.Cause, error) {
	p := s.plans[c.Benchmark]
	if sampleType := map[string]string{"allocs/op": "alloc_objects", "B/op": "alloc_space"}[c.Unit]; sampleType != "" {
		profiles, err := s.profile(ctx, p, "allocs", p.iterations, dir)
		return s.causes(p, profiles, sampleType, float64(p.iterations), c.Unit), err
	}

	// The samples needed to see a change grow with its inverse square.
	seconds := max(min(0.05/float64(c.Change*c.Change), longest), shortestProfile)
	perIteration := p.probeTime(gate.New).Seconds() / float64(p.probes[gate.New].iterations)
	n := int(min(max(seconds/perIteration, float64(p.iterations)), mostIterations))
	profiles, err := s.profile(ctx, p, "cpu", n, dir)
	causes := s.causes(p, profiles, "cpu", float64(n)*1e9, "sec/op")

	var explained gate.Number
	for _, cause := range causes {
		explained += cause.Gain
	}
	if err == nil && p.method.schedule != together && c.Unit == "sec/op" && explained < (c.New-c.Old)/2 {
		profiles, err = s.profile(ctx, p, "wait", n, dir)
		causes = append(s.causes(p, profiles, "wait", float64(n)*1e9, "wait-sec/op"), causes...)
	}
	return causes, err
}

// profile runs n iterations on each side. Profiles of CPU time are taken
// together where that is possible, so that the machine is as fast for both.
func (s *Sampler) profile(ctx context.Context, p *plan, kind string, n int, dir string) (profiles [2]*profile.Profile, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute+20*p.cost())
	defer cancel()
	cpu := s.anyCPU()
	take := func(side gate.Side) error {
		var flags []string
		if kind == "allocs" {
			flags = []string{"-test.memprofilerate=1"}
		}
		ses, err := s.open(ctx, p, side, flags...)
		if err != nil {
			return err
		}
		defer ses.close()
		r := request{"all-cpus", n, kind, p.pair.programs[side].binary + ".pprof"}
		if kind == "cpu" && p.method.oneCPU && pin(ses.pid, cpu) == nil {
			r.mode = "one-cpu"
		}
		reading, err := ses.run(r)
		if err != nil {
			return err
		}
		if profiles[side], err = readProfile(r, reading); err != nil || dir == "" {
			return err
		}
		var file bytes.Buffer
		name := fmt.Sprintf("%s.%v.%s.pprof", fileName(p.Benchmark), side, kind)
		return errors.Join(profiles[side].Write(&file), os.WriteFile(filepath.Join(dir, name), file.Bytes(), 0o666))
	}

	old := make(chan error, 1)
	if kind == "cpu" && p.method.oneCPU && p.method.schedule != alone {
		go func() { old <- take(gate.Old) }()
	} else {
		old <- take(gate.Old)
	}
	err = take(gate.New)
	return profiles, cmp.Or(err, <-old)
}

// fileName makes a benchmark's name safe for a file on any system. The hash
// keeps apart those that would then look the same.
func fileName(b gate.Benchmark) string {
	safe := regexp.MustCompile(`[^\w=-]+`).ReplaceAllString(b.Name, "_")
	return fmt.Sprintf("%.100s.%08x", safe, crc32.ChecksumIEEE([]byte(b.Package+" "+b.Name)))
}

func readProfile(r request, reading reading) (*profile.Profile, error) {
	data, err := os.ReadFile(r.path)
	if err != nil {
		return nil, err
	}
	if r.profile == "wait" {
		return mergeSnapshots(data, reading.elapsed)
	}
	p, err := profile.ParseData(data)
	if err == nil && r.profile == "cpu" && reading.cpu > 0 && len(p.Sample) > 0 {
		// A kernel with a slow tick delivers fewer samples than were asked for.
		var total int64
		for _, sample := range p.Sample {
			total += sample.Value[1]
		}
		err = p.ScaleN([]float64{1, float64(reading.cpu) / float64(total)})
	}
	return p, err
}

// mergeSnapshots makes a profile of where the benchmark's goroutines waited,
// from goroutine profiles that each follow their length. Go's own block profile
// leaves out sleeps and system calls.
func mergeSnapshots(data []byte, elapsed time.Duration) (*profile.Profile, error) {
	var snapshots []*profile.Profile
	for len(data) > 4 {
		end := min(4+int(binary.BigEndian.Uint32(data)), len(data))
		snapshot, err := profile.ParseData(data[4:end])
		if err != nil {
			return nil, err
		}
		snapshots, data = append(snapshots, snapshot), data[end:]
	}
	merged, err := profile.Merge(snapshots)
	if err != nil {
		return nil, err
	}
	merged.SampleType = []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "wait", Unit: "nanoseconds"}}
	merged.Sample = slices.DeleteFunc(merged.Sample, func(sample *profile.Sample) bool {
		frames := framesOf(sample)
		isWaiting := len(frames) > 0 && (frames[0].Function.Name == "runtime.gopark" || strings.HasPrefix(frames[0].Function.Name, "syscall."))
		joinsWorkers := slices.ContainsFunc(frames, func(f profile.Line) bool { return f.Function.Name == "testing.(*B).RunParallel" })
		return !sample.HasLabel("gate", "benchmark") || !isWaiting || joinsWorkers
	})
	for _, sample := range merged.Sample {
		sample.Value = append(sample.Value, sample.Value[0]*int64(elapsed)/int64(len(snapshots)))
	}
	return merged, nil
}

// framesOf returns a sample's stack, the innermost call first.
func framesOf(sample *profile.Sample) (frames []profile.Line) {
	for _, location := range sample.Location {
		frames = append(frames, location.Line...)
	}
	return frames
}
