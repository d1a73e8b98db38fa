#!/usr/bin/env bash
# DuckDB's own command, which starts sooner than its Python module. The input
# comes on a descriptor because read_csv would take its name for a glob.
set -euo pipefail

# sort_as runs the job with keys of the given SQL type.
sort_as() {
	local columns="{v: 'VARCHAR', k: '$1'}"
	if [[ $KEY == 1 ]]; then
		columns="{k: '$1', v: 'VARCHAR'}"
	fi
	local format="delim = '\t', header = false, quote = '', escape = ''"
	# This buffer is as fast as the default one, which does not fit a small cap.
	local rows="read_csv('/dev/fd/3', $format, auto_detect = false, columns = $columns,
		force_not_null = ['k'], buffer_size = 4000000)"
	local order="ORDER BY k ${REVERSE:+DESC}" load="" query

	if [[ $REDUCE == count ]]; then
		query="SELECT k, count(*) FROM $rows GROUP BY k $order"
	elif [[ $TIES == any ]]; then
		load="SET preserve_insertion_order = false;"
		query="SELECT k, v FROM $rows $order"
	else
		# A table loads in parallel, where row_number() would take one thread.
		load="CREATE TABLE visits AS FROM $rows;"
		query="SELECT k, v FROM visits $order, rowid"
	fi

	"$PROGRAM" -no-init -no-agent -bail -c "
		SET threads = $WORKERS;
		SET memory_limit = '${MEMORY}B';
		SET temp_directory = getenv('TMPDIR') || '/duckdb-$$';
		$load
		COPY ($query ${LIMIT:+LIMIT $LIMIT}) TO '/dev/stdout' (FORMAT csv, ${format// = / })" 3<"$IN" >"$OUT"
}

if [[ $KEY_TYPE == text ]]; then
	sort_as VARCHAR
else
	# Narrow keys sort faster. A wider one fails the first try.
	{ [[ -f $IN ]] && sort_as INTEGER 2>/dev/null; } || sort_as BIGINT
fi
