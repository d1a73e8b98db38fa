package conformance

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/onesort/onesort/conformance/check"
)

// drawTableCase returns a case that sorts a generated catalog with any of the
// options for keys and output. All of its input is good.
func drawTableCase(t *rapid.T) (string, *jobCase) {
	types := map[string]string{
		"id": "int", "brand": "text", "title": "text", "clicks": "int", "price": "number", "added": "time", "day": "time", "balance": "number",
		"stock": "int", "discount": "number", "sold": "time",
	}
	columns := []string{"brand", "clicks", "price", "added", "day", "title", "balance", "id"}
	var flags []string
	add := func(words ...string) { flags = append(flags, words...) }
	missing := pick(t, "missing", "", "first", "last", "skip", "zero")
	if missing != "" {
		add("--missing", missing)
		if columns = append([]string{"stock", "discount"}, columns...); missing != "zero" {
			columns = append([]string{"sold"}, columns...)
		}
	}
	rows := pick(t, "rows", 400, 2500, 30, 0)
	files, mode := pick(t, "files", 0, 0, 3), pick(t, "mode", "", "--rank", "--merge")
	var keyTypes []string
	key := func() string {
		name := pick(t, "column", columns...)
		keyTypes = append(keyTypes, types[name])
		// A short or sorted sample may have only whole prices, or only missing values.
		if rows < 400 || mode == "--merge" || rapid.Bool().Draw(t, "typed") {
			name += ":" + types[name]
		}
		return name + pick(t, "direction", "", "", ":desc")
	}
	for range pick(t, "keys", 1, 2, 1, 3) {
		add("-k", key())
	}
	if pick(t, "per", false, false, true) {
		add("--per", key())
	}
	reduce := pick(t, "reduce", "all", "count", "sum", "all", "unique")
	add("--reduce", reduce, pick(t, "reverse", "", "-r"), pick(t, "limit", "", "", "--limit 1", "--limit 7", "--limit 100"))
	form, format := pick(t, "form", "csv", "semicolons", "quoted-tabs"), pick(t, "format", "csv", "tsv")
	adds, shape := reduce == "count" || reduce == "sum", ""
	switch {
	case reduce == "sum" && (missing == "skip" || missing == "zero"):
		shape = "--value " + pick(t, "term", "discount", "stock")
	case reduce == "sum":
		shape = "--value " + pick(t, "term", "price", "clicks", "balance")
	case !adds:
		shape = pick(t, "shape", "", "--keep-line", "--value price", "--columns id", "--columns title,brand,added", "--columns brand")
	}
	add(shape)
	if mode != "--rank" || adds {
		add(mode)
	}
	if shape == "--keep-line" {
		format = "tsv" // which only means that the rows are not rewritten
	} else if words := strings.Join(flags, " "); strings.Contains(words, "title") || strings.Contains(words, " id") && strings.Contains(words, "brand") {
		format = "csv" // for the title, which is the default value after id and brand
	}
	parts := pick(t, "parts", "", "", "--output-dir out --partitions 3")
	plainKey := len(keyTypes) == 1 && (keyTypes[0] == "int" || keyTypes[0] == "text") && missing != "first" && missing != "last"
	if plainKey && !slices.Contains(flags, "--rank") && rapid.Bool().Draw(t, "hash") {
		parts = "--output-dir out --partitions 3 --partitioner hash"
	}
	add("--output-format", format, parts)
	add("--workers", pick(t, "workers", "2", "1", "5"), pick(t, "memory", "", "--memory 8M", "--memory 32M"))
	add(pick(t, "split", "--split-size 4K", "--split-size 333", ""), pick(t, "buffer", "--sort-buffer 24K", "--sort-buffer 4K", ""))
	add(pick(t, "factor", "-D io.sort.factor=3", ""), pick(t, "compress", "", "--compress-spills"))

	text := fmt.Sprintf("# A drawn job.\nflags: %s\nform: %s header\ngenerate: rows=%d table=catalog seed=%d files=%d\n",
		strings.Join(strings.Fields(strings.Join(flags, " ")), " "), form, rows, rapid.IntRange(0, 1000).Draw(t, "seed"), files)
	c, err := parseCase("drawn/job", text)
	if err == nil {
		c, err = c.generated()
	}
	if err != nil {
		t.Fatal(text, err)
	}
	return text, c
}

