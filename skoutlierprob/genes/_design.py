"""The one-way design that both estimators fit to every gene."""

from typing import Any

import numpy as np

from .._validation import encode_labels


def encode_design(y: Any, X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes and each sample's position among them, if they leave a residual."""
    classes, labels = encode_labels(y, X)
    if len(classes) == len(labels):
        raise ValueError(
            "Every class has only 1 sample, which leaves no residual degrees of freedom to "
            "estimate variances from. y must hold class labels, with replicates in some class."
        )
    return classes, labels
