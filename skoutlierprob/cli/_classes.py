"""Which classes a classifier can be evaluated on, and what its errors cost."""

import csv
from pathlib import Path

import pandas as pd

from .._phrases import listing

# A class needs two samples to learn from and one to test on, and a donor for each side.
_FEWEST_SAMPLES = 3
_FEWEST_DONORS = 2
# If no class is this large, each test set has about one sample of each, and chance alone too often
# gets them all right.
_FEWEST_IN_LARGEST = 5


def check_positive(y: pd.Series, positive: str | None) -> None:
    """Refuse a positive class that is not one of two."""
    classes = sorted(set(y))
    if positive is not None and (positive not in classes or len(classes) != 2):
        raise ValueError(
            f"--positive must be one of exactly two classes, but is {positive!r} and the classes "
            f"are {listing(classes, 40)}."
        )


def small_classes(y: pd.Series, donors: pd.Series | None) -> dict[str, str]:
    """The classes that cannot be both learned and tested, each with what it lacks."""
    small = {}
    for name, members in y.groupby(y):
        if len(members) < _FEWEST_SAMPLES:
            small[name] = f"has fewer than {_FEWEST_SAMPLES} samples"
        elif donors is not None and donors[members.index].nunique() < _FEWEST_DONORS:
            small[name] = "has only one donor (if that is wrong, set --groups or --no-groups)"
    return small


def describe_small_classes(small: dict[str, str]) -> str:
    """Say why these classes cannot be evaluated."""
    lacks = pd.Series(small)
    parts = []
    for lack, names in lacks.groupby(lacks):
        subject = "the class" if len(names) == 1 else "each of the classes"
        parts.append(f"{subject} {listing(names.index)} {lack}")
    return f"A class must be large enough to be both learned and tested, but {' and '.join(parts)}."


def evaluation_obstacle(y: pd.Series, small: dict[str, str]) -> str | None:
    """Why no classifier can be evaluated on these classes, if that is so."""
    if y.nunique() < 2:
        return f"A classifier needs two or more classes, but there is only {listing(y.unique())}."
    sizes = y.value_counts().drop(list(small))
    if len(sizes) < 2:
        return describe_small_classes(small)
    if sizes.max() < _FEWEST_IN_LARGEST:
        return (
            f"The classes are too small: none has {_FEWEST_IN_LARGEST} samples, so a test of a "
            "classifier could not tell it from guessing."
        )
    return None


def read_costs(path: str, y: pd.Series) -> pd.DataFrame:
    """The costs of these classes' errors: true classes in rows, predicted classes in columns."""
    form = "It must be a CSV table with the true classes in rows and the predicted ones in columns."
    try:
        cells = pd.read_csv(
            Path(path).expanduser(),
            sep=None,
            engine="python",
            header=None,
            dtype=str,
            keep_default_na=False,
            encoding="utf-8-sig",
        ).map(str.strip)
        numbers = cells.iloc[1:, 1:].astype(float)
    except (ValueError, TypeError, csv.Error) as error:
        raise ValueError(f"{path}: Cannot read the costs ({error}). {form}") from error
    costs = pd.DataFrame(numbers.to_numpy(), cells.iloc[1:, 0].tolist(), cells.iloc[0, 1:].tolist())
    classes = sorted(set(y))
    missing = [name for name in classes if name not in costs.index or name not in costs.columns]
    if missing:
        raise ValueError(f"{path}: There are no costs for {listing(missing)}. {form}")
    return costs.loc[classes, classes]
