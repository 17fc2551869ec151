# The C library and the R package. Run from the root.

.PHONY: capi capi-test capi-windows r-windows-check r-install r-demo r-test r-check r-install-test r-lint

R_LIBRARY := $(CURDIR)/build/rlib
R_ENV := R_LIBS="$(R_LIBRARY)$${R_LIBS:+:$$R_LIBS}" PSAA_SHARED="$${PSAA_SHARED:-$(CURDIR)/../shared}"
STRICT_C := -Wall -Wextra -Wpedantic -Werror
WINDOWS_CC := x86_64-w64-mingw32-gcc

capi:
	mkdir -p build/capi
	go build -buildmode=c-shared -trimpath -o build/capi/libpsaa.so ./capi
	rm build/capi/libpsaa.h
	cp capi/psaa.h build/capi/

capi-test: capi
	$(CC) -std=c99 $(STRICT_C) -Ibuild/capi -o build/capi/check capi/testdata/check.c \
		-Lbuild/capi -lpsaa -lm -Wl,-rpath,"$(CURDIR)/build/capi"
	build/capi/check
	! go list -deps ./capi | grep -E 'grpc|protobuf|arrow'

capi-windows:
	mkdir -p build/capi-windows
	GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=$(WINDOWS_CC) go build -buildmode=c-shared -trimpath -o build/capi-windows/libpsaa.dll ./capi
	rm build/capi-windows/libpsaa.h
	$(WINDOWS_CC) -std=c99 $(STRICT_C) -Icapi -o build/capi-windows/check.exe capi/testdata/check.c build/capi-windows/libpsaa.dll

r-windows-check:
	CC="$(WINDOWS_CC)" CFLAGS="$(STRICT_C)" sh rclient/scripts/cross-compile.sh build/r-windows

r-install:
	mkdir -p "$(R_LIBRARY)"
	R CMD INSTALL --library="$(R_LIBRARY)" .

r-demo: r-install
	$(R_ENV) Rscript rclient/inst/scripts/demo.R

r-test: r-install bin/psaa
	$(R_ENV) PSAA_BIN="$(CURDIR)/bin/psaa" NOT_CRAN=true Rscript -e \
		'testthat::test_dir("rclient/tests/testthat", package = "psaa", load_package = "installed", reporter = "summary")'

# r-check and r-install-test share one tarball.
build/psaa.tar.gz: FORCE
	sh rclient/scripts/build-tarball.sh $@

r-check: build/psaa.tar.gz
	sh rclient/scripts/check.sh $<

r-install-test: build/psaa.tar.gz
	sh rclient/scripts/install-test.sh $<

r-lint: r-install
	$(R_ENV) Rscript -e 'options(lintr.linter_file = normalizePath(".lintr")); library(testthat)' \
		-e 'found <- Filter(length, lapply(c("rclient", "cmd/bench", "capi", "pyclient"), lintr::lint_dir))' \
		-e 'for (lints in found) print(lints); quit(status = length(found) > 0)'
	$(CC) -fsyntax-only $(STRICT_C) $$(R CMD config --cppflags) rclient/src/*.c
	CGO_CFLAGS=-Werror go vet ./capi
	$(CC) -fsyntax-only -std=c99 $(STRICT_C) -Icapi capi/testdata/check.c
