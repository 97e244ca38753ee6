"""`report`: from files to a page on the samples and on classifiers."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from ..evaluation import StrategyComparison, compare_strategies
from ..report import Report
from ._analysis import (
    REPORT_FILES,
    Cohort,
    judge_samples,
    make_detector,
    prepare_cohort,
    report_files,
)
from ._classes import (
    check_positive,
    describe_small_classes,
    evaluation_obstacle,
    read_costs,
    small_classes,
)
from ._console import Console
from ._output import ResultFolder
from ._samples import read_samples
from ._summary import print_list, print_samples
from ._workers import start_workers


def report(options: Namespace, console: Console) -> None:
    """Write report.html and its tables, and print how the page opens."""
    inputs = [options.matrix, options.labels, options.costs]
    folder = ResultFolder(options.out, options.overwrite, REPORT_FILES, inputs)
    study = read_samples(options, console)
    assert study.y is not None  # --labels is required.
    check_positive(study.y, options.positive)
    cohort = prepare_cohort(study, options, console)
    title = options.title or f"Outlier report: {Path(options.matrix).absolute().name}"

    small = small_classes(study.y, cohort.donors)
    obstacle = evaluation_obstacle(study.y, small)
    if obstacle is not None:
        samples = judge_samples(cohort, options, console, title=title, no_classifier=obstacle)
        folder.write(report_files(samples))
        print_samples(samples)
        print(f"\nNo classifier was evaluated. {obstacle}")
    else:
        if small:
            console.note(
                f"{describe_small_classes(small)} The classifiers leave those samples out."
            )
        page = _full_report(cohort, ~study.y.isin(small), title, options, console)
        folder.write(report_files(page))
        print_samples(page)
        print(f"\nHow well are the classes told apart ({page.model_name})?")
        print_list(page.performance)
    print(f"\nWrote {folder.path / 'report.html'} and its tables")


def _full_report(
    cohort: Cohort, is_compared: pd.Series, title: str, options: Namespace, console: Console
) -> Report:
    costs = read_costs(options.costs, cohort.y[is_compared]) if options.costs else None
    start_workers(options.jobs)
    samples = judge_samples(cohort, options, console)
    classifier = options.headline_classifier or options.classifiers[0]
    # Counts beyond the genes that preprocessing leaves would only repeat one model.
    n_kept = cohort.values.logs.shape[1]
    n_genes = [min(count, n_kept) for count in (options.headline_genes, *options.genes)]

    console.progress("Comparing classifiers with and without the suspects")
    models = {"classifiers": [classifier, *options.classifiers], "n_genes": n_genes, "costs": costs}
    comparison = _compare(cohort, is_compared, options, console, **models)
    console.progress("Trying other thresholds, and drawing the report")
    return Report(
        comparison,
        samples=samples,
        classifier=classifier,
        n_genes=n_genes[0],
        title=title,
        preparation=console.preparation,
        notes=console.notes,
        n_jobs=options.jobs,
        verbose=console.verbose,
    )


def _compare(
    cohort: Cohort, is_compared: pd.Series, options: Namespace, console: Console, **models: Any
) -> StrategyComparison:
    study = cohort.study
    return compare_strategies(
        study.X if is_compared.all() else study.X[is_compared],
        cohort.y[is_compared],
        detector=make_detector(options),
        preprocessor=cohort.values.preprocessor,
        class_weight="balanced" if options.class_weight == "balanced" else None,
        n_repeats=options.repeats,
        groups=None if cohort.donors is None else cohort.donors[is_compared],
        batch=None if cohort.batch is None else cohort.batch[is_compared],
        pos_label=options.positive,
        random_state=options.seed,
        n_jobs=options.jobs,
        verbose=console.verbose,
        **models,
    )
