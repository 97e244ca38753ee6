"""What a comparison starts from: the checked data, the unfitted steps, and what is left out."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._containers import as_text
from .._gap_rule import removed_for_gaps
from ..detection import BootstrapOutlierProbability

Split = tuple[np.ndarray, np.ndarray]


class Data(NamedTuple):
    """Checked input."""

    values: np.ndarray
    genes: pd.Index | None
    """None if `X` had no names."""
    samples: pd.Index
    labels: np.ndarray
    """Each sample's position among `classes`."""
    classes: np.ndarray
    donors: np.ndarray | None
    """The groups that the user declared."""
    groups: np.ndarray | None
    """The groups that splits keep whole: the donors, joined by any replicates."""
    batch: np.ndarray | None
    batch_name: Hashable

    @property
    def y(self) -> np.ndarray:
        """Each sample's class."""
        native = np.array(self.classes.tolist())  # Objects are slow to sort.
        return native[self.labels]

    @property
    def gene_index(self) -> pd.Index:
        """The genes' names, or else their positions."""
        return pd.RangeIndex(self.values.shape[1]) if self.genes is None else self.genes

    def table(self, rows: np.ndarray | None = None) -> Any:
        """A copy of some samples, or else a view of all, with their names if the user gave any."""
        values = self.values if rows is None else copy_rows(self.values, rows)
        if self.genes is None:
            return values
        samples = self.samples if rows is None else self.samples[rows]
        return pd.DataFrame(values, samples, self.genes, copy=False)


@dataclass(frozen=True)
class Recipe:
    """The unfitted steps that every training set goes through."""

    preprocessor: Any
    detector: BootstrapOutlierProbability
    selector: Any
    classifiers: dict[str, Any]
    n_genes: tuple[int, ...]


class Removal(NamedTuple):
    """What a strategy leaves out."""

    excluded: np.ndarray
    """A mask of the samples that leave both sides of every split."""
    threshold: float | None = None
    """If set, outliers at this probability are also detected in, and leave, each training set."""
    decline_rate: float | None = None
    """If set, a guard with this rate declines test samples."""


def gappy_mask(step: Any, n_samples: int) -> np.ndarray:
    """The samples in which a fitted preprocessor found far more gaps than in the others."""
    return getattr(step, "is_gappy_", np.zeros(n_samples, dtype=bool))


def removal_of_c(
    found: BootstrapOutlierProbability, threshold: float, gappy: np.ndarray, labels: np.ndarray
) -> Removal:
    """What strategy C leaves out: no sample for looking like another class."""
    unlike_class = found.mask_at(threshold, kind="unlike_class")
    return Removal(unlike_class | removed_for_gaps(gappy, labels))


def copy_rows(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Some rows, in the memory order of `values`, which spares a slow transposition."""
    if values.flags.f_contiguous:
        return values.T.take(rows, axis=1).T
    return values[rows]


def entries(per_sample: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    """Some samples' groups or batches, if there are any."""
    return None if per_sample is None else per_sample[rows]


def training_fault(labels: np.ndarray) -> str | None:
    """Why no genes can be ranked in a training set, if that is so."""
    n_classes = len(np.unique(labels))
    if n_classes < 2:
        return "The training set has fewer than two classes."
    if n_classes == len(labels):
        return "The training set has only one sample a class."
    return None


def names_out(step: Any, genes: pd.Index, width: int) -> pd.Index:
    """The names of a fitted transformer's columns, which stay the genes' where it keeps genes."""
    try:
        names = pd.Index(step.get_feature_names_out())
    except AttributeError:
        return genes if width == len(genes) else pd.Index([f"feature_{i}" for i in range(width)])
    if genes.inferred_type == "string":
        return names
    # A step gives integer names back as text, and calls columns that it saw no names of x0, x1, ...
    for spelling in (as_text(genes), pd.Index([f"x{i}" for i in range(len(genes))])):
        positions = spelling.get_indexer(names)
        if positions.min() >= 0:
            return genes[positions]
    return names
