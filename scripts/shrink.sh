#!/bin/sh
# Gives short names to the calls between a built site's wasm and its JavaScript, as each of wasm-bindgen's
# ends in a hash that gzip cannot shrink, and joins its style sheets, which compress better as one.
# Usage: scripts/shrink.sh SITE
set -eu
scripts=$(cd "$(dirname "$0")" && pwd)
cd "$1"
wasm=$(echo leaseline-*_bg.wasm)
bindings=${wasm%_bg.wasm}.js

# It prints one "old => new" line for each name.
names=$(wasm-opt "$wasm" --output "$wasm" --reorder-locals --coalesce-locals-learning --reorder-locals \
  --minify-imports-and-exports-and-modules \
  --enable-bulk-memory --enable-nontrapping-float-to-int --enable-reference-types --enable-multivalue)
renames=$(echo "$names" | sed -nE 's|^(.*) => (.*)$|s/^\1:/\2:/; s/wasm[.]\1([^A-Za-z0-9_])/wasm.\2\\1/g|p')
shrunk=$(sed -E -e 's/^ +//; /^\/\//d; s|^"[.]/leaseline_bg[.]js":|a:|' -e "$renames" "$bindings")
printf '%s\n' "$shrunk" >"$bindings"

sheets=$(grep -oE '[a-z-]+-[0-9a-f]+\.css' index.html)
joined=style-$(echo "$sheets" | xargs cat | cksum | cut -d' ' -f1).css
echo "$sheets" | xargs cat >"$joined"
echo "$sheets" | xargs rm
page=$(sed -E "s|(<link href=[^>]*[.]css rel=stylesheet>)+|<link href=./$joined rel=stylesheet>|" index.html)
printf '%s\n' "$page" >index.html

sh "$scripts/single-file.sh" .
