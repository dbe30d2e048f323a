# shellcheck shell=bash
# Finds or installs the tools that ./dev needs. Each `need_` function does nothing if its tool is there.

TOOLS=${LEASELINE_TOOLS:-$PWD/.tools}
export PATH="$TOOLS/bin:$TOOLS/conda/bin:$PATH"

# A rustup under .tools/ finds its toolchains only through these.
use_own_rustup() {
  export RUSTUP_HOME=$TOOLS/rustup CARGO_HOME=$TOOLS/cargo PATH="$TOOLS/cargo/bin:$PATH"
}

if [ -x "$TOOLS/cargo/bin/rustup" ]; then
  use_own_rustup
fi

has() { command -v "$1" >/dev/null; }

fail() {
  echo "dev: $*" >&2
  exit 1
}

conda_program() { command -v micromamba || command -v mamba || command -v conda; }

# Installs conda-forge packages into a folder of their own under .tools/.
conda_install() {
  local prefix=$TOOLS/$1
  shift
  "$(conda_program)" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

apt_install() {
  has apt-get && [ "$(id -u)" = 0 ] && apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

# need_program PROGRAM CONDA_PACKAGE SYSTEM_PACKAGE
need_program() {
  export PATH="$PATH:$TOOLS/$1/bin"
  if has "$1"; then
    return
  elif conda_program >/dev/null; then
    conda_install "$1" "$2"
  elif has brew; then
    brew install "$3"
  else
    apt_install "$3" || fail "please install $3"
  fi
}

has_wasm_target() {
  has rustc && [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown 2>/dev/null)" ]
}

# Without conda, Trunk is built from source and downloads its own wasm-opt.
install_trunk() {
  if conda_program >/dev/null; then
    # shellcheck disable=SC2046 # one word for each package
    conda_install conda $(sed -n '/^dependencies:/,$s/^ *- //p' environment.yml)
    hash -r
  else
    cargo install --locked --root "$TOOLS" trunk@0.21.14
  fi
}

install_rustup() {
  use_own_rustup
  has rustup || curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path
}

need_rust() {
  has cargo || install_rustup
}

need_wasm_tools() {
  if ! has_wasm_target; then
    has rustup || install_rustup
    rustup target add wasm32-unknown-unknown
  fi
  has trunk || install_trunk

  # The command's version must equal the crate's. A debug build installs in a quarter of the time.
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/^version = "\(.*\)"/\1/p;}' Cargo.lock)
  if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $version" ]; then
    cargo install --locked --debug --force --root "$TOOLS" "wasm-bindgen-cli@$version" --bin wasm-bindgen
  fi
}

need_node_modules() {
  need_program npm nodejs=26 npm
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund
}

# Sets CHROMIUM, unless the tests should use Playwright's own download.
need_chromium() {
  has chromium || has chromium-browser || has google-chrome || apt_install chromium fonts-noto-cjk || npx playwright install chromium
  fc-list 2>/dev/null | grep 'Sans Narrow' >/dev/null || apt_install fonts-dejavu-core fonts-liberation fonts-noto-cjk || true
  CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v chromium-browser || command -v google-chrome || true)}
  export CHROMIUM
}

# Sets FIREFOX.
need_firefox() {
  export PATH="$PATH:/Applications/Firefox.app/Contents/MacOS"
  has firefox-esr || has firefox || apt_install firefox-esr || need_program firefox firefox firefox
  export FIREFOX=${FIREFOX:-$(command -v firefox-esr || command -v firefox)}
}

need_site_generators() {
  need_program mkdocs mkdocs-material=9.7 mkdocs-material
  need_program mdbook mdbook=0.5 mdbook
}
