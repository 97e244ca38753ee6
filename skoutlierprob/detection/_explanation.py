"""The genes that set a sample apart."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._kernels.statistics.medians import median, median_and_scale
from .._validation import quoted
from ._protocol import Cohort

COLUMNS = ["value", "class_median", "difference", "z"]


def find_sample(names: pd.Index, sample: Any) -> int:
    """Find the position of a sample.

    Parameters
    ----------
    names : pandas.Index
        The samples' names.
    sample : name or int
        One of them or, where names are not numbers, a position.

    Returns
    -------
    int
        Its position. An unknown or a repeated name is a ValueError.
    """
    rows = np.flatnonzero(names.isin([sample]))
    if len(rows) == 1:
        return int(rows[0])
    if len(rows):
        raise ValueError(f"{len(rows)} samples are named {quoted(sample)}.")
    is_position = isinstance(sample, Integral) and 0 <= int(sample) < len(names)
    if is_position and names.inferred_type != "integer":
        return int(sample)
    raise ValueError(f"No sample is named {quoted(sample)}; the first is {quoted(names[0])}.")


class _Profile(NamedTuple):
    """Each gene's median and robust standard deviation in some samples."""

    centres: np.ndarray
    scales: np.ndarray


def explain_samples(
    cohort: Cohort, flagged: np.ndarray, rival_of_row: dict[int, Any], genes: pd.Index, n_genes: int
) -> dict[int, pd.DataFrame]:
    """The most deviant genes of some samples, except those with under two unflagged peers."""
    values = cohort.geometry.values
    profiles: dict[bytes, _Profile] = {}

    def profile_of(members: np.ndarray) -> _Profile:
        # Flagged samples of one class have the same peers.
        if members.tobytes() not in profiles:
            profiles[members.tobytes()] = _profile(values[members])
        return profiles[members.tobytes()]

    tables = {}
    for row, rival in rival_of_row.items():
        peers = ~flagged & (cohort.labels == cohort.labels[row])
        peers[row] = False
        if peers.sum() < 2:
            continue
        rival_centres = None
        if rival is not None and cohort.classes is not None:
            rivals = cohort.classes[cohort.labels] == rival
            if (rivals & ~flagged).any():
                rivals &= ~flagged
            rival_centres = profile_of(rivals).centres
        sample = values[row].astype(float)
        tables[row] = _deviant_genes(sample, profile_of(peers), rival_centres, genes, n_genes)
    return tables


def _profile(samples: np.ndarray) -> _Profile:
    centres, scales = median_and_scale(samples.T.astype(float, copy=False))
    # Averaging with the typical variance keeps a gene that is nearly constant from leading.
    typical = median(scales[scales > 0]) if scales.any() else 1.0
    return _Profile(centres, np.sqrt((scales**2 + typical**2) / 2))


def _deviant_genes(
    sample: np.ndarray,
    own: _Profile,
    rival_centres: np.ndarray | None,
    genes: pd.Index,
    n_genes: int,
) -> pd.DataFrame:
    differences = sample - own.centres
    z = differences / own.scales
    columns = dict(zip(COLUMNS, [sample, own.centres, differences, z], strict=True))
    strength = np.abs(z)
    if rival_centres is not None:
        columns["conflicting_median"] = rival_centres
        # Only the part of a deviation that goes towards the other class explains a conflict.
        with np.errstate(divide="ignore", invalid="ignore"):
            strength *= np.nan_to_num((rival_centres - own.centres) / differences).clip(0, 1)
    best = np.argsort(-strength, kind="stable")[:n_genes]
    index = genes.to_flat_index()[best].rename("gene")
    return pd.DataFrame({name: column[best] for name, column in columns.items()}, index)
