# shellcheck shell=bash
# Builds what the benchmarks time, and runs them.

# Cargo on the madsim peer, which is a package of its own.
peer_cargo() {
  (cd benches/madsim && RUSTFLAGS="--cfg madsim" CARGO_TARGET_DIR=../../target/madsim cargo "$@")
}

lint_peer() {
  peer_cargo fmt --check
  peer_cargo clippy --locked --examples -- --deny warnings
}

# Only the table goes to standard output.
bench() {
  {
    build
    need_node_modules
    need_chromium
    [ -x /usr/bin/time ] || apt_install time || fail "please install GNU time as /usr/bin/time"
    cargo build --locked --release
    peer_cargo build --locked --release --examples
  } >&2
  node benches/main.js "$@"
}
