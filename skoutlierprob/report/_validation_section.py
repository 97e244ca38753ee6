"""What the reports of `train` and `predict` say of performance on samples of known class."""

from functools import partial
from typing import Any

import pandas as pd

from ..diagnosis import Validation
from ..plotting import DeclineCurveDisplay, ProbabilityCalibrationDisplay
from ._images import render_figure
from ._performance_sentences import against_guessing, confounded_result, recall_by_class
from ._sample_evidence import SampleEvidence
from ._wording import percent

# The measures on the page. With more than two classes, the means over classes say little.
_OF_ANY_CLASSES = ("balanced_accuracy", "accuracy", "roc_auc", "brier")
_OF_TWO_CLASSES = (*_OF_ANY_CLASSES[:2], "sensitivity", "specificity", "ppv", "npv")
_FIGURE_HEIGHT = 3.0  # Inches.


def validation_sentences(
    validation: Validation, samples: SampleEvidence | None = None
) -> list[str]:
    """Word the performance on all samples, and then on the accepted ones."""
    summary = validation.summary()
    recall = validation.recall().loc["all"]
    balanced = summary.loc[("all", "balanced_accuracy"), :]
    if pd.isna(balanced["value"]):
        right = _with_interval(summary.loc[("all", "accuracy"), :])
        return [
            f"All samples are of one class, and {right} of them are recognised. That says nothing "
            "of the other classes.",
            _declining(summary, "accuracy"),
        ]

    chance = 1 / (recall["n_samples"] > 0).sum()
    guessing = {
        "balanced_accuracy": balanced["value"],
        "low": balanced["low"],
        "high": balanced["high"],
        "guessing_balanced_accuracy": chance,
        "beats_guessing": balanced["low"] > chance,
    }
    caveats = [] if samples is None else confounded_result(samples, guessing["beats_guessing"])
    return [
        against_guessing(pd.Series(guessing)),
        *caveats,
        recall_by_class(recall["value"], validation.y.iloc[:: validation.n_repeats]),
        _declining(summary, "balanced_accuracy"),
    ]


def validation_tables(validation: Validation) -> dict[str, pd.DataFrame]:
    """Give the tables behind the section."""
    confusion = {samples: validation.confusion(samples) for samples in ("all", "accepted")}
    return {
        "performance": validation.summary(),
        "recall": validation.recall(),
        "confusion": pd.concat(confusion, names=["samples"]),
    }


def validation_context(validation: Validation, decline_rate: float) -> dict[str, Any]:
    """Gather what validation.html shows."""
    shown: tuple[str, ...] = _OF_ANY_CLASSES
    if validation.positive_class is not None:
        shown = (*_OF_TWO_CLASSES, *_OF_ANY_CLASSES[2:])
    figures = {}
    if validation.calibration().size:
        draw = partial(ProbabilityCalibrationDisplay.from_validation, validation)
        figures["calibration"] = render_figure([draw], _FIGURE_HEIGHT)
    rates = sorted({*validation.decline_curve().index, decline_rate})
    curve = validation.decline_curve(rates)
    if curve.dropna(subset="balanced_accuracy")["declined"].nunique() > 1:
        display = DeclineCurveDisplay(curve, decline_rate)
        figures["decline"] = render_figure([display.plot], _FIGURE_HEIGHT)
    return {
        **validation_tables(validation),
        "metrics": shown,
        "classes": validation.classes,
        "positive_class": validation.positive_class,
        "n_repeats": validation.n_repeats,
        "figures": figures,
    }


def _declining(summary: pd.DataFrame, metric: str) -> str:
    declined = summary.loc[("accepted", "declined"), "value"]
    rest = summary.loc[("accepted", metric), :]
    if declined == 0:
        return "No sample is declined."
    if declined == 1:
        return "Every sample is declined, so there is no separate figure for accepted samples."
    opening = f"Without seeing their labels, the model declines {percent(declined)} of the samples."
    if pd.isna(rest["value"]):
        return f"{opening} The rest are all of one class."
    return f"{opening} On the rest, its {metric.replace('_', ' ')} is {_with_interval(rest)}."


def _with_interval(row: pd.Series) -> str:
    ends = f"{percent(row['low'])} to {percent(row['high'])}"
    return f"{percent(row['value'])} (95% confidence interval {ends})"
