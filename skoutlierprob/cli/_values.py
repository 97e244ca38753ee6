"""From counts, intensities or logs, with or without gaps, to complete logs."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin, clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from .._kernels.statistics.value_scale import guess_scale
from .._validation import check_expression, describe_cell
from ..genes import Voom
from ._console import Console

_TREATMENTS = {
    "counts": "The values were taken as read counts: genes that never reach one count per million "
    "were dropped, and the rest turned into log2 counts per million.",
    "intensities": "The values were taken as unlogged intensities: they were raised to a floor, "
    "the 5th percentile of the positive values, and turned into log2.",
    "log": "The values were taken as logarithms, and used as they are.",
}


class FlooredLog(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """log2 above a floor. Intensities near or below zero are noise, which a log would inflate."""

    def __init__(self, quantile: float = 0.05) -> None:
        self.quantile = quantile

    def fit(self, X: Any, y: Any = None) -> Self:
        values = check_expression(self, X)
        if not (positive := values[values > 0]).size:
            raise ValueError("No value is positive, so these are not intensities.")
        self.floor_ = np.quantile(positive, self.quantile)
        return self

    def transform(self, X: Any) -> np.ndarray:
        return np.log2(np.maximum(check_expression(self, X, reset=False), self.floor_))


def prepare_values(
    X: pd.DataFrame, scale: str | None, console: Console
) -> tuple[Any, pd.DataFrame]:
    """The unfitted preprocessor, if one is needed, and what it makes of the whole data."""
    values = X.to_numpy(float)
    if len(infinite := np.argwhere(np.isinf(values))):
        raise ValueError(
            f"The value at {describe_cell(X, *infinite[0])} is infinite, as a log of zero is. "
            "Give the unlogged values, or leave such cells empty."
        )
    steps = []
    if n_missing := np.isnan(values).sum():
        steps.append(SimpleImputer(strategy="median", keep_empty_features=True))
        console.prepared(
            f"Missing values ({n_missing:,} of {values.size:,}) were replaced by the gene's median."
        )
    advice = "" if scale else "If that is wrong, set --values."
    scale = scale or guess_scale(values)
    console.prepared(_TREATMENTS[scale], advice)
    if scale != "log":
        steps.append(Voom() if scale == "counts" else FlooredLog())
    if not steps:
        return None, X
    preprocessor = make_pipeline(*steps) if len(steps) > 1 else steps[0]
    try:
        return preprocessor, clone(preprocessor).set_output(transform="pandas").fit_transform(X)
    except ValueError as error:
        raise ValueError(f"{error} If these are not {scale}, set --values.") from error
