#!/bin/sh
# Gives short names to the calls between a built site's wasm and its JavaScript. Each of wasm-bindgen's
# names ends in a hash, which gzip cannot shrink.
# Usage: scripts/shrink.sh SITE
set -eu
scripts=$(cd "$(dirname "$0")" && pwd)
cd "$1"
wasm=$(echo leaseline-*_bg.wasm)
bindings=${wasm%_bg.wasm}.js

# It prints one "old => new" line for each name.
names=$(wasm-opt "$wasm" --output "$wasm" --minify-imports-and-exports-and-modules \
  --enable-bulk-memory --enable-nontrapping-float-to-int --enable-reference-types --enable-multivalue)
renames=$(echo "$names" | sed -nE 's|^(.*) => (.*)$|s/^\1:/\2:/; s/wasm[.]\1([^A-Za-z0-9_])/wasm.\2\\1/g|p')
shrunk=$(sed -E -e 's/^ +//; /^\/\//d; s|^"[.]/leaseline_bg[.]js":|a:|' -e "$renames" "$bindings")
printf '%s\n' "$shrunk" >"$bindings"
sh "$scripts/single-file.sh" .
