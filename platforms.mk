# Cross-compilation: the tests under Wine, and the release files.

.PHONY: windows-test windows-lint dist dist-platform

FOR_WINDOWS := GOOS=windows GOARCH=amd64 CGO_ENABLED=0
WINE_SOURCES := internal/winetest/testdata

windows-test: $(ENV_READY) bin/psaa capi capi-windows r-windows-check
	$(FOR_WINDOWS) go build -o build/windows/psaa.exe ./cmd/psaa
	$(FOR_WINDOWS) go test -c -o build/windows/ ./goengine/atomicfile ./goengine/spill
	$(WINDOWS_CC) $(STRICT_C) -shared -o build/windows/bcryptprimitives.dll $(WINE_SOURCES)/bcryptprimitives.c -ladvapi32
	$(WINDOWS_CC) $(STRICT_C) -Icapi -o build/capi-windows/expression.exe $(WINE_SOURCES)/expression.c build/capi-windows/libpsaa.dll
	$(CC) $(STRICT_C) -Icapi -o build/capi/expression $(WINE_SOURCES)/expression.c -Lbuild/capi -lpsaa -Wl,-rpath,"$(CURDIR)/build/capi"
	$(IN_ENV) python -m pytest --config-file pyclient/pyproject.toml internal/winetest

windows-lint: $(ENV_READY) $(GOLANGCI_LINT)
	$(FOR_WINDOWS) $(GOLANGCI_LINT) run $(sort $(dir $(shell find ./cmd ./goengine -name '*_windows.go'))) --tests=false
	cd pyclient && export $(IN_ENV) && ruff check --config pyproject.toml ../internal && ruff format --check --config pyproject.toml ../internal

VERSION := $(shell sed -n 's/^Version: //p' DESCRIPTION)
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

# For a subset: make dist PLATFORMS="linux-amd64 darwin-arm64"
dist: dist-packages
	rm -rf dist build/dist
	for platform in $(PLATFORMS); do $(MAKE) dist-platform GOOS=$${platform%-*} GOARCH=$${platform#*-} || exit 1; done
	$(MAKE) sdist
	cd dist && checksums=$$(sha256sum *) && echo "$$checksums" >SHA256SUMS

ARCHIVE_NAME = psaa-$(VERSION)-$(GOOS)-$(GOARCH)
ARCHIVE_DIRECTORY = $(CURDIR)/build/dist/$(ARCHIVE_NAME)
IS_WINDOWS = $(filter windows,$(GOOS))
ARCHIVE_BINARY = $(ARCHIVE_DIRECTORY)/psaa$(if $(IS_WINDOWS),.exe)

dist-platform:
	mkdir -p dist "$(ARCHIVE_DIRECTORY)"
	CGO_ENABLED=0 go build -ldflags='-s -w' -o "$(ARCHIVE_BINARY)" ./cmd/psaa
	cp -R README.md NEWS.md LICENSE.md docs "$(ARCHIVE_DIRECTORY)"
	sh cmd/psaa/licenses.sh >"$(ARCHIVE_DIRECTORY)/THIRD_PARTY_LICENSES.txt"
	cd build/dist && $(if $(IS_WINDOWS),zip -qr ../../dist/$(ARCHIVE_NAME).zip,tar -czf ../../dist/$(ARCHIVE_NAME).tar.gz) $(ARCHIVE_NAME)
	PSAA_WHEEL_BINARY="$(ARCHIVE_BINARY)" $(MAKE) wheel
