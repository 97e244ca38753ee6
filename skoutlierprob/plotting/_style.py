"""How classes, strategies and measures look and are named. Colour is never the only cue."""

from typing import Any

# The colour-blind safe palette of Okabe and Ito, without its yellow, which is faint on white.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, BLACK, GREY = "#E69F00", "#56B4E9", "#222222", "#808080"

STRATEGY_NAMES = {
    "A": "All samples",
    "B": "Known outliers removed",
    "C": "Outliers removed everywhere",
    "D": "Outliers removed from training",
    "E": "As D, and odd test samples declined",
}
METRIC_NAMES = {
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "roc_auc": "Area under the ROC curve",
    "brier": "Brier score",
    "rmse": "Root mean squared error",
    "mae": "Mean absolute error",
}
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.9, "linestyle": ":", "zorder": 1}

# Later markers are smaller, so that lines which coincide all stay visible.
_STRATEGY_LINES = {
    "A": (BLACK, "-", "o", 5),
    "B": (GREEN, ":", "D", 4),
    "C": (ORANGE, "--", "^", 4),
    "D": (BLUE, "-.", "s", 2.5),
    "E": (PURPLE, (0, (1, 1)), "v", 3),
}
_CLASS_COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK)
_CLASS_MARKERS = "os^DvPX<"


def strategy_style(strategy: str) -> dict[str, Any]:
    colour, dashes, marker, size = _STRATEGY_LINES[strategy]
    label = f"{strategy}: {STRATEGY_NAMES[strategy]}"
    return {"color": colour, "ls": dashes, "marker": marker, "ms": size, "label": label}


def class_style(position: int) -> dict[str, Any]:
    return {
        "color": _CLASS_COLOURS[position % len(_CLASS_COLOURS)],
        "marker": _CLASS_MARKERS[position % len(_CLASS_MARKERS)],
    }
