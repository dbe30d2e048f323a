# shellcheck shell=bash
# Installs the real servers and libraries that tests/conformance runs, and builds their drivers.

DRIVERS=$PWD/tests/conformance/drivers
export CONFORMANCE_TOOLS=$TOOLS/conformance
# The first of each list is the one that the linter and the quick check need.
REDISSONS=(3.27.2 3.10.3 3.12.5 3.13.6 3.16.1 3.16.8 3.17.7 3.20.0 3.23.5 3.45.1 3.51.0 3.52.0 4.7.0 4.9.0)
# Spring Integration, and the Jedis that goes with it.
SPRINGS=(7.2.1/8.0.2 5.5.20/3.8.0 6.1.2/4.3.2 6.1.3/4.3.2 6.4.3/5.2.0)
REDIS_PYS=(8.2.1 4.6.0 5.2.1 6.4.0 7.1.0)
CURATOR=5.9.0
SHEDLOCK=7.10.1
SPRING_TX=7.1.1
JAVAC_LINT=(--release 25 "-Xlint:all,-path,-classfile" -Werror -proc:none)

is_redis() { [[ $("$1" --version 2>/dev/null) == *" v=$2."* ]]; }

# need_redis SERIES CONDA_VERSION
need_redis() {
  local server=$CONFORMANCE_TOOLS/redis-$1/bin/redis-server
  is_redis "$server" "$1" && return
  mkdir -p "$(dirname "$server")"
  # Debian's redis-tools has the server under another name, and starts no service.
  if [ "$1" = 7.0 ] && ! has redis-check-rdb && grep -qs bookworm /etc/os-release; then
    apt_install redis-tools || true
  fi
  ln -sf "$(command -v redis-server || command -v redis-check-rdb || echo missing)" "$server"
  is_redis "$server" "$1" && return
  rm -r "$CONFORMANCE_TOOLS/redis-$1"
  conda_program >/dev/null || fail "please install Redis $1, or micromamba to fetch it"
  conda_install "conformance/redis-$1" "redis-server=$2"
}

need_redis_servers() {
  need_redis 7.0 7.0.12
  need_redis 8 8.8.0
}

# need_java_driver LIBRARY VERSION [MAVEN_OPTION...]
need_java_driver() {
  local home=$CONFORMANCE_TOOLS/$1-$2 sources=("$DRIVERS"/java/*.java "$DRIVERS/java/$1"/*.java)
  need_program javac openjdk=25 default-jdk-headless
  if [ ! -f "$home/fetched" ]; then
    need_program mvn maven=3.10 maven
    mvn --quiet --batch-mode --file "$DRIVERS/java/$1/pom.xml" -Dlibrary="$2" -DoutputDirectory="$home" \
      -Dmdep.markersDirectory="$home" "${@:3}" dependency:copy-dependencies
    touch "$home/fetched"
  fi
  if ! cat "${sources[@]}" | cmp -s - "$home/compiled"; then
    javac "${JAVAC_LINT[@]}" -XDstringConcat=inline -cp "$home/*" -d "$home" "${sources[@]}"
    cat "${sources[@]}" >"$home/compiled"
  fi
}

# need_spring_driver SPRING/JEDIS
need_spring_driver() {
  need_java_driver spring "${1%/*}" -Djedis="${1#*/}"
}

need_python_driver() {
  local home=$CONFORMANCE_TOOLS/python
  cmp -s "$DRIVERS/python/requirements.txt" "$home/requirements.txt" && return
  need_program python3 python=3.15 python3-venv
  python3 -m venv "$home"
  "$home/bin/pip" install --quiet --disable-pip-version-check --requirement "$DRIVERS/python/requirements.txt"
  cp "$DRIVERS/python/requirements.txt" "$home"
}

# need_redis_py VERSION
need_redis_py() {
  local home=$CONFORMANCE_TOOLS/redis-py-$1
  [ -d "$home" ] ||
    "$CONFORMANCE_TOOLS/python/bin/pip" install --quiet --disable-pip-version-check --target "$home" "redis==$1"
}

