"""Taking a preset's arrays from a file that may be damaged."""

from collections.abc import Mapping

import numpy as np


class StoredArrays:
    """Arrays by name, each checked as it is taken. A length of None in a shape allows any."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays = arrays

    def numbers(self, name: str, shape: tuple[int | None, ...]) -> np.ndarray:
        """A copy of an array of finite floats."""
        array = self._take(name, shape, "f")
        if not np.isfinite(array).all():
            raise damaged(f"{name!r} holds numbers that are not finite")
        return np.array(array, dtype=np.float64, order="C")

    def positions(self, name: str, shape: tuple[int | None, ...], stop: int) -> np.ndarray:
        """A copy of an array of integers from 0 to `stop` - 1."""
        array = self._take(name, shape, "i")
        if array.min() < 0 or array.max() >= stop:
            raise damaged(f"{name!r} holds positions outside 0 to {stop - 1}")
        return np.array(array, dtype=np.intp, order="C")

    def _take(self, name: str, shape: tuple[int | None, ...], kind: str) -> np.ndarray:
        if name not in self._arrays:
            raise damaged(f"the array {name!r} is missing")
        array = np.asarray(self._arrays[name])
        if array.dtype.kind != kind:
            raise damaged(f"{name!r} has the wrong type, {array.dtype}")
        fits = array.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        if not fits or array.size == 0:
            raise damaged(f"{name!r} has the wrong shape, {array.shape}")
        return array


def damaged(fault: str) -> ValueError:
    """The error for anything that `export_preset` cannot have written."""
    return ValueError(f"The stored classifier is damaged: {fault}.")
