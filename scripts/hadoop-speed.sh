#!/usr/bin/env bash
# Measures onesort against Hadoop on the test cluster, for docs/hadoop.md.
#
#     scripts/hadoop-speed.sh [-r ROWS] MEASUREMENT...
#
#     int, text   --cluster hadoop against the Java job, with that type of key
#     copy        HDFS to HDFS without --cluster, against "hadoop fs -cp"
#
# CPU time is that of every process beside the cluster: clients, daemons,
# application masters and tasks. Each of onesort's results is compared with a
# local run's. It needs about 12 times the input's size in TMPDIR.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ! -v HADOOP_SCRATCH ]]; then
	go mod download
	# Hadoop's own block size and JVM defaults, in place of those that suit tests.
	HADOOP_BLOCK_SIZE=134217728 HADOOP_NODE_MB=3072 HADOOP_OPTS=-Xmx2g exec scripts/hadoop.sh "$PWD/scripts/hadoop-speed.sh" "$@"
fi

rows=64000000
if [[ ${1-} == -r ]]; then
	rows=$2
	shift 2
fi
work=$(mktemp -d -p "$HADOOP_SCRATCH")
base=hdfs:///$(basename "$work")

# Both jobs get Hadoop's usual containers. The Java job also gets a sort buffer
# that holds a whole split, which makes it faster than the default does.
settings=(
	-D mapreduce.job.reduces=4
	-D mapreduce.map.memory.mb=1024 -D mapreduce.reduce.memory.mb=1024 -D mapred.child.java.opts=-Xmx820m
	-D yarn.app.mapreduce.am.resource.mb=1536 -D yarn.app.mapreduce.am.command-opts=-Xmx1024m
	-D mapreduce.task.io.sort.mb=512
)

# cpu_ticks adds up all living processes, and all the children that they have waited for.
cpu_ticks() {
	{ cat /proc/[0-9]*/stat 2>/dev/null || true; } | sed 's/.*) //' | awk '{ ticks += $12 + $13 + $14 + $15 } END { print ticks }'
}

# measure runs a command, and sets wall and cpu, in seconds.
measure() {
	sync
	local start=$EPOCHREALTIME ticks
	ticks=$(cpu_ticks)
	"$@" >"$work/log" 2>&1 || { tail -n 30 "$work/log" >&2 && exit 1; }
	wall=$(calculate "$EPOCHREALTIME - $start")
	while grep -qsa 'MRAppMaste[r]' /proc/[0-9]*/cmdline; do sleep 0.5; done # it outlives its job
	cpu=$(calculate "($(cpu_ticks) - $ticks) / $(getconf CLK_TCK)")
}

calculate() { awk "BEGIN { printf \"%.2f\", $1 }"; }

# median_of_3 measures a command that writes $base/out, and keeps the run with the middle wall time.
median_of_3() {
	for _ in 1 2 3; do
		hadoop fs -rm -r -f "$base/out" >/dev/null
		measure "$@"
		echo "$wall $cpu"
	done >"$work/times"
	read -r wall cpu < <(sort -n "$work/times" | sed -n 2p)
}

report() { printf '%-28s %8s s wall %8s s CPU\n' "$1" "$wall" "$cpu"; }

same_as_local() {
	hadoop fs -get "$base/out" "$work/got"
	"$work/onesort" sort "$@" "$work/in" --output-dir "$work/want"
	diff -r -x '.*.crc' "$work/got" "$work/want" >/dev/null || { echo "the parts differ from a local run's" >&2 && exit 1; }
	rm -r "$work/got" "$work/want"
}

against_java() {
	local type=$1 column=$2 java_wall java_cpu
	local key=(--key "$column" --key-type "$type")
	hadoop fs -rm -r -f "$base/out" >/dev/null
	measure hadoop jar "$work/job.jar" OneSort "${settings[@]}" -D onesort.key="$column" -D onesort.key.type="$type" "$base/in" "$base/out"
	report "$type keys, Java job"
	java_wall=$wall java_cpu=$cpu
	median_of_3 "$work/onesort" sort --cluster hadoop "${settings[@]}" "${key[@]}" "$base/in" --output-dir "$base/out"
	report "$type keys, --cluster hadoop"
	same_as_local -D mapreduce.job.reduces=4 "${key[@]}"
	echo "$type keys: $(calculate "$java_wall / $wall") times as fast, for 1/$(calculate "$java_cpu / $cpu") of the CPU time"
}

against_copy() {
	local start_up copy
	median_of_3 hadoop fs -cp "$base/empty" "$base/out"
	report "hadoop fs -cp, empty file"
	start_up=$wall
	median_of_3 hadoop fs -cp "$base/in" "$base/out"
	report "hadoop fs -cp"
	copy=$wall
	median_of_3 "$work/onesort" sort "$base/in" --output-dir "$base/out"
	report "onesort, HDFS to HDFS"
	same_as_local
	echo "onesort takes $(calculate "$wall / ($copy - $start_up)") times as long as the copy less its start-up"
}

CGO_ENABLED=0 go build -o "$work/onesort" ./cmd/onesort
javac -proc:none -classpath "$(hadoop classpath)" -d "$work/classes" peers/hadoop/OneSort.java
jar cf "$work/job.jar" -C "$work/classes" .
"$work/onesort" gen --shape uniform --rows "$rows" -o "$work/in"
touch "$work/empty"
hadoop fs -mkdir "$base"
hadoop fs -put "$work/in" "$work/empty" "$base"
echo "$rows rows, $(wc -c <"$work/in") bytes"

for measurement; do
	case $measurement in
	int) against_java int 2 ;;
	text) against_java text 1 ;;
	copy) against_copy ;;
	*) echo "$0: no measurement is named $measurement" >&2 && exit 2 ;;
	esac
done
hadoop fs -rm -r "$base" >/dev/null
rm -r "$work"
