package conformance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/onesort/onesort/engines"
)

type (
	record  = engines.Record
	records = []engines.Record
	options = engines.Options
)

// A sorter is a right engine in three steps, any of which a test can replace.
type sorter struct {
	read   func(context.Context, engines.Source) (records, error)
	sort   func(records, options) records
	write  func(context.Context, engines.Sink, []*engines.Batch) error
	around func(options, func() error) error
	memory func(engines.Size) int64
}

func (sorter) Name() string { return "broken" }

func (s sorter) Estimate(size engines.Size, _ options) engines.Estimate {
	if s.memory != nil {
		return engines.Estimate{Memory: s.memory(size)}
	}
	return engines.Estimate{Memory: size.Bytes + 100*size.Records}
}

func (s sorter) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts options) error {
	if around := s.around; around != nil {
		s.around = nil
		return around(opts, func() error { return s.Sort(ctx, src, dst, opts) })
	}
	if s.read == nil {
		s.read = readAll
	}
	if s.sort == nil {
		s.sort = stableSort
	}
	if s.write == nil {
		s.write = writeAll
	}
	all, err := s.read(ctx, src)
	if err != nil {
		return err
	}
	var blocks []*engines.Batch
	for chunk := range slices.Chunk(s.sort(all, opts), 1024) {
		b := &engines.Batch{KeyType: opts.KeyType}
		b.Append(chunk...)
		blocks = append(blocks, b)
	}
	return s.write(ctx, dst, blocks)
}

func readAll(ctx context.Context, src engines.Source) (all records, err error) {
	err = src.Each(ctx, func(_ int, b *engines.Batch) error {
		for r := range b.Records() {
			all = append(all, r.Clone())
		}
		return nil
	})
	return all, err
}

func stableSort(all records, opts options) records {
	slices.SortStableFunc(all, opts.Compare)
	return all
}

func writeAll(ctx context.Context, dst engines.Sink, blocks []*engines.Batch) error {
	for i, b := range blocks {
		if err := dst.Write(ctx, i, b); err != nil {
			return err
		}
	}
	return nil
}

// by orders records by a wrong comparison.
func by(compare func(a, b record) int) sorter {
	return sorter{sort: func(all records, _ options) records {
		slices.SortStableFunc(all, compare)
		return all
	}}
}

// byKey orders records by a wrong idea of their keys.
func byKey[K cmp.Ordered](key func(record) K) sorter {
	return by(func(a, b record) int { return cmp.Compare(key(a), key(b)) })
}

// then spoils the sorted records.
func then(spoil func(records, options) records) sorter {
	return sorter{sort: func(all records, opts options) records { return spoil(stableSort(all, opts), opts) }}
}

func withValues(change func([]byte) []byte) sorter {
	return then(func(all records, _ options) records {
		for i := range all {
			all[i].Value = change(all[i].Value)
		}
		return all
	})
}

// spilling cuts runs by the sort buffer, and lets mishandle at them before they are merged.
func spilling(mishandle func(runs []records, opts options) []records) sorter {
	return sorter{sort: func(all records, opts options) records {
		runs := slices.Collect(slices.Chunk(all, int(cmp.Or(opts.Spill.Buffer/1024, 1<<30))))
		if len(runs) > 1 {
			runs = mishandle(runs, opts)
		}
		return stableSort(slices.Concat(runs...), opts)
	}}
}

func writing(write func(context.Context, engines.Sink, []*engines.Batch) error) sorter {
	return sorter{write: write}
}

func wrapped(around func(options, func() error) error) sorter { return sorter{around: around} }

type brokenEngine struct {
	flaw     string
	caughtBy string // a case
	want     Property
	engine   sorter
}

