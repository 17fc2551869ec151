#!/bin/sh
# Usage, from the root: install-test.sh TARBALL. Installs psaa as users do, outside the checkout, and runs the demo.
set -eu
root=$PWD
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
cp "$1" "$work_directory/psaa.tar.gz"
cd "$work_directory"
export PSAA_CACHE="$work_directory/cache"
mkdir offline git repository no-go old-go rejected

run_logged() { "$@" >log 2>&1 || { cat log; exit 1; }; }

run_demo() {
    R_LIBS=$work_directory/$1 run_logged Rscript -e "stopifnot(basename(dirname(find.package('psaa'))) == '$1')" \
        -e "source('$root/rclient/inst/scripts/demo.R', print.eval = TRUE)"
    grep 'ProbeBackground: ' log
}

echo "From the tarball, with no proxy and an empty module cache:"
GOPROXY=off GOMODCACHE=$work_directory/modules GOFLAGS='' run_logged R CMD INSTALL --library=offline psaa.tar.gz
run_demo offline

echo "By remotes::install_git:"
tar -cf - -C "$root" --exclude=./.git --exclude=./bin --exclude=./build --exclude=./dist . | tar -xf - -C repository
git -C repository init -q
git -C repository add -A
git -C repository -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -q -m 'The work tree'
run_logged Rscript -e "remotes::install_git('file://$work_directory/repository', git = 'external', lib = '$work_directory/git',
    dependencies = FALSE, upgrade = 'never', repos = character())"
run_demo git

# Stubs at the front of the PATH simulate a missing Go and the previous Go release.
printf '#!/bin/sh\nexit 127\n' >no-go/go
printf '#!/bin/sh\necho go1.26.4\n' >old-go/go
chmod +x no-go/go old-go/go
for case in 'no-go:no Go' 'old-go:go1.26.4'; do
    echo "With ${case#*:}:"
    if PATH=$work_directory/${case%%:*}:$PATH R CMD INSTALL --library=rejected psaa.tar.gz >log 2>&1; then
        echo "The installation should have failed."
        exit 1
    fi
    grep "psaa needs Go 1\.27 or later .* found ${case#*:}" log
done
