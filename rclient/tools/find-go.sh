# Source this in the Go module's directory. It exits with an error unless Go is at least the version in go.mod.
# RStudio does not read the shell profile that adds these directories.
PATH="$PATH:/usr/local/go/bin:/opt/homebrew/bin:/c/Program Files/Go/bin"
export GOWORK=off
required_minor=$(sed -n 's/^go 1\.\([0-9]*\).*/\1/p' go.mod)
# Go 1.21 and later switch to the toolchain in go.mod if they can download it.
go_version=$(go env GOVERSION 2>/dev/null || (cd / && go env GOVERSION 2>/dev/null) || true)
actual_minor=$(echo "$go_version" | sed -n 's/.*go1\.\([0-9]*\).*/\1/p')
if [ "${actual_minor:-0}" -lt "$required_minor" ]; then
    echo "psaa needs Go 1.$required_minor or later to build its engine, and found ${go_version:-no Go}." >&2
    echo "Install it from https://go.dev/dl/, put its bin directory first on the PATH, and install psaa again." >&2
    exit 1
fi
