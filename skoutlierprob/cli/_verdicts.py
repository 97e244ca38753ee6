"""From a cohort to a verdict on each sample, with second opinions."""

import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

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
from ..report import SampleReport
from ._cohort import Cohort
from ._console import Console
from ._design import other_annotations

# Beyond these sizes, second opinions that nobody asked for would take most of a run. PCA-Grid's
# search grows with the square of a class, and every detector multiplies all pairs of samples.
_LARGEST_CLASS_FOR = {"pca_grid": 150}
_LARGEST_COHORT = 1000


def check_detectable(study: Study, options: Namespace) -> None:
    """Refuse a study that the first detector, or another that the user named, cannot judge."""
    for name in options.detectors or _detector_names(options)[:1]:
        obstacle = _obstacle(study, name)
        if obstacle is not None:
            raise ValueError(obstacle)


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
    if not options.detectors:
        others = _suitable(others, cohort.study, console)
    verdict = _fit(first, cohort, options, console)
    opinions = _second_opinions(others, cohort, options, console)
    return sample_report(
        [verdict, *opinions], cohort, preparation=console.preparation, notes=console.notes, **page
    )


def sample_report(
    detectors: list[BootstrapOutlierProbability], cohort: Cohort, **page: Any
) -> SampleReport:
    """Set fitted detectors beside all that is known of the cohort."""
    return SampleReport(
        detectors,
        annotations=other_annotations(cohort.study),
        batch=cohort.batch,
        gene_symbols=cohort.study.gene_symbols,
        gappy_samples=cohort.values.is_gappy,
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


def _detector_names(options: Namespace) -> list[str]:
    return list(dict.fromkeys(options.detectors or DETECTORS))


def _class_sizes(study: Study) -> pd.Series:
    return pd.Series([len(study.X)]) if study.y is None else study.y.value_counts().sort_index()


def _obstacle(study: Study, name: str) -> str | None:
    """Why a detector can judge none of these samples, if that is so."""
    detector = as_strategy(name)
    sizes = _class_sizes(study)
    if sizes.max() < detector.smallest_class:
        found = f"the classes are {listing(sizes.index)}, and the largest has {sizes.max()}"
        if study.y is None:
            found = f"there are {len(study.X)} in all"
        return f"Detection needs a class of at least {detector.smallest_class} samples; {found}."
    if len(sizes) < 2 and "unlike_class" not in detector.kinds:
        return f"The detector {name} needs --labels with two or more classes."
    return None


def _suitable(names: list[str], study: Study, console: Console) -> list[str]:
    """The second opinions that apply to a study, and are quick at its size."""
    applicable = [name for name in names if _obstacle(study, name) is None]
    request = " ".join(["--detectors", next(iter(DETECTORS)), *applicable])
    if len(study.X) > _LARGEST_COHORT:
        console.note(
            f"Second opinions are slow above {_LARGEST_COHORT:,} samples, and are left out. To get "
            f"them, add {request}."
        )
        return []
    suitable = []
    for name in applicable:
        limit = _LARGEST_CLASS_FOR.get(name, _LARGEST_COHORT)
        if _class_sizes(study).max() > limit:
            console.note(
                f"The second opinion of {name} is slow in a class of over {limit} samples, and is "
                f"left out. To get it, add {request}."
            )
        else:
            suitable.append(name)
    return suitable


def _fit(
    name: str, cohort: Cohort, options: Namespace, console: Console
) -> BootstrapOutlierProbability:
    console.progress(f"Detecting outliers with {name}")
    bootstrap = make_detector(options, name).set_params(verbose=console.verbose, copy=False)
    return bootstrap.fit(cohort.values.logs, cohort.y, cohort.donors, cohort.batch)


def _second_opinions(
    names: list[str], cohort: Cohort, options: Namespace, console: Console
) -> list[BootstrapOutlierProbability]:
    """Fit these detectors. One that the user did not ask for never stops the command."""
    fitted = []
    for name in names:
        try:
            with quiet_detection():
                fitted.append(_fit(name, cohort, options, console))
        except (ValueError, MemoryError) as error:
            if options.detectors:
                raise
            console.note(f"There is no second opinion from {name}. {error}")
    return fitted
