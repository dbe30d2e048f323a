#!/bin/sh
# Puts the opening scenario's rated cards into a release build's index.html. Trunk calls this after each build.
set -eu
[ "$TRUNK_PROFILE" = release ] || exit 0
page=$TRUNK_STAGING_DIR/index.html
cards=$(cargo run --quiet --locked --example opening_cards)
html=$(cat "$page")
printf '%s%s%s\n' "${html%%<noscript>*}" "$cards" "<noscript>${html#*<noscript>}" >"$page"
