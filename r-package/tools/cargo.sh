#!/bin/sh
# Builds libcluesr.a in src, for the Rust target that is named or else for this machine.
# CLUES_R_TARGET names a folder that keeps cargo's work from one build to the next.
set -eu
triple=${1:-}
built=${CLUES_R_TARGET:-$PWD/rust/target}
PATH="$PATH:$HOME/.cargo/bin"
trap 'rm -rf rust/target rust/vendor rust/cargo-home' EXIT
cargo --version
rustc --version

set -- --release --locked --jobs 2 --manifest-path rust/Cargo.toml --target-dir "$built"
if [ -n "$triple" ]; then
  set -- "$@" --target "$triple"
fi
# A tarball holds its crates, so nothing is fetched, and nothing is written outside it.
if [ -f rust/vendor.tar.xz ]; then
  tar -xf rust/vendor.tar.xz -C rust
  export CARGO_HOME="$PWD/rust/cargo-home"
  set -- "$@" --offline --config 'source.crates-io.replace-with="vendored"' \
    --config 'source.vendored.directory="rust/vendor"'
fi
cargo build "$@"
cp "$built/$triple/release/libcluesr.a" .
