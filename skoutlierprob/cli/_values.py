"""From the values as they were read to complete logs."""

from argparse import Namespace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..genes import LogExpression
from ..io import Study
from ._console import Console


class Values(NamedTuple):
    """A study's values, prepared."""

    logs: pd.DataFrame
    is_gappy: np.ndarray
    preprocessor: LogExpression | None
    """The unfitted step for each training set; None if the values need none."""


def prepare_values(study: Study, options: Namespace, console: Console) -> Values:
    """Take logs of the kind of values that the user names, or the file, or else a guess."""
    kind: Any = options.values or study.values or "auto"
    step = LogExpression(kind, normalization=options.normalization).set_output(transform="pandas")
    logs = step.fit_transform(study.X, study.y)
    first, *rest = step.describe()
    console.prepared(first, "" if options.values else "If that is wrong, set --values.")
    for sentence in rest:
        console.prepared(sentence)
    if step.values_ == "log" and np.array_equal(logs, study.X):
        return Values(study.X, np.zeros(len(logs), dtype=bool), None)
    # Every training set must take the values for the same kind.
    preprocessor = LogExpression(step.values_, normalization=options.normalization)
    return Values(logs, step.is_gappy_, preprocessor)
