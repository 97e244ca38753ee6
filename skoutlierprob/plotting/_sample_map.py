"""What the two maps of samples share: points by class, with outliers ringed and named."""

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


def class_names(found: BootstrapOutlierProbability) -> np.ndarray:
    classes = found.cohort_.classes
    return np.array(["Samples"]) if classes is None else classes


def mapped_samples(
    found: BootstrapOutlierProbability, resample: int | None
) -> tuple[np.ndarray, pd.DataFrame]:
    """The counts of the whole cohort or of one resample, and what a map shows of each sample."""
    check_is_fitted(found)
    labels = found.cohort_.labels
    if resample is None:
        counts, outlier = np.ones_like(labels), found.outlier_mask_
    elif check_count(resample, "resample", 0) < len(found.resample_counts_):
        counts, outlier = found.resample_counts_[resample], found.detections_[resample]
    else:
        raise ValueError(f"resample must be below {len(found.resample_counts_)}, not {resample}.")
    columns = {
        "class": pd.Categorical.from_codes(labels, class_names(found)),
        "outlier": outlier,
        "score": found.outlier_scores_,
        "drawn": counts > 0,
    }
    return counts, pd.DataFrame(columns, found.sample_names_.to_flat_index())


class SampleMap(Display):
    samples: pd.DataFrame

    def _draw_samples(self, columns: list[str], n_names: int, keys: Sequence[Any]) -> None:
        """Draw the samples over what the map already has, which `keys` explain."""
        ax, samples = self.ax_, self.samples.dropna(subset=columns)
        points, outlier = samples[columns].to_numpy(float), samples["outlier"].to_numpy()
        (x, y), drawn = points.T, samples["drawn"].to_numpy()
        size = float(np.clip(4000 / max(len(samples), 1), 8, 26))
        self.scatters_ = {}
        for position, name in enumerate(samples["class"].cat.categories):
            members, style = (samples["class"] == name).to_numpy(), class_style(position)
            self.scatters_[name] = ax.scatter(
                x[members & drawn],
                y[members & drawn],
                s=size,
                alpha=0.8,
                lw=0,
                label=shorten(name),
                **style,
            )
            ax.scatter(
                x[members & ~drawn], y[members & ~drawn], s=size, facecolor="none", lw=0.6, **style
            )
        self.outliers_ = ax.scatter(
            x[outlier], y[outlier], s=3 * size + 20, facecolor="none", edgecolor=BLACK, lw=0.8
        )
        self.outliers_.set_label(f"Flagged ({outlier.sum()})")
        handles = [*self.scatters_.values(), self.outliers_]
        if not drawn.all():
            handles.append(ax.scatter([], [], size, fc="none", ec=BLACK, lw=0.6, label="Not drawn"))
        self._legend([*handles, *keys])

        worst_first = np.argsort(-samples["score"].to_numpy(), kind="stable")
        rows = worst_first[outlier[worst_first]][:n_names]
        self.annotations_ = name_points(ax, points, rows, samples.index[rows])
