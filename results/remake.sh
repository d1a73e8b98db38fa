#!/bin/sh
# Measures suite.toml, and remakes this folder's results, tables and charts.
# It needs Linux, Python, 20 GB of disk for data sets, 16 GB of memory, and the peers:
# peers/install.sh duckdb polars clickhouse gnu-sort
#
# Usage: results/remake.sh [DIR [BENCH FLAGS...]]
#
# For a short trial: results/remake.sh trial --scale 0.01 --count 1
set -eu

here=$(cd "$(dirname "$0")" && pwd)
out=${1:-$here}
[ $# -eq 0 ] || shift
case $out in
-*)
	echo "usage: $0 [DIR [BENCH FLAGS...]]" >&2
	exit 2
	;;
esac
mkdir -p "$out"
out=$(cd "$out" && pwd)
cd "$here/.."

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
commit=$(git describe --always --dirty || true)
CGO_ENABLED=0 go build -trimpath -ldflags "-X $(go list ./cli).version=$commit" -o "$build/onesort" ./cmd/onesort

# Status 1 says that a program failed or was wrong, which the report then shows.
status=0
"$build/onesort" bench --suite results/suite.toml --progress -o "$out/results.txt" "$@" || status=$?
[ "$status" -le 1 ] || exit "$status"
rm -f "$out"/rss-by-*.svg "$out"/time-by-*.svg
"$build/onesort" report "$out/results.txt" --conformance results/conformance.json --output-dir "$out"

results/sidepaths.py "$build/onesort" >"$out/side-paths.md"

# Small inputs through the Go API, where starting a process would hide the engines.
go test -run '^$' -bench '^BenchmarkSort$/^shape=(zipf|uniform)$/^rows=(10k|100k)$/^engine' -benchtime 100ms -count 6 ./bench >"$out/go-api.txt"
"$build/onesort" report "$out/go-api.txt" -o "$out/go-api.md"
exit "$status"
