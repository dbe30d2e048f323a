# shellcheck shell=bash
# Installs the databases that tests/conformance plays transactions and advisory locks on. The harness starts and stops them.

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

# Debian's package would start a service, so it is only unpacked.
need_pgbouncer() {
  local home=$CONFORMANCE_TOOLS/pgbouncer PATH=$PATH:/usr/sbin
  [ -x "$home/bin/pgbouncer" ] && return
  mkdir -p "$home/bin"
  if has pgbouncer || { has brew && brew install pgbouncer; }; then
    ln -sf "$(command -v pgbouncer)" "$home/bin"
  else
    apt_install --no-install-recommends 'libevent-2.1-7*' libc-ares2 || return
    (cd "$home" && apt-get download -qq pgbouncer && dpkg --extract pgbouncer_*.deb .) || return
    ln -sf "$home/usr/sbin/pgbouncer" "$home/bin"
  fi
}

# Without one, only the scenarios that need it fail.
need_databases() {
  need_postgresql || echo "dev: please install PostgreSQL, or micromamba to fetch it" >&2
  need_mariadb || echo "dev: please install MariaDB's server and client" >&2
  need_pgbouncer || echo "dev: please install PgBouncer" >&2
}
