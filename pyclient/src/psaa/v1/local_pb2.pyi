from psaa.v1 import psaa_pb2 as _psaa_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListChipsRequest(_message.Message):
    __slots__ = ("paths", "working_directory", "options")
    PATHS_FIELD_NUMBER: _ClassVar[int]
    WORKING_DIRECTORY_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    paths: _containers.RepeatedScalarFieldContainer[bytes]
    working_directory: bytes
    options: _psaa_pb2.Options
    def __init__(self, paths: _Optional[_Iterable[bytes]] = ..., working_directory: _Optional[bytes] = ..., options: _Optional[_Union[_psaa_pb2.Options, _Mapping]] = ...) -> None: ...

class ListChipsResponse(_message.Message):
    __slots__ = ("chips", "columns", "rows", "chip_type", "warnings")
    CHIPS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    CHIP_TYPE_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    chips: _containers.RepeatedCompositeFieldContainer[_psaa_pb2.Chip]
    columns: int
    rows: int
    chip_type: str
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, chips: _Optional[_Iterable[_Union[_psaa_pb2.Chip, _Mapping]]] = ..., columns: _Optional[int] = ..., rows: _Optional[int] = ..., chip_type: _Optional[str] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class ReadChipRequest(_message.Message):
    __slots__ = ("path",)
    PATH_FIELD_NUMBER: _ClassVar[int]
    path: bytes
    def __init__(self, path: _Optional[bytes] = ...) -> None: ...

class ReadChipResponse(_message.Message):
    __slots__ = ("cel",)
    CEL_FIELD_NUMBER: _ClassVar[int]
    cel: _psaa_pb2.Chunk
    def __init__(self, cel: _Optional[_Union[_psaa_pb2.Chunk, _Mapping]] = ...) -> None: ...

class ResolveDesignRequest(_message.Message):
    __slots__ = ("start", "design")
    class Start(_message.Message):
        __slots__ = ("options", "annotation", "chip_type", "columns", "rows", "features_only", "subset", "chip_paths")
        OPTIONS_FIELD_NUMBER: _ClassVar[int]
        ANNOTATION_FIELD_NUMBER: _ClassVar[int]
        CHIP_TYPE_FIELD_NUMBER: _ClassVar[int]
        COLUMNS_FIELD_NUMBER: _ClassVar[int]
        ROWS_FIELD_NUMBER: _ClassVar[int]
        FEATURES_ONLY_FIELD_NUMBER: _ClassVar[int]
        SUBSET_FIELD_NUMBER: _ClassVar[int]
        CHIP_PATHS_FIELD_NUMBER: _ClassVar[int]
        options: _psaa_pb2.Options
        annotation: _psaa_pb2.LocalAnnotation
        chip_type: str
        columns: int
        rows: int
        features_only: bool
        subset: _containers.RepeatedScalarFieldContainer[str]
        chip_paths: _containers.RepeatedScalarFieldContainer[bytes]
        def __init__(self, options: _Optional[_Union[_psaa_pb2.Options, _Mapping]] = ..., annotation: _Optional[_Union[_psaa_pb2.LocalAnnotation, _Mapping]] = ..., chip_type: _Optional[str] = ..., columns: _Optional[int] = ..., rows: _Optional[int] = ..., features_only: _Optional[bool] = ..., subset: _Optional[_Iterable[str]] = ..., chip_paths: _Optional[_Iterable[bytes]] = ...) -> None: ...
    START_FIELD_NUMBER: _ClassVar[int]
    DESIGN_FIELD_NUMBER: _ClassVar[int]
    start: ResolveDesignRequest.Start
    design: _psaa_pb2.DesignPart
    def __init__(self, start: _Optional[_Union[ResolveDesignRequest.Start, _Mapping]] = ..., design: _Optional[_Union[_psaa_pb2.DesignPart, _Mapping]] = ...) -> None: ...

class ResolveDesignResponse(_message.Message):
    __slots__ = ("design", "table", "note")
    DESIGN_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    design: _psaa_pb2.DesignPart
    table: _psaa_pb2.Chunk
    note: str
    def __init__(self, design: _Optional[_Union[_psaa_pb2.DesignPart, _Mapping]] = ..., table: _Optional[_Union[_psaa_pb2.Chunk, _Mapping]] = ..., note: _Optional[str] = ...) -> None: ...

class FetchRequest(_message.Message):
    __slots__ = ("targets", "options")
    class Option(_message.Message):
        __slots__ = ("name", "value")
        NAME_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        name: str
        value: bytes
        def __init__(self, name: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    targets: _containers.RepeatedScalarFieldContainer[bytes]
    options: _containers.RepeatedCompositeFieldContainer[FetchRequest.Option]
    def __init__(self, targets: _Optional[_Iterable[bytes]] = ..., options: _Optional[_Iterable[_Union[FetchRequest.Option, _Mapping]]] = ...) -> None: ...

class FetchResponse(_message.Message):
    __slots__ = ("transfer", "table", "warning")
    class Transfer(_message.Message):
        __slots__ = ("name", "done", "total")
        NAME_FIELD_NUMBER: _ClassVar[int]
        DONE_FIELD_NUMBER: _ClassVar[int]
        TOTAL_FIELD_NUMBER: _ClassVar[int]
        name: str
        done: int
        total: int
        def __init__(self, name: _Optional[str] = ..., done: _Optional[int] = ..., total: _Optional[int] = ...) -> None: ...
    TRANSFER_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    WARNING_FIELD_NUMBER: _ClassVar[int]
    transfer: FetchResponse.Transfer
    table: _psaa_pb2.Chunk
    warning: str
    def __init__(self, transfer: _Optional[_Union[FetchResponse.Transfer, _Mapping]] = ..., table: _Optional[_Union[_psaa_pb2.Chunk, _Mapping]] = ..., warning: _Optional[str] = ...) -> None: ...
