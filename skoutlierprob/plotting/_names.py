"""Writing users' names into figures: literally, briefly, and not on top of each other."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from ._style import GREY

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}

_LONGEST = 32
_FONT_SIZE = 8
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_GAPS = (6, 14, 24, 36, 50)


def shorten(name: Any) -> str:
    """One line that keeps both ends of a long name, since either may be what tells it apart."""
    text = "".join(char if char.isprintable() else " " for char in str(name))
    half = _LONGEST // 2
    return text if len(text) <= _LONGEST else f"{text[: half - 1]}…{text[-half:]}"


def name_points(
    ax: Axes, points: np.ndarray, rows: np.ndarray, names: Iterable[Any]
) -> list[Annotation]:
    """Name `points[rows]`, each where it hides least. A name that finds no room is left out."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    figure.draw_without_rendering()  # Settles the layout, and with it where there is room.
    to_points = 72 / figure.dpi
    spots = ax.transData.transform(points) * to_points
    frame = Bbox(ax.bbox.get_points() * to_points)
    taken = [Bbox([spot - 4, spot + 4]) for spot in spots[rows]]
    annotations = []
    for row, name in zip(rows, map(shorten, names), strict=True):
        half = np.array([0.32 * len(name), 0.6]) * _FONT_SIZE
        places = []
        for gap in _GAPS:
            for offset in _DIRECTIONS * (half + gap):
                box = Bbox([spots[row] + offset - half, spots[row] + offset + half])
                if frame.count_contains(box.corners()) == 4 and not box.count_overlaps(taken):
                    places.append((gap + 10 * box.padded(3).count_contains(spots), offset, box))
        if not places:
            continue
        _, offset, box = min(places, key=lambda place: place[0])
        taken.append(box)
        annotation = ax.annotate(
            name,
            points[row],
            offset,
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=_FONT_SIZE,
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5},
            arrowprops={"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 0},
            in_layout=False,
            **LITERAL,
        )
        annotations.append(annotation)
    return annotations
