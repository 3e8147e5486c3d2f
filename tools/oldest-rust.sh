#!/bin/sh
# Builds with the oldest Rust that Cargo.toml declares, from conda-forge or else from rustup.
set -eu
version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)

if command -v micromamba > /dev/null; then
  prefix="$PWD/target/rust-$version"
  [ -x "$prefix/bin/cargo" ] || micromamba create --yes --quiet --prefix "$prefix" -c conda-forge "rust=$version"
  PATH="$prefix/bin:$PATH"
else
  rustup toolchain install "$version" --profile minimal
  export RUSTUP_TOOLCHAIN="$version"
fi

rustc --version | grep -F "rustc $version"
export CARGO_TARGET_DIR="$PWD/target/oldest" CARGO_PROFILE_DEV_OPT_LEVEL=0
cargo build --locked
cargo build --locked --manifest-path r-package/src/rust/Cargo.toml
