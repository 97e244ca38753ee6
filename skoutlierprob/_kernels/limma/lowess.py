"""Robust locally weighted regression (Cleveland 1979), with the defaults of R's `lowess`.

At an anchor, a line is fitted to the nearest `span` of the points, with weights (1 - u³)³, where
u is a point's distance as a share of the farthest one's. The fit is then repeated with each weight
multiplied by (1 - r²)², where r is the point's residual over six times the median absolute
residual. Between anchors the smooth is interpolated.
"""

import numpy as np

from ..compiled import compiled

# The constants are those that make the result equal R's.
_ROBUST_PASSES = 3
_MEDIANS_TO_CUTOFF = 6
# The largest distance between anchors, as a share of the range.
_SPACING = 0.01
# A u or an r below the first counts as 0, and above the second as 1.
_NEARLY_ZERO = 0.001
_NEARLY_ONE = 0.999
# A median residual this small beside the mean one means that most points are fitted exactly.
_EXACT_FIT = 1e-7
# Relative differences this small come from rounding.
_ROUNDING = 1e-12


def lowess(x: np.ndarray, y: np.ndarray, span: float) -> tuple[np.ndarray, np.ndarray]:
    """The corners of the smooth through two or more points, ready for `np.interp`."""
    order = np.argsort(x, kind="stable")
    x = x[order]
    y = y[order]
    # Points that only rounding tells apart are ties, or it would decide who is in a window.
    distinct = np.diff(x, prepend=-np.inf) > _ROUNDING * np.abs(x).max()
    x = x[distinct][np.cumsum(distinct) - 1]
    anchors = _anchors(x)
    # Each window holds an anchor's nearest neighbours; it slides on once its far end is nearer.
    size = max(2, int(span * len(x) + 1e-7))  # A whole product must not round down.
    starts = np.searchsorted((x[:-size] + x[size:]) / 2, x[anchors])
    radii = np.maximum(x[anchors] - x[starts], x[starts + size - 1] - x[anchors])
    stops = np.searchsorted(x, x[starts + size - 1], side="right")

    smooth = np.empty(len(anchors))
    robustness = np.ones(len(x))
    for _ in range(1 + _ROBUST_PASSES):
        _fit_lines(x, y, robustness, anchors, starts, stops, radii, smooth)
        residuals = np.abs(y - np.interp(x, x[anchors], smooth))
        cutoff = _MEDIANS_TO_CUTOFF * np.median(residuals)
        if cutoff <= max(_EXACT_FIT * residuals.mean(), _ROUNDING * np.abs(y).max()):
            break
        robustness = np.square(1 - np.square(residuals / cutoff))
        robustness[residuals > _NEARLY_ONE * cutoff] = 0
        robustness[residuals <= _NEARLY_ZERO * cutoff] = 1
    return x[anchors], smooth


def _anchors(x: np.ndarray) -> np.ndarray:
    """Where lines are fitted: at most a hundredth of the range apart, if the points allow."""
    reach = _SPACING * (x[-1] - x[0])
    anchors = [0]
    while x[anchors[-1]] < x[-1]:
        here = x[anchors[-1]]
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
    """Write each anchor's fitted value. `sx`, `sxy` and so on are weighted sums of products."""
    for a in range(len(anchors)):
        centre = x[anchors[a]]
        scale = 1 / radii[a] if radii[a] > 0 else 0.0
        total = sx = sy = sxx = sxy = 0.0
        for i in range(np.uint64(starts[a]), np.uint64(stops[a])):
            offset = x[i] - centre
            distance = abs(offset) * scale
            if distance <= _NEARLY_ONE:
                closeness = 1 - distance * distance * distance if distance > _NEARLY_ZERO else 1.0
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
        spread = sxx - sx * sx / total
        least = _NEARLY_ZERO * (x[-1] - x[0])
        if spread > total * least * least:  # Otherwise a slope is mere noise.
            smooth[a] -= sx / total * (sxy - sx * sy / total) / spread
