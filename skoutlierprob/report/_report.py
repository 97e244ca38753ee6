"""The report of a comparison, as an object and as a file."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .._phrases import counted
from ..detection import BootstrapOutlierProbability
from ..evaluation import StrategyComparison
from ._figures import model_figures, sample_figures
from ._methods import describe_methods
from ._model_evidence import ModelEvidence
from ._page import render_page
from ._performance_sentences import optimistic_end, performance_sentences
from ._sample_evidence import SampleEvidence
from ._sample_report import SampleReport
from ._tables import MODEL_TABLES, make_tables


class Report(SampleReport):
    """A comparison as one HTML page that needs no network. A notebook shows it in a frame.

    Parameters
    ----------
    comparison : StrategyComparison
        From `compare_strategies`, with strategy A. Its detector gives the verdict on the samples,
        and its batches are checked against the class.
    detectors : iterable of BootstrapOutlierProbability, default=()
        Further detectors, fitted to the same samples. They give second opinions, and remove
        nothing.
    annotations : DataFrame, default=None
        The sample sheet, by sample name. It is checked against the class and the expression.
    gene_symbols : Series, default=None
        Symbols by gene, to show in place of ids.
    samples : SampleReport, default=None
        The samples' part, in place of the last three arguments. It may cover more samples than
        the comparison does, such as those of a class that is too small to be learned.
    classifier : str, default=None
        The classifier of the headline, by default the first. Choose it before seeing any result.
    n_genes : int, default=None
        Its gene count, by default the one nearest 50.
    title : str, default="Outliers and classifier performance"
        The page's heading.
    preparation : iterable of str, default=()
        Sentences on how the data were prepared and grouped, for the methods paragraph.
    notes : iterable of str, default=()
        Anything else that a reader should know, such as warnings.
    threshold_path : bool, default=True
        Whether to refit the headline model at other outlier thresholds.
    n_jobs : int, default=None
        Number of joblib workers for those fits, and for the fits with batches left out.
    verbose : bool, default=False
        Whether they show a progress bar.

    Attributes
    ----------
    html : str
        The page.
    tables : dict of str to DataFrame
        The full tables behind it.
    confounding : list of str
        Sentences on the technical annotations that go with the class. They open the page.
    sample_findings : list of str
        The opening's sentences on the samples.
    model_name : str
        The headline model in words.
    performance : list of str
        The opening's sentences on the headline model.
    findings : list of str
        `confounding` and then `performance`, which must not be quoted without it.

    See Also
    --------
    SampleReport : The samples' part alone.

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
        annotations: pd.DataFrame | None = None,
        gene_symbols: pd.Series | None = None,
        samples: SampleReport | None = None,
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
        evidence = _sample_evidence(comparison, list(detectors), annotations, gene_symbols, samples)
        self._describe(evidence, title, preparation, notes)

        model = ModelEvidence(
            comparison, evidence, classifier, n_genes, threshold_path, n_jobs, verbose
        )
        self.tables.update(make_tables(MODEL_TABLES, model))
        self.performance = performance_sentences(model)
        self.findings = [*self.confounding, *self.performance]
        methods = describe_methods(evidence.detectors, comparison)
        self.model_name = f"{methods['classifiers'][classifier]}, {counted(n_genes, 'gene')}"
        self.html = render_page(
            "report.html",
            model=model,
            comparison=comparison,
            performance=self.performance,
            optimistic_end=optimistic_end,
            figures=sample_figures(evidence) | model_figures(model, self.tables),
            methods=methods,
            model_name=self.model_name,
            **self._context,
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
        Further detectors, fitted to the same samples, for second opinions.
    **options : dict
        The keyword options of `Report`.

    Returns
    -------
    Report
        The report that was written.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from skoutlierprob import compare_strategies, datasets, report
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> result = compare_strategies(X, y, classifiers="svm", n_genes=50, cv=3, random_state=0)
    >>> with TemporaryDirectory() as folder:
    ...     page = report.write_report(result, f"{folder}/report.html", notes=["Simulated data."])
    >>> "balanced accuracy" in page.findings[0]
    True
    """
    report = Report(comparison, detectors, **options)
    Path(path).expanduser().write_text(report.html, encoding="utf-8")
    return report


def _sample_evidence(
    comparison: StrategyComparison,
    detectors: list[BootstrapOutlierProbability],
    annotations: pd.DataFrame | None,
    gene_symbols: pd.Series | None,
    samples: SampleReport | None,
) -> SampleEvidence:
    if samples is not None:
        if detectors or annotations is not None or gene_symbols is not None:
            raise ValueError("samples replaces detectors, annotations and gene_symbols.")
        if not comparison.y.index.isin(samples._evidence.names).all():
            raise ValueError("samples must cover all the samples of the comparison.")
        return samples._evidence
    if comparison.detector is not None:
        detectors = [comparison.detector, *detectors]
    names = comparison.y.index
    if detectors and not detectors[0].summary().index.sort_values().equals(names.sort_values()):
        raise ValueError("The detectors must be fitted to the samples of the comparison.")
    return SampleEvidence(
        detectors,
        annotations,
        comparison.batch,
        gene_symbols,
        comparison.gappy_samples,
        comparison.y,
    )
