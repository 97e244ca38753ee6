"""What detection warns of, and the settings that it refuses."""

import math

import numpy as np
import pandas as pd

from .._kernels.statistics.value_scale import guess_scale
from .._phrases import listing
from .._validation import quoted
from .._warnings import warn_user
from ._protocol import Cohort

_FEWEST_GENES_TO_WARN = 20  # Fewer columns may as well be scores or other measurements.
_MOST_GENES_INSPECTED = 5000  # Ample to see a long tail.
_REMEDY = "Use more resamples, or a lower threshold."


class UnjudgedClassWarning(UserWarning):
    """A class is too small or too uniform for its samples to be judged."""


class UnloggedValuesWarning(UserWarning):
    """A detector was given what look like raw counts or unlogged intensities."""


class TooFewResamplesWarning(UserWarning):
    """A sample was detected whenever it was judged, but too seldom to be flagged."""


def warn_of_unlogged(values: np.ndarray) -> None:
    if values.shape[1] < _FEWEST_GENES_TO_WARN:
        return
    step = math.ceil(values.shape[1] / _MOST_GENES_INSPECTED)
    scale = guess_scale(values[:, ::step])
    if scale in ("log", None):
        return
    cause = "raw counts" if scale == "counts" else f"unlogged {scale}"
    warn_user(
        f"X looks like {cause}, so a few highly expressed genes will decide which samples are "
        "outliers. Take logs first, with LogExpression or, for counts, Voom.",
        UnloggedValuesWarning,
    )


def warn_of_unjudged(cohort: Cohort, judged: np.ndarray, smallest_class: int) -> None:
    for label in np.unique(cohort.labels[~judged]):
        members = cohort.labels == label
        name = "the data" if cohort.classes is None else f"class {quoted(cohort.classes[label])}"
        if members.sum() < smallest_class:
            cause = f"a class needs at least {smallest_class} samples"
        else:
            cause = (
                "too many of its samples are identical, too few resamples could judge them, or "
                "no other class is large enough to compare with"
            )
        warn_user(
            f"{(members & ~judged).sum()} of the {members.sum()} samples of {name} were never "
            f"judged and are not flagged: {cause}.",
            UnjudgedClassWarning,
        )


def check_enough_resamples(occurrences: np.ndarray, threshold: float, alpha: float) -> None:
    """Refuse settings under which no sample can be flagged."""
    most = occurrences.max()
    if 0 < most < _occurrences_needed(threshold, alpha):
        raise ValueError(
            f"{_rule(threshold, alpha)}, but none was judged by more than {most}. {_REMEDY}"
        )


def warn_of_held_back(names: pd.Index, threshold: float, alpha: float) -> None:
    """Name the samples that were detected every time, yet are not flagged."""
    if len(names):
        warn_user(
            f"{_rule(threshold, alpha)}. These were judged by fewer, and always detected: "
            f"{listing(names)}. {_REMEDY}",
            TooFewResamplesWarning,
        )


def _occurrences_needed(threshold: float, alpha: float) -> int:
    # Detected in each of k resamples, a sample has the p-value threshold ** k.
    return math.floor(math.log(alpha) / math.log(threshold)) + 1


def _rule(threshold: float, alpha: float) -> str:
    return (
        f"At a threshold of {threshold:g} and a level of {alpha:g}, a sample can be flagged only "
        f"if at least {_occurrences_needed(threshold, alpha)} resamples judge it"
    )
