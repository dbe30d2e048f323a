#!/usr/bin/env bash
# Records the logs in ../logs again. Set JDK8, JDK17 and JDK25 to those JDKs' homes; go and node must be on PATH.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
"$JDK8/bin/javac" -d . "$here/Churn.java"

jvm() {
  local name=$1 home=$2
  shift 2
  "$home/bin/java" -Xms32m -Xmx32m "$@" Churn >"$here/../logs/$name.log"
}

stamps=(-XX:+PrintGCDetails -XX:+PrintGCTimeStamps)
jvm jdk8-cms "$JDK8" -XX:+UseConcMarkSweepGC "${stamps[@]}" -XX:+PrintGCDateStamps -XX:+PrintTenuringDistribution
jvm jdk8-g1 "$JDK8" -XX:+UseG1GC -XX:+PrintGC -XX:+PrintGCTimeStamps
jvm jdk8-parallel-stopped "$JDK8" -XX:+UseParallelGC "${stamps[@]}" -XX:+PrintGCApplicationStoppedTime
jvm jdk17-g1 "$JDK17" -XX:+UseG1GC -Xlog:gc,gc+start
jvm jdk17-serial-every-decorator "$JDK17" -XX:+UseSerialGC -Xlog:gc,safepoint::t,utc,u,tm,um,tn,un,p,ti,l,tg
jvm jdk17-shenandoah-millis "$JDK17" -XX:+UseShenandoahGC -Xlog:gc::uptimemillis
jvm jdk25-parallel-utc "$JDK25" -XX:+UseParallelGC -Xlog:gc,safepoint::utctime
jvm jdk25-zgc "$JDK25" -XX:+UseZGC -Xmx96m -Xlog:gc,gc+phases,safepoint
jvm jdk25-epsilon "$JDK25" -XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC -Xmx256m -Xlog:gc

cat >churn.go <<'GO'
package main

var kept [3600][]byte

func main() {
	for i := 0; i < 24000; i++ {
		kept[i*7%len(kept)] = make([]byte, 4096)
	}
}
GO
go build -o churn churn.go
GODEBUG=gctrace=1 ./churn 2>"$here/../logs/go.log"

node --trace-gc --expose-gc >"$here/../logs/node.log" \
  -e 'const kept = []; for (let i = 0; i < 9000; i++) kept[(i * 7) % 3600] = new Array(512).fill(i); gc()'
