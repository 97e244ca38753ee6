"""The steps from a study to its suspects, and to the files of a report."""

import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import pandas as pd

from .._phrases import listing
from ..detection import (
    DETECTORS,
    BootstrapOutlierProbability,
    TooFewResamplesWarning,
    UnjudgedClassWarning,
    as_strategy,
)
from ..io import Study
from ..report import TABLE_NAMES, SampleReport
from ._console import Console
from ._csv import csv_files
from ._design import find_batch, find_donors, other_annotations
from ._values import Values, prepare_values

REPORT_FILES = ("report.html", *(f"{name}.csv" for name in TABLE_NAMES))


class Cohort(NamedTuple):
    """A study with all that the options say of it."""

    study: Study
    values: Values
    donors: pd.Series | None
    batch: pd.Series | None

    @property
    def y(self) -> Any:
        """The classes, or None without --labels."""
        return self.study.y


def prepare_cohort(study: Study, options: Namespace, console: Console) -> Cohort:
    """Check that detection can run, and find the values' kind, the donors and the batches."""
    _check_detectable(study, _detector_names(options)[0])
    values = prepare_values(study, options, console)
    donors = find_donors(study, options, console)
    return Cohort(study, values, donors, find_batch(study, options, console))


def make_detector(options: Namespace, name: str | None = None) -> BootstrapOutlierProbability:
    """The unfitted bootstrap of a detector, by default of the one that gives the verdict."""
    return BootstrapOutlierProbability(
        name or _detector_names(options)[0],
        n_bootstrap=options.resamples,
        threshold=options.threshold,
        random_state=options.seed,
        n_jobs=options.jobs,
    )


def judge_samples(
    cohort: Cohort, options: Namespace, console: Console, **page: Any
) -> SampleReport:
    """Run the detectors and the checks of the sheet. `page` goes to `SampleReport`."""
    first, *others = _detector_names(options)
    detectors = [_fit(first, cohort, options, console)]
    detectors += _second_opinions(others, cohort, options, console)
    return SampleReport(
        detectors,
        annotations=other_annotations(cohort.study),
        batch=cohort.batch,
        gene_symbols=cohort.study.gene_symbols,
        gappy_samples=cohort.values.is_gappy,
        preparation=console.preparation,
        notes=console.notes,
        **page,
    )


@contextmanager
def quiet_detection() -> Iterator[None]:
    """Hide what second opinions and training sets could not judge.

    Such warnings would read as if they concerned the verdict. The report's tables say what was
    judged.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UnjudgedClassWarning)
        warnings.simplefilter("ignore", TooFewResamplesWarning)
        yield


def report_files(report: SampleReport) -> dict[str, str]:
    """The page and its tables, by file name."""
    return {**csv_files(report.tables), "report.html": report.html}


def _detector_names(options: Namespace) -> list[str]:
    return list(dict.fromkeys(options.detectors or DETECTORS))


def _check_detectable(study: Study, name: str) -> None:
    detector = as_strategy(name)
    if study.y is None:
        sizes = pd.Series([len(study.X)])
        found = f"there are {len(study.X)} in all"
    else:
        sizes = study.y.value_counts().sort_index()
        found = f"the classes are {listing(sizes.index)}"
    if sizes.max() < detector.smallest_class:
        raise ValueError(
            f"Detection needs a class of at least {detector.smallest_class} samples; {found}."
        )
    if len(sizes) < 2 and "unlike_class" not in detector.kinds:
        raise ValueError(f"The detector {name} needs --labels with two or more classes.")


def _fit(
    name: str, cohort: Cohort, options: Namespace, console: Console
) -> BootstrapOutlierProbability:
    console.progress(f"Detecting outliers with {name}")
    bootstrap = make_detector(options, name).set_params(verbose=console.verbose, copy=False)
    return bootstrap.fit(cohort.values.logs, cohort.y, cohort.donors, cohort.batch)


def _second_opinions(
    names: Iterable[str], cohort: Cohort, options: Namespace, console: Console
) -> list[BootstrapOutlierProbability]:
    """The detectors that can run. One that the user did not ask for never stops the command."""
    fitted = []
    for name in names:
        try:
            _check_detectable(cohort.study, name)
        except ValueError:
            if options.detectors:
                raise
            continue
        try:
            with quiet_detection():
                fitted.append(_fit(name, cohort, options, console))
        except (ValueError, MemoryError) as error:
            if options.detectors:
                raise
            console.note(f"There is no second opinion from {name}. {error}")
    return fitted
