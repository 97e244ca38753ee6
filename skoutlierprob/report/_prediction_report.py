"""The page that goes with a table of predictions."""

import warnings
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .. import diagnosis
from .._containers import as_frame
from .._phrases import counted
from .._validation import take_rows
from ._model_description import decline_promise, describe_model
from ._page import notebook_frame, render_page
from ._wording import MOST_NAMED, series

_MOST_EXPLAINED = 50
_GENES_SHOWN = 5


class PredictionReport:
    """The report of ``skoutlierprob predict``. A notebook shows the page in a frame.

    Parameters
    ----------
    model : DiagnosticModel
        A fitted or loaded model.
    X : array-like of shape (n_samples, n_genes)
        New samples.
    y : array-like of shape (n_samples,), default=None
        Their true classes, for an external validation.
    pos_label : label, default=None
        The positive class of two. By default, the one that is not named like a control.
    gene_symbols : Series, default=None
        Symbols by gene, to show in place of ids.
    title : str, default="Predictions"
        The page's heading.
    notes : list of str, default=()
        Anything else that a reader should know, such as warnings.

    Attributes
    ----------
    cohort_finding : str or None
        Says that the cohort as a whole is unlike the training data, if it is.
    findings : list of str
        The opening's other sentences.
    tables : dict of str to DataFrame
        The `predictions`; with `y`, also `performance`, `recall` and `confusion`.

    Examples
    --------
    >>> from skoutlierprob import DiagnosticModel, datasets, report
    >>> X, y, _ = datasets.make_expression_outliers(as_frame=True, random_state=0)
    >>> model = DiagnosticModel(random_state=0).fit(X[1:], y[1:])
    >>> list(report.PredictionReport(model, X[:1]).tables)
    ['predictions']
    """

    def __init__(
        self,
        model: "diagnosis.DiagnosticModel",
        X: Any,
        y: Any = None,
        *,
        pos_label: Any = None,
        gene_symbols: pd.Series | None = None,
        title: str = "Predictions",
        notes: Iterable[str] = (),
    ) -> None:
        X = as_frame(X)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", diagnosis.UnlikeCohortWarning)  # It opens the page.
            assessment = model.assess(X)
        guard = model.guard_
        self.cohort_finding = diagnosis.cohort_finding(
            assessment, guard.smallest_pvalue_, guard.decline_rate
        )
        self.findings = [_predicted(assessment)]
        self.tables = {"predictions": assessment}
        explained = np.empty(0, dtype=int)
        if not self.cohort_finding:
            explained = np.flatnonzero(assessment["declined"])[:_MOST_EXPLAINED]
            self.findings += [_declined(assessment), decline_promise(model)]

        self._validation = None
        if y is not None:
            from ._validation_section import validation_sentences, validation_tables

            validation = diagnosis.Validation(assessment, y, model.classes_, pos_label=pos_label)
            self.findings = [*validation_sentences(validation), *self.findings]
            self.tables |= validation_tables(validation)
            self._validation = validation
        self._model = model
        self._context = {
            "title": title,
            "notes": list(notes),
            "genes": _deviant_genes(model, X, explained, gene_symbols),
        }

    @cached_property
    def html(self) -> str:
        """The page, which needs no network."""
        validation = None
        if self._validation is not None:
            from ._validation_section import validation_context  # Only this needs matplotlib.

            validation = validation_context(self._validation, self._model.guard_.decline_rate)
        assessment = self.tables["predictions"]
        probabilities = assessment.iloc[:, 1 : 1 + len(self._model.classes_)]
        rows = assessment.assign(probability=probabilities.max(axis=1).to_numpy())
        if self._validation is not None:
            rows["truth"] = self._validation.y.to_numpy()
        return render_page(
            "predictions.html",
            cohort_finding=self.cohort_finding,
            findings=self.findings,
            rows=rows.reset_index().to_dict("records"),
            validation=validation,
            methods=describe_model(self._model),
            **self._context,
        )

    def _repr_html_(self) -> str:
        return notebook_frame(self.html)


def _predicted(assessment: pd.DataFrame) -> str:
    counts = assessment["prediction"].value_counts()
    if len(assessment) == 1:
        return f"The sample is predicted to be {counts.index[0]}."
    parts = [f"{count:,} {name}" for name, count in counts.items()]
    return f"The {len(assessment):,} samples are predicted to be {series(parts)}."


def _declined(assessment: pd.DataFrame) -> str:
    names = assessment.index[assessment["declined"]]
    if names.empty:
        return "No sample is declined."
    verb = "is" if len(names) == 1 else "are"
    return (
        f"{counted(len(names), 'sample')} {verb} declined: {series(names, MOST_NAMED)}. The "
        "prediction for a declined sample should not be trusted."
    )


def _deviant_genes(
    model: "diagnosis.DiagnosticModel", X: Any, rows: np.ndarray, symbols: pd.Series | None
) -> dict[int, list[str]]:
    """Name the genes that set each of these rows apart, with the direction."""
    names = {} if symbols is None else symbols.dropna().rename(str).to_dict()
    genes = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", diagnosis.MissingGenesWarning)  # `assess` has said it.
        for row in rows.tolist():
            z = model.explain(take_rows(X, np.array([row])), n_genes=_GENES_SHOWN)["z"]
            genes[row] = [
                f"{names.get(gene, gene)} {'↑' if value > 0 else '↓'}" for gene, value in z.items()
            ]
    return genes
