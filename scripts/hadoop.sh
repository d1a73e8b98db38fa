#!/usr/bin/env bash
# Runs a command beside a fresh Hadoop cluster, then stops the cluster.
#
#     scripts/hadoop.sh go test -count 1 -p 1 -run '^TestHadoop' ./job/hdfs ./cli
#     scripts/hadoop.sh --kerberos go test -count 1 -p 1 -run '^TestKerberos' ./job/hdfs ./cli
#     scripts/hadoop.sh bash
#
# The command finds HDFS at hdfs://cluster, "hadoop" and "mapred" on its PATH,
# and HADOOP_CONF_DIR and ONESORT_TEST_HDFS set. With --kerberos it also has a
# ticket for alice, whose keytab is ONESORT_TEST_KEYTAB. It has no other network,
# so download what it needs first. Needs Linux, Java 17, Maven and iproute2, and
# micromamba for --kerberos.
set -euo pipefail

home=$(cd "$(dirname "$0")/hadoop" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/onesort
export HADOOP_LIB
HADOOP_LIB=$cache/hadoop-$(cksum <"$home/pom.xml" | cut -d' ' -f1)
krb5=$cache/krb5

fetch() {
	if [[ $1 == --kerberos && ! -x $krb5/sbin/krb5kdc ]]; then
		micromamba create --quiet --yes --prefix "$krb5" --override-channels --channel conda-forge krb5 >&2
	fi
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

prepare() {
	hostname localhost
	ip link set lo up
	if ip -oneline address | grep -v '^[0-9]*: lo '; then
		echo "$0: these addresses are not loopback, so the cluster will not start" >&2
		exit 2
	fi
	export PATH=$home/bin:$PATH HADOOP_CONF_DIR=$HADOOP_SCRATCH/conf ONESORT_TEST_HDFS=hdfs://cluster
	export JAVA_HOME=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")}
	cp -r "$home/conf" "$HADOOP_CONF_DIR"
}

start_kdc() {
	cp "$home"/kerberos/{kerberos.xml,krb5.conf} "$HADOOP_CONF_DIR"
	javac -Xlint:all,-path,-classfile -Werror -proc:none -classpath "$HADOOP_LIB/*" -d "$HADOOP_CONF_DIR" "$home"/kerberos/*.java
	export PATH=$PATH:$krb5/bin:$krb5/sbin ONESORT_TEST_KEYTAB=$HADOOP_SCRATCH/alice.keytab
	export KRB5_CONFIG=$HADOOP_CONF_DIR/krb5.conf KRB5_KDC_PROFILE=$HADOOP_SCRATCH/kdc.conf KRB5CCNAME=FILE:$HADOOP_SCRATCH/tickets
	cat >"$KRB5_KDC_PROFILE" <<-END
		[realms]
		TEST = {
		kdc_listen = 127.0.0.1:8888
		kdc_tcp_listen = 127.0.0.1:8888
		database_name = $HADOOP_SCRATCH/principals
		key_stash_file = $HADOOP_SCRATCH/stash
		}
	END
	kdb5_util create -s -P "$SRANDOM$SRANDOM"
	kadmin.local <<-END
		addprinc -clearpolicy -randkey hadoop/localhost
		addprinc -clearpolicy -randkey HTTP/localhost
		addprinc -clearpolicy -randkey +requires_preauth alice
		ktadd -k $HADOOP_SCRATCH/daemons.keytab hadoop/localhost HTTP/localhost
		ktadd -k $ONESORT_TEST_KEYTAB alice
	END
	krb5kdc
	kinit -k -t "$ONESORT_TEST_KEYTAB" alice
}

start_hadoop() {
	local log=$HADOOP_SCRATCH/cluster.log ready
	if ! read -r -t 300 ready < <(hadoop "$home/Cluster.java" 2>"$log") || [[ $ready != ready ]]; then
		grep -v " INFO " "$log" | tail -n 40 >&2
		echo "$0: the cluster did not start" >&2
		exit 2
	fi
}

if (($# == 0)); then
	echo "usage: $0 [--kerberos] COMMAND [ARGUMENT...]" >&2
	exit 2
elif (($$ == 1)) && [[ -v HADOOP_SCRATCH ]]; then
	prepare
	if [[ $1 == --kerberos ]]; then
		shift
		start_kdc >/dev/null
	fi
	start_hadoop
	"$@"
else
	fetch "$1"
	isolate "$@"
fi
