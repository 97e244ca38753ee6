"""`detect` and `report`: from files to a result folder."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from .._phrases import listing
from ..detection import BootstrapOutlierProbability
from ..evaluation import RepeatedHoldout, compare_strategies
from ..report import Report, outlier_table
from ._analysis import REPORT_FILES, fit_detectors, print_suspects, report_files
from ._arguments import DETECTORS
from ._console import Console
from ._csv import to_csv
from ._design import find_donors
from ._output import ResultFolder
from ._samples import read_samples
from ._values import prepare_values
from ._workers import start_workers

_SMALLEST_COMPARED_CLASS = 3  # Two to learn from, and one to test on.


def detect(options: Namespace, console: Console) -> None:
    folder = _result_folder(options)
    study = read_samples(options, console)
    names = _detector_names(options, study.y)
    _, logs = prepare_values(study.X, options.values, console)
    found = fit_detectors(names, logs, study.y, console, **_bootstrap_settings(options))
    outliers = outlier_table(found)
    folder.write({"outliers.csv": to_csv(outliers)})
    print_suspects(outliers, names)
    print(f"\nWrote {folder.path / 'outliers.csv'}")


def report(options: Namespace, console: Console) -> None:
    folder = _result_folder(options)
    study = read_samples(options, console)
    _check_classes(study.y, options.positive)
    names = _detector_names(options, study.y)
    preprocessor, logs = prepare_values(study.X, options.values, console)
    donors = find_donors(study, options, console)
    settings = _bootstrap_settings(options)
    others = fit_detectors(names[1:], logs, study.y, console, **settings)

    classifier = options.headline_classifier or options.classifiers[0]
    # Counts beyond the genes that preprocessing leaves would only repeat one model.
    n_genes = [min(count, logs.shape[1]) for count in (options.headline_genes, *options.genes)]
    work = {"n_jobs": options.jobs, "verbose": console.verbose}
    start_workers(options.jobs)
    console.progress(f"Comparing classifiers with and without the outliers of {names[0]}")
    comparison = compare_strategies(
        study.X,
        study.y,
        detector=BootstrapOutlierProbability(names[0], **settings),
        preprocessor=preprocessor,
        classifiers=[classifier, *options.classifiers],
        n_genes=n_genes,
        cv=RepeatedHoldout(options.repeats),
        groups=donors,
        pos_label=options.positive,
        random_state=options.seed,
        **work,
    )
    console.progress("Trying other thresholds, and drawing the report")
    page = Report(
        comparison,
        others,
        classifier=classifier,
        n_genes=n_genes[0],
        title=options.title or f"Outlier report: {Path(options.matrix).absolute().name}",
        preparation=console.preparation,
        notes=console.notes,
        **work,
    )
    folder.write(report_files(page))
    print_suspects(page.tables["outliers"], names)
    positive = "" if comparison.pos_label is None else f", positive class {comparison.pos_label!r}"
    print(f"\n{classifier} with {n_genes[0]} genes{positive}; only {names[0]} removes samples:")
    print(*page.findings, sep="\n")
    print(f"\nWrote {folder.path / 'report.html'} and its tables")


def _result_folder(options: Namespace) -> ResultFolder:
    inputs = filter(None, [options.matrix, options.labels])
    return ResultFolder(options.out, options.overwrite, REPORT_FILES, inputs)


def _bootstrap_settings(options: Namespace) -> dict[str, Any]:
    return {
        "n_bootstrap": options.resamples,
        "threshold": options.threshold,
        "random_state": options.seed,
        "n_jobs": options.jobs,
    }


def _detector_names(options: Namespace, y: pd.Series | None) -> list[str]:
    names = list(dict.fromkeys(options.detectors or DETECTORS))
    if "label_conflict" in names and (y is None or y.nunique() < 2):
        if options.detectors:
            raise ValueError("The detector label_conflict needs --labels with two or more classes.")
        names.remove("label_conflict")
    return names


def _check_classes(y: pd.Series, positive: str | None) -> None:
    sizes = y.value_counts().sort_index()
    classes = listing(sizes.index, 40)
    if len(sizes) < 2:
        raise ValueError(f"A report compares two or more classes, but there is only {classes}.")
    if len(small := sizes.index[sizes < _SMALLEST_COMPARED_CLASS]):
        raise ValueError(
            f"A class needs {_SMALLEST_COMPARED_CLASS} samples to be learned and tested, which "
            f"rules out {listing(small)}. Choose with --classes among the others: "
            f"{listing(sizes.index.difference(small), 40)}."
        )
    if positive is not None and (positive not in sizes or len(sizes) > 2):
        raise ValueError(
            f"--positive must be one of exactly two classes, but is {positive!r} and the classes "
            f"are {classes}."
        )
