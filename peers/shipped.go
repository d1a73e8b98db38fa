package peers

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed programs/*.sh programs/*.py
var programs embed.FS

// Dir returns the folder that install.sh fills: $ONESORT_PEERS, or else one in
// the user's cache.
func Dir() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.DevNull // holds nothing, so every peer is missing
	}
	return cmp.Or(os.Getenv("ONESORT_PEERS"), filepath.Join(cache, "onesort", "peers"))
}

// Shipped returns the peers that come with onesort, installed or not.
func Shipped() []Program {
	const (
		bash   = `exec bash -c "$SCRIPT"`
		python = `exec "$PROGRAM" -I -c "$SCRIPT"`
	)
	sortFeatures := []Feature{TextKeys, Columns, Reverse, Pipes, Int64}
	queryFeatures := []Feature{TextKeys, Columns, Reverse, Limit, Count, Pipes, Int64, FloatCounts, Tables}
	return []Program{
		Program{
			Name: "gnu-sort", Command: bash, Features: sortFeatures, Pipeline: "awk | sort",
			VersionCommand: `"$PROGRAM" --version | grep GNU`, Env: []string{fmt.Sprint("BEST_BUFFER=", 32<<20)},
		}.installed("bin/sort", "sort.sh"),
		Program{
			Name: "uutils-sort", Command: bash, Features: sortFeatures, Pipeline: "awk | sort",
			VersionCommand: `"$PROGRAM" --version | grep uutils`, Env: []string{fmt.Sprint("BEST_BUFFER=", 8<<20)},
		}.installed("bin/sort", "sort.sh"),
		Program{
			Name: "duckdb", Command: script("choose.sh") + bash, Features: queryFeatures, Ties: EitherTies,
			VersionCommand: `"$PROGRAM" -version`,
			KnownFailures: []KnownFailure{
				{regexp.MustCompile(`^large/over-memory$`), "runs out of memory on rows of kilobytes under a 32 MiB limit"},
			},
		}.installed("duckdb", "duckdb.sh"),
		Program{
			Name: "polars", Command: script("polars.sh") + script("choose.sh") + python, Features: queryFeatures, Ties: EitherTies,
			VersionCommand: `"$PROGRAM" -I -c 'import polars; print(polars.__version__)'`,
		}.installed("bin/python3", "polars_sort.py"),
		Program{
			Name: "clickhouse", Command: script("choose.sh") + python, Features: queryFeatures, Ties: EitherTies,
			VersionCommand: `"$PROGRAM" -I -c 'import chdb; print(chdb.engine_version, "in chdb", chdb.__version__)'`,
		}.installed("bin/python3", "clickhouse_sort.py"),
		Program{
			Name: "hadoop", Command: bash, Features: []Feature{TextKeys, Columns, Reverse}, Ties: AnyTies,
			VersionCommand: `java -classpath "$PEER/lib/*" org.apache.hadoop.util.VersionInfo`,
		}.installed("java", "hadoop.sh"),
	}
}

// Named returns the shipped peer of that name.
func Named(name string) (p Program, ok bool) {
	all := Shipped()
	if i := slices.IndexFunc(all, func(p Program) bool { return p.Name == name }); i >= 0 {
		return all[i], true
	}
	return Program{}, false
}

// installed gives a shipped peer its scripts, its folder, and its program: the
// one in that folder, or else the one of that name on the PATH.
func (p Program) installed(program, scriptName string) Program {
	dir := filepath.Join(Dir(), p.Name)
	find := func(program string) string {
		if _, err := os.Stat(filepath.Join(dir, program)); err != nil {
			return filepath.Base(program)
		}
		return filepath.Join(dir, program)
	}
	p.Env = append(p.Env, "PEER="+dir, "PROGRAM="+find(program), "SCRIPT="+script(scriptName))
	if slices.Contains(p.Features, Tables) {
		p.Env = append(p.Env, "PYTHON="+find("bin/python3"), "TABLE_SCRIPT="+script(p.Name+"_table.py"))
	}
	p.install = "peers/install.sh " + p.Name
	return p
}

// script returns a file of programs. Python gets it as an argument, so the
// modules that it imports from there are put in front of it.
func script(name string) string {
	text, _ := programs.ReadFile("programs/" + name) // the names are constants
	var modules string
	for _, module := range []string{"table", "clickhouse_run"} {
		if strings.Contains(string(text), "\nimport "+module+" ") || strings.Contains(string(text), "\nfrom "+module+" ") {
			modules += fmt.Sprintf("import sys; sys.modules[%[1]q] = m = type(sys)(%[1]q); exec(%+q, vars(m))\n", module, script(module+".py"))
		}
	}
	return modules + string(text)
}
