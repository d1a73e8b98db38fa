package conformance

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"time"
)

// grace is how long goroutines and programs get to finish once they should.
const grace = 2 * time.Second

// watch runs f, and reports its panic or its failure to finish in time. A
// goroutine that ignores its context cannot be stopped, and is abandoned.
func watch(ctx context.Context, timeout time.Duration, f func(context.Context) *Fault) *Fault {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	done := make(chan *Fault, 1)
	go func() { done <- unlessPanic(func() *Fault { return f(ctx) }) }()
	select {
	case fault := <-done:
		if ctx.Err() == nil {
			return fault
		}
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(grace):
		}
	}
	return faultf(Hang, "no answer within %v", timeout)
}

func unlessPanic(f func() *Fault) (fault *Fault) {
	defer func() {
		if v := recover(); v != nil {
			fault = faultf(Panic, "%v\n%s", v, indent(string(debug.Stack())))
		}
	}()
	return f()
}

// leakedGoroutines runs f, and reports goroutines that it started and left
// running. They are known by a profiler label, which they inherit, so other
// tests may run at the same time.
func leakedGoroutines(ctx context.Context, id string, f func(context.Context)) *Fault {
	pprof.Do(ctx, pprof.Labels("conformance", id), f)
	label := fmt.Sprintf("%q:%q", "conformance", id)
	for pause := 100 * time.Microsecond; ; pause *= 2 {
		stack := labelledStack(label)
		if stack == "" {
			return nil
		}
		if pause > grace/2 {
			return faultf(Goroutines, "a goroutine outlived Sort:\n%s", indent(stack))
		}
		time.Sleep(pause)
	}
}

func labelledStack(label string) string {
	var profile strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1) // a Builder cannot fail
	for group := range strings.SplitSeq(profile.String(), "\n\n") {
		if _, rest, ok := strings.Cut(group, label); ok {
			_, stack, _ := strings.Cut(rest, "\n")
			return stack
		}
	}
	return ""
}

// leftovers reports anything in a folder for temporary files.
func leftovers(dir string) *Fault {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return faultf(Leftovers, "%s is left in the temporary folder", entries[0].Name())
	}
	return nil
}
