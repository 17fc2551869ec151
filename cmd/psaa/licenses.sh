#!/bin/sh
# Prints the licenses of the third-party code in the psaa executable for $GOOS and $GOARCH. Run from the project's root.
set -eu

modules=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/psaa)
printf '%s\n' "$modules" "Go $(go env GOROOT)" "JavaScript goengine/report/third_party" | sort -u | while read -r name directory; do
  printf '\n==== %s ====\n\n' "$name"
  # A module without a license file states its license in its README.
  find "$directory" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) ! -name '*.go' -exec cat {} + |
    grep '' || cat "$directory"/README*
done
