#!/usr/bin/env bash
# GNU sort and uutils sort, which take the same flags. Moving the key to the
# front before the sort is faster than having each comparison look for it.
set -euo pipefail
export LC_ALL=C

key=${KEY:-2}
value=${VALUE:-$((key == 1 ? 2 : 1))}

# Merging runs that fit the CPU's cache is faster than one large sort.
buffer=$((MEMORY < BEST_BUFFER ? MEMORY : BEST_BUFFER))
flags=(--stable --buffer-size="${buffer}b" --parallel="$WORKERS" --temporary-directory="$TMPDIR")
if [[ $KEY_TYPE == text ]]; then
	flags+=(--field-separator=$'\t' "--key=1,1")
else
	flags+=(--numeric-sort)
fi
if [[ $REVERSE ]]; then
	flags+=(--reverse)
fi

if [[ $key == 1 && $value == 2 ]]; then
	exec "$PROGRAM" "${flags[@]}" <"$IN" >"$OUT"
fi
awk -F '\t' -v key="$key" -v value="$value" '{ print $key "\t" $value }' <"$IN" |
	"$PROGRAM" "${flags[@]}" >"$OUT"
