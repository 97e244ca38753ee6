"""`report`: from files to a page on the samples and on classifiers."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from ..evaluation import compare_strategies
from ..report import TABLE_NAMES, Report
from ._classes import (
    check_positive,
    describe_small_classes,
    evaluation_obstacle,
    read_costs,
    small_classes,
)
from ._cohort import Cohort, prepare_cohort
from ._console import Console
from ._files import file_names, report_files
from ._output import ResultFolder
from ._samples import read_samples
from ._summary import print_list, print_samples
from ._verdicts import check_detectable, judge_samples, make_detector, quiet_detection
from ._workers import start_workers


def report(options: Namespace, console: Console) -> None:
    """Write report.html and its tables, and print how the page opens."""
    inputs = [options.matrix, options.labels, options.costs]
    folder = ResultFolder(options.out, options.overwrite, file_names(TABLE_NAMES), inputs)
    study = read_samples(options, console)
    check_detectable(study, options)
    cohort = prepare_cohort(study, options, console)
    check_positive(cohort.y, options.positive)
    small = small_classes(cohort.y, cohort.donors)
    obstacle = evaluation_obstacle(cohort.y, small)

    if obstacle is not None:
        samples = judge_samples(
            cohort, options, console, title=_title(options), no_classifier=obstacle
        )
        folder.write(report_files(samples))
        print_samples(samples)
        print(f"\nNo classifier was evaluated. {obstacle}")
    else:
        if small:
            console.note(f"{describe_small_classes(small)} The classifiers leave those out.")
        page = _full_report(cohort, ~cohort.y.isin(small), options, console)
        folder.write(report_files(page))
        print_samples(page)
        print(f"\nHow well are the classes told apart ({page.model_name})?")
        print_list(page.performance)
    print(f"\nWrote {folder.path / 'report.html'} and its tables")


def _title(options: Namespace) -> str:
    return options.title or f"Outlier report: {Path(options.matrix).absolute().name}"


def _full_report(
    cohort: Cohort, is_compared: pd.Series, options: Namespace, console: Console
) -> Report:
    costs = read_costs(options.costs, cohort.y[is_compared]) if options.costs else None
    start_workers(options.jobs)
    samples = judge_samples(cohort, options, console)
    classifier = options.headline_classifier or options.classifiers[0]
    # Counts beyond the genes that preprocessing leaves would only repeat one model.
    n_kept = cohort.values.logs.shape[1]
    n_genes = [min(count, n_kept) for count in (options.headline_genes, *options.genes)]

    console.progress("Comparing classifiers with and without the suspects")
    with quiet_detection():
        comparison = compare_strategies(
            _compared(cohort.study.X, is_compared),
            _compared(cohort.y, is_compared),
            groups=_compared(cohort.donors, is_compared),
            batch=_compared(cohort.batch, is_compared),
            detector=make_detector(options),
            preprocessor=cohort.values.preprocessor,
            classifiers=[classifier, *options.classifiers],
            class_weight="balanced" if options.class_weight == "balanced" else None,
            n_genes=n_genes,
            n_repeats=options.repeats,
            pos_label=options.positive,
            costs=costs,
            random_state=options.seed,
            n_jobs=options.jobs,
            verbose=console.verbose,
        )
        console.progress("Trying other thresholds, and drawing the report")
        return Report(
            comparison,
            samples=samples,
            classifier=classifier,
            n_genes=n_genes[0],
            title=_title(options),
            preparation=console.preparation,
            notes=console.notes,
            n_jobs=options.jobs,
            verbose=console.verbose,
        )


def _compared(by_sample: Any, is_compared: pd.Series) -> Any:
    """The rows of the compared samples, without a copy if that is all of them."""
    if by_sample is None or is_compared.all():
        return by_sample
    return by_sample[is_compared]
