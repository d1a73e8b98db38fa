#!/bin/sh
# Measures the full suite, and remakes this folder's results, tables and charts.
# The peers come from peers/install.sh.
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

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
commit=$(git -C "$here" describe --always --dirty || true)
CGO_ENABLED=0 go -C "$here/.." build -trimpath -ldflags "-X main.version=$commit" -o "$build/onesort" ./cmd/onesort
mkdir -p "$out"

# Status 1 says that a program failed or was wrong, which the report then shows.
status=0
"$build/onesort" bench --suite "$here/suite.toml" --progress -o "$out/results.txt" "$@" || status=$?
[ "$status" -le 1 ] || exit "$status"

"$build/onesort" report "$out/results.txt" --conformance "$here/conformance.json" --output-dir "$out"
exit "$status"
