#!/bin/sh
# Measures the full suite, and remakes this folder's results, tables and charts.
# The peers come from peers/install.sh.
#
# Usage: results/remake.sh [SCALE DIR]
#
# A trial at SCALE times the rows, such as 0.01, writes into DIR instead.
set -eu

if [ $# -ne 0 ] && [ $# -ne 2 ]; then
	echo "usage: $0 [SCALE DIR]" >&2
	exit 2
fi
here=$(cd "$(dirname "$0")" && pwd)
scale=${1:-1}
out=${2:-$here}

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
CGO_ENABLED=0 go -C "$here/.." build -trimpath -o "$build/onesort" ./cmd/onesort
mkdir -p "$out"

# Status 1 says that a program failed or was wrong, which the report then shows.
status=0
"$build/onesort" bench --suite full --scale "$scale" --progress -o "$out/results.txt" || status=$?
[ "$status" -le 1 ] || exit "$status"

"$build/onesort" report "$out/results.txt" --conformance "$here/conformance.json" --output-dir "$out"
exit "$status"
