#!/bin/sh
# Checks the R tarball as CRAN would: outside the checkout, and with no crate but its own.
set -eu
tarball=$PWD/target/cluesr_$(sed -n 's/^Version: //p' r-package/DESCRIPTION).tar.gz
bytes=$(wc -c < "$tarball")
echo "The tarball has $bytes bytes."
[ "$bytes" -lt 10000000 ]

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
# The manual is typeset only where there is LaTeX.
command -v pdflatex > /dev/null && manual="" || manual=--no-manual
env -u CLUES_R_TARGET -u CLUES_SHARED CARGO_NET_OFFLINE=true \
  _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false \
  R CMD check --as-cran $manual "$tarball" || { cat cluesr.Rcheck/00install.out; exit 1; }

# CRAN forbids stripping the shared object, which then passes 5 MB. The rest must stay small.
installed=cluesr.Rcheck/cluesr
nm "$installed/libs/cluesr.so" | grep -q ' t .*clues' || { echo "The shared object is stripped."; exit 1; }
libs=$(du -sk "$installed/libs" | cut -f 1)
rest=$(($(du -sk "$installed" | cut -f 1) - libs))
echo "Installed, the shared object takes $libs KB and the rest $rest KB."
[ "$libs" -lt 8000 ]
[ "$rest" -lt 2000 ]

# Of the notes, only those on a new submission and on that size may be left.
if grep -E '(NOTE|WARNING|ERROR)$' cluesr.Rcheck/00check.log |
  grep -v -e '^Status' -e 'CRAN incoming' -e 'installed package size ... NOTE'; then
  exit 1
fi
