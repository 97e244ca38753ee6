"""The bag of a bagplot (Rousseeuw, Ruts and Tukey 1999), and how far points lie beyond it."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from .depth_regions import DepthRegions
from .halfspace_depth import TOLERANCE, sweep

# Towards some points a tiny class's bag has no extent at all. They get this finite ratio, since
# one infinity would swamp a sample's mean over all resamples.
_RATIO_WITHOUT_EXTENT = 20.0
_NO_EXTENT = 1e-7
_DEPTHS_A_SWEEP = 48


class Bag(NamedTuple):
    """A bag: along each ray from the centre, `share` of the way from one region to the next."""

    centre: np.ndarray
    unit: float
    inner: np.ndarray
    outer: np.ndarray
    """Depth regions as `DepthRegions` gives them, around the centre and in units of `unit`."""
    share: float

    def ratio(self, points: np.ndarray) -> np.ndarray:
        """Each point's distance from the centre, over the bag's radius in its direction."""
        rays = (points - self.centre) / self.unit
        lengths = np.hypot(rays[:, 0], rays[:, 1])
        with np.errstate(divide="ignore", invalid="ignore"):
            reach = self._reach(rays)
            ratios = np.where(reach * lengths > _NO_EXTENT, 1 / reach, _RATIO_WITHOUT_EXTENT)
        ratios[lengths <= _NO_EXTENT] = 0.0
        return ratios

    def outline(self, factor: float = 1.0) -> np.ndarray:
        """Points around the bag inflated by `factor`, counter-clockwise."""
        corners = np.vstack([self.inner[:, :2], self.outer[:, :2]])
        angles = np.union1d(
            np.arctan2(corners[:, 1], corners[:, 0]), np.linspace(-np.pi, np.pi, 180)
        )
        rays = np.column_stack([np.cos(angles), np.sin(angles)])
        with np.errstate(divide="ignore"):
            return self.centre + rays * (factor * self.unit * self._reach(rays))[:, None]

    def _reach(self, rays: np.ndarray) -> np.ndarray:
        inner, outer = (
            1 / ((region[:, 2:4] / region[:, 4:]) @ rays.T).max(axis=0)
            for region in (self.inner, self.outer)
        )
        return inner + self.share * (outer - inner)


def fit_bag(points: np.ndarray, weights: np.ndarray) -> Bag | None:
    """The bag of weighted points, or None if over half of the weight lies on one spot."""
    total = int(weights.sum())
    copies = np.repeat(points, weights, axis=0)
    middle = np.sort(copies, axis=0)[total // 2]
    unit = float(np.sort(np.abs(copies - middle).sum(axis=1))[total // 2])
    if unit <= TOLERANCE * np.abs(points).max():
        return None
    points = (points - middle) / unit
    depths = sweep(points, weights).depths

    # at_least[k] is the weight of the points of depth k or more.
    at_least = np.append(np.bincount(depths, weights)[::-1].cumsum()[::-1], 0)
    k = int(np.argmax(at_least <= total // 2))
    # Some place always has a third of the weight as its depth (the centrepoint theorem).
    reached = max(int(depths.max()), -(-total // 3))
    trials = _trial_depths(reached, min((total + int(weights.max())) // 2 + 1, total))
    regions = DepthRegions(points, weights, np.array([k - 1, k, *trials]))
    outer = regions.region(k - 1)
    # On a line the bag is a boxplot's box, which ends on data points.
    if (depths == k).any() and not regions.are_collinear:
        inner = regions.region(k)
        share = (total / 2 - at_least[k]) / (at_least[k - 1] - at_least[k])
    else:
        inner, share = outer, 1.0
    centre = _centroid(_deepest_region(regions, trials)[:, :2])
    return Bag(middle + unit * centre, unit, _around(inner, centre), _around(outer, centre), share)


def _trial_depths(reached: int, limit: int) -> list[int]:
    """Depths for one sweep to try, from one that is reached: each one, if they are few."""
    return [*range(reached, limit, 1 + (limit - reached) // _DEPTHS_A_SWEEP), limit]


def _deepest_region(regions: DepthRegions, trials: list[int]) -> np.ndarray:
    limit = int(regions.weights.sum())
    while True:
        n_reached = bisect_left(trials, True, 1, key=lambda depth: not len(regions.region(depth)))
        reached = trials[n_reached - 1]
        limit = trials[n_reached] - 1 if n_reached < len(trials) else limit
        if reached == limit:
            return regions.region(reached)
        trials = _trial_depths(reached, limit)
        regions = DepthRegions(regions.points, regions.weights, np.array(trials))


def _centroid(corners: np.ndarray) -> np.ndarray:
    spokes = corners[1:] - corners[0]
    areas = spokes[:-1, 0] * spokes[1:, 1] - spokes[:-1, 1] * spokes[1:, 0]
    if areas.sum() <= _NO_EXTENT * np.abs(spokes).max(initial=1.0):  # A segment or a point.
        return (corners.min(axis=0) + corners.max(axis=0)) / 2
    return corners[0] + areas @ (spokes[:-1] + spokes[1:]) / (3 * areas.sum())


def _around(region: np.ndarray, centre: np.ndarray) -> np.ndarray:
    moved = region.copy()
    moved[:, :2] -= centre
    moved[:, 4] = np.maximum(region[:, 4] - region[:, 2:4] @ centre, TOLERANCE)
    return moved
