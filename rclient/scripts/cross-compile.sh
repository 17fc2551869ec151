#!/bin/sh
# Usage, from the root: CC=x86_64-w64-mingw32-gcc cross-compile.sh DIRECTORY. Builds the package's C code as psaa.dll.
# There is no R.dll here, so it links against an import library of the symbols that this system's R exports.
set -eu
mkdir -p "$1"
cp rclient/src/*.c rclient/src/library.h rclient/src/platform.h "$1"
cp capi/psaa.h "$1/libpsaa.h"
cd "$1"
{
    printf 'LIBRARY R.dll\nEXPORTS\n'
    nm -D --defined-only "$(R RHOME)/lib/libR.so" | awk '$2 == "T" { print $3 } $2 ~ /[BDR]/ { print $3, "DATA" }'
} >R.def
"${CC%gcc}dlltool" --input-def R.def --output-lib libR.a
$CC -shared ${CFLAGS:-} $(R CMD config --cppflags) -o psaa.dll ./*.c libR.a
"${CC%gcc}objdump" -p psaa.dll | grep R_init_psaa
