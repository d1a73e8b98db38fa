package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/onesort/onesort/engines"
)

var errInjected = errors.New("a failure made by the suite")

// A setup is one way to configure the engine. Every contract case runs in each.
type setup struct {
	engine engines.Engine
	opts   engines.Options
	dir    string
}

func setups(e engines.Engine, dir string) []setup {
	return []setup{
		{e, engines.Options{}, dir},
		{e, engines.Options{Workers: 1, Spill: engines.SpillOptions{Buffer: 12 << 10}}, dir},
		{e, engines.Options{Workers: 4, Spill: engines.SpillOptions{Buffer: 6 << 10, Factor: 3, Compress: true}}, dir},
	}
}

// A trial is one call of Sort. A case adjusts its parts and then runs it.
type trial struct {
	setup
	input []pair
	src   *source
	dst   *sink
	disk  disk
}

const (
	trialRows = 6000
	splitRows = 250
)

// ints returns a trial with many ties among int keys.
func (s setup) ints() *trial {
	return s.trial(engines.Int, recipe{rows: trialRows, keys: "repeated"}.pairs())
}

func (s setup) trial(keyType engines.KeyType, input []pair) *trial {
	t := &trial{setup: s, input: input}
	t.opts.KeyType = keyType
	t.src = &source{keyType: keyType, splits: slices.Collect(slices.Chunk(input, splitRows))}
	t.dst = newSink(t.src)
	t.opts.Spill.Create = t.disk.create
	return t
}

// sort calls the engine, and checks that it leaves nothing behind.
func (t *trial) sort(ctx context.Context) (fault *Fault, sortErr error) {
	dir, err := os.MkdirTemp(t.dir, "spill")
	if err != nil {
		return nil, err
	}
	t.opts.Spill.Dir = dir
	var open int64
	leak := leakedGoroutines(ctx, dir, func(ctx context.Context) {
		sortErr = t.engine.Sort(ctx, t.src, t.dst, t.opts)
		open, fault = t.disk.open.Load(), leftovers(dir)
	})
	if open > 0 {
		fault = faultf(Leftovers, "Sort left %s open", count(int(open), "spill file"))
	}
	return t.explain(cmp.Or(leak, fault)), sortErr
}

// sorts demands the right output.
func (t *trial) sorts(ctx context.Context) *Fault {
	fault, err := t.sort(ctx)
	if fault != nil {
		return fault
	}
	return t.verify(err)
}

func (t *trial) verify(sortErr error) *Fault {
	if sortErr != nil {
		return t.explain(faultf(Refused, "Sort failed: %v", sortErr))
	}
	output, fault := t.dst.output()
	if fault != nil {
		return t.explain(fault)
	}
	want, got := t.applyHints(t.sortedInput()), t.applyHints(output)
	if slices.Equal(want, got) {
		return nil
	}
	if slices.ContainsFunc(got, poisoned) {
		return t.explain(faultf(KeptBatch, "the output holds what the source put in a batch after lending it"))
	}
	return t.explain(judgePairs(want, got))
}

// sortedInput is the right output, by the standard library's stable sort.
func (t *trial) sortedInput() []pair {
	records := make([]engines.Record, len(t.input))
	for i, p := range t.input {
		records[i] = p.record(t.opts.KeyType)
	}
	slices.SortStableFunc(records, t.opts.Compare)
	b := engines.Batch{KeyType: t.opts.KeyType}
	b.Append(records...)
	return pairsOf(&b)
}

// applyHints does what the job does after the engine.
func (t *trial) applyHints(pairs []pair) []pair {
	if t.opts.Combine != nil {
		pairs = concatenate(pairs)
	}
	if t.opts.Limit > 0 {
		pairs = pairs[:min(int64(len(pairs)), t.opts.Limit)]
	}
	return pairs
}

// concatenate joins the values of each key, so its result shows their order.
func concatenate(sorted []pair) []pair {
	var combined []pair
	for i := 0; i < len(sorted); {
		key := sorted[i].key
		var joined strings.Builder
		for ; i < len(sorted) && sorted[i].key == key; i++ {
			joined.WriteString(sorted[i].value)
		}
		combined = append(combined, pair{key, joined.String()})
	}
	return combined
}

func concatenateBatch(dst, sorted *engines.Batch) error {
	for _, p := range concatenate(pairsOf(sorted)) {
		dst.Append(p.record(sorted.KeyType))
	}
	return nil
}

func poisoned(p pair) bool {
	mark := string([]byte{poisonByte, poisonByte, poisonByte})
	return strings.HasPrefix(p.value, mark) || strings.HasPrefix(p.key, mark) || p.key == strconv.FormatInt(poisonInt, 10)
}

func judgePairs(want, got []pair) *Fault {
	// A record's key may hold tabs, which must not move the end of the key.
	escapeTabs := strings.NewReplacer(`\`, `\\`, "\t", `\t`)
	rows := func(pairs []pair) []string {
		rows := make([]string, len(pairs))
		for i, p := range pairs {
			rows[i] = escapeTabs.Replace(p.key) + "\t" + p.value
		}
		return rows
	}
	wanted := keyedBefore("\t", rows(want))
	return judge{candidates: wanted}.rows(wanted, rows(got))
}

// fails demands an error that wraps want.
func (t *trial) fails(ctx context.Context, want error, broken Property, event string) *Fault {
	fault, err := t.sort(ctx)
	if fault == nil && !errors.Is(err, want) {
		fault = t.explain(faultf(broken, "%s, but Sort returned %v", event, err))
	}
	return fault
}

// explain adds the trial's options to a fault.
func (t *trial) explain(f *Fault) *Fault {
	if f != nil {
		o := t.opts
		f.Detail = fmt.Sprintf("with %v keys, Reverse %v, Workers %d, Spill.Buffer %d: %s",
			o.KeyType, o.Reverse, o.Workers, o.Spill.Buffer, f.Detail)
	}
	return f
}
