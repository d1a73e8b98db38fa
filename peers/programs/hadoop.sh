#!/usr/bin/env bash
# Real Hadoop, running the Java job in its local runner.
set -euo pipefail

work=$(mktemp -d "$TMPDIR/hadoop.XXXXXX")
trap 'rm -rf "$work"' EXIT
# Hadoop would take the input's own name for a glob or a URL, or pass over it.
ln -s "$(realpath -- "$IN")" "$work/input"

# Hadoop cannot run in a smaller heap. Half of it goes to the sort buffers.
heap_mb=$((MEMORY >> 20 > 256 ? MEMORY >> 20 : 256))
sort_mb=$((heap_mb / 2 / WORKERS))
sort_mb=$((sort_mb > 256 ? 256 : sort_mb)) # enough for a split never to spill twice

java -Xmx"${heap_mb}m" -XX:+UseParallelGC -Dorg.slf4j.simpleLogger.defaultLogLevel=warn \
	-classpath "$PEER/onesort-job.jar:$PEER/lib/*" OneSort \
	-D onesort.key.type="$KEY_TYPE" \
	-D onesort.key="${KEY:-2}" \
	${VALUE:+-D onesort.value="$VALUE"} \
	${REVERSE:+-D onesort.reverse=true} \
	-D hadoop.tmp.dir="$work" \
	-D mapreduce.jobtracker.staging.root.dir="$work/staging" \
	-D mapreduce.local.map.tasks.maximum="$WORKERS" \
	-D mapreduce.task.io.sort.mb="$sort_mb" \
	-D mapreduce.task.io.sort.factor=100 \
	-D io.file.buffer.size=131072 \
	-D mapreduce.client.progressmonitor.pollinterval=20 \
	-D mapreduce.client.completion.pollinterval=20 \
	"$work/input" "$work/output"

cat "$work/output/part-r-00000" >"$OUT"
