package peers_test

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

func TestShippedPeersCanBeMissing(t *testing.T) {
	t.Setenv("ONESORT_PEERS", t.TempDir())
	shell, err := exec.LookPath("sh")
	path := t.TempDir()
	if err != nil || os.Symlink(shell, filepath.Join(path, "sh")) != nil {
		t.Skip("needs a shell")
	}
	t.Setenv("PATH", path)
	for _, p := range peers.Shipped() {
		_, err := p.Version(t.Context())
		if !errors.Is(err, peers.ErrMissing) || !strings.Contains(err.Error(), "install.sh "+p.Name) {
			t.Errorf("%s: %v", p.Name, err)
		}
	}
}

func TestShippedPeerIsFoundOnThePath(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "duckdb"), []byte("#!/bin/sh\necho v9\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ONESORT_PEERS", t.TempDir())
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	p, _ := peers.Named("duckdb")
	if version, err := p.Version(t.Context()); version != "v9" {
		t.Errorf("got %q, %v", version, err)
	}
}

func TestTablesBringTheirOptions(t *testing.T) {
	p, needs := peers.Program{Features: []peers.Feature{peers.Tables}}, []peers.Feature{peers.Sum, peers.KeepLine}
	if got := p.Lacks(needs...); !slices.Equal(got, needs) {
		t.Errorf("on other input it lacks %v", got)
	}
	if got := p.Lacks(append(needs, peers.Tables)...); !slices.Equal(got, needs[1:]) {
		t.Errorf("on a table it lacks %v", got)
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
	const shop = "id,\"it's\",brand,price,date,clicks\n" +
		"1,\"a,\"\"b\"\"\",x,10.50,2027-01-02,5\n" +
		"2,\"c\nd\",y,9.00,2026-12-31,4294967297\n" +
		"3,\"e\",x,100.00,2027-01-01,7\n" +
		"1,\"f\",x,9.50,2025-01-01,6\n"
	one := new(int64(1))
	cases := []struct {
		name, in, want string
		job            job.Job
		data           peers.Feature
	}{
		{name: "default", in: goods, want: "-2\t\"a\n7\t\n9\tc \\N\n10\tb\n"},
		{name: "empty"},
		{name: "numeric ids", in: "5\t2\n6\t1\n", want: "1\t6\n2\t5\n"},
		{name: "padded id", in: "5\t2\n06\t1", want: "1\t06\n2\t5\n"},
		{name: "reverse", in: "a\t1\nb\t2\n", want: "2\tb\n1\ta\n", job: job.Job{Reverse: true}},
		{name: "text", in: goods, want: "\t7\n\"a\t-2\nb\t10\nc \\N\t9\n", job: job.Job{Key: "1", KeyType: engines.Text}},
		{name: "text in column 2", in: "a\t9\nb\t10\n", want: "10\tb\n9\ta\n", job: job.Job{KeyType: engines.Text}},
		{name: "int64", in: "a\t4294967297\nb\t2\n", want: "2\tb\n4294967297\ta\n", data: peers.Int64},
		{name: "limit", in: goods, want: "-2\t\"a\n", job: job.Job{Limit: new(int64(1))}},
		{name: "count", in: "a\t2\nb\t1\nc\t2\n", want: "1\t1\n2\t2\n", job: job.Job{Reduce: job.Count}},
		{name: "pipes", in: "a\t2\nb\t1\n", want: "1\tb\n2\ta\n", data: peers.Pipes},
		{name: "floats", in: "a\t10.0\nb\t4294967297.0\nc\t9.0\n", want: "9\tc\n10\ta\n4294967297\tb\n", data: peers.FloatCounts},
		{name: "table", in: shop, want: "5\t1\n6\t1\n7\t3\n4294967297\t2\n", job: job.Job{Key: "clicks"}, data: peers.Tables},
		{
			name: "columns", in: shop, want: "price,it's\n9.00,\"c\nd\"\n9.50,f\n10.50,\"a,\"\"b\"\"\"\n100.00,e\n",
			job: job.Job{Key: "price", Columns: []string{"price", "it's"}, OutputFormat: "csv"}, data: peers.Tables,
		},
		{
			name: "two keys", in: shop, want: "x\t2027-01-02\t1\nx\t2027-01-01\t3\n",
			job: job.Job{Keys: []string{"brand", "date:time:desc"}, Limit: new(int64(2))}, data: peers.Tables,
		},
		{
			name: "rank", in: shop, want: "2\t1\n1\t2\n1\t3\n",
			job: job.Job{Key: "id", Reduce: job.Count, Rank: true, Reverse: true}, data: peers.Tables,
		},
		{
			name: "top of each", in: shop, want: "brand,sum_price,id\nx,20,1\ny,9,2\n",
			job: job.Job{Per: "brand", Key: "id", Value: "price", Reduce: job.Sum, Rank: true, Limit: one, OutputFormat: "csv"}, data: peers.Tables,
		},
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
					if c.data == peers.Tables {
						in += ".csv"
					}
					j.Inputs, j.Output, j.Spill.Dir = []string{in}, in+".out", t.TempDir()
					if len(p.Lacks(append(peers.Needs(j), cmp.Or(c.data, peers.Columns))...)) > 0 {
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