# etcd's server is built from its own module, so that it is as new as the client.
need_go_drivers() {
  need_program go go=1.27 golang
  go build -C "$DRIVERS/go" -buildvcs=false -o "$CONFORMANCE_TOOLS/redsync" ./redsync
  go build -C "$DRIVERS/go" -buildvcs=false -o "$CONFORMANCE_TOOLS/etcd" ./etcd
  go build -C "$DRIVERS/go" -buildvcs=false -o "$CONFORMANCE_TOOLS/leader-election" ./kubernetes
  go build -C "$DRIVERS/go" -buildvcs=false -o "$CONFORMANCE_TOOLS/advisory" ./advisory
  go build -C "$DRIVERS/go" -buildvcs=false -o "$CONFORMANCE_TOOLS/etcd-server" go.etcd.io/etcd/server/v3
}

# Without it, only the scenarios that need it fail.
need_api_server() {
  need_program openssl openssl openssl
  [ -x "$CONFORMANCE_TOOLS/kubernetes/bin/kube-apiserver" ] && return
  conda_program >/dev/null && conda_install conformance/kubernetes kubernetes-server=1.34 && return
  echo "dev: please install micromamba, to fetch kube-apiserver" >&2
}

# Not from conda-forge: under its 0.9.8 every timed wait of a JVM returns at once, and the client runs late.
need_faketime() {
  if has faketime; then
    :
  elif has brew; then
    brew install libfaketime
  else
    apt_install faketime || fail "please install libfaketime 0.9.10 or later"
  fi
  # shellcheck disable=SC2016 # the inner shell expands it
  faketime -m now sh -c 'printf %s "$LD_PRELOAD"' >"$CONFORMANCE_TOOLS/faketime-library"
}

need_node_driver() {
  local home=$CONFORMANCE_TOOLS/node
  need_program npm nodejs=26 npm
  mkdir -p "$home"
  cp "$DRIVERS"/node/{driver.mjs,package.json,package-lock.json} "$home"
  cmp -s "$home/package-lock.json" "$home/installed.json" && return
  npm ci --prefix "$home" --silent --no-audit --no-fund
  cp "$home/package-lock.json" "$home/installed.json"
}

# javac, with every warning an error, lints the Java. The root's ESLint covers the Node driver.
lint_drivers() {
  need_java_driver redisson "${REDISSONS[0]}"
  need_spring_driver "${SPRINGS[0]}"
  need_java_driver zookeeper "$CURATOR"
  need_java_driver shedlock "$SHEDLOCK"
  need_java_driver transactions "$SPRING_TX"
  javac "${JAVAC_LINT[@]}" -d "$CONFORMANCE_TOOLS/workload" tests/gclog/workload/Churn.java
  need_python_driver
  "$CONFORMANCE_TOOLS/python/bin/ruff" check --quiet --no-cache "$DRIVERS/python"
  "$CONFORMANCE_TOOLS/python/bin/ruff" format --quiet --no-cache --diff "$DRIVERS/python"
  need_program go go=1.27 golang
  go vet -C "$DRIVERS/go" ./...
  "$(go env GOROOT)/bin/gofmt" -d "$DRIVERS/go" | diff /dev/null -
}

run_conformance() {
  cargo test --locked --test conformance -- "$@"
}

quick_conformance() {
  need_rust
  need_redis_servers
  need_java_driver redisson "${REDISSONS[0]}"
  run_conformance --commands tests/conformance/scenarios/redisson/short-pause.toml
}

conformance() {
  local version
  need_rust
  need_redis_servers
  for version in "${REDISSONS[@]}"; do
    need_java_driver redisson "$version"
  done
  for version in "${SPRINGS[@]}"; do
    need_spring_driver "$version"
  done
  need_java_driver zookeeper "$CURATOR"
  need_java_driver shedlock "$SHEDLOCK"
  need_java_driver transactions "$SPRING_TX"
  need_databases
  need_python_driver
  for version in "${REDIS_PYS[@]}"; do
    need_redis_py "$version"
  done
  need_go_drivers
  need_api_server
  need_node_driver
  need_faketime
  if [ "${1:-}" = --samples ]; then
    run_samples "${@:2}"
    return
  fi
  # A scenario that disagrees says nothing about the samples, so they run either way.
  local status=0
  run_conformance "$@" || status=$?
  [ $# -gt 0 ] || run_samples
  return "$status"
}
