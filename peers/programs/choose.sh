#!/bin/sh
# Starts each query engine's command. It looks at the input as a person would
# before writing a query.
case $IN in
*.csv) exec "$PYTHON" -I -c "$TABLE_SCRIPT" ;;
esac
export FLOAT_COUNTS=
if [ -f "$IN" ] && [ "$KEY_TYPE${KEY:-2}" = int2 ] && read -r first <"$IN"; then
	case $first in
	*.0) FLOAT_COUNTS=1 ;;
	esac
fi
