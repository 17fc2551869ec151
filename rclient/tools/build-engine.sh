#!/bin/sh
# Usage, in src: build-engine.sh LIBRARY. Builds the engine as LIBRARY, and copies psaa.h to libpsaa.h.
set -eu
source_directory=$(pwd -P)
module_directory=$source_directory/..

if [ -f "$source_directory/../tools/engine.tar" ]; then # a source tarball
    module_directory=$(mktemp -d)
    trap 'rm -rf "$module_directory"' EXIT
    tar -xf - -C "$module_directory" <"$source_directory/../tools/engine.tar"
elif [ ! -f "$module_directory/go.mod" ]; then # a checkout, where src is a symbolic link into rclient
    module_directory=$source_directory/../..
fi
cd "$module_directory"
. "$source_directory/../tools/find-go.sh"

CGO_ENABLED=1 go build -buildmode=c-shared -buildvcs=false -trimpath -ldflags='-s -w' -o "$source_directory/$1" ./capi
cp capi/psaa.h "$source_directory/libpsaa.h"
