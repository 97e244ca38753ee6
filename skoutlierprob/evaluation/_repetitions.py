"""How splits add up to estimates: on their own, or as the folds of a cross-validation."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ._recipe import Split


class Repetitions(NamedTuple):
    """The splits that belong to each complete estimate of performance."""

    members: list[list[int]]
    """The splits of each repetition: one random split, or all folds of a k-fold pass."""
    is_pooled: bool
    """Whether a repetition's predictions are measured together, rather than fold by fold."""

    @property
    def spread(self) -> Literal["splits", "repetitions", "binomial"]:
        """What an interval around the mean can be made of."""
        if len(self.members) == 1:
            return "binomial"
        return "splits" if len(self.members[0]) == 1 else "repetitions"

    @property
    def measured_together(self) -> list[list[int]]:
        """The splits behind each value that enters a mean."""
        if self.is_pooled:
            return self.members
        return [[split] for splits in self.members for split in splits]


def find_repetitions(splits: Sequence[Split], labels: np.ndarray) -> Repetitions:
    """Recognise passes of folds, which test every sample once, whatever splitter made them.

    A fold that lacks a class, as in leave-one-out, has no AUC or sensitivity of its own, and the
    RMSE of one sample is only its absolute error. The folds of such a pass are therefore pooled.
    """
    single_splits = Repetitions([[split] for split in range(len(splits))], is_pooled=False)
    passes: list[list[int]] = []
    times_tested = np.zeros(len(labels), dtype=int)
    for split, (_, test) in enumerate(splits):
        if not times_tested.any():
            passes.append([])
        passes[-1].append(split)
        times_tested += np.bincount(test, minlength=len(labels))
        if times_tested.max() > 1:
            return single_splits
        if times_tested.all():
            times_tested[:] = 0
    if times_tested.any():
        return single_splits
    n_classes = len(np.unique(labels))
    lacks_a_class = any(len(np.unique(labels[test])) < n_classes for _, test in splits)
    return Repetitions(passes, is_pooled=lacks_a_class)
