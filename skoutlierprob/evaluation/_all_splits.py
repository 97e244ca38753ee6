"""Running the splits on joblib's workers, and giving each of their warnings once."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from .._parallel import run_tasks
from .._warnings import warn_user
from ._one_split import Outcome, Task, run_split
from ._recipe import Data, Recipe, Removal

_IN_TRAINING = "In a training set: "


class _Raised(NamedTuple):
    """A warning in parts. Pickling it whole would call its constructor, which may take anything."""

    category: type[Warning]
    text: str
    args: tuple[Any, ...]
    attributes: dict[str, Any]

    @classmethod
    def of(cls, warning: Any) -> "_Raised":
        return cls(type(warning), str(warning), warning.args, vars(warning))

    @property
    def is_ours(self) -> bool:
        return self.category.__module__.startswith("skoutlierprob.")

    def rebuilt(self) -> Warning:
        if self.is_ours:  # Otherwise it would read as if it were about the whole cohort.
            return self.category(_IN_TRAINING + self.text)
        warning = Warning.__new__(self.category, *self.args)
        vars(warning).update(self.attributes)
        return warning


@contextmanager
def each_warning_once() -> Iterator[None]:
    """Hold warnings back, and give each distinct one at the end, from the user's line."""
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        yield
    distinct: dict[tuple[type[Warning], str], Warning | str] = {}
    for seen in raised:
        text = str(seen.message).removeprefix(_IN_TRAINING)
        distinct.setdefault((seen.category, text), seen.message)
    for warning in distinct.values():
        warn_user(warning)


def run_splits(
    data: Data,
    recipe: Recipe,
    removals: Mapping[Any, Removal],
    tasks: Sequence[Task],
    n_jobs: int | None,
    verbose: bool,
) -> dict[Any, list[Outcome]]:
    """Each removal's outcome in each split."""
    # joblib sends an array once to each worker only if it is an argument of its own.
    shared = (*data, recipe, removals)
    with warnings.catch_warnings():  # Undoes whatever workers that are threads leave behind.
        results = run_tasks(_run_task, shared, tasks, n_jobs=n_jobs, verbose=verbose, unit="split")
    _warn_once([raised for _, raised in results])
    return {key: [outcomes[key] for outcomes, _ in results] for key in removals}


def _warn_once(by_split: Sequence[Sequence[_Raised]]) -> None:
    """Our own warnings count samples, so their text varies: one split speaks for all."""
    distinct: dict[tuple[type[Warning], str], _Raised] = {}
    for raised in by_split:
        given = {category for category, _ in distinct}
        for seen in raised:
            if not (seen.is_ours and seen.category in given):
                distinct[seen.category, seen.text] = seen
    for seen in distinct.values():
        warn_user(seen.rebuilt())


def _run_task(*arguments: Any) -> tuple[dict[Any, Outcome], list[_Raised]]:
    *data_fields, recipe, removals, task = arguments
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        outcomes = run_split(Data(*data_fields), recipe, removals, task)
    return outcomes, [_Raised.of(warning.message) for warning in raised]
