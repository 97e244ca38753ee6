"""How classes, strategies and measures look and are named. Colour is never the only cue."""

from typing import Any

from .._kernels.statistics.metrics import METRICS

# The colour-blind safe palette of Okabe and Ito, without its yellow, which is faint on white.
BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
ORANGE = "#E69F00"
SKY = "#56B4E9"
BLACK = "#222222"
GREY = "#808080"

STRATEGY_NAMES = {
    "A": "All samples",
    "B": "Known outliers removed",
    "C": "Outliers removed everywhere",
    "D": "Outliers removed from training",
    "E": "As D, and odd test samples declined",
}
# Balanced accuracy leads, since conclusions rest on it.
METRIC_NAMES = {
    name: METRICS[name].title[0].upper() + METRICS[name].title[1:]
    for name in ("balanced_accuracy", *METRICS)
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
    """The colour, dashes, marker and label of a strategy's line."""
    colour, dashes, marker, size = _STRATEGY_LINES[strategy]
    label = f"{strategy}: {STRATEGY_NAMES[strategy]}"
    return {"color": colour, "ls": dashes, "marker": marker, "ms": size, "label": label}


def class_style(position: int) -> dict[str, Any]:
    """The colour and the marker of a class. Their pairs repeat only after 56 classes."""
    return {
        "color": _CLASS_COLOURS[position % len(_CLASS_COLOURS)],
        "marker": _CLASS_MARKERS[position % len(_CLASS_MARKERS)],
    }
