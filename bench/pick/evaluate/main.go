// Command evaluate holds the advice of "onesort pick" against real runs.
//
//	go build ./cmd/onesort
//	go run ./bench/pick/evaluate -onesort ./onesort > outcomes.jsonl
//	go run ./bench/pick/evaluate outcomes.jsonl
//
// The first run measures, and writes a line for each combination of shape,
// size and memory. The second turns those lines into Markdown tables.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
)

func main() {
	binary := flag.String("onesort", "onesort", "the `command` to evaluate")
	match := flag.String("run", "", "measure only the combinations whose name matches `regexp`")
	count := flag.Int("count", 3, "real runs of each engine, after a warm-up")
	flag.Parse()

	var err error
	if flag.NArg() > 0 {
		err = summarizeFile(os.Stdout, flag.Arg(0))
	} else {
		err = measureAll(*binary, *match, *count)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "evaluate:", err)
		os.Exit(2)
	}
}

func measureAll(binary, match string, count int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	pattern, err := regexp.Compile(match)
	if err != nil {
		return err
	}
	for _, c := range combinations {
		if !pattern.MatchString(c.name()) {
			continue
		}
		fmt.Fprintln(os.Stderr, c.name())
		o, err := measure(ctx, binary, c, count)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name(), err)
		}
		if err := json.NewEncoder(os.Stdout).Encode(o); err != nil {
			return err
		}
	}
	return nil
}
