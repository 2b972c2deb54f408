#!/bin/sh
# Rebuilds engine/heap/guest.wasm, and records the hash of its sources for the staleness test.
# Needs the wasm32-unknown-unknown target. After a merge conflict in either file, run it again.
set -eu
cd "$(dirname "$0")"

# The stack comes first and the data after it; both must end below cage::CONTROL, which a test checks.
RUSTFLAGS="-C target-feature=+simd128 \
    -C link-arg=--stack-first -C link-arg=-zstack-size=262144 \
    -C link-arg=--initial-memory=4294967296 -C link-arg=--export-table -C link-arg=--growable-table \
    --remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo --remap-path-prefix=$(dirname "$PWD")=engine" \
    cargo build --quiet --release --target wasm32-unknown-unknown --target-dir target
install -m 644 target/wasm32-unknown-unknown/release/seawall_guest.wasm ../heap/guest.wasm

find Cargo.toml Cargo.lock rebuild.sh src ../layout/src -type f | LC_ALL=C sort | xargs cat |
    sha256sum | cut -d' ' -f1 > ../heap/guest.sha256