func TestAnyTableJobMatchesTheReference(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		text, c := drawTableCase(t)
		run := runner{Target: Target{Engine: drawEngine(t)}, dir: dir, timeout: DefaultTimeout}
		if fault, err := run.job(t.Context(), c); fault != nil || err != nil {
			t.Fatalf("%s\n%s%v%v", run.name(), text, fault, err)
		}
	})
}

// checkOutput has "onesort check" judge some files as a case's output.
func checkOutput(ctx context.Context, root string, c *jobCase, output []file, opts check.Options) (check.Verdict, error) {
	dir, err := os.MkdirTemp(root, "")
	if err != nil {
		return check.Verdict{}, err
	}
	defer os.RemoveAll(dir)
	j, path := c.jobIn(dir, dir), "result"+filepath.Ext(c.job.Output)
	files := slices.Clone(c.files)
	for _, f := range output {
		files = append(files, file{filepath.Join(path, f.name), f.data})
	}
	if err := writeFiles(dir, files); err != nil {
		return check.Verdict{}, err
	}
	j.Partitions = 0
	return check.Output(ctx, j, filepath.Join(dir, path), opts)
}

func TestCheckAcceptsEveryGolden(t *testing.T) {
	t.Parallel()
	eachCase(t, func(c *jobCase) bool {
		return c.fails == nil && c.mayFail == nil && !c.piped() && compressionOf(c.job.Output) == "" && c.size() < 100_000
	}, func(t *testing.T, c *jobCase) {
		golden, err := c.golden()
		if err != nil {
			t.Fatal(err)
		}
		for _, anyTies := range []bool{false, true} {
			if v, err := checkOutput(t.Context(), t.TempDir(), c, golden, check.Options{AnyTies: anyTies}); err != nil || !v.OK {
				t.Errorf("with AnyTies %v: %v, %v", anyTies, v, err)
			}
		}
	})
}

// The checker and the suite's judge share no code, and must agree on any output.
func TestCheckAgreesWithTheReference(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		text, c := drawTableCase(t)
		golden, err := c.golden()
		if err != nil {
			t.Fatal(text, err)
		}
		judge := c.judge(golden)
		rows := texts(judge.want[0])
		if len(rows) > 1 {
			i := rapid.IntRange(0, len(rows)-2).Draw(t, "row")
			switch pick(t, "damage", "swap", "none", "tie", "lose", "repeat", "copy") {
			case "swap":
				rows[i], rows[i+1] = rows[i+1], rows[i]
			case "tie": // which a limit or "unique" may have left out
				for _, other := range judge.candidates {
					if other.Key == judge.want[0][i].Key {
						rows[i] = other.Text
					}
				}
			case "lose":
				rows = slices.Delete(rows, i, i+1)
			case "repeat":
				rows = slices.Insert(rows, i, rows[i])
			case "copy":
				rows[i+1] = rows[i]
			}
		}
		output := slices.Clone(golden)
		output[0].data = strings.Join(rows, "")
		fault := judge.files(output)
		for _, anyTies := range []bool{false, true} {
			right := fault == nil || anyTies && fault.Property == TieOrder
			if v, err := checkOutput(t.Context(), dir, c, output, check.Options{AnyTies: anyTies}); err != nil || v.OK != right {
				t.Fatalf("%swith AnyTies %v, check says %v, %v; the judge says %v", text, anyTies, v, err, fault)
			}
		}
	})
}
