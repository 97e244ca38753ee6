"""Fitted detectors under the names that a report gives them."""

from collections.abc import Iterable
from typing import NamedTuple

from sklearn.utils.validation import check_is_fitted

from ..detection import BootstrapOutlierProbability, detector_name


class Detector(NamedTuple):
    """A fitted detector. `key` starts its columns in a table, and `name` stands in sentences."""

    key: str
    name: str
    found: BootstrapOutlierProbability


def describe_detectors(detectors: Iterable[BootstrapOutlierProbability]) -> list[Detector]:
    """Name each distinct fitted detector. Several of one sort are numbered."""
    described = []
    seen = []
    for found in dict.fromkeys(detectors):
        check_is_fitted(found)
        key = detector_name(found.detector_)
        name = found.detector_.title or key
        seen.append(key)
        number = seen.count(key)
        if number > 1:
            key = f"{key}_{number}"
            name = f"{name} {number}"
        described.append(Detector(key, name, found))
    return described
