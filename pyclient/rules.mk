# The Python package and the protocol. The root Makefile includes this file.

ENV := build/env
ENV_READY := $(ENV)/.ready
IN_ENV := PATH="$(CURDIR)/$(ENV)/bin:$$PATH"
GENERATED := $(foreach name,psaa local,$(addprefix proto/psaa/v1/$(name),.pb.go _grpc.pb.go) \
	$(addprefix pyclient/src/psaa/v1/$(name),_pb2.py _pb2.pyi _pb2_grpc.py))

.PHONY: env wheel sdist py-test py-lint py-bench proto proto-check

env: $(ENV_READY)

$(ENV_READY): pyclient/environment.yml
	$(MAMBA) create --yes --quiet --prefix $(CURDIR)/$(ENV) --file $<
	touch $@

# For another platform: make wheel GOOS=darwin GOARCH=arm64
wheel: $(ENV_READY)
	$(IN_ENV) python -m build --wheel --no-isolation --outdir dist pyclient

sdist: $(ENV_READY)
	$(IN_ENV) python -m build --sdist --no-isolation --outdir dist pyclient

py-test: $(ENV_READY) bin/psaa r-install
	cd pyclient && $(IN_ENV) python -m pytest

py-lint: $(ENV_READY)
	cd pyclient && export $(IN_ENV) && ruff check --config pyproject.toml . ../cmd/bench && \
		ruff format --check --config pyproject.toml . ../cmd/bench && mypy && mypy --platform win32 src

py-bench: $(ENV_READY) bin/psaa
	$(IN_ENV) CGO_ENABLED=0 PYTHONPATH=pyclient/src PSAA_BINARY=bin/psaa python pyclient/benchmark/benchmark.py

proto: $(ENV_READY)
	$(IN_ENV) buf generate --template proto/buf.gen.yaml

proto-check: $(ENV_READY)
	$(IN_ENV) buf lint proto
	$(IN_ENV) buf format --diff --exit-code proto
	rm -rf build/proto
	$(IN_ENV) buf generate --template proto/buf.gen.yaml --output build/proto
	@for file in $(GENERATED); do cmp $$file build/proto/$$file || { echo "$$file is stale: run make proto"; exit 1; }; done