func wrongOrder() []brokenEngine {
	return []brokenEngine{
		{"does not sort", "core/two-rows", Order, byKey(func(record) int { return 0 })},
		{"compares ints as text", "core/digit-counts", Order, byKey(func(r record) string { return strconv.FormatInt(r.Int, 10) })},
		{"compares as float64", "int64/float64", Order, byKey(func(r record) float64 { return float64(r.Int) })},
		{"compares as float32", "core/float32", Order, byKey(func(r record) float32 { return float32(r.Int) })},
		{"compares as unsigned", "hadoop/num-negative", Order, byKey(func(r record) uint64 { return uint64(r.Int) })},
		{"compares the low 32 bits", "int64/low-half", Order, byKey(func(r record) int32 { return int32(r.Int) })},
		{"compares by subtraction", "int64/limits", Order, by(func(a, b record) int { return cmp.Compare(a.Int-b.Int, 0) })},
		{"reverses by negation", "int64/limits-reversed", Order, byKey(func(r record) int64 { return -r.Int })},
		{"ignores the direction", "reverse/ties", Order, byKey(func(r record) int64 { return r.Int })},
		{"folds letter case", "text/case-and-spaces", Order, byKey(func(r record) string { return strings.ToLower(string(r.Text)) })},
		{"compares eight bytes", "text/prefixes", Order, byKey(func(r record) string { return string(r.Text[:min(8, len(r.Text))]) })},
		{"pads keys with NUL", "text/nul-bytes", Order, byKey(func(r record) string { return strings.TrimRight(string(r.Text), "\x00") })},
		{"compares signed bytes", "text/high-bytes", Order, by(func(a, b record) int {
			return slices.CompareFunc(a.Text, b.Text, func(x, y byte) int { return cmp.Compare(int8(x), int8(y)) })
		})},
		{"takes nearly sorted input for sorted", "core/late-low", Order, sorter{sort: func(all records, opts options) records {
			if slices.IsSortedFunc(all[:len(all)-1], opts.Compare) {
				return all
			}
			return stableSort(all, opts)
		}}},
		{"is wrong only past 2^18 rows", "large/uniform", Order, sorter{sort: func(all records, opts options) records {
			slices.SortFunc(all[:min(len(all), 1<<18)], opts.Compare)
			return all
		}}},
		{"applies the limit before sorting", "limit/top-ten", Order, sorter{sort: func(all records, opts options) records {
			return stableSort(all[:min(len(all), int(opts.Limit))], opts)
		}}},
	}
}

func wrongTies() []brokenEngine {
	return []brokenEngine{
		{"is unstable past insertion sort", "hadoop/ties-mixed-40", TieOrder, sorter{sort: func(all records, opts options) records {
			slices.SortFunc(all, opts.Compare)
			return all
		}}},
		{"breaks ties by value", "core/ties-not-by-id", TieOrder, by(func(a, b record) int {
			return cmp.Or(cmp.Compare(a.Int, b.Int), bytes.Compare(a.Value, b.Value))
		})},
		{"reverses ties with the keys", "reverse/ties", TieOrder, sorter{sort: func(all records, _ options) records {
			slices.Reverse(stableSort(all, options{}))
			return all
		}}},
		{"is unstable only after a spill", "spills/ties", TieOrder, spilling(func(runs []records, _ options) []records {
			slices.Reverse(runs)
			return runs
		})},
		{"is unstable only in a second merge pass", "spills/passes", TieOrder, spilling(func(runs []records, opts options) []records {
			merged := min(opts.Spill.Factor, len(runs))
			return slices.Concat(runs[merged:], runs[:merged])
		})},
		{"orders splits by arrival", "contract/late-split", TieOrder, sorter{read: func(ctx context.Context, src engines.Source) (all records, _ error) {
			var mu sync.Mutex
			read := func() error {
				return src.Each(ctx, func(_ int, b *engines.Batch) error {
					mu.Lock()
					defer mu.Unlock()
					for r := range b.Records() {
						all = append(all, r.Clone())
					}
					return nil
				})
			}
			other := make(chan error)
			go func() { other <- read() }()
			err := errors.Join(read(), <-other)
			return all, err
		}}},
	}
}

