"""`demo`: the paper's analysis of simulated data."""

from argparse import Namespace
from itertools import chain, count
from pathlib import Path

import pandas as pd
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline

from ..classifiers import make_preset
from ..datasets import make_expression_outliers
from ..detection import DETECTORS, BootstrapOutlierProbability
from ..evaluation import RepeatedHoldout, StrategyScorer, compare_strategies
from ..genes import ModeratedTSelector
from ..report import Report
from ._analysis import REPORT_FILES, report_files
from ._console import Console
from ._output import ResultFolder

_FOLDER = "skoutlierprob-demo"
_REPEATS = 20


def demo(options: Namespace, console: Console) -> None:
    folder = ResultFolder(
        options.out or _default_folder(options.overwrite), options.overwrite, REPORT_FILES
    )
    seed = options.seed
    X, y, planted = make_expression_outliers(as_frame=True, random_state=seed)
    console.prepared(
        f"The data were simulated: {len(X)} samples and {X.shape[1]:,} genes, with "
        f"{planted.sum()} planted outliers."
    )
    console.progress("The first run also compiles some code, which takes a few seconds.")
    found, *others = [
        BootstrapOutlierProbability(name, random_state=seed).fit(X, y) for name in DETECTORS
    ]
    table = found.summary().drop(columns=["ci_high", "score"]).assign(planted=planted)
    print("\nThe likeliest outliers by the bagplot:")
    print(table.head(12).rename_axis(None).to_string(float_format="{:.3f}".format))

    model = make_pipeline(ModeratedTSelector(k=50), make_preset("svm"))
    means = {}
    for strategy, dropped in {
        "A: all samples": None,
        "B: without planted outliers": planted,
        "C: without flagged outliers": found.outlier_mask_,
    }.items():
        cv = RepeatedHoldout(_REPEATS, exclude=dropped, random_state=seed)
        scores = pd.DataFrame(cross_validate(model, X, y, cv=cv, scoring=StrategyScorer()))
        means[strategy] = scores.rename(columns=lambda name: name.removeprefix("test_")).mean()
    table = pd.DataFrame(means).T.eval("brier = -neg_brier")
    print(f"\nA linear SVM on 50 genes, means of {_REPEATS} splits by cross_validate:")
    shown = table[["accuracy", "sensitivity", "specificity", "roc_auc", "brier"]]
    print(shown.to_string(float_format="{:.3f}".format), end="\n\n", flush=True)

    console.progress("Adding strategy D, more classifiers and more gene counts for the report")
    comparison = compare_strategies(
        X,
        y,
        known_outliers=planted,
        n_genes=(10, 25, 50, 100, 200),
        cv=RepeatedHoldout(_REPEATS),
        random_state=seed,
        verbose=console.verbose,
    )
    page = Report(
        comparison,
        others,
        title="Outlier report: simulated data",
        preparation=console.preparation,
        notes=[f"Planted outliers: {', '.join(X.index[planted])}.", *console.notes],
        verbose=console.verbose,
    )
    folder.write(report_files(page))
    print(*page.findings, sep="\n")
    print(f"\nWrote {folder.path / 'report.html'} and its tables")


def _default_folder(overwrite: bool) -> Path:
    names = chain([_FOLDER], (f"{_FOLDER}-{number}" for number in count(2)))
    return next(path for path in map(Path, names) if overwrite or not path.exists())
