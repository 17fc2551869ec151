"""Adds the Go sources to the sdist, and the psaa binary to the wheel, for the platform that GOOS and GOARCH select."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary is static, so it needs no particular C library.
PLATFORM_TAGS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64",
    ("darwin", "amd64"): "macosx_13_0_x86_64",
    ("darwin", "arm64"): "macosx_13_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}
GO_DIRECTORIES = ("cmd/psaa", "goengine", "proto")
SDIST_GO_ROOT = "go"


def iterate_go_sources(go_root: Path) -> Iterator[Path]:
    yield from (go_root / "go.mod", go_root / "go.sum")
    for directory in GO_DIRECTORIES:
        for path in (go_root / directory).rglob("*"):
            if (
                path.is_file()
                and not path.name.endswith("_test.go")
                and "testdata" not in path.relative_to(go_root).parts
            ):
                yield path


def build_binary(go_root: Path, binary: Path) -> None:
    command = ["go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", str(binary), "./cmd/psaa"]
    subprocess.run(command, cwd=go_root, env={**os.environ, "CGO_ENABLED": "0"}, check=True)


class GoHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._build_directory = tempfile.TemporaryDirectory()
        go_root = Path(self.root, SDIST_GO_ROOT)
        if not go_root.is_dir():  # a checkout of the repository
            go_root = Path(self.root).parent
        if self.target_name == "sdist":
            for path in iterate_go_sources(go_root):
                build_data["force_include"][str(path)] = f"{SDIST_GO_ROOT}/{path.relative_to(go_root).as_posix()}"
        else:
            self._add_binary(go_root, build_data)

    def _add_binary(self, go_root: Path, build_data: dict[str, Any]) -> None:
        """PSAA_WHEEL_BINARY names a prebuilt binary."""
        if not shutil.which("go"):
            raise RuntimeError("building psaa from source requires Go 1.27: install it from go.dev, or install a wheel")
        system, machine = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split()
        if (system, machine) not in PLATFORM_TAGS:
            raise RuntimeError(f"psaa does not support {system} on {machine}")
        name = "psaa.exe" if system == "windows" else "psaa"
        if prebuilt_binary := os.environ.get("PSAA_WHEEL_BINARY"):
            binary = Path(prebuilt_binary)
        else:
            binary = Path(self._build_directory.name, name)
            build_binary(go_root, binary)
        build_data["force_include"][str(binary)] = f"psaa/bin/{name}"
        if (licenses := binary.with_name("THIRD_PARTY_LICENSES.txt")).exists():
            build_data["force_include"][str(licenses)] = f"psaa/bin/{licenses.name}"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{PLATFORM_TAGS[system, machine]}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._build_directory.cleanup()
