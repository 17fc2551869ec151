from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Task(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TASK_UNSPECIFIED: _ClassVar[Task]
    TASK_FIT: _ClassVar[Task]
    TASK_BACKGROUND: _ClassVar[Task]
    TASK_CORRECT: _ClassVar[Task]
    TASK_EXPRESSION: _ClassVar[Task]
    TASK_CALLS: _ClassVar[Task]
    TASK_REFERENCE: _ClassVar[Task]
    TASK_REPORT: _ClassVar[Task]
    TASK_ANALYSE: _ClassVar[Task]
    TASK_PREPARE: _ClassVar[Task]
TASK_UNSPECIFIED: Task
TASK_FIT: Task
TASK_BACKGROUND: Task
TASK_CORRECT: Task
TASK_EXPRESSION: Task
TASK_CALLS: Task
TASK_REFERENCE: Task
TASK_REPORT: Task
TASK_ANALYSE: Task
TASK_PREPARE: Task

class Chunk(_message.Message):
    __slots__ = ("name", "data", "more")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    name: str
    data: bytes
    more: bool
    def __init__(self, name: _Optional[str] = ..., data: _Optional[bytes] = ..., more: _Optional[bool] = ...) -> None: ...

class Options(_message.Message):
    __slots__ = ("model", "temperature", "sodium", "magnesium", "energies", "tb", "cutoff", "tune", "threshold", "mismatches", "allow_mixed_types", "trust_annotation", "skip_bad", "threads", "level", "normalize", "chip_type", "rm_mask", "rm_outliers", "energies_file")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    SODIUM_FIELD_NUMBER: _ClassVar[int]
    MAGNESIUM_FIELD_NUMBER: _ClassVar[int]
    ENERGIES_FIELD_NUMBER: _ClassVar[int]
    TB_FIELD_NUMBER: _ClassVar[int]
    CUTOFF_FIELD_NUMBER: _ClassVar[int]
    TUNE_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    MISMATCHES_FIELD_NUMBER: _ClassVar[int]
    ALLOW_MIXED_TYPES_FIELD_NUMBER: _ClassVar[int]
    TRUST_ANNOTATION_FIELD_NUMBER: _ClassVar[int]
    SKIP_BAD_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    NORMALIZE_FIELD_NUMBER: _ClassVar[int]
    CHIP_TYPE_FIELD_NUMBER: _ClassVar[int]
    RM_MASK_FIELD_NUMBER: _ClassVar[int]
    RM_OUTLIERS_FIELD_NUMBER: _ClassVar[int]
    ENERGIES_FILE_FIELD_NUMBER: _ClassVar[int]
    model: str
    temperature: float
    sodium: float
    magnesium: float
    energies: str
    tb: float
    cutoff: float
    tune: bool
    threshold: float
    mismatches: str
    allow_mixed_types: bool
    trust_annotation: bool
    skip_bad: bool
    threads: int
    level: str
    normalize: bool
    chip_type: str
    rm_mask: bool
    rm_outliers: bool
    energies_file: bytes
    def __init__(self, model: _Optional[str] = ..., temperature: _Optional[float] = ..., sodium: _Optional[float] = ..., magnesium: _Optional[float] = ..., energies: _Optional[str] = ..., tb: _Optional[float] = ..., cutoff: _Optional[float] = ..., tune: _Optional[bool] = ..., threshold: _Optional[float] = ..., mismatches: _Optional[str] = ..., allow_mixed_types: _Optional[bool] = ..., trust_annotation: _Optional[bool] = ..., skip_bad: _Optional[bool] = ..., threads: _Optional[int] = ..., level: _Optional[str] = ..., normalize: _Optional[bool] = ..., chip_type: _Optional[str] = ..., rm_mask: _Optional[bool] = ..., rm_outliers: _Optional[bool] = ..., energies_file: _Optional[bytes] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("stage", "done", "total")
    STAGE_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    stage: str
    done: int
    total: int
    def __init__(self, stage: _Optional[str] = ..., done: _Optional[int] = ..., total: _Optional[int] = ...) -> None: ...

class GetInfoRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetInfoResponse(_message.Message):
    __slots__ = ("version", "defaults", "models", "limits")
    class LimitsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    VERSION_FIELD_NUMBER: _ClassVar[int]
    DEFAULTS_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    version: str
    defaults: Options
    models: _containers.RepeatedScalarFieldContainer[str]
    limits: _containers.ScalarMap[str, int]
    def __init__(self, version: _Optional[str] = ..., defaults: _Optional[_Union[Options, _Mapping]] = ..., models: _Optional[_Iterable[str]] = ..., limits: _Optional[_Mapping[str, int]] = ...) -> None: ...

class FoldRequest(_message.Message):
    __slots__ = ("start", "file", "sequences", "lines")
    class Start(_message.Message):
        __slots__ = ("options",)
        OPTIONS_FIELD_NUMBER: _ClassVar[int]
        options: Options
        def __init__(self, options: _Optional[_Union[Options, _Mapping]] = ...) -> None: ...
    class Sequences(_message.Message):
        __slots__ = ("values",)
        VALUES_FIELD_NUMBER: _ClassVar[int]
        values: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, values: _Optional[_Iterable[str]] = ...) -> None: ...
    START_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    SEQUENCES_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    start: FoldRequest.Start
    file: Chunk
    sequences: FoldRequest.Sequences
    lines: str
    def __init__(self, start: _Optional[_Union[FoldRequest.Start, _Mapping]] = ..., file: _Optional[_Union[Chunk, _Mapping]] = ..., sequences: _Optional[_Union[FoldRequest.Sequences, _Mapping]] = ..., lines: _Optional[str] = ...) -> None: ...

class FoldResponse(_message.Message):
    __slots__ = ("progress", "table")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    table: Chunk
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., table: _Optional[_Union[Chunk, _Mapping]] = ...) -> None: ...

