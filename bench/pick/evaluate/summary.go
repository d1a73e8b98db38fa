package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/aclements/go-moremath/stats"
)

const (
	choiceTolerance     = 0.10
	predictionTolerance = 0.25
	answerSeconds       = 5
)

// The checks, in the order of the table.
const (
	checkFits   = "The choice fits"
	checkChoice = "It is within 10% of the fastest engine that fits"
	checkTime   = "Predicted time is within 25%"
	checkMemory = "Predicted peak memory is within 25%"
	checkTemp   = "Predicted temp space is within 25%, where there is any"
	checkAnswer = "The answer takes under 5 s"
)

// A verdict is one check of one combination, or of one engine in it.
type verdict struct {
	check  string
	ok     bool
	detail string
}

func summarizeFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var outcomes []outcome
	for dec := json.NewDecoder(file); dec.More(); {
		var o outcome
		if err := dec.Decode(&o); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		outcomes = append(outcomes, o)
	}
	_, err = io.WriteString(w, summarize(outcomes))
	return err
}

// summarize returns a table of how often each check holds, and one of the misses.
func summarize(outcomes []outcome) string {
	type cell struct{ check, half string }
	passed, total := map[cell]int{}, map[cell]int{}
	var table, misses strings.Builder
	for _, o := range outcomes {
		half, _, _ := strings.Cut(o.Name, "/")
		var details []string
		for _, v := range o.verdicts() {
			total[cell{v.check, half}]++
			if v.ok {
				passed[cell{v.check, half}]++
			} else {
				details = append(details, v.detail)
			}
		}
		if len(details) > 0 {
			fmt.Fprintf(&misses, "| %s | %s |\n", o.Name, strings.Join(details, "; "))
		}
	}
	table.WriteString("| Check | Tuning | Held out |\n|---|---|---|\n")
	for _, check := range []string{checkFits, checkChoice, checkTime, checkMemory, checkTemp, checkAnswer} {
		a, b := cell{check, tuning}, cell{check, heldOut}
		fmt.Fprintf(&table, "| %s | %d of %d | %d of %d |\n", check, passed[a], total[a], passed[b], total[b])
	}
	return table.String() + "\n| Combination | Misses |\n|---|---|\n" + misses.String()
}

func (o outcome) verdicts() []verdict {
	chosen := o.Advice.Engine
	fits := len(o.Runs[chosen]) > 0
	for _, r := range o.Runs[chosen] {
		fits = fits && r.PeakBytes <= float64(o.Advice.MemoryCap)
	}
	fastest := math.Inf(1)
	for _, runs := range o.Runs {
		fastest = min(fastest, median(runs).Seconds)
	}
	regret := median(o.Runs[chosen]).Seconds/fastest - 1
	verdicts := []verdict{
		{checkFits, fits, chosen + " does not fit"},
		{checkChoice, regret <= choiceTolerance, fmt.Sprintf("chose %s, %.0f%% slower", chosen, 100*regret)},
		{checkAnswer, o.PickSeconds < answerSeconds, fmt.Sprintf("answered in %.1f s", o.PickSeconds)},
	}
	for _, c := range o.Advice.Candidates {
		if !c.Fits {
			continue
		}
		actual := median(o.Runs[c.Engine])
		compare := func(check, what string, predicted, actual float64) {
			off := predicted/actual - 1
			verdicts = append(verdicts, verdict{check, math.Abs(off) <= predictionTolerance, fmt.Sprintf("%s %s %+.0f%%", c.Engine, what, 100*off)})
		}
		compare(checkTime, "time", c.Seconds, actual.Seconds)
		compare(checkMemory, "memory", float64(c.PeakBytes), actual.PeakBytes)
		if c.TempBytes > 0 || actual.TempBytes > 0 {
			compare(checkTemp, "temp", float64(c.TempBytes), actual.TempBytes)
		}
	}
	return verdicts
}

// median has NaN in every field if there are no runs, which fails every check.
func median(runs []run) run {
	var seconds, peak, temp stats.Sample
	for _, r := range runs {
		seconds.Xs = append(seconds.Xs, r.Seconds)
		peak.Xs = append(peak.Xs, r.PeakBytes)
		temp.Xs = append(temp.Xs, r.TempBytes)
	}
	return run{seconds.Quantile(0.5), peak.Quantile(0.5), temp.Quantile(0.5)}
}
