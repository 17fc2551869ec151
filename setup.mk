# What the targets need beside Go: Debian's packages for R and the test tools, and conda-forge's for Python.

DEMO_PACKAGES := gcc libc6-dev r-base-core r-bioc-affy r-bioc-biobase
# libblas-dev keeps multiqc from installing OpenBLAS as the system's BLAS.
TEST_PACKAGES := $(DEMO_PACKAGES) git chromium libblas-dev multiqc pandoc qemu-user qpdf r-base-dev \
	gcc-mingw-w64-x86-64-win32 wine wine64 r-bioc-org.hs.eg.db \
	r-bioc-affxparser r-bioc-affyio r-bioc-biocparallel r-bioc-biocstyle r-bioc-biostrings r-bioc-limma r-bioc-oligo \
	r-cran-batchtools r-cran-httpuv r-cran-knitr r-cran-lintr r-cran-remotes r-cran-rmarkdown r-cran-testthat r-cran-withr
BENCH_PACKAGES := $(DEMO_PACKAGES) primer3 r-bioc-oligo
DIST_PACKAGES := $(DEMO_PACKAGES) git zip

MAMBA ?= $(or $(shell command -v micromamba || command -v mamba),$(error The Python environment needs micromamba or mamba on the PATH))

.PHONY: demo-packages test-packages bench-packages dist-packages

demo-packages: REQUIRED_PACKAGES := $(DEMO_PACKAGES)
test-packages: REQUIRED_PACKAGES := $(TEST_PACKAGES)
bench-packages: REQUIRED_PACKAGES := $(BENCH_PACKAGES)
dist-packages: REQUIRED_PACKAGES := $(DIST_PACKAGES)

AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)

demo-packages test-packages bench-packages dist-packages:
	@if ! command -v apt-get >/dev/null; then \
		echo "apt-get was not found; assuming that equivalents of these packages are installed: $(REQUIRED_PACKAGES)"; exit 0; \
	fi; \
	missing=$$(for package in $(REQUIRED_PACKAGES); do \
		dpkg-query --show --showformat='$${db:Status-Status}\n' $$package 2>/dev/null | grep -qx installed || echo $$package; \
	done); \
	if [ -n "$$missing" ]; then \
		echo Installing $$missing; \
		$(AS_ROOT) apt-get update -qq && \
		$(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $$missing; \
	fi

# The linter reads the compiler's export data, so it is built with the installed Go.
GOLANGCI_LINT_VERSION := v2.16.0
GOLANGCI_LINT := build/tools/$(shell go env GOVERSION | cut -d' ' -f1)-$(GOLANGCI_LINT_VERSION)/golangci-lint

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