func wrongRows() []brokenEngine {
	return []brokenEngine{
		{"loses one row at a block edge", "core/rows-4097", LostRows, then(func(all records, _ options) records {
			return slices.Delete(all, min(4096, len(all)), min(4097, len(all)))
		})},
		{"drops duplicate rows", "hadoop/duplicate-rows", LostRows, then(func(all records, _ options) records {
			return slices.CompactFunc(all, func(a, b record) bool { return a.Int == b.Int && bytes.Equal(a.Value, b.Value) })
		})},
		{"drops empty values", "hadoop/id-empty", LostRows, then(func(all records, _ options) records {
			return slices.DeleteFunc(all, func(r record) bool { return len(r.Value) == 0 })
		})},
		{"takes the largest key for the end of a run", "int64/limits", LostRows, then(func(all records, _ options) records {
			return slices.DeleteFunc(all, func(r record) bool { return r.Int == 1<<63-1 })
		})},
		{"forgets the last run", "spills/one-merge", LostRows, spilling(func(runs []records, _ options) []records { return runs[:len(runs)-1] })},
		{"keeps one record too few for a limit", "contract/limit", LostRows, then(func(all records, opts options) records { return all[:opts.Limit-1] })},
		{"repeats a row at a run edge", "spills/passes", ExtraRows, spilling(func(runs []records, _ options) []records {
			return slices.Insert(runs, 1, runs[1][:1])
		})},
		{"trims ids", "core/ids-with-spaces", ChangedRows, withValues(bytes.TrimSpace)},
		{"repairs UTF-8", "hadoop/id-gbk", ChangedRows, withValues(func(v []byte) []byte { return bytes.ToValidUTF8(v, []byte("\ufffd")) })},
		{"keeps lengths in 16 bits", "core/long-ids", ChangedRows, withValues(func(v []byte) []byte { return v[:uint16(len(v))] })},
		{"ends values at a line feed", "contract/any-bytes", ChangedRows, withValues(func(v []byte) []byte { return bytes.Split(v, []byte("\n"))[0] })},
		{"sorts keys apart from their values", "core/few", ChangedRows, sorter{sort: func(all records, opts options) records {
			for i, r := range stableSort(slices.Clone(all), opts) {
				all[i].Int = r.Int
			}
			return all
		}}},
	}
}

func brokenContracts(release <-chan struct{}) []brokenEngine {
	return []brokenEngine{
		{"keeps lent batches", "contract/lent-batches", KeptBatch, sorter{read: func(ctx context.Context, src engines.Source) (all records, err error) {
			err = src.Each(ctx, func(_ int, b *engines.Batch) error {
				all = slices.AppendSeq(all, b.Records())
				return nil
			})
			return all, err
		}}},
		{"takes a read error for the end", "contract/source-fails", LostError, sorter{read: func(ctx context.Context, src engines.Source) (records, error) {
			all, _ := readAll(ctx, src)
			return all, nil
		}}},
		{"sorts on past a bad row", "errors/fraction", Message, sorter{read: func(ctx context.Context, src engines.Source) (records, error) {
			all, _ := readAll(ctx, src)
			return all, nil
		}}},
		{"drops the last write's error", "contract/sink-fails", LostError, writing(func(ctx context.Context, dst engines.Sink, blocks []*engines.Batch) error {
			last := len(blocks) - 1
			err := writeAll(ctx, dst, blocks[:last])
			if err == nil {
				_ = dst.Write(ctx, last, blocks[last])
			}
			return err
		})},
		{"drops a combiner's error", "contract/combine-fails", LostError, wrapped(func(opts options, sort func() error) error {
			_ = opts.Combine(&engines.Batch{}, &engines.Batch{})
			return sort()
		})},
		{"drops a spill's write error", "contract/disk-fails", LostError, wrapped(func(opts options, sort func() error) error {
			f, err := opts.Spill.Create(opts.Spill.Dir)
			if err != nil {
				return err
			}
			_, _ = f.WriteAt([]byte("run"), 0)
			return errors.Join(sort(), f.Close())
		})},
		{"cannot be cancelled while writing", "contract/cancel", Cancellation, writing(func(ctx context.Context, dst engines.Sink, blocks []*engines.Batch) error {
			return writeAll(context.WithoutCancel(ctx), dst, blocks)
		})},
		{"leaves a goroutine", "contract/no-records", Goroutines, wrapped(func(_ options, sort func() error) error {
			go func() { <-release }()
			return sort()
		})},
		{"leaves a spill file after an error", "contract/source-fails", Leftovers, wrapped(func(opts options, sort func() error) error {
			spill := filepath.Join(opts.Spill.Dir, "run")
			if err := cmp.Or(os.WriteFile(spill, nil, 0o600), sort()); err != nil {
				return err
			}
			return os.Remove(spill)
		})},
		{"numbers blocks from 1", "contract/lent-batches", Blocks, writing(func(ctx context.Context, dst engines.Sink, blocks []*engines.Batch) error {
			return dst.Write(ctx, 1, blocks[0])
		})},
		{"gives every block number 0", "contract/lent-batches", Blocks, writing(func(ctx context.Context, dst engines.Sink, blocks []*engines.Batch) error {
			return errors.Join(dst.Write(ctx, 0, blocks[0]), dst.Write(ctx, 0, blocks[1]))
		})},
		{"writes its blocks backwards", "contract/waiting-sink", Hang, writing(func(ctx context.Context, dst engines.Sink, blocks []*engines.Batch) (err error) {
			for i, b := range slices.Backward(blocks) {
				err = errors.Join(err, dst.Write(ctx, i, b))
			}
			return err
		})},
		{"panics on no input", "contract/no-records", Panic, then(func(all records, _ options) records { return append(all[1:], all[0]) })},
		{"shares a buffer between sorts", "contract/concurrent", ExtraRows, sharedBuffer()},
		{"overflows its estimate", "contract/description", Description, sorter{memory: func(size engines.Size) int64 { return int64(int32(size.Records * 3)) }}},
		{"claims to spill, but refuses a cap", "large/over-memory", Refused, sorter{
			memory: func(engines.Size) int64 { return 0 },
			around: func(opts options, sort func() error) error {
				if opts.Memory <= 32<<20 {
					return engines.ErrMemory
				}
				return sort()
			},
		}},
		{"refuses what it said would fit", "contract/memory", Description, sorter{
			memory: func(engines.Size) int64 { return 0 },
			around: func(options, func() error) error { return engines.ErrMemory },
		}},
	}
}

