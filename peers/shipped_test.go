package peers_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

func TestShippedPeersCanBeMissing(t *testing.T) {
	t.Setenv("ONESORT_PEERS", t.TempDir())
	for _, p := range peers.Shipped() {
		_, err := p.Version(t.Context())
		if !errors.Is(err, peers.ErrMissing) || !strings.Contains(err.Error(), "install.sh "+p.Name) {
			t.Errorf("%s: %v", p.Name, err)
		}
	}
}

// TestShippedPeers runs the peers that ONESORT_TEST_PEERS names, or "all" of
// them, in each of their forms and on awkward paths.
func TestShippedPeers(t *testing.T) {
	names := strings.Fields(os.Getenv("ONESORT_TEST_PEERS"))
	if len(names) == 0 {
		t.Skip("set ONESORT_TEST_PEERS to the names of installed peers, or to all")
	}
	const goods = "b\t10\n\"a\t-2\nc \\N\t9\n\t7\n"
	cases := []struct {
		name, in, want string
		job            job.Job
		data           peers.Feature
	}{
		{name: "default", in: goods, want: "-2\t\"a\n7\t\n9\tc \\N\n10\tb\n"},
		{name: "empty"},
		{name: "reverse", in: "a\t1\nb\t2\n", want: "2\tb\n1\ta\n", job: job.Job{Reverse: true}},
		{name: "text", in: goods, want: "\t7\n\"a\t-2\nb\t10\nc \\N\t9\n", job: job.Job{Key: "1", KeyType: engines.Text}},
		{name: "text in column 2", in: "a\t9\nb\t10\n", want: "10\tb\n9\ta\n", job: job.Job{KeyType: engines.Text}},
		{name: "int64", in: "a\t4294967297\nb\t2\n", want: "2\tb\n4294967297\ta\n", data: peers.Int64},
		{name: "limit", in: goods, want: "-2\t\"a\n", job: job.Job{Limit: new(int64(1))}},
		{name: "count", in: "a\t2\nb\t1\nc\t2\n", want: "1\t1\n2\t2\n", job: job.Job{Reduce: job.Count}},
		{name: "pipes", in: "a\t2\nb\t1\n", want: "1\tb\n2\ta\n", data: peers.Pipes},
	}
	for _, shipped := range peers.Shipped() {
		if !slices.Contains(names, shipped.Name) && !slices.Contains(names, "all") {
			continue
		}
		forms := map[peers.Ties]peers.Program{shipped.Ties: shipped, shipped.Fastest().Ties: shipped.Fastest()}
		t.Run(shipped.Name, func(t *testing.T) {
			if version, err := shipped.Version(t.Context()); err != nil || !strings.Contains(version, ".") {
				t.Fatalf("version %q, error %v", version, err)
			}
			for _, p := range forms {
				for _, c := range cases {
					dir, j := t.TempDir(), c.job
					in := filepath.Join(dir, `_it's "a" [b]* {c,d}: $e%20.tsv`)
					j.Inputs, j.Output, j.Spill.Dir = []string{in}, in+".out", t.TempDir()
					if len(p.Lacks(peers.Needs(j)...)) > 0 || c.data != "" && len(p.Lacks(c.data)) > 0 {
						continue
					}
					write(t, in, c.in)
					var piped bytes.Buffer
					if c.data == peers.Pipes {
						j.Inputs, j.Output, j.Stdin, j.Stdout = nil, "", strings.NewReader(c.in), &piped
					}
					err := p.Run(t.Context(), j)
					got, _ := os.ReadFile(j.Output)
					if got := string(got) + piped.String(); err != nil || got != c.want {
						t.Errorf("%s (ties %d): got %q, want %q; error %v", c.name, p.Ties, got, c.want, err)
					}
				}
			}
		})
	}
}
