# shellcheck shell=bash
# Installs the databases that tests/conformance plays transactions on. The harness starts and stops them.

# The folder of a PostgreSQL server that the system has. Debian keeps it off the PATH.
system_postgresql() {
  local folder
  for folder in "$(pg_config --bindir 2>/dev/null)" /usr/lib/postgresql/*/bin; do
    [ -x "$folder/postgres" ] && echo "$folder" && return
  done
  return 1
}

need_postgresql() {
  local home=$CONFORMANCE_TOOLS/postgresql folder
  [ -x "$home/bin/postgres" ] && return
  rm -rf "$home"
  if folder=$(system_postgresql); then
    mkdir -p "$home"
    ln -s "$folder" "$home/bin"
  else
    conda_program >/dev/null && conda_install conformance/postgresql postgresql=18
  fi
}

# Debian's core packages start no service.
need_mariadb() {
  local bin=$CONFORMANCE_TOOLS/mariadb/bin PATH=$PATH:/usr/sbin
  [ -x "$bin/mariadbd" ] && return
  if has mariadbd && has mariadb; then
    :
  elif has brew; then
    brew install mariadb || return
  else
    apt_install --no-install-recommends mariadb-server-core mariadb-client-core || return
  fi
  mkdir -p "$bin"
  ln -sf "$(command -v mariadbd)" "$(command -v mariadb)" "$bin"
}

# Without one, only the scenarios that need it fail.
need_databases() {
  need_postgresql || echo "dev: please install PostgreSQL, or micromamba to fetch it" >&2
  need_mariadb || echo "dev: please install MariaDB's server and client" >&2
}
