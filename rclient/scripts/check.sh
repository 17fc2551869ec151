#!/bin/sh
# Usage: check.sh TARBALL. Runs R CMD check, with its logs in the tarball's directory. A warning is a failure.
set -eu
cd "$(dirname "$1")"
# An empty repository keeps the check from querying the network for the dependencies.
repository=$(mktemp -d)
trap 'rm -rf "$repository"' EXIT
mkdir -p "$repository/src/contrib"
: >"$repository/src/contrib/PACKAGES"
echo "options(repos = c(CRAN = 'file://$repository'))" >"$repository/profile"
PSAA_CACHE=$repository/cache R_PROFILE_USER=$repository/profile R CMD check --no-manual "$(basename "$1")"
! grep -E '^Status: .*(ERROR|WARNING)' psaa.Rcheck/00check.log
