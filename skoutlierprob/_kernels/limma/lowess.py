"""Robust locally weighted regression (Cleveland 1979), with the defaults of R's `lowess`."""

import numpy as np

from ..compiled import compiled

_ROBUST_PASSES = 3
_SPACING = 0.01
_ROUNDING = 1e-12


def lowess(x: np.ndarray, y: np.ndarray, span: float) -> tuple[np.ndarray, np.ndarray]:
    """The corners of the smooth through two or more points, ready for `np.interp`."""
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    # Points that only rounding tells apart are ties, or it would decide who is in a window.
    distinct = np.diff(x, prepend=-np.inf) > _ROUNDING * np.abs(x).max()
    x = x[distinct][np.cumsum(distinct) - 1]
    anchors = _anchors(x)
    # Each window holds an anchor's nearest neighbours; it slides on once its far end is nearer.
    size = max(2, int(span * len(x) + 1e-7))
    starts = np.searchsorted((x[:-size] + x[size:]) / 2, x[anchors])
    radii = np.maximum(x[anchors] - x[starts], x[starts + size - 1] - x[anchors])
    stops = np.searchsorted(x, x[starts + size - 1], side="right")

    smooth, robustness = np.empty(len(anchors)), np.ones(len(x))
    for _ in range(1 + _ROBUST_PASSES):
        _fit_lines(x, y, robustness, anchors, starts, stops, radii, smooth)
        residuals = np.abs(y - np.interp(x, x[anchors], smooth))
        cutoff = 6 * np.median(residuals)
        if cutoff <= max(1e-7 * residuals.mean(), _ROUNDING * np.abs(y).max()):
            break  # Most points are fitted exactly.
        robustness = np.square(1 - np.square(residuals / cutoff)) * (residuals <= 0.999 * cutoff)
        robustness[residuals <= 0.001 * cutoff] = 1
    return x[anchors], smooth


def _anchors(x: np.ndarray) -> np.ndarray:
    """Where lines are fitted: at most a hundredth of the range apart, if the points allow."""
    reach = _SPACING * (x[-1] - x[0])
    anchors = [0]
    while (here := x[anchors[-1]]) < x[-1]:
        past_ties, past_reach = x.searchsorted((here, here + reach), side="right")
        anchors.append(max(past_ties, past_reach - 1))
    return np.array(anchors)


@compiled
def _fit_lines(
    x: np.ndarray,
    y: np.ndarray,
    robustness: np.ndarray,
    anchors: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    radii: np.ndarray,
    smooth: np.ndarray,
) -> None:
    for a in range(len(anchors)):
        centre = x[anchors[a]]
        scale = 1 / radii[a] if radii[a] > 0 else 0.0
        total = sx = sy = sxx = sxy = 0.0
        for i in range(np.uint64(starts[a]), np.uint64(stops[a])):
            offset = x[i] - centre
            distance = abs(offset) * scale
            if distance <= 0.999:
                closeness = 1 - distance * distance * distance if distance > 0.001 else 1.0
                weight = closeness * closeness * closeness * robustness[i]
                total += weight
                sx += weight * offset
                sy += weight * y[i]
                sxx += weight * offset * offset
                sxy += weight * offset * y[i]
        if total == 0:  # R takes the anchor's own value, which among ties is a matter of order.
            for i in range(np.uint64(starts[a]), np.uint64(stops[a])):
                total += x[i] == centre
                sy += y[i] * (x[i] == centre)
        smooth[a] = sy / total
        spread, least = sxx - sx * sx / total, 0.001 * (x[-1] - x[0])
        if spread > total * least * least:  # Otherwise a slope is mere noise.
            smooth[a] -= sx / total * (sxy - sx * sy / total) / spread
