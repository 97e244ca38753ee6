"""Several detectors' verdicts, side by side."""

from collections.abc import Iterable

import pandas as pd

from ..detection import BootstrapOutlierProbability
from ._detectors import describe_detectors


def outlier_table(detectors: Iterable[BootstrapOutlierProbability]) -> pd.DataFrame:
    """Join the summaries of detectors that were fitted to the same samples.

    Parameters
    ----------
    detectors : iterable of BootstrapOutlierProbability
        Fitted.

    Returns
    -------
    DataFrame
        One row a sample, the most suspect first: `class` (if fitted with labels), `n_flags`,
        `flagged_by`, and each detector's summary under its name, as `bagplot_outlier` and so on.

    Examples
    --------
    >>> from skoutlierprob import BootstrapOutlierProbability, datasets, report
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> X[7] += 3
    >>> found = [
    ...     BootstrapOutlierProbability(name, random_state=0).fit(X, y)
    ...     for name in ("bagplot", "pca_grid")
    ... ]
    >>> report.outlier_table(found).loc[7, "flagged_by"]
    'bagplot pca_grid'
    """
    described = describe_detectors(detectors)
    if not described:
        raise ValueError("detectors must hold at least one fitted detector.")
    names = described[0].found.sample_names_
    if names.has_duplicates or not all(d.found.sample_names_.equals(names) for d in described):
        raise ValueError("All detectors must be fitted to the same, uniquely named samples.")
    summaries = {detector.key: detector.found.summary() for detector in described}
    first = summaries[described[0].key]
    parts = [
        summary.drop(columns="class", errors="ignore").add_prefix(f"{key}_")
        for key, summary in summaries.items()
    ]
    table = pd.concat([first.filter(["class"]), *parts], axis=1, sort=False)
    flags = table[[f"{key}_outlier" for key in summaries]].set_axis(list(summaries), axis=1)
    start = int("class" in first)
    table.insert(start, "n_flags", flags.sum(axis=1))
    table.insert(start + 1, "flagged_by", [" ".join(flags.columns[row]) for row in flags.values])
    mean = table[[f"{key}_outlier_probability" for key in summaries]].mean(axis=1)
    order = pd.concat([table["n_flags"], mean.rename("mean")], axis=1)
    return table.loc[order.sort_values(["n_flags", "mean"], ascending=False).index]
