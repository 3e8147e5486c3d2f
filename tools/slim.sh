#!/bin/sh
# Puts SLiM in target/slim from conda-forge, if it is missing and micromamba is there. Without it,
# the tests and studies that need it say that they were skipped.
set -eu
if ! command -v slim > /dev/null && [ -z "${SLIM:-}" ] && command -v micromamba > /dev/null; then
  micromamba create --yes --quiet --prefix "$PWD/target/slim" -c conda-forge 'slim>=5'
fi
