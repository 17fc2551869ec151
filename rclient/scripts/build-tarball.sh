#!/bin/sh
# Usage, from the root: build-tarball.sh OUTPUT. Runs R CMD build and renames the tarball to OUTPUT.
set -eu
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
mkdir -p "$work_directory/source" "$(dirname "$1")"
# R CMD build copies the whole directory, so it runs on a copy without build outputs.
tar -cf - --exclude=./.git --exclude=./bin --exclude=./build --exclude=./dist . | tar -xf - -C "$work_directory/source"
(cd "$work_directory" && R CMD build source)
mv "$work_directory"/psaa_*.tar.gz "$1"
