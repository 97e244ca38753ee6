"""Any scikit-learn outlier detector as a strategy."""

import zlib
from typing import Any

import numpy as np
from sklearn.base import clone

from .._kernels.linalg.geometry import Geometry
from .._seeding import seed_unseeded
from ._strategy import DetectorStrategy, drawn_classes, no_verdicts


class WrappedDetector(DetectorStrategy):
    """Fits a scikit-learn detector to the distinct drawn rows of each class."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def working_bytes(self, n_drawn: np.ndarray, n_genes: int) -> float:
        return 8.0 * n_drawn.max() * n_genes

    def class_outlyingness(
        self, geometry: Geometry, labels: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        scores = no_verdicts(labels)
        # The resample is itself drawn from the bootstrap's seed, whichever worker judges it.
        seed = zlib.crc32(counts.astype("<i8").tobytes())
        for label, rows in drawn_classes(labels, counts):
            detector = seed_unseeded(clone(self.estimator), seed)
            values = geometry.values[rows].astype(np.float64, copy=False)
            scores[rows, label] = _fit_outlyingness(detector, values)
        return scores


def _fit_outlyingness(detector: Any, values: np.ndarray) -> np.ndarray:
    if hasattr(detector, "fit_predict"):
        predictions = detector.fit_predict(values)
    else:
        predictions = detector.fit(values).predict(values)
    if not np.isin(predictions, (-1, 1)).all():
        raise ValueError(
            f"{type(detector).__name__} predicted {np.unique(predictions).tolist()}, but an "
            "outlier detector must give -1 for outliers and +1 for other samples."
        )
    flagged = predictions == -1
    if hasattr(detector, "negative_outlier_factor_"):
        margins = detector.negative_outlier_factor_ - detector.offset_
    elif hasattr(detector, "decision_function"):
        margins = detector.decision_function(values)
    else:
        return 2.0 * flagged
    # Put the detector's own cut-off at 1 and a typical sample at 0; its flags have the last word.
    scores = 1 - margins / (np.median(np.abs(margins)) or 1.0)
    return np.where(flagged, np.maximum(scores, np.nextafter(1, 2)), np.minimum(scores, 1))
