# `make demo`, `make test`, `make lint`, `make bench` and `make dist` install their prerequisites: see setup.mk.

.DEFAULT_GOAL := build
.DELETE_ON_ERROR:
.NOTPARALLEL:
.PHONY: build demo test lint clear-cache go-test go-lint generate-check bench clean FORCE

# With the same flags everywhere, builds and tests share compiled packages.
export GOFLAGS := $(sort $(GOFLAGS) -trimpath)
export PSAA_SHARED ?= $(CURDIR)/../shared
# No target uses the user's cache directory.
export PSAA_CACHE := $(CURDIR)/build/cache
# With threaded OpenBLAS loaded, affy's and oligo's rma fail in pthread_create. R gets Debian's reference BLAS instead.
REFERENCE_BLAS := $(wildcard /usr/lib/*-linux-gnu/blas /usr/lib/*-linux-gnu/lapack)
ifneq ($(REFERENCE_BLAS),)
export R_LD_LIBRARY_PATH := $(subst $() ,:,/usr/lib/R/lib $(REFERENCE_BLAS))
endif

include setup.mk
include rclient/rules.mk
include pyclient/rules.mk
include platforms.mk

build: bin/psaa

# The go command does its own dependency tracking.
bin/psaa: FORCE
	CGO_ENABLED=0 go build -o $@ ./cmd/psaa

demo: demo-packages clear-cache r-demo

test: test-packages clear-cache go-test capi-test r-test r-check r-install-test py-test windows-test

lint: test-packages go-lint generate-check r-lint py-lint proto-check windows-lint

# Cached designs are keyed by release version, which does not change with each edit.
clear-cache:
	rm -rf "$(PSAA_CACHE)"

KERNEL_PACKAGES := ./goengine/fold ./goengine/expression/... ./goengine/internal/vec ./goengine/background/combined

# The kernels also run on an emulated processor without AVX-512, and on arm64.
go-test:
	go test ./...
	GOARCH=amd64 go test -exec 'qemu-x86_64 -cpu Haswell' -short $(KERNEL_PACKAGES)
	GOARCH=arm64 go test -exec qemu-aarch64 -short $(KERNEL_PACKAGES)
	GOARCH=arm64 go test -exec qemu-aarch64 -run FormatVersion ./goengine

GENERATOR_MODULES := $(dir $(wildcard goengine/*/*/go.mod goengine/*/*/*/go.mod))

go-lint: $(GOLANGCI_LINT)
	go mod tidy -diff
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	for module in $(GENERATOR_MODULES); do (cd $$module && "$(CURDIR)/$(GOLANGCI_LINT)" run .) || exit 1; done

generate-check:
	checksum=$$(find goengine -name '*.s' -exec cat {} + | cksum) && go generate ./goengine/... && \
		test "$$checksum" = "$$(find goengine -name '*.s' -exec cat {} + | cksum)" || { echo "The generated assembly was stale."; exit 1; }

ANNOTATION_LIBRARY := build/annotation-library

# For example: make bench BENCH="--chips 24 --only 'expression from files|large chips'"
# gcrma looks for annotation packages only in the first library.
bench: bench-packages $(ENV_READY) bin/psaa r-install $(ANNOTATION_LIBRARY)
	export $(R_ENV) && R_LIBS="$(CURDIR)/$(ANNOTATION_LIBRARY):$$R_LIBS" PSAA_PACKAGES=$(ANNOTATION_LIBRARY) \
		$(IN_ENV) PYTHONPATH=pyclient/src PSAA_BINARY=bin/psaa CGO_ENABLED=0 go run ./cmd/bench $(BENCH)

# The cdf, probe and pd packages, in the layout of Bioconductor's.
$(ANNOTATION_LIBRARY): $(PSAA_SHARED)/tools/install-annotation.R
	rm -rf $@ $@.partial
	Rscript "$<" $@.partial
	R CMD INSTALL --library=$@.partial "$(PSAA_SHARED)"/data/packages/pd.clariom.s.human_*.tar.gz
	mv $@.partial $@

clean:
	rm -rf bin build dist
