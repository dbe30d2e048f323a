# shellcheck shell=bash
# Runs the Code tab's samples on the libraries that scripts/conformance.sh installs, and lints their harness.

STAND_INS=tests/samples/stand-ins

run_samples() {
  need_rust
  need_redis_servers
  need_node_modules
  cargo test --locked --test samples -- "$@"
}

# It follows lint_drivers, which installs the rest. The root's ESLint covers the JavaScript stand-ins.
lint_samples() {
  local ruff=("$CONFORMANCE_TOOLS/python/bin/ruff" --config "$DRIVERS/python/ruff.toml" --quiet)
  cargo clippy --locked --test samples -- --deny warnings
  "${ruff[@]}" check --no-cache "$STAND_INS"
  "${ruff[@]}" format --no-cache --diff "$STAND_INS"
  "$(go env GOROOT)/bin/gofmt" -d "$STAND_INS" | diff /dev/null -
  go vet "$STAND_INS/stand_ins.go"
  javac "${JAVAC_LINT[@]}" -d "$CONFORMANCE_TOOLS/stand-ins" "$STAND_INS/StandIns.java"
}
