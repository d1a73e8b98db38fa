package peers

import (
	"cmp"
	_ "embed"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

var (
	//go:embed programs/sort.sh
	sortScript string
	//go:embed programs/duckdb.sh
	duckdbScript string
	//go:embed programs/polars_sort.py
	polarsScript string
	//go:embed programs/clickhouse_sort.py
	clickhouseScript string
	//go:embed programs/hadoop.sh
	hadoopScript string
)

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
		python = `exec "$PEER/bin/python" -I -c "$SCRIPT"`
	)
	sortFeatures := []Feature{TextKeys, Columns, Reverse, Pipes, Int64}
	queryFeatures := []Feature{TextKeys, Columns, Reverse, Limit, Count, Pipes, Int64}
	return []Program{
		Program{
			Name: "gnu-sort", Command: bash, Features: sortFeatures,
			VersionCommand: `"$PEER/bin/sort" --version`,
		}.withScript(sortScript),
		Program{
			Name: "uutils-sort", Command: bash, Features: sortFeatures,
			VersionCommand: `"$PEER/bin/sort" --version`,
		}.withScript(sortScript),
		Program{
			Name: "duckdb", Command: bash, Features: queryFeatures, Ties: EitherTies,
			VersionCommand: `"$PEER/duckdb" -version`,
			KnownFailures: []KnownFailure{
				{regexp.MustCompile(`^large/over-memory$`), "runs out of memory on rows of kilobytes under a 32 MiB limit"},
			},
		}.withScript(duckdbScript),
		Program{
			Name: "polars", Command: python, Features: queryFeatures, Ties: EitherTies,
			VersionCommand: `"$PEER/bin/python" -I -c 'import polars; print(polars.__version__)'`,
		}.withScript(polarsScript),
		Program{
			Name: "clickhouse", Command: python, Features: queryFeatures, Ties: EitherTies,
			VersionCommand: `"$PEER/bin/python" -I -c 'import chdb; print(chdb.engine_version, "in chdb", chdb.__version__)'`,
		}.withScript(clickhouseScript),
		Program{
			Name: "hadoop", Command: bash, Features: []Feature{TextKeys, Columns, Reverse}, Ties: AnyTies,
			VersionCommand: `java -classpath "$PEER/lib/*" org.apache.hadoop.util.VersionInfo`,
		}.withScript(hadoopScript),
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

// withScript gives a shipped peer its script, and the folder it is installed in.
func (p Program) withScript(script string) Program {
	p.Env = []string{"SCRIPT=" + script, "PEER=" + filepath.Join(Dir(), p.Name)}
	p.install = "peers/install.sh " + p.Name
	return p
}
