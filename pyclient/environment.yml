# Everything that builds, tests and lints the Python package and the protocol. `make env` creates it in build/env.
name: psaa
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  # The package's dependencies and extras.
  # These two versions generate the committed stubs, and are the latest that resolve together with pyarrow.
  - grpcio=1.78
  - protobuf=6.33.5
  - pyarrow-core
  - libparquet
  - numpy
  - tqdm
  - pandas
  - anndata
  - distributed
  # Building and testing.
  - hatchling
  - python-build
  - pip
  - psutil
  - pytest
  - openpyxl
  - grpcurl
  - openssl
  # Linting.
  - mypy
  - pandas-stubs
  - types-protobuf
  - types-tqdm
  - ruff=0.16
  - buf=1.66
