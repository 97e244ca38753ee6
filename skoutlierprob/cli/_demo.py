"""`demo`: finding planted faults in simulated data, and what that does to a classifier."""

from argparse import Namespace
from itertools import chain, count
from pathlib import Path

import pandas as pd

from ..datasets import make_expression_outliers
from ..detection import DETECTORS, BootstrapOutlierProbability
from ..evaluation import StrategyComparison, compare_strategies
from ..plotting import METRIC_NAMES, STRATEGY_NAMES
from ..report import TABLE_NAMES, Report
from ._console import Console
from ._files import file_names, report_files
from ._output import ResultFolder
from ._summary import print_list
from ._verdicts import quiet_detection

_FOLDER = "skoutlierprob-demo"
_REPEATS = 20
_SWAPS_A_CLASS = 3
_SHIFTED = "shifted genes"
_SWAPPED = "wrong label"
_SOUND = "nothing"


def demo(options: Namespace, console: Console) -> None:
    """Print what was found and how a classifier fares, and write the report."""
    path = options.out or _default_folder(options.overwrite)
    folder = ResultFolder(path, options.overwrite, file_names(TABLE_NAMES))
    X, y, faults = faulty_cohort(options.seed)
    console.prepared(
        f"The data were simulated: {len(X)} samples and {X.shape[1]:,} genes. "
        f"{(faults == _SHIFTED).sum()} samples share a fault that shifts some genes, and "
        f"{(faults == _SWAPPED).sum()} have a wrong label."
    )
    console.progress("The first run also compiles some code, which takes a few seconds.")
    comparison = compare_with_faults(X, y, faults, options.seed, console.verbose)

    console.progress("Asking the other detectors, and drawing the report")
    _, *others = DETECTORS
    with quiet_detection():
        opinions = [
            BootstrapOutlierProbability(name, random_state=options.seed).fit(X, y)
            for name in others
        ]
    planted = [
        f"Planted with {fault}: {', '.join(faults.index[faults == fault])}."
        for fault in (_SHIFTED, _SWAPPED)
    ]
    page = Report(
        comparison,
        opinions,
        title="Outlier report: simulated data",
        preparation=console.preparation,
        notes=[*planted, *console.notes],
        verbose=console.verbose,
    )
    folder.write(report_files(page))

    _print_suspects(page.tables["outliers"], faults)
    print(f"\nHow well are the classes told apart ({page.model_name}, {_REPEATS} splits)?\n")
    _print_performance(comparison)
    print()
    print_list(page.performance)
    print(f"\nWrote {folder.path / 'report.html'} and its tables")


def faulty_cohort(seed: int) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The paper's simulation with some labels swapped, and what was planted in each sample."""
    X, y, is_outlier = make_expression_outliers(as_frame=True, random_state=seed)
    swapped = y.groupby(y).head(_SWAPS_A_CLASS).index
    # In reverse order, the samples of each class get the label of the other.
    y[swapped] = y[swapped].to_numpy()[::-1]
    faults = pd.Series(_SOUND, X.index).mask(is_outlier, _SHIFTED)
    faults[swapped] = _SWAPPED
    return X, y, faults


def compare_with_faults(
    X: pd.DataFrame, y: pd.Series, faults: pd.Series, seed: int, verbose: bool = False
) -> StrategyComparison:
    """Every strategy with the default detector, where B leaves out all planted faults."""
    return compare_strategies(
        X,
        y,
        known_outliers=faults != _SOUND,
        strategies="ABCDE",
        n_genes=(10, 25, 50, 100, 200),
        n_repeats=_REPEATS,
        random_state=seed,
        verbose=verbose,
    )


def _print_suspects(outliers: pd.DataFrame, faults: pd.Series) -> None:
    """Print each sample that is a suspect or has a fault, so that mistakes show too."""
    is_suspect = outliers["outlier"]
    planted = faults[outliers.index]
    is_faulty = planted != _SOUND
    print(
        f"\nThe detector found {(is_suspect & is_faulty).sum()} of the {is_faulty.sum()} planted "
        f"faults, and flagged {(is_suspect & ~is_faulty).sum()} of the {(~is_faulty).sum()} sound "
        "samples.\n"
    )
    table = pd.DataFrame(
        {
            "planted": planted,
            "probability": outliers["outlier_probability"],
            "verdict": outliers["reason"].where(is_suspect, "not flagged"),
        }
    )
    shown = table[is_suspect | is_faulty].rename_axis(None)
    print(shown.to_string(float_format="{:.2f}".format))


def _print_performance(comparison: StrategyComparison) -> None:
    classifier, n_genes = comparison.reference_model()
    scores = comparison.scores
    scores = scores[(scores["classifier"] == classifier) & (scores["n_genes"] == n_genes)]
    means = scores.groupby("strategy")[["balanced_accuracy", "roc_auc", "brier", "declined"]].mean()
    means.index = [f"{strategy}: {STRATEGY_NAMES[strategy]}" for strategy in means.index]
    print(means.rename(columns=METRIC_NAMES).to_string(float_format="{:.3f}".format))


def _default_folder(overwrite: bool) -> Path:
    names = chain([_FOLDER], (f"{_FOLDER}-{number}" for number in count(2)))
    return next(path for path in map(Path, names) if overwrite or not path.exists())
