"""One detector's verdict, with the others' opinions beside it."""

from collections.abc import Iterable

import pandas as pd

from ..detection import BootstrapOutlierProbability
from ._detectors import describe_detectors

_VERDICT = ["class", "outlier", "kind", "outlier_probability", "score", "conflicting_class"]


def outlier_table(detectors: Iterable[BootstrapOutlierProbability]) -> pd.DataFrame:
    """Join the summaries of detectors that were fitted to the same samples.

    Parameters
    ----------
    detectors : iterable of BootstrapOutlierProbability
        Fitted. The first gives the verdict, and the others second opinions.

    Returns
    -------
    DataFrame
        One row a sample, the most suspect first. `class` (if fitted with labels) is followed by the
        verdict: `outlier`, `kind`, `outlier_probability`, `score`, and the `conflicting_class` of a
        label in doubt. `n_flags` and `flagged_by` cover all detectors, whose summaries follow under
        their names, as `bagplot_outlier` and so on.

    Examples
    --------
    >>> from skoutlierprob import BootstrapOutlierProbability, datasets, report
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> X[7] += 3
    >>> found = [
    ...     BootstrapOutlierProbability(name, random_state=0).fit(X, y)
    ...     for name in ("bagplot", "pca_grid")
    ... ]
    >>> report.outlier_table(found).loc[7, ["kind", "flagged_by"]].tolist()
    ['unlike_class', 'bagplot pca_grid']
    """
    described = describe_detectors(detectors)
    if not described:
        raise ValueError("detectors must hold at least one fitted detector.")
    names = described[0].found.sample_names_
    is_same = [detector.found.sample_names_.equals(names) for detector in described]
    if names.has_duplicates or not all(is_same):
        raise ValueError("All detectors must be fitted to the same, uniquely named samples.")
    summaries = {detector.key: detector.found.summary() for detector in described}

    verdict = summaries[described[0].key].filter(_VERDICT)
    rivals = verdict.get("conflicting_class", verdict["kind"])
    verdict["conflicting_class"] = rivals.where(verdict["kind"] == "label_conflict", None)
    verdict = verdict.sort_values("outlier", ascending=False, kind="stable")

    flags = pd.DataFrame({key: summary["outlier"] for key, summary in summaries.items()})
    flags = flags.loc[verdict.index]
    verdict["n_flags"] = flags.sum(axis=1)
    verdict["flagged_by"] = [" ".join(flags.columns[row]) for row in flags.to_numpy()]
    opinions = [
        summary.drop(columns="class", errors="ignore").add_prefix(f"{key}_")
        for key, summary in summaries.items()
    ]
    return pd.concat([verdict, *opinions], axis=1, sort=False)
