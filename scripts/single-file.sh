#!/bin/sh
# Packs a built site into its leaseline.html, which runs with no server. Trunk calls this after each build.
# Usage: scripts/single-file.sh [SITE]
set -eu
project=$(cd "$(dirname "$0")/.." && pwd)
cd "${1:-$TRUNK_STAGING_DIR}"

# Nothing here names a host or 'self', so the page can make no request.
policy="default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' data:; style-src 'unsafe-inline';"
policy="$policy img-src data: blob:; base-uri 'none'; form-action 'none'"

# The site's files of one kind, in the order that its page names them.
named() { grep -oE "[a-z-]+-[0-9a-f]+(_bg)?\.$1" index.html | awk '!seen[$0]++'; }

# Uncompressed, since the oldest browsers have no way to inflate it.
packed() {
  printf '<script type="text/plain" id="%s">' "$1"
  base64 <"$2" | tr -d '\n'
  echo '</script>'
}

if grep -inE '</script|<!--' scenarios/* lessons/* questions/* >&2; then
  echo "single-file.sh: the lines above cannot go inside a <script>; write their < as \\u003C" >&2
  exit 1
fi

{
  sed '/<\/title>/q' "$project/index.html"
  echo "<meta http-equiv=\"Content-Security-Policy\" content=\"$policy\">"
  echo '<meta name="leaseline-scenario" content="">'
  echo "<link rel=\"icon\" href=\"data:image/svg+xml;base64,$(base64 <"$(named svg)" | tr -d '\n')\">"
  echo '<style>'
  named css | xargs cat
  echo '</style>'
  for path in scenarios/* lessons/* questions/*; do
    printf '<script type="text/plain" data-path="%s">' "$path"
    cat "$path"
    echo '</script>'
  done
  packed app-bindings "$(named js)"
  packed app-wasm "$(named wasm)"
  packed annex-bindings leaseline-annex.js
  packed annex-wasm leaseline-annex_bg.wasm
  echo '<script type="module">'
  cat "$project/static/single-file.js"
  echo '</script>'
  sed -n '/<\/head>/,$p' "$project/index.html"
} >leaseline.html
