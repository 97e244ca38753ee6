"""Writing users' names into figures: literally, briefly, and not on top of each other."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from ._style import GREY

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}

_LONGEST = 32
_FONT_SIZE = 8
# Half the width of an average character and half the height of a line, in font sizes.
_HALF_CHARACTER = 0.32
_HALF_LINE = 0.6
# A name is tried in these directions from its point, at these distances in points.
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_GAPS = (6, 14, 24, 36, 50)
# Hiding one sample counts as much as this many points of distance.
_COST_OF_HIDING = 10


class _Place(NamedTuple):
    cost: float
    offset: np.ndarray
    box: Bbox


def shorten(name: Any) -> str:
    """One line that keeps both ends of a long name, since either may be what tells it apart."""
    text = "".join(char if char.isprintable() else " " for char in str(name))
    half = _LONGEST // 2
    return text if len(text) <= _LONGEST else f"{text[: half - 1]}…{text[-half:]}"


def name_points(
    ax: Axes, points: np.ndarray, rows: np.ndarray, names: Iterable[Any]
) -> list[Annotation]:
    """Name `points[rows]`, each where it hides least. A name that finds no room is left out."""
    if not len(rows):
        return []
    figure = ax.get_figure(root=True)
    assert figure is not None
    figure.draw_without_rendering()  # Settles the layout, and with it where there is room.
    to_points = 72 / figure.dpi
    spots = ax.transData.transform(points) * to_points
    frame = Bbox(ax.bbox.get_points() * to_points)
    taken = [Bbox([spot - 4, spot + 4]) for spot in spots[rows]]
    annotations = []
    for row, name in zip(rows, map(shorten, names), strict=True):
        place = _best_place(name, spots[row], spots, frame, taken)
        if place is None:
            continue
        taken.append(place.box)
        annotation = ax.annotate(
            name,
            points[row],
            place.offset.tolist(),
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


def _best_place(
    name: str, spot: np.ndarray, spots: np.ndarray, frame: Bbox, taken: list[Bbox]
) -> _Place | None:
    """The free place within the frame that is nearest to the spot and hides the fewest others."""
    half = np.array([_HALF_CHARACTER * len(name), _HALF_LINE]) * _FONT_SIZE
    places = []
    for gap in _GAPS:
        for offset in _DIRECTIONS * (half + gap):
            box = Bbox([spot + offset - half, spot + offset + half])
            if frame.count_contains(box.corners()) == 4 and not box.count_overlaps(taken):
                n_hidden = box.padded(3).count_contains(spots)
                places.append(_Place(gap + _COST_OF_HIDING * n_hidden, offset, box))
    return min(places, key=lambda place: place.cost, default=None)
