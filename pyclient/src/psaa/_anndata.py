"""Converts expression tables to AnnData."""

from __future__ import annotations

from contextlib import nullcontext
from typing import TYPE_CHECKING

from .arguments import Frame, Path
from .client import Client, start
from .errors import InputError
from .results import get_attached_details, get_attached_features

if TYPE_CHECKING:
    import anndata
    import numpy as np
    import numpy.typing as npt
    import pyarrow as pa


def to_anndata(
    expression: pa.Table,
    *,
    samples: Path | Frame | None = None,
    se: pa.Table | None = None,
    calls: pa.Table | None = None,
    client: Client | None = None,
) -> anndata.AnnData:
    """Convert an expression table to an AnnData of chips by probe sets or genes, with their features in `var`.

    `samples`, a sample sheet or a data frame, fills `obs`. Its rows are matched to the chips by name, never by
    position, on `client` or else on a private sidecar. The standard errors `se` become the layer "se", and the
    p-values of `calls` the layer "detection_p".
    """
    import anndata
    import pandas as pd

    chips, values = _to_chip_matrix(expression, "expression")
    obs = pd.DataFrame(index=chips)
    if samples is not None:
        with nullcontext(client) if client else start() as matching_client:
            obs = matching_client.samples(samples, chips)
    features = get_attached_features(expression)
    var = (expression.select([0]) if features is None else features).to_pandas().set_index(expression.column_names[0])
    data = anndata.AnnData(values, obs=obs, var=var)
    for parameter, layer, table in (("se", "se", se), ("calls", "detection_p", calls)):
        if table is None:
            continue
        layer_chips, layer_values = _to_chip_matrix(table, parameter)
        if set(layer_chips) != set(chips) or not table.column(0).equals(expression.column(0)):
            raise InputError(f"{parameter} must have the same chips and probe sets as expression")
        index_by_chip = {chip: i for i, chip in enumerate(layer_chips)}
        data.layers[layer] = layer_values[[index_by_chip[chip] for chip in chips]]
    if details := get_attached_details(expression):
        data.uns["psaa"] = {"model": details.model, "chip_type": details.chip_type}
        if any(details.scan_dates.values()) and "scan_date" not in data.obs:
            data.obs["scan_date"] = [details.scan_dates.get(chip, "") for chip in chips]
    return data


def _to_chip_matrix(table: pa.Table, parameter: str) -> tuple[list[str], npt.NDArray[np.float64]]:
    """Return the chips' names, and their values as chips by rows."""
    import numpy as np
    import pyarrow as pa

    if not isinstance(table, pa.Table):
        raise InputError(f"{parameter} must be the Arrow table that the client returned, not a {type(table).__name__}")
    label_type, *chip_types = table.schema.types or [pa.null()]
    is_labeled = pa.types.is_string(label_type) or pa.types.is_large_string(label_type)
    if not (is_labeled and chip_types and all(map(pa.types.is_floating, chip_types))):
        raise InputError(f"{parameter} must be a table by probe set or gene: the labels, then a column for each chip")
    return table.column_names[1:], np.stack([column.to_numpy() for column in table.columns[1:]])
