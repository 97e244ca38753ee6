"""The report, as an object and as a file."""

from collections.abc import Iterable
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..detection import BootstrapOutlierProbability
from ..evaluation import StrategyComparison
from . import _figures, _wording
from ._detectors import describe_detectors
from ._methods import describe_methods
from ._page import render_page
from ._tables import result_tables, shifted_strategy


class Report:
    """A comparison as one HTML page that needs no network. A notebook shows it in a frame.

    Parameters
    ----------
    comparison : StrategyComparison
        From `compare_strategies`, with strategy A.
    detectors : iterable of BootstrapOutlierProbability, default=()
        Further detectors, fitted to the same samples. Their flags are shown beside those of the
        comparison's own detector, and remove nothing.
    classifier : str, default=None
    n_genes : int, default=None
        The model of the headline. Choose it before seeing any result. By default it is the first
        classifier, with the gene count nearest 50.
    title : str, default="Outliers and classifier performance"
        The page's heading.
    preparation : iterable of str, default=()
        Sentences on how the data were prepared and grouped, for the methods paragraph.
    notes : iterable of str, default=()
        Anything else that a reader should know, such as warnings.
    threshold_path : bool, default=True
        Whether to refit the headline model at other outlier thresholds.
    n_jobs : int, default=None
        Number of joblib workers for those fits.
    verbose : bool, default=False
        Whether they show a progress bar.

    Attributes
    ----------
    html : str
        The page.
    tables : dict of str to DataFrame
        The full tables behind it.
    findings : list of str
        The opening sentences on performance.

    Examples
    --------
    >>> from skoutlierprob import compare_strategies, datasets, report
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> result = compare_strategies(X, y, classifiers="svm", n_genes=50, cv=3, random_state=0)
    >>> page = report.Report(result, title="Pilot", threshold_path=False)
    >>> "<h1>Pilot</h1>" in page.html, len(page.tables["outliers"])
    (True, 110)
    """

    def __init__(
        self,
        comparison: StrategyComparison,
        detectors: Iterable[BootstrapOutlierProbability] = (),
        *,
        classifier: str | None = None,
        n_genes: int | None = None,
        title: str = "Outliers and classifier performance",
        preparation: Iterable[str] = (),
        notes: Iterable[str] = (),
        threshold_path: bool = True,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        if "A" not in comparison.strategies:
            raise ValueError("A report sets every strategy against A, which was not run.")
        classifier, n_genes = comparison.reference_model(classifier, n_genes)
        removes = comparison.detector is not None
        described = describe_detectors([*filter(None, [comparison.detector]), *detectors])
        tables = self.tables = result_tables(comparison, described, classifier, n_genes)
        if threshold_path and removes and "confusion_counts" in tables:
            tables["threshold_path"] = comparison.threshold_path(
                classifier=classifier, n_genes=n_genes, n_jobs=n_jobs, verbose=verbose
            )
        headline: dict[str, pd.DataFrame] = {
            name: tables[name].xs((classifier, n_genes), level=["classifier", "n_genes"])
            for name in ("performance_summary", "performance_differences", "gain_sources")
            if name in tables
        }
        self.findings = _findings(comparison, headline)
        shifted = shifted_strategy(comparison)
        self.html = render_page(
            "report.html",
            title=title,
            comparison=comparison,
            classifier=classifier,
            n_genes=n_genes,
            detectors=described,
            remover=described[0] if removes else None,
            suspects=tables["outliers"].query("n_flags > 0") if described else pd.DataFrame(),
            tables=tables,
            headline=headline,
            findings=self.findings,
            shifted=shifted,
            figures=_figures.detector_figures(described)
            | _figures.model_figures(comparison, classifier, n_genes, tables)
            | _figures.gene_figures(tables, shifted),
            methods=describe_methods(comparison, described),
            preparation=_sentences(preparation),
            notes=_sentences(notes),
        )

    def _repr_html_(self) -> str:
        # A frame keeps the page's style and the notebook's apart.
        return (
            '<iframe title="Report" sandbox style="width:100%;height:50em;border:0" '
            f'srcdoc="{escape(self.html)}"></iframe>'
        )


def write_report(
    comparison: StrategyComparison,
    path: str | PathLike[str],
    detectors: Iterable[BootstrapOutlierProbability] = (),
    **options: Any,
) -> Report:
    """Write a comparison as one self-contained HTML file.

    Parameters
    ----------
    comparison : StrategyComparison
        From `compare_strategies`, with strategy A.
    path : str or path-like
        The file, which is replaced if it exists.
    detectors : iterable of BootstrapOutlierProbability, default=()
        Further detectors, fitted to the same samples.
    **options
        The keyword options of `Report`.

    Returns
    -------
    Report

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from skoutlierprob import compare_strategies, datasets, report
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> result = compare_strategies(X, y, classifiers="svm", n_genes=50, cv=3, random_state=0)
    >>> with TemporaryDirectory() as folder:
    ...     page = report.write_report(result, f"{folder}/report.html", notes=["Simulated data."])
    >>> page.findings[0].startswith("With all samples (A)")
    True
    """
    report = Report(comparison, detectors, **options)
    Path(path).expanduser().write_text(report.html, encoding="utf-8")
    return report


def _sentences(texts: Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _findings(comparison: StrategyComparison, headline: dict[str, pd.DataFrame]) -> list[str]:
    accuracy = headline["performance_summary"].xs("accuracy", level="metric")
    findings = [_wording.baseline(accuracy.loc["A"])]
    if "D" in comparison.strategies:
        difference = headline["performance_differences"].loc[("D", "accuracy"), :]
        findings.append(_wording.removal_verdict(difference, comparison.removal_frequency().any()))
    if "C" in comparison.strategies and comparison.detector is not None:
        n_removed = comparison.detector.outlier_mask_.sum()
        findings.append(
            _wording.optimistic_end(accuracy["mean"]["C"], accuracy["mean"]["A"], n_removed)
        )
    return findings
