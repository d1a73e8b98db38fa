package conformance

import (
	"flag"
	"math"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/onesort/onesort/conformance/internal/reference"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

var update = flag.Bool("update", false, "rewrite the goldens in the case files")

// eachCase runs f on every case that keep accepts, with its input generated.
func eachCase(t *testing.T, keep func(*jobCase) bool, f func(*testing.T, *jobCase)) {
	cases, err := loadCases(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if !keep(c) || testing.Short() && c.recipe != nil && c.recipe.rows > 1000 {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c, err := c.generated()
			if err != nil {
				t.Fatal(err)
			}
			f(t, c)
		})
	}
}

// TestGoldens demands that every golden is what the reference gives.
func TestGoldens(t *testing.T) {
	t.Parallel()
	eachCase(t, func(c *jobCase) bool { return c.fails == nil && !c.recorded() && !c.byHand }, func(t *testing.T, c *jobCase) {
		golden, err := c.referenceOutput()
		if err != nil {
			t.Fatal(err)
		}
		name := "cases/" + c.name + caseSuffix
		old, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		fresh := withGolden(old, golden)
		if *update {
			if err := os.WriteFile(name, fresh, 0o666); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(string(old), string(fresh)); diff != "" {
			t.Errorf("run go generate ./conformance (-file +reference):\n%s", diff)
		}
	})
}

func withGolden(text []byte, golden []file) []byte {
	const longestWritten = 1000
	archive := txtar.Parse(text)
	archive.Comment = regexp.MustCompile(`(?m)^fingerprint:.*\n`).ReplaceAll(archive.Comment, nil)
	archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool {
		return f.Name == "want" || path.Dir(f.Name) == "want"
	})
	if len(joinFiles(golden)) > longestWritten {
		archive.Comment = append(archive.Comment, "fingerprint: "+fingerprint(golden)+"\n"...)
		return txtar.Format(archive)
	}
	for _, f := range golden {
		archive.Files = append(archive.Files, txtar.File{Name: path.Join("want", f.name), Data: []byte(escape(f.data))})
	}
	return txtar.Format(archive)
}

// TestRecordings holds the reference, and each case's account of Hadoop, to
// what Hadoop really did.
func TestRecordings(t *testing.T) {
	t.Parallel()
	eachCase(t, func(c *jobCase) bool { return strings.HasPrefix(c.name, "hadoop/") }, func(t *testing.T, c *jobCase) {
		if c.hadoop == nil {
			if c.hadoopError == "" || (c.fails == nil) != (c.differs != "") {
				t.Error("a case without Hadoop's output needs its error, and must fail too or say why it differs")
			}
			return
		}
		reference, err := c.referenceOutput()
		if c.recorded() && (err != nil || len(c.files) > 1 || slices.Contains(c.needs, peers.BOM) || slices.Contains(c.needs, peers.LineEnds)) {
			return // not plain input, so the recording alone speaks
		}
		var got, want Property
		if fault := c.judge(reference).files(c.hadoop); fault != nil {
			got = fault.Property
		}
		if c.differs == "tie order" {
			want = TieOrder
		} else if c.differs != "" {
			want = ChangedRows
		}
		if got != want {
			t.Errorf("Hadoop differs from the reference in %q, want %q", got, want)
		}
	})
}

// TestNeedsAreDeclared keeps a program from being held to more than it claims.
func TestNeedsAreDeclared(t *testing.T) {
	t.Parallel()
	eachCase(t, func(c *jobCase) bool { return c.fails == nil && !slices.Contains(c.needs, goOnly) }, func(t *testing.T, c *jobCase) {
		need := func(feature peers.Feature, because bool) {
			if because && !slices.Contains(c.needs, feature) {
				t.Fatalf("the case must need %q", feature)
			}
		}
		need(peers.Folders, len(c.files) > 1)
		for _, feature := range []peers.Feature{peers.Compressed, peers.BOM, peers.Separators, peers.Header, peers.BlankRows, peers.MissingKeys, peers.BadRows, peers.Folders, "quotes"} {
			if slices.Contains(c.needs, feature) {
				return // its lines are not simply rows
			}
		}
		text := joinFiles(c.files)
		need(peers.Bytes, !utf8.ValidString(text) || strings.Contains(text, "\x00"))
		need(peers.LineEnds, strings.Contains(text, "\r") || text != "" && !strings.HasSuffix(text, "\n"))
		for line := range strings.Lines(text) {
			need(peers.LongRows, len(line) > 1<<17)
			_, key, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			if slices.Contains(c.needs, peers.LineEnds) || len(c.job.KeyList()) > 0 {
				continue
			}
			need(peers.ExtraColumns, strings.Contains(key, "\t"))
			if key, _, _ = strings.Cut(key, "\t"); c.job.DefaultType() == "" || c.job.DefaultType() == "int" {
				n, _ := strconv.ParseInt(key, 10, 64)
				need(peers.Numbers, strconv.FormatInt(n, 10) != key)
				need(peers.Int64, n > math.MaxInt32 || n < math.MinInt32)
			}
		}
	})
}

func TestReferencePartIsJavasHash(t *testing.T) {
	// Long.hashCode is the high half XOR the low half. With this many parts
	// the part is the hash without its sign bit.
	j := job.Job{Partitions: math.MaxInt32}
	for key, want := range map[string]int{"-2": 0x7ffffffe, "4294967296": 1, "4294967301": 4, "2147483648": 0, "-4294967296": 0} {
		table, _ := reference.Form{}.Read("a\t" + key)
		if _, rows, err := reference.Output(table, j); err != nil || rows[0].Part != want {
			t.Errorf("%s gave %v, %v; want part %d", key, rows, err, want)
		}
	}
}
