"""The samples' part of a report, which needs no classifier."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import pandas as pd

from ..detection import BootstrapOutlierProbability
from ._page import notebook_frame, render_page
from ._sample_evidence import SampleEvidence
from ._sample_sentences import confounding_sentences, sample_sentences
from ._tables import SAMPLE_TABLES, make_tables


class SampleReport:
    """The suspect samples and the checks of the sample sheet, without a classifier.

    This is what ``skoutlierprob detect`` finds, and all that an experiment of three against three
    allows. A notebook shows the page in a frame.

    Parameters
    ----------
    detectors : iterable of BootstrapOutlierProbability
        Fitted to the same samples. The first gives the verdict, and the others second opinions.
    annotations : DataFrame, default=None
        The sample sheet, by sample name.
    batch : array-like of shape (n_samples,), default=None
        The batches, which are checked against the class whatever they are called.
    gene_symbols : Series, default=None
        Symbols by gene, to show in place of ids.
    gappy_samples : array-like of bool of shape (n_samples,), default=None
        From `LogExpression.gappy_samples`. These samples are flagged for their gaps, unless they
        are most of their class.
    title : str, default="Suspect samples"
        The page's heading.
    preparation : iterable of str, default=()
        Sentences on how the data were prepared and grouped, for the methods paragraph.
    notes : iterable of str, default=()
        Anything else that a reader should know, such as warnings.
    no_classifier : str, default=None
        A sentence for the opening on why no classifier was evaluated.

    Attributes
    ----------
    confounding : list of str
        Sentences on the technical annotations that go with the class. They open the page.
    sample_findings : list of str
        The opening's sentences on the samples.
    tables : dict of str to DataFrame
        The full tables behind the page.

    See Also
    --------
    Report : Adds the performance of classifiers.

    Examples
    --------
    >>> from skoutlierprob import BootstrapOutlierProbability, datasets, report
    >>> X, y, _ = datasets.make_expression_outliers(as_frame=True, random_state=0)
    >>> found = BootstrapOutlierProbability(random_state=0).fit(X, y)
    >>> sheet = y.map({"group_1": "P1", "group_2": "P2"}).to_frame("plate")
    >>> report.SampleReport([found], annotations=sheet).confounding[0].split(":")[0]
    "Class and 'plate' cannot be told apart"
    """

    def __init__(
        self,
        detectors: Iterable[BootstrapOutlierProbability],
        *,
        annotations: pd.DataFrame | None = None,
        batch: Any = None,
        gene_symbols: pd.Series | None = None,
        gappy_samples: Any = None,
        title: str = "Suspect samples",
        preparation: Iterable[str] = (),
        notes: Iterable[str] = (),
        no_classifier: str | None = None,
    ) -> None:
        evidence = SampleEvidence(detectors, annotations, batch, gene_symbols, gappy_samples, None)
        self._describe(evidence, title, preparation, notes)
        self._context["no_classifier"] = no_classifier

    @cached_property
    def html(self) -> str:
        """The page, which needs no network."""
        from ._figures import sample_figures  # Tables and sentences need no matplotlib.
        from ._methods import describe_methods

        return render_page(
            "report.html",
            figures=sample_figures(self._evidence),
            methods=describe_methods(self._evidence.detectors, None),
            model=None,
            **self._context,
        )

    def _describe(
        self, evidence: SampleEvidence, title: str, preparation: Iterable[str], notes: Iterable[str]
    ) -> None:
        self._evidence = evidence
        self.confounding = confounding_sentences(evidence)
        self.sample_findings = sample_sentences(evidence)
        self.tables = make_tables(SAMPLE_TABLES, evidence)
        self._context: dict[str, Any] = {
            "title": title,
            "samples": evidence,
            "confounding": self.confounding,
            "sample_findings": self.sample_findings,
            "tables": self.tables,
            "preparation": _sentences(preparation),
            "notes": _sentences(notes),
        }

    def _repr_html_(self) -> str:
        return notebook_frame(self.html)


def _sentences(texts: Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
