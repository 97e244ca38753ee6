"""The page that goes with a trained model."""

from collections.abc import Iterable
from functools import cached_property

import pandas as pd

from ..diagnosis import DiagnosticModel, Validation
from ._model_description import decline_promise, describe_model
from ._page import notebook_frame, render_page
from ._sample_report import SampleReport
from ._validation_section import validation_context, validation_sentences, validation_tables


class TrainingReport:
    """The report of ``skoutlierprob train``. A notebook shows the page in a frame.

    Parameters
    ----------
    model : DiagnosticModel
        The fitted model.
    validation : Validation or None
        What `validate_by_folds` gave for its recipe, or None if the cohort is too small for that.
    samples : SampleReport, default=None
        The training samples' suspects, and the checks of their sample sheet.
    gene_symbols : Series, default=None
        Symbols by gene, to show in place of ids.
    title : str, default="A model for new patients"
        The page's heading.
    notes : list of str, default=()
        Anything else that a reader should know, such as how the data were prepared.

    Attributes
    ----------
    findings : list of str
        The opening's sentences on the model.
    tables : dict of str to DataFrame
        The model's `genes`; with `samples`, the `outliers`; with `validation`, each sample's
        `held_out` predictions, `performance`, `recall` and `confusion`.

    Examples
    --------
    >>> from skoutlierprob import DiagnosticModel, datasets, report
    >>> X, y, _ = datasets.make_expression_outliers(as_frame=True, random_state=0)
    >>> model = DiagnosticModel(random_state=0).fit(X, y)
    >>> len(report.TrainingReport(model, None).tables["genes"])
    50
    """

    def __init__(
        self,
        model: DiagnosticModel,
        validation: Validation | None,
        *,
        samples: SampleReport | None = None,
        gene_symbols: pd.Series | None = None,
        title: str = "A model for new patients",
        notes: Iterable[str] = (),
    ) -> None:
        genes = pd.DataFrame(index=model.selected_genes_)
        if gene_symbols is not None:
            genes["symbol"] = gene_symbols.rename(str).reindex(genes.index)
        self.tables = {"genes": genes}
        if samples is not None:
            self.tables["outliers"] = samples.tables["outliers"]
        self.findings = ["Its performance was not measured, so nothing shows that it works."]
        if validation is not None:
            evidence = None if samples is None else samples._evidence
            self.findings = [
                *validation_sentences(validation, evidence),
                "These figures hold for samples from the same source. Before use on another "
                "platform or in another laboratory, validate the model on a cohort from there.",
            ]
            held_out = validation.assessment.assign(**{"class": validation.y.to_numpy()})
            self.tables |= {"held_out": held_out, **validation_tables(validation)}
        self.findings.append(decline_promise(model))
        self._model = model
        self._validation = validation
        self._samples = samples
        self._title = title
        self._notes = list(notes)

    @cached_property
    def html(self) -> str:
        """The page, which needs no network."""
        validation = None
        n_folds = 0
        if self._validation is not None:
            validation = validation_context(self._validation, self._model.guard_.decline_rate)
            n_folds = self._validation.assessment["fold"].nunique() // self._validation.n_repeats
        genes = self.tables["genes"]
        ids = genes.index.to_series()
        return render_page(
            "training.html",
            title=self._title,
            findings=self.findings,
            samples=self._samples,
            validation=validation,
            n_folds=n_folds,
            genes=genes.get("symbol", ids).fillna(ids).tolist(),
            notes=self._notes,
            methods=describe_model(self._model),
        )

    def _repr_html_(self) -> str:
        return notebook_frame(self.html)
