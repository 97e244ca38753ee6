"""The genes that set a sample apart."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from .._kernels.statistics.medians import median, median_and_scale
from .._validation import quoted
from ._protocol import Cohort


def find_sample(names: pd.Index, sample: Any) -> int:
    """The position of a sample given by name or, where names are not numbers, by position."""
    rows = np.flatnonzero(names.isin([sample]))
    if len(rows) == 1:
        return int(rows[0])
    if len(rows):
        raise ValueError(f"{len(rows)} samples are named {quoted(sample)}.")
    is_position = isinstance(sample, Integral) and 0 <= int(sample) < len(names)
    if is_position and names.inferred_type != "integer":
        return int(sample)
    raise ValueError(f"No sample is named {quoted(sample)}; the first is {quoted(names[0])}.")


def explain_sample(
    cohort: Cohort, flagged: np.ndarray, row: int, rival: Any, genes: pd.Index
) -> pd.DataFrame | None:
    """All genes of one sample, the most deviant first; None if it has under two sound peers."""
    values = cohort.geometry.values
    trusted = ~flagged
    trusted[row] = False
    peers = trusted & (cohort.labels == cohort.labels[row])
    if peers.sum() < 2:
        return None
    rivals = None
    if rival is not None and cohort.classes is not None:
        theirs = cohort.classes[cohort.labels] == rival
        rivals = values[theirs & trusted if (theirs & trusted).any() else theirs]
    return _gene_deviations(values[row].astype(float), values[peers], rivals, genes)


def _gene_deviations(
    values: np.ndarray, peers: np.ndarray, rivals: np.ndarray | None, genes: pd.Index
) -> pd.DataFrame:
    centres, scales = median_and_scale(peers.T.astype(float, copy=False))
    differences = values - centres
    # Averaging with the typical variance keeps a gene that is nearly constant from leading.
    typical = median(scales[scales > 0]) if scales.any() else 1.0
    z = differences / np.sqrt((scales**2 + typical**2) / 2)
    table = pd.DataFrame(
        {"value": values, "class_median": centres, "difference": differences, "z": z},
        genes.to_flat_index().rename("gene"),
    )
    strength = np.abs(z)
    if rivals is not None:
        rival_centres = median(np.array(rivals.T, float, order="C"))
        table["conflicting_median"] = rival_centres
        # Only the part of a deviation that goes towards the other class explains a conflict.
        with np.errstate(divide="ignore", invalid="ignore"):
            strength *= np.nan_to_num((rival_centres - centres) / differences).clip(0, 1)
    return table.iloc[np.argsort(-strength, kind="stable")]
