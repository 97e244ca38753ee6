"""The scale on which a model sees every sample, whatever study it comes from."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from .._errors import OptionError
from .._kernels.statistics.normal_scores import normal_scores, rank_scores
from ..genes import LogExpression

# Among fewer genes, a gene's rank says as much about the other genes as about itself.
FEWEST_GENES_TO_RANK = 100


class RankScale:
    """Normal scores of each sample's own gene ranks.

    Parameters
    ----------
    usual_ranks : ndarray of shape (n_genes,)
        Each gene's rank in the average training sample, from 0.
    measured : ndarray of shape (n_genes,)
        False for a gene that no training sample had, and that new samples therefore lose too.
    """

    name = "ranks"

    def __init__(self, usual_ranks: np.ndarray, measured: np.ndarray) -> None:
        self.usual_ranks = usual_ranks
        self.measured = measured
        self._scores_by_rank = rank_scores(len(usual_ranks))

    @classmethod
    def learn(cls, values: np.ndarray) -> tuple[Self, np.ndarray]:
        """Find the genes' usual ranks, and give the training samples' scores with them."""
        scores = normal_scores(values, rank_scores(values.shape[1]))
        n_known = np.count_nonzero(~np.isnan(scores), axis=0)
        levels = np.nansum(scores, axis=0, dtype=np.float64) / np.maximum(n_known, 1)
        levels[n_known == 0] = -np.inf
        scale = cls(np.argsort(np.argsort(levels, kind="stable")), n_known > 0)
        if (n_known < len(values)).any():
            scores = scale.transform(values)
        return scale, scores

    def transform(self, values: np.ndarray) -> np.ndarray:
        """Score samples, with NaN for their gaps."""
        if not self.measured.all():
            values = np.where(self.measured, values, np.nan)
        return normal_scores(values, self._scores_by_rank, self.usual_ranks)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Export the state."""
        return {"usual_ranks": self.usual_ranks, "measured": self.measured}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Rebuild the scale from what `to_arrays` gave."""
        return cls(arrays["usual_ranks"], arrays["measured"])


class LogScale:
    """Normalised logs, for a panel with too few genes to rank.

    Parameters
    ----------
    step : LogExpression
        Fitted, and keeping every gene.
    """

    name = "logs"

    def __init__(self, step: LogExpression) -> None:
        self.step = step.set_output(transform="default")

    @classmethod
    def learn(cls, values: np.ndarray, kind: Any) -> tuple[Self, np.ndarray]:
        """Fit to values of the `kind` that `LogExpression` found, and give their logs."""
        scale = cls(LogExpression(kind, drop_unexpressed=False).fit(values))
        return scale, scale.transform(values)

    def transform(self, values: np.ndarray) -> np.ndarray:
        """Take the samples' logs, with NaN for their gaps."""
        try:
            logs = self.step.transform(values)
        except OptionError as error:  # No option helps once a model is trained.
            raise ValueError(
                f"A model of under {FEWEST_GENES_TO_RANK} genes needs values of the kind that it "
                f"was trained on ({self.step.values_}), and some of these are of another kind."
            ) from error
        return np.where(np.isnan(values), np.nan, logs)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Export the state."""
        return self.step.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Rebuild the scale from what `to_arrays` gave."""
        return cls(LogExpression.from_arrays(arrays))
