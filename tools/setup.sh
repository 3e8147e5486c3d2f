#!/bin/sh
# Installs what building and testing need, on Debian and Ubuntu. Elsewhere it lists what is missing.
# Usage: setup.sh (compilers | R | r:PACKAGE | python | PROGRAM)...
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

has() { command -v "$1" > /dev/null; }

for wanted in "$@"; do
  case $wanted in
    compilers) has cc && has c++ || need "C and C++ compilers" build-essential ;;
    R)
      has Rscript && [ -f "$(Rscript -e 'cat(R.home("include"))')/R.h" ] ||
        need "R 4.2 or later, with its headers" "r-base-dev fonts-dejavu-core"
      ;;
    r:*)
      : "${installed:=$(Rscript -e 'writeLines(.packages(all.available = TRUE))' 2> /dev/null || true)}"
      echo "$installed" | grep -qxF "${wanted#r:}" || need "the R package ${wanted#r:}" "r-cran-${wanted#r:}"
      ;;
    checkbashisms) has checkbashisms || need checkbashisms devscripts ;;
    python) python3 -c 'import ensurepip' 2> /dev/null || need "Python 3, with venv" python3-venv ;;
    *) env "$wanted" --version > /dev/null 2>&1 || need "$wanted" "$wanted" ;;
  esac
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
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages
