#!/bin/sh
# Reorders the functions of a release build's first module, so that it compresses better. Trunk calls this after each build.
set -eu
[ "$TRUNK_PROFILE" = release ] || exit 0
cargo run --quiet --locked --package leaseline-arrange -- "$TRUNK_STAGING_DIR"/leaseline-[0-9a-f][0-9a-f]*_bg.wasm