// sharedBuffer is right for one sort at a time: it empties its buffer when the
// last sort in progress ends.
func sharedBuffer() sorter {
	var mu sync.Mutex
	var buffer records
	var users int
	locked := func(f func()) {
		mu.Lock()
		defer mu.Unlock()
		f()
	}
	return sorter{read: func(ctx context.Context, src engines.Source) (all records, err error) {
		locked(func() { users++ })
		own, err := readAll(ctx, src)
		locked(func() {
			buffer = append(buffer, own...)
			all = slices.Clone(buffer)
			if users--; users == 0 {
				buffer = nil
			}
		})
		return all, err
	}}
}

func only(name string) *regexp.Regexp { return regexp.MustCompile("^" + name + "$") }

func TestBrokenEnginesAreCaught(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	t.Cleanup(func() { close(release) })
	entries, err := Suite{}.entries()
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range slices.Concat(wrongOrder(), wrongTies(), wrongRows(), brokenContracts(release)) {
		t.Run(b.flaw, func(t *testing.T) {
			t.Parallel()
			e := entries[slices.IndexFunc(entries, func(e entry) bool { return e.Name == b.caughtBy })]
			if testing.Short() && e.job != nil && e.job.recipe != nil {
				t.Skip("large input")
			}
			r := runner{Target{Engine: b.engine}, t.TempDir(), DefaultTimeout, ""}
			if b.want == Hang {
				r.timeout = 500 * time.Millisecond
			}
			fault, err := r.fault(t.Context(), e, e.job.generated)
			if err != nil || fault == nil || fault.Property != b.want {
				t.Errorf("%s gave %v, %v; want a fault in %q", b.caughtBy, fault, err, b.want)
			}
		})
	}
}

// Without this, the broken engines might be caught for a flaw that they share.
func TestUnbrokenSorterPasses(t *testing.T) {
	t.Parallel()
	suite := Suite{Match: regexp.MustCompile(`^contract/(lent|late|any|limit|no-|desc)|^hadoop/ties|^spills/ties`)}
	if report := run(t, suite, Target{Engine: sorter{}}); !report.OK() {
		t.Error(text(t, report))
	}
}
