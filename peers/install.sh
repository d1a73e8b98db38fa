#!/bin/sh
# Installs pinned versions of the shipped peers, each in a folder of its own.
#
# Usage: peers/install.sh [NAME...]    with no names, all of them
#
# ONESORT_PEERS says where they go; onesort looks in the same place.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
case $(uname) in
Darwin) cache=$HOME/Library/Caches ;;
*) cache=${XDG_CACHE_HOME:-$HOME/.cache} ;;
esac
root=${ONESORT_PEERS:-$cache/onesort/peers}

from_pypi() {
	python3 -m venv "$dir"
	"$dir/bin/pip" install --quiet --disable-pip-version-check "$@"
}

install_peer() {
	case $1 in
	gnu-sort) micromamba create --quiet --yes --prefix "$dir" --override-channels --channel conda-forge coreutils=9.11 ;;
	uutils-sort)
		# The settings of uutils' own release builds, which the crate alone lacks.
		CARGO_PROFILE_RELEASE_LTO=fat CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1 CARGO_PROFILE_RELEASE_PANIC=abort \
			cargo install --quiet --locked --root "$dir" uu_sort@0.12.0
		;;
	duckdb)
		from_pypi duckdb-cli==2.0.1
		# The program itself, in place of the Python script that would start it.
		ln -sf "$dir"/lib/python*/site-packages/duckdb_cli/duckdb "$dir/duckdb"
		;;
	polars) from_pypi polars==2.2.0 ;;
	clickhouse) from_pypi chdb==4.6.0 chdb-core==26.11.1 ;;
	hadoop)
		rm -rf "$dir"
		mvn --quiet --batch-mode --file "$here/hadoop/pom.xml" -DoutputDirectory="$dir/lib" \
			org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
		javac -Xlint:all,-path -Werror -classpath "$dir/lib/*" -d "$dir/classes" "$here/hadoop/OneSort.java"
		jar --create --file "$dir/onesort-job.jar" -C "$dir/classes" .
		;;
	*)
		echo "unknown peer $1: docs/peers.md lists them" >&2
		exit 2
		;;
	esac
}

[ $# -gt 0 ] || set -- duckdb polars clickhouse gnu-sort uutils-sort hadoop
mkdir -p "$root"
root=$(cd "$root" && pwd)
for name in "$@"; do
	dir=$root/$name
	install_peer "$name"
	echo "installed $name in $dir" >&2
done