class DesignPart(_message.Message):
    __slots__ = ("probes", "cdf", "pgf", "clf", "bgp", "mps", "bpmap", "fasta", "controls", "probes_table", "control_sets", "genes", "parsed")
    PROBES_FIELD_NUMBER: _ClassVar[int]
    CDF_FIELD_NUMBER: _ClassVar[int]
    PGF_FIELD_NUMBER: _ClassVar[int]
    CLF_FIELD_NUMBER: _ClassVar[int]
    BGP_FIELD_NUMBER: _ClassVar[int]
    MPS_FIELD_NUMBER: _ClassVar[int]
    BPMAP_FIELD_NUMBER: _ClassVar[int]
    FASTA_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    PROBES_TABLE_FIELD_NUMBER: _ClassVar[int]
    CONTROL_SETS_FIELD_NUMBER: _ClassVar[int]
    GENES_FIELD_NUMBER: _ClassVar[int]
    PARSED_FIELD_NUMBER: _ClassVar[int]
    probes: Chunk
    cdf: Chunk
    pgf: Chunk
    clf: Chunk
    bgp: Chunk
    mps: Chunk
    bpmap: Chunk
    fasta: Chunk
    controls: Chunk
    probes_table: Chunk
    control_sets: Chunk
    genes: Chunk
    parsed: Chunk
    def __init__(self, probes: _Optional[_Union[Chunk, _Mapping]] = ..., cdf: _Optional[_Union[Chunk, _Mapping]] = ..., pgf: _Optional[_Union[Chunk, _Mapping]] = ..., clf: _Optional[_Union[Chunk, _Mapping]] = ..., bgp: _Optional[_Union[Chunk, _Mapping]] = ..., mps: _Optional[_Union[Chunk, _Mapping]] = ..., bpmap: _Optional[_Union[Chunk, _Mapping]] = ..., fasta: _Optional[_Union[Chunk, _Mapping]] = ..., controls: _Optional[_Union[Chunk, _Mapping]] = ..., probes_table: _Optional[_Union[Chunk, _Mapping]] = ..., control_sets: _Optional[_Union[Chunk, _Mapping]] = ..., genes: _Optional[_Union[Chunk, _Mapping]] = ..., parsed: _Optional[_Union[Chunk, _Mapping]] = ...) -> None: ...

