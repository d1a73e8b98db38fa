#!/usr/bin/env bash
# Runs a command beside a fresh one-node Hadoop cluster, then stops the cluster.
#
#     scripts/hadoop.sh go test -count 1 -p 1 -run '^TestHadoop' ./job/hdfs ./cli
#     scripts/hadoop.sh bash
#
# The command finds HDFS at hdfs://localhost:9000, "hadoop" and "mapred" on its
# PATH, and HADOOP_CONF_DIR and ONESORT_TEST_HDFS set. It has no other network,
# so download what it needs first. Needs Linux, Java 17, Maven and iproute2.
set -euo pipefail

home=$(cd "$(dirname "$0")/hadoop" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/onesort
export HADOOP_LIB
HADOOP_LIB=$cache/hadoop-$(cksum <"$home/pom.xml" | cut -d' ' -f1)

fetch() {
	[[ -d $HADOOP_LIB ]] && return
	echo "Fetching Hadoop into $HADOOP_LIB" >&2
	mvn --batch-mode --quiet --file "$home/pom.xml" dependency:copy-dependencies \
		-DoutputDirectory="$HADOOP_LIB.$$" >&2
	mv -T "$HADOOP_LIB.$$" "$HADOOP_LIB"
}

# MapReduce's shuffle and application master listen on every interface, and no
# setting stops them. So the cluster gets a network that has only loopback, and
# a process tree that the kernel ends with the command, or with this script.
isolate() {
	HADOOP_SCRATCH=$(mktemp -d)
	export HADOOP_SCRATCH
	trap 'rm -rf "$HADOOP_SCRATCH"' EXIT
	setpriv --pdeathsig KILL \
		unshare --map-root-user --net --uts --pid --mount-proc --kill-child "$0" "$@"
}

start() {
	hostname localhost
	ip link set lo up
	if ip -oneline address | grep -v '^[0-9]*: lo '; then
		echo "$0: these addresses are not loopback, so the cluster will not start" >&2
		exit 2
	fi

	export PATH=$home/bin:$PATH HADOOP_CONF_DIR=$home/conf ONESORT_TEST_HDFS=hdfs://localhost:9000
	export JAVA_HOME=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")}
	local log=$HADOOP_SCRATCH/cluster.log ready
	if ! read -r -t 120 ready < <(hadoop "$home/Cluster.java" 2>"$log") || [[ $ready != ready ]]; then
		grep -v " INFO " "$log" | tail -n 40 >&2
		echo "$0: the cluster did not start" >&2
		exit 2
	fi
}

if (($# == 0)); then
	echo "usage: $0 COMMAND [ARGUMENT...]" >&2
	exit 2
elif (($$ == 1)) && [[ -v HADOOP_SCRATCH ]]; then
	start
	"$@"
else
	fetch
	isolate "$@"
fi
