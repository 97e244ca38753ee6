"""`train`: from a cohort's files to a model for new patients."""

import math
from argparse import Namespace
from io import BytesIO
from pathlib import Path

import pandas as pd

from .._phrases import listing
from ..detection import BootstrapOutlierProbability
from ..diagnosis import DiagnosticModel, Validation, validate_by_folds
from ..report import SampleReport, TrainingReport
from ._classes import check_positive, evaluation_obstacle, small_classes
from ._cohort import Cohort, prepare_cohort
from ._console import Console
from ._files import file_names, report_files
from ._output import ResultFolder
from ._samples import read_samples
from ._summary import print_list, print_samples
from ._verdicts import sample_report
from ._workers import start_workers

_TABLES = ("genes", "outliers", "held_out", "performance", "recall", "confusion")
_FILES = ("model.npz", *file_names(_TABLES))
# With ten folds, a tested model lacks only a tenth of the samples of the one that is saved.
_MOST_FOLDS = 10


def train(options: Namespace, console: Console) -> None:
    """Write model.npz and its report, and print how the page opens."""
    folder = ResultFolder(options.out, options.overwrite, _FILES, [options.matrix, options.labels])
    study = read_samples(options, console)
    assert study.y is not None  # --labels is required.
    _check_classes(study.y)
    check_positive(study.y, options.positive)
    cohort = prepare_cohort(study, options, console)

    console.progress("Training the model")
    model = DiagnosticModel(
        options.classifier,
        options.genes,
        decline_rate=options.decline_rate,
        values=options.values or study.values or "auto",
        random_state=options.seed,
    )
    model.fit(study.X, study.y, cohort.donors, cohort.batch)
    model_file = BytesIO()
    model.save(model_file)

    samples = _judge_samples(cohort, options)
    validation = _validate(model, cohort, options, console)
    page = TrainingReport(
        model,
        validation,
        samples=samples,
        gene_symbols=study.gene_symbols,
        title=options.title or f"A model trained on {Path(options.matrix).absolute().name}",
        notes=[*console.preparation, *console.notes],
    )
    folder.write({**report_files(page), "model.npz": model_file.getvalue()})
    print_samples(samples)
    print("\nHow good is the model?")
    print_list(page.findings)
    print(f"\nWrote {folder.path / 'model.npz'}, and report.html with its tables")


def _check_classes(y: pd.Series) -> None:
    sizes = y.value_counts()
    if len(sizes) < 2:
        raise ValueError(f"A model needs two or more classes, but there is only {listing(y[:1])}.")
    if sizes.min() < 2:
        raise ValueError(
            f"A class needs two or more samples, and there is only one of "
            f"{listing(sizes.index[sizes < 2])}. Choose the other classes with --classes."
        )


def _judge_samples(cohort: Cohort, options: Namespace) -> SampleReport:
    """Repeat the model's own detection, since the model keeps no sample to explain."""
    found = BootstrapOutlierProbability(random_state=options.seed, copy=False)
    found.fit(cohort.values.logs, cohort.y, cohort.donors, cohort.batch)
    return sample_report([found], cohort)


def _validate(
    model: DiagnosticModel, cohort: Cohort, options: Namespace, console: Console
) -> Validation | None:
    """Cross-validate the recipe. If the cohort does not allow that, say why, and keep the model."""
    obstacle = evaluation_obstacle(cohort.y, small_classes(cohort.y, cohort.donors))
    if obstacle is None:
        console.progress("Testing it on held-out samples")
        start_workers(options.jobs)
        n_repeats = math.ceil(options.repeats / _MOST_FOLDS)
        try:
            return validate_by_folds(
                model,
                cohort.study.X,
                cohort.y,
                cohort.donors,
                cohort.batch,
                n_folds=math.ceil(options.repeats / n_repeats),
                n_repeats=n_repeats,
                pos_label=options.positive,
                random_state=options.seed,
                n_jobs=options.jobs,
                verbose=console.verbose,
            )
        except ValueError as error:
            obstacle = str(error)
    console.note(f"The model could not be tested. {obstacle}")
    return None