class LocalAnnotation(_message.Message):
    __slots__ = ("paths", "packages", "cdfname", "target")
    class PathsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    PATHS_FIELD_NUMBER: _ClassVar[int]
    PACKAGES_FIELD_NUMBER: _ClassVar[int]
    CDFNAME_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    paths: _containers.ScalarMap[str, bytes]
    packages: _containers.RepeatedScalarFieldContainer[bytes]
    cdfname: str
    target: str
    def __init__(self, paths: _Optional[_Mapping[str, bytes]] = ..., packages: _Optional[_Iterable[bytes]] = ..., cdfname: _Optional[str] = ..., target: _Optional[str] = ...) -> None: ...

class RegisterDesignRequest(_message.Message):
    __slots__ = ("design",)
    DESIGN_FIELD_NUMBER: _ClassVar[int]
    design: DesignPart
    def __init__(self, design: _Optional[_Union[DesignPart, _Mapping]] = ...) -> None: ...

class RegisterDesignResponse(_message.Message):
    __slots__ = ("design_id", "probes", "columns", "rows", "notes")
    DESIGN_ID_FIELD_NUMBER: _ClassVar[int]
    PROBES_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    design_id: str
    probes: int
    columns: int
    rows: int
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, design_id: _Optional[str] = ..., probes: _Optional[int] = ..., columns: _Optional[int] = ..., rows: _Optional[int] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...

class Chip(_message.Message):
    __slots__ = ("name", "chip_type", "scan_date", "path")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CHIP_TYPE_FIELD_NUMBER: _ClassVar[int]
    SCAN_DATE_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    name: str
    chip_type: str
    scan_date: str
    path: bytes
    def __init__(self, name: _Optional[str] = ..., chip_type: _Optional[str] = ..., scan_date: _Optional[str] = ..., path: _Optional[bytes] = ...) -> None: ...

class SurveyRequest(_message.Message):
    __slots__ = ("start", "head")
    class Start(_message.Message):
        __slots__ = ("options", "files")
        OPTIONS_FIELD_NUMBER: _ClassVar[int]
        FILES_FIELD_NUMBER: _ClassVar[int]
        options: Options
        files: int
        def __init__(self, options: _Optional[_Union[Options, _Mapping]] = ..., files: _Optional[int] = ...) -> None: ...
    class Head(_message.Message):
        __slots__ = ("content", "partial", "fault")
        CONTENT_FIELD_NUMBER: _ClassVar[int]
        PARTIAL_FIELD_NUMBER: _ClassVar[int]
        FAULT_FIELD_NUMBER: _ClassVar[int]
        content: Chunk
        partial: bool
        fault: str
        def __init__(self, content: _Optional[_Union[Chunk, _Mapping]] = ..., partial: _Optional[bool] = ..., fault: _Optional[str] = ...) -> None: ...
    START_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    start: SurveyRequest.Start
    head: SurveyRequest.Head
    def __init__(self, start: _Optional[_Union[SurveyRequest.Start, _Mapping]] = ..., head: _Optional[_Union[SurveyRequest.Head, _Mapping]] = ...) -> None: ...

class SurveyResponse(_message.Message):
    __slots__ = ("chip", "columns", "rows", "needs_more")
    CHIP_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    NEEDS_MORE_FIELD_NUMBER: _ClassVar[int]
    chip: Chip
    columns: int
    rows: int
    needs_more: bool
    def __init__(self, chip: _Optional[_Union[Chip, _Mapping]] = ..., columns: _Optional[int] = ..., rows: _Optional[int] = ..., needs_more: _Optional[bool] = ...) -> None: ...

