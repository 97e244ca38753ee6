"""From users' input to a checked cohort."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from .._kernels.cohort.batch_offsets import large_batches, remove_batch_offsets
from .._kernels.cohort.mutual_neighbours import NO_PAIRS, join_groups, replicate_pairs
from .._kernels.cohort.sample_order import intrinsic_order, renumber
from .._kernels.linalg.geometry import Geometry, geometry_bytes
from .._memory import check_memory
from .._validation import (
    check_expression,
    check_finite,
    check_per_sample,
    encode_labels,
    is_view,
    sample_names,
)
from ._cautions import warn_of_unlogged
from ._protocol import BaseDetector, Cohort


def check_cohort(
    estimator: BaseEstimator,
    detector: BaseDetector,
    X: Any,
    y: Any,
    groups: Any = None,
    batch: Any = None,
    *,
    judging_bytes: Callable[[np.ndarray, int], float],
    copy: bool,
) -> Cohort:
    """Check the input and the memory, and form the samples' inner products.

    `judging_bytes` gives the memory that judging will take, from the class sizes and the genes.
    """
    values = check_expression(estimator, X, finite=False, keep_float32=True)
    if y is None:
        classes, labels = None, np.zeros(len(values), int)
    else:
        classes, labels = encode_labels(y, X)
    group_numbers = number_levels(groups, X, "groups")
    in_batch = large_batches(number_levels(batch, X, "batch"))
    detector.check_parameters(labels.max() + 1)

    needs_copy = copy and is_view(values, X)
    n_copies = int(needs_copy) + int(in_batch.any())
    n_samples, n_genes = values.shape
    kept_bytes, building_bytes = geometry_bytes(n_samples, n_genes)
    passing_bytes = max(building_bytes, judging_bytes(np.bincount(labels), n_genes))
    check_memory(
        n_copies * values.nbytes + kept_bytes + passing_bytes,
        f"{type(detector).__name__} on {n_samples:,} samples × {n_genes:,} genes",
        "Check that samples are in rows. Fewer samples at a time, a lower n_jobs or n_bootstrap, "
        "and float32 values all need less.",
    )
    check_finite(values, X)
    warn_of_unlogged(values)
    if needs_copy:
        values = values.copy("K")

    levelled = remove_batch_offsets(values, labels, in_batch) if in_batch.any() else values
    geometry = Geometry(levelled, labels)
    order = intrinsic_order(geometry, labels)
    twins = replicate_pairs(geometry, labels) if detector.groups_replicates else NO_PAIRS
    twins = twins.subset(group_numbers[twins.first] != group_numbers[twins.second])
    group_numbers = renumber(join_groups(group_numbers, twins), order)
    return Cohort(geometry, labels, classes, group_numbers, in_batch, order, values, twins)


def number_levels(levels: Any, X: Any, name: str) -> np.ndarray:
    """Number the donors or batches from 0. Without any, each sample has its own number."""
    if levels is None:
        return np.arange(len(sample_names(X)))
    return pd.factorize(check_per_sample(levels, X, name))[0]
