#!/bin/sh
# Installs what building and testing need, on Debian and Ubuntu. Elsewhere it lists what is missing.
# Usage: setup.sh [R package]...
set -eu

if ! command -v cargo > /dev/null; then
  echo "Install Rust 1.85 or later first: https://www.rust-lang.org/tools/install" >&2
  exit 1
fi

names=""
packages=""
need() {
  names="$names  $1\n"
  packages="$packages $2"
}

command -v cc > /dev/null && command -v c++ > /dev/null || need "C and C++ compilers" build-essential
if ! command -v R > /dev/null || [ ! -f "$(Rscript -e 'cat(R.home("include"))')/R.h" ]; then
  need "R 4.2 or later, with its headers" r-base-dev
fi
installed=$(Rscript -e 'writeLines(.packages(all.available = TRUE))' 2> /dev/null || true)
for package in "$@"; do
  echo "$installed" | grep -qxF "$package" || need "the R package $package" "r-cran-$package"
done
[ -n "$packages" ] || exit 0

printf 'These are missing:\n%b' "$names"
if ! command -v apt-get > /dev/null; then
  echo "Install them, and run this again." >&2
  exit 1
fi
echo "Installing them with apt-get:$packages"
[ "$(id -u)" = 0 ] && sudo="" || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages fonts-dejavu-core
