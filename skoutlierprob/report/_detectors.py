"""The words for each detector."""

from collections.abc import Iterable
from typing import NamedTuple

from sklearn.utils.validation import check_is_fitted

from ..detection import STRATEGIES, BootstrapOutlierProbability

# The name, what a flag means to a reader, and the method.
_WORDS = {
    "bagplot": (
        "Bagplot",
        "lies far from its class on the map of the two main patterns in the data",
        "a bagplot of each class on the first two principal components",
    ),
    "pca_grid": (
        "PCA-Grid",
        "does not follow the main patterns of its own class",
        "score and orthogonal distances from each class's robust principal components (PCA-Grid)",
    ),
    "residual": (
        "Residual distance",
        "is unlike the rest of its class, taking all genes together",
        "the residual distance of left-out samples from a robust model of their class",
    ),
    "label_conflict": (
        "Label conflict",
        "clearly resembles another class, and so may be mislabelled or mixed",
        "label conflict, in which a left-out sample leans unusually far towards another class",
    ),
}


class Detector(NamedTuple):
    key: str
    name: str
    meaning: str
    method: str
    found: BootstrapOutlierProbability


def describe_detectors(detectors: Iterable[BootstrapOutlierProbability]) -> list[Detector]:
    """Each distinct fitted detector, under a key of its own."""
    keys = {strategy: key for key, strategy in STRATEGIES.items()}
    described: list[Detector] = []
    kinds = []
    for found in dict.fromkeys(detectors):
        check_is_fitted(found)
        key = keys.get(type(found.detector_), type(found.detector).__name__)
        name, meaning, method = _WORDS.get(key, (key, "is unusual for its class", key))
        kinds.append(key)
        if (number := kinds.count(key)) > 1:
            key, name = f"{key}_{number}", f"{name} {number}"
        described.append(Detector(key, name, meaning, method, found))
    return described
