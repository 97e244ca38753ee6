"""The map of the samples, coloured by their class or by an annotation."""

from collections.abc import Sequence
from typing import Self

import pandas as pd
from matplotlib.axes import Axes

from ..design import rows_of, sample_map, typed_annotations
from ..detection import BootstrapOutlierProbability
from ._sample_points import SamplePoints, mapped_samples

# A longer legend would not fit beside the axes.
_MOST_CATEGORIES = 14


class SampleMapDisplay(SamplePoints):
    """Samples on the two main patterns of expression, coloured by class or by an annotation.

    Parameters
    ----------
    samples : DataFrame
        By sample name: `pc1`, `pc2`, the boolean `outlier`, and `score`, which decides whose names
        come first.
    colour_by : Series, default=None
        Each sample's class or annotation. Floats are cut into thirds.
    axis_shares : sequence of float, default=None
        The share of the variance along each axis.

    Attributes
    ----------
    scatters_ : dict of PathCollection
        The samples of each category.
    outliers_ : PathCollection
        The rings.
    annotations_ : list of Annotation
        The names.
    legend_, ax_, figure_ : Legend, Axes and Figure
        Where it was drawn.

    Examples
    --------
    >>> from skoutlierprob import BootstrapOutlierProbability, datasets, plotting
    >>> X, y, _ = datasets.make_expression_outliers(as_frame=True, random_state=0)
    >>> found = BootstrapOutlierProbability(random_state=0).fit(X, y)
    >>> list(plotting.SampleMapDisplay.from_detector(found, ["P1", "P2"] * 55).scatters_)
    ['P1', 'P2']
    """

    def __init__(
        self,
        samples: pd.DataFrame,
        colour_by: pd.Series | None = None,
        *,
        axis_shares: Sequence[float] | None = None,
    ) -> None:
        self.samples = samples
        self.colour_by = colour_by
        self.axis_shares = axis_shares

    @classmethod
    def from_detector(
        cls,
        found: BootstrapOutlierProbability,
        annotation: pd.Series | None = None,
        *,
        n_names: int = 15,
        ax: Axes | None = None,
    ) -> Self:
        """Plot the cohort of a fitted bootstrap, with rings on its flags.

        Parameters
        ----------
        found : BootstrapOutlierProbability
            Fitted. The map shows its values as they were given, with any offsets of batches.
        annotation : array-like of shape (n_samples,), default=None
            A column of the sample sheet to colour by, in place of the class.
        n_names : int, default=15
            How many outliers to name.
        ax : Axes, default=None
            Where to draw, by default on a new figure.

        Returns
        -------
        SampleMapDisplay
            The display, with its artists.
        """
        _, samples = mapped_samples(found, None)
        colour_by = samples["class"]
        if annotation is not None:
            sheet = rows_of(pd.Series(annotation).to_frame(), samples.index)
            typed = typed_annotations(sheet)
            colour_by = sheet.iloc[:, 0] if typed.empty else typed.iloc[:, 0]
        points, shares = sample_map(found.cohort_.values)
        samples[["pc1", "pc2"]] = points.to_numpy()
        return cls(samples, colour_by, axis_shares=shares.tolist()).plot(ax, n_names=n_names)

    def plot(self, ax: Axes | None = None, *, n_names: int = 15) -> Self:
        """Draw the map.

        Parameters
        ----------
        ax : Axes, default=None
            Where to draw, by default on a new figure.
        n_names : int, default=15
            How many outliers to name.

        Returns
        -------
        SampleMapDisplay
            The display, with its artists.
        """
        ax = self._start(ax)
        labels = ["Principal component 1", "Principal component 2"]
        if self.axis_shares is not None:
            shares = zip(labels, self.axis_shares, strict=True)
            labels = [f"{label} ({share:.0%})" for label, share in shares]
        ax.set(xlabel=labels[0], ylabel=labels[1])
        ax.margins(0.08)
        samples = self.samples.assign(drawn=True)
        samples["class"] = _categories(self.colour_by, samples.index)
        self._draw_samples(samples, ["pc1", "pc2"], n_names, [])
        return self


def _categories(values: pd.Series | None, samples: pd.Index) -> pd.Series:
    """A few categories that cover every sample."""
    if values is None:
        return pd.Series("Samples", samples, dtype="category")
    if pd.api.types.is_float_dtype(values) and values.nunique() > 3:
        values = _thirds(values)
    categories = values.astype("category")
    sizes = categories.value_counts()
    if len(sizes) > _MOST_CATEGORIES:
        categories = categories.cat.remove_categories(sizes.index[_MOST_CATEGORIES - 1 :].tolist())
    if categories.hasnans:
        rest = "(not given)" if len(sizes) <= _MOST_CATEGORIES else "(others)"
        categories = categories.cat.set_categories([*categories.cat.categories, rest]).fillna(rest)
    return categories


def _thirds(values: pd.Series) -> pd.Series:
    thirds = pd.qcut(values, 3, labels=False, duplicates="drop")
    ends = values.groupby(thirds.to_numpy()).agg(["min", "max"])
    names = {third: f"{low:g} to {high:g}" for third, low, high in ends.itertuples()}
    return thirds.map(names).astype(pd.CategoricalDtype(list(dict.fromkeys(names.values()))))
