"""The annotation of a call."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from ._call import set_fields
from ._frames import is_table, to_flat_table, to_strings
from ._paths import check_readable, expand_path, is_path, make_absolute
from ._payload import Payload, encode_csv, encode_table, read_file
from .errors import InputError
from .v1 import psaa_pb2 as pb

ROLES = ("probes", "cdf", "pgf", "clf", "bgp", "mps", "bpmap", "fasta", "controls", "genes")


@dataclass(frozen=True)
class Design:
    parts: dict[str, Payload]
    """By the name of their DesignPart field."""
    local: pb.LocalAnnotation | None = None
    """What a private sidecar reads itself. It is None in a self-contained design, which any server accepts."""

    @cached_property
    def cache_key(self) -> object:
        return tuple((kind, part.name, hashlib.sha256(part.content).digest()) for kind, part in self.parts.items())

    def iterate_parts(self) -> Iterator[dict[str, Any]]:
        """Yield the fields of each DesignPart."""
        return ({kind: chunk} for kind, part in self.parts.items() for chunk in part.iterate_chunks())


def create_local_design(keywords: Mapping[str, Any], max_bytes: int) -> Design:
    local = pb.LocalAnnotation()
    set_fields(local, ("cdfname", "target"), keywords)
    local.packages.extend(os.fsencode(directory) for directory in list_package_directories(keywords))
    parts = {}
    for role in ROLES:
        value = keywords.get(role)
        if value is None:
            continue
        if not is_path(value):
            kind, payload = _encode_part(role, value)
            parts[kind] = payload
        elif expand_path(value).startswith(("/dev/fd/", "/dev/stdin", "/proc/self/")):  # specific to this process
            parts[role] = read_file(value, max_bytes, role)
        else:
            check_readable(expand_path(value))
            local.paths[role] = os.fsencode(make_absolute(value))
    return Design(parts, local)


def list_package_directories(keywords: Mapping[str, Any]) -> list[str]:
    directories = keywords.get("packages") or []
    return [make_absolute(directory) for directory in ([directories] if is_path(directories) else directories)]


def encode_subset(keywords: Mapping[str, Any]) -> list[str]:
    return [] if keywords.get("subset") is None else _to_set_names(keywords["subset"], "subset")


def _encode_part(role: str, value: Any) -> tuple[str, Payload]:
    if role == "probes":
        return "probes_table", encode_table("the probe table", to_flat_table(value, role))
    if role == "controls" and not is_table(value):
        return "control_sets", encode_table("the control sets", pa.table({"probeset": _to_set_names(value, role)}))
    if role in ("controls", "genes"):
        return role, encode_csv(f"the table of {role}", to_flat_table(value, role))
    raise InputError(f"{role} must be a path, not {type(value).__name__}")


def _to_set_names(value: Any, parameter: str) -> list[str]:
    names = to_strings(value)
    if not names:
        raise InputError(f"{parameter} is empty; list some probe sets, or omit it")
    return names
