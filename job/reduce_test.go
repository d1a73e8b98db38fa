package job_test

import (
	"fmt"
	"iter"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
)

// The keys outnumber a tally's slots, and only a few of them come twice.
func TestReducingMostlyDistinctKeys(t *testing.T) {
	const keys, repeatEvery = 60_000, 50
	value := func(key int) string { return strings.Repeat("v", key%7+key%9973/9972*20_000) }
	rowsOf := func(key int) int { return 2 - min(key%repeatEvery, 1) }
	scrambled := func(value func(key int) string) []string {
		once := repeatRows(keys, func(i int) string { return fmt.Sprintf("%s\t%d", value(i*7%keys), 100_000+i*7%keys) })
		return saved(t, once+repeatRows(keys/repeatEvery, func(i int) string { return fmt.Sprintf("-3\t%d", 100_000+i*repeatEvery) }))
	}
	texts, amounts := scrambled(value), scrambled(func(key int) string { return fmt.Sprint(key - 9) })

	for name, c := range map[string]struct {
		job  job.Job
		want func(key int) any
	}{
		"count":  {job.Job{Inputs: texts, Reduce: job.Count}, func(key int) any { return rowsOf(key) }},
		"unique": {job.Job{Inputs: texts, Reduce: job.Unique}, func(key int) any { return value(key) }},
		"sum":    {job.Job{Inputs: amounts, Reduce: job.Sum}, func(key int) any { return key - 9 - 3*(rowsOf(key)-1) }},
	} {
		want := repeatRows(keys, func(key int) string { return fmt.Sprintf("%d\t%v", 100_000+key, c.want(key)) })
		for _, c.job.KeyType = range []engines.KeyType{engines.Int, engines.Text} {
			for _, c.job.Memory = range []int64{0, 3 << 20} {
				if got, _, err := runToText(t, c.job); err != nil || got != want {
					t.Errorf("%s, %v keys, memory %d: %v\n%.500s", name, c.job.KeyType, c.job.Memory, err, cmp.Diff(want, got))
				}
			}
		}
	}
}

func TestSumOfMappedValues(t *testing.T) {
	secondBecomes := func(value string) job.MapFunc {
		return func(r engines.Record, emit func(engines.Record)) error {
			if r.Int == 2 {
				r.Value = []byte(value)
			}
			emit(r)
			return nil
		}
	}
	for value, want := range map[string]string{
		"007": "2\t7\n", "+5": "2\t5\n", "-0": "2\t0\n", "0": "2\t0\n",
		fmt.Sprint(int64(math.MinInt64)): "2\t-9223372036854775808\n",
		"9223372036854775808":            "beyond int64",
		"":                               "cannot sum",
		"1\t2":                           "cannot sum",
		"1x":                             "cannot sum",
	} {
		got, _, err := runToText(t, job.Job{Inputs: saved(t, "1\t1\n1\t2\n1\t3\n"), Map: secondBecomes(value), Reduce: job.Sum})
		if !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("%q: got %q, %v; want %q", value, got, err, want)
		}
	}
}

func TestBuiltInFunctionsWorkInAReducerOfYourOwn(t *testing.T) {
	const rows = 30_000
	input := saved(t, repeatRows(rows, func(i int) string { return fmt.Sprintf("%d\t%d", 5+i%3, i%3) }))
	copied := *job.Unique
	copied.Combine, copied.Reduce = nil, job.Count.Reduce
	const counts, sums = "0\t10000\n1\t10000\n2\t10000\n", "0\t50000\n1\t60000\n2\t70000\n"
	for i, c := range []struct {
		reducer job.Reducer
		want    string
	}{
		{job.Reducer{Reduce: job.Count.Reduce}, counts}, {*job.Count, counts}, {copied, counts},
		{job.Reducer{Reduce: job.Sum.Reduce}, sums}, {*job.Sum, sums}, {*job.Unique, "0\t5\n1\t6\n2\t7\n"},
	} {
		if got, _, err := runToText(t, job.Job{Inputs: input, Reduce: &c.reducer, SplitSize: 4096}); got != c.want || err != nil {
			t.Errorf("reducer %d: got %q, %v; want %q", i, got, err, c.want)
		}
	}
}

func TestUserFunctionsCannotEmitALineEnd(t *testing.T) {
	for name, j := range map[string]job.Job{
		"map": {Map: func(_ engines.Record, emit func(engines.Record)) error {
			emit(engines.Record{Value: []byte("a\nb")})
			return nil
		}},
		"reduce": {Reduce: &job.Reducer{Reduce: func(_ engines.Record, _ iter.Seq[[]byte], emit func([]byte)) error {
			emit([]byte("a\rb"))
			return nil
		}}},
	} {
		j.Inputs = saved(t, "a\t1\n")
		if _, _, err := runToText(t, j); err == nil || !strings.Contains(err.Error(), "line end") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
