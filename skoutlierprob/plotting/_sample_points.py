"""What the maps of samples share: points by class, with outliers ringed and named."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from .._validation import check_count
from ..detection import BootstrapOutlierProbability
from ._display import Display
from ._names import name_points, shorten
from ._style import BLACK, class_style

# Markers share this much area, in square points, within limits that keep each one visible.
_MARKER_AREA = 4000
_MARKER_SIZES = (8, 26)


def class_names(found: BootstrapOutlierProbability) -> np.ndarray:
    """The classes of a cohort, or a stand-in if it has no labels."""
    classes = found.cohort_.classes
    return np.array(["Samples"]) if classes is None else classes


def mapped_samples(
    found: BootstrapOutlierProbability, resample: int | None
) -> tuple[np.ndarray, pd.DataFrame]:
    """The counts of the whole cohort or of one resample, and what a map shows of each sample."""
    check_is_fitted(found)
    labels = found.cohort_.labels
    if resample is None:
        counts = np.ones_like(labels)
        outlier = found.outlier_mask_
    elif check_count(resample, "resample", 0) < len(found.resample_counts_):
        counts = found.resample_counts_[resample]
        outlier = found.detections_[resample]
    else:
        raise ValueError(f"resample must be below {len(found.resample_counts_)}, not {resample}.")
    columns = {
        "class": pd.Categorical.from_codes(labels, class_names(found)),
        "outlier": outlier,
        "score": found.outlier_scores_,
        "drawn": counts > 0,
    }
    return counts, pd.DataFrame(columns, found.sample_names_.to_flat_index())


class SamplePoints(Display):
    """A Display that draws each sample as a point."""

    def _draw_samples(
        self, samples: pd.DataFrame, columns: list[str], n_names: int, keys: Sequence[Any]
    ) -> None:
        """Draw the samples over what the map already has, which `keys` explain."""
        ax = self.ax_
        samples = samples.dropna(subset=columns)
        points = samples[columns].to_numpy(float)
        outlier = samples["outlier"].to_numpy()
        drawn = samples["drawn"].to_numpy()
        size = float(np.clip(_MARKER_AREA / max(len(samples), 1), *_MARKER_SIZES))

        self.scatters_ = {}
        for position, name in enumerate(samples["class"].cat.categories):
            members = (samples["class"] == name).to_numpy()
            style = {"s": size, **class_style(position)}
            filled = points[members & drawn].T
            hollow = points[members & ~drawn].T
            self.scatters_[name] = ax.scatter(
                *filled, alpha=0.8, lw=0, label=shorten(name), **style
            )
            ax.scatter(*hollow, facecolor="none", lw=0.6, **style)
        x, y = points[outlier].T
        self.outliers_ = ax.scatter(x, y, 3 * size + 20, facecolor="none", edgecolor=BLACK, lw=0.8)
        self.outliers_.set_label(f"Flagged ({outlier.sum()})")
        handles = [*self.scatters_.values(), self.outliers_]
        if not drawn.all():
            handles.append(ax.scatter([], [], size, fc="none", ec=BLACK, lw=0.6, label="Not drawn"))
        self._legend([*handles, *keys])

        worst_first = np.argsort(-samples["score"].to_numpy(), kind="stable")
        rows = worst_first[outlier[worst_first]][:n_names]
        self.annotations_ = name_points(ax, points, rows, samples.index[rows])