class Analysis(_message.Message):
    __slots__ = ("kind", "scale", "seed", "sets", "absent", "concentrations_table", "concentrations_file")
    KIND_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SETS_FIELD_NUMBER: _ClassVar[int]
    ABSENT_FIELD_NUMBER: _ClassVar[int]
    CONCENTRATIONS_TABLE_FIELD_NUMBER: _ClassVar[int]
    CONCENTRATIONS_FILE_FIELD_NUMBER: _ClassVar[int]
    kind: str
    scale: str
    seed: int
    sets: _containers.RepeatedScalarFieldContainer[str]
    absent: str
    concentrations_table: bytes
    concentrations_file: bytes
    def __init__(self, kind: _Optional[str] = ..., scale: _Optional[str] = ..., seed: _Optional[int] = ..., sets: _Optional[_Iterable[str]] = ..., absent: _Optional[str] = ..., concentrations_table: _Optional[bytes] = ..., concentrations_file: _Optional[bytes] = ...) -> None: ...

class ProcessRequest(_message.Message):
    __slots__ = ("start", "design", "reference", "cel", "values", "fault")
    class Start(_message.Message):
        __slots__ = ("task", "options", "design_id", "chips", "columns", "rows", "corrected", "omit_labels", "with_sd", "title", "analysis", "with_fallbacks", "prepared", "with_se", "with_features", "subset", "samples_table", "samples_file", "local_annotation", "warnings")
        TASK_FIELD_NUMBER: _ClassVar[int]
        OPTIONS_FIELD_NUMBER: _ClassVar[int]
        DESIGN_ID_FIELD_NUMBER: _ClassVar[int]
        CHIPS_FIELD_NUMBER: _ClassVar[int]
        COLUMNS_FIELD_NUMBER: _ClassVar[int]
        ROWS_FIELD_NUMBER: _ClassVar[int]
        CORRECTED_FIELD_NUMBER: _ClassVar[int]
        OMIT_LABELS_FIELD_NUMBER: _ClassVar[int]
        WITH_SD_FIELD_NUMBER: _ClassVar[int]
        TITLE_FIELD_NUMBER: _ClassVar[int]
        ANALYSIS_FIELD_NUMBER: _ClassVar[int]
        WITH_FALLBACKS_FIELD_NUMBER: _ClassVar[int]
        PREPARED_FIELD_NUMBER: _ClassVar[int]
        WITH_SE_FIELD_NUMBER: _ClassVar[int]
        WITH_FEATURES_FIELD_NUMBER: _ClassVar[int]
        SUBSET_FIELD_NUMBER: _ClassVar[int]
        SAMPLES_TABLE_FIELD_NUMBER: _ClassVar[int]
        SAMPLES_FILE_FIELD_NUMBER: _ClassVar[int]
        LOCAL_ANNOTATION_FIELD_NUMBER: _ClassVar[int]
        WARNINGS_FIELD_NUMBER: _ClassVar[int]
        task: Task
        options: Options
        design_id: str
        chips: _containers.RepeatedCompositeFieldContainer[Chip]
        columns: int
        rows: int
        corrected: bool
        omit_labels: bool
        with_sd: bool
        title: str
        analysis: Analysis
        with_fallbacks: bool
        prepared: bool
        with_se: bool
        with_features: bool
        subset: _containers.RepeatedScalarFieldContainer[str]
        samples_table: bytes
        samples_file: bytes
        local_annotation: LocalAnnotation
        warnings: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, task: _Optional[_Union[Task, str]] = ..., options: _Optional[_Union[Options, _Mapping]] = ..., design_id: _Optional[str] = ..., chips: _Optional[_Iterable[_Union[Chip, _Mapping]]] = ..., columns: _Optional[int] = ..., rows: _Optional[int] = ..., corrected: _Optional[bool] = ..., omit_labels: _Optional[bool] = ..., with_sd: _Optional[bool] = ..., title: _Optional[str] = ..., analysis: _Optional[_Union[Analysis, _Mapping]] = ..., with_fallbacks: _Optional[bool] = ..., prepared: _Optional[bool] = ..., with_se: _Optional[bool] = ..., with_features: _Optional[bool] = ..., subset: _Optional[_Iterable[str]] = ..., samples_table: _Optional[bytes] = ..., samples_file: _Optional[bytes] = ..., local_annotation: _Optional[_Union[LocalAnnotation, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...
    START_FIELD_NUMBER: _ClassVar[int]
    DESIGN_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    CEL_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    start: ProcessRequest.Start
    design: DesignPart
    reference: Chunk
    cel: Chunk
    values: Chunk
    fault: str
    def __init__(self, start: _Optional[_Union[ProcessRequest.Start, _Mapping]] = ..., design: _Optional[_Union[DesignPart, _Mapping]] = ..., reference: _Optional[_Union[Chunk, _Mapping]] = ..., cel: _Optional[_Union[Chunk, _Mapping]] = ..., values: _Optional[_Union[Chunk, _Mapping]] = ..., fault: _Optional[str] = ...) -> None: ...

class ProcessResponse(_message.Message):
    __slots__ = ("progress", "table", "chip", "file", "summary")
    class Summary(_message.Message):
        __slots__ = ("design_id", "scan_dates", "chip_type", "notes", "warnings", "model", "statistic_column_count")
        DESIGN_ID_FIELD_NUMBER: _ClassVar[int]
        SCAN_DATES_FIELD_NUMBER: _ClassVar[int]
        CHIP_TYPE_FIELD_NUMBER: _ClassVar[int]
        NOTES_FIELD_NUMBER: _ClassVar[int]
        WARNINGS_FIELD_NUMBER: _ClassVar[int]
        MODEL_FIELD_NUMBER: _ClassVar[int]
        STATISTIC_COLUMN_COUNT_FIELD_NUMBER: _ClassVar[int]
        design_id: str
        scan_dates: _containers.RepeatedScalarFieldContainer[str]
        chip_type: str
        notes: _containers.RepeatedScalarFieldContainer[str]
        warnings: _containers.RepeatedScalarFieldContainer[str]
        model: str
        statistic_column_count: int
        def __init__(self, design_id: _Optional[str] = ..., scan_dates: _Optional[_Iterable[str]] = ..., chip_type: _Optional[str] = ..., notes: _Optional[_Iterable[str]] = ..., warnings: _Optional[_Iterable[str]] = ..., model: _Optional[str] = ..., statistic_column_count: _Optional[int] = ...) -> None: ...
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    CHIP_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    table: Chunk
    chip: Chunk
    file: Chunk
    summary: ProcessResponse.Summary
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., table: _Optional[_Union[Chunk, _Mapping]] = ..., chip: _Optional[_Union[Chunk, _Mapping]] = ..., file: _Optional[_Union[Chunk, _Mapping]] = ..., summary: _Optional[_Union[ProcessResponse.Summary, _Mapping]] = ...) -> None: ...

class MatchSamplesRequest(_message.Message):
    __slots__ = ("start", "file", "table")
    class Start(_message.Message):
        __slots__ = ("chips",)
        CHIPS_FIELD_NUMBER: _ClassVar[int]
        chips: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, chips: _Optional[_Iterable[str]] = ...) -> None: ...
    START_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    start: MatchSamplesRequest.Start
    file: Chunk
    table: Chunk
    def __init__(self, start: _Optional[_Union[MatchSamplesRequest.Start, _Mapping]] = ..., file: _Optional[_Union[Chunk, _Mapping]] = ..., table: _Optional[_Union[Chunk, _Mapping]] = ...) -> None: ...

class MatchSamplesResponse(_message.Message):
    __slots__ = ("table", "rows")
    TABLE_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    table: Chunk
    rows: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, table: _Optional[_Union[Chunk, _Mapping]] = ..., rows: _Optional[_Iterable[int]] = ...) -> None: ...
