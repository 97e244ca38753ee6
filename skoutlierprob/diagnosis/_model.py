"""A classifier for new patients, which says when not to trust it."""

from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .. import detection
from .._containers import as_frame, as_text
from .._gap_rule import removed_for_gaps
from .._seeding import seed_unseeded
from .._validation import (
    check_count,
    check_expression,
    check_share,
    describe_cell,
    encode_labels,
    gene_names,
    quoted,
    sample_names,
)
from .._version import __version__
from .._warnings import warn_user
from ..classifiers import make_preset, preset_name
from ..genes import LogExpression
from ._archive import Place
from ._cohort_finding import UnlikeCohortWarning, cohort_finding
from ._gene_matching import values_by_name
from ._model_file import StoredModel, read_model, write_model
from ._recalibration import Recalibration, fit_recalibration
from ._scales import FEWEST_GENES_TO_RANK, LogScale, RankScale
from ._signature import Signature, choose_signature

if TYPE_CHECKING:
    from ._performance import Validation

_TOO_MANY_GAPS = "too many values are missing"
# The SVM's C times its number of genes. The paper's C = 10 lets a few samples place the boundary,
# which another study's samples then cross. On public cohorts with 50 genes, 0.3 to 1.5 were a point
# more accurate than that, and three to four points under simulated offsets of the probes.
_SVM_COST = 0.5


def _gives_probabilities(model: "DiagnosticModel") -> bool:
    classifier = getattr(model, "classifier_", model.classifier)
    return isinstance(classifier, str) or hasattr(classifier, "predict_proba")


class DiagnosticModel(ClassifierMixin, BaseEstimator):
    """A classifier for new patients, which declines samples that are unlike its training data.

    It takes values as they were read. Fitting removes the outliers that the default detector finds,
    turns each sample into normal scores of its own gene ranks, selects genes by moderated t, and
    fits the classifier and a `NewSampleGuard`. Ranks make new samples comparable whatever their
    platform, depth or unit, and whether they are logged or not. With under 100 genes,
    `LogExpression` takes the place of ranks, and new values must be of the training values' kind.

    New genes are matched by name, in any order. Each sample is answered on its own.

    Parameters
    ----------
    classifier : str or estimator, default="svm"
        A preset ("svm", "rf", "lda", "dlda" or "ccp"), or any classifier. Only presets can be
        saved. Here "svm" has a wide margin, with ``C = 0.5 / n_genes``, which carries better to
        other studies than the paper's ``PlattSVM(C=10)``. The probabilities of a preset that is
        given by name are corrected for the selection of genes, by an inner cross-validation.
    n_genes : int, default=50
        The number of genes that the classifier uses. The guard uses all.
    decline_rate : float, default=0.05
        The largest share of sound samples from the training data's source that is declined, on
        average over training cohorts. It needs 1 / `decline_rate` - 1 independent samples.
    values : {"auto", "counts", "abundances", "intensities", "log"}, default="auto"
        What the training values are, as for `LogExpression`.
    balanced : bool, default=True
        Whether a preset that is given by name weighs the classes equally. The probabilities then
        take all classes to be equally common.
    random_state : int, RandomState or None, default=None
        Seeds the detector, and a classifier that has no seed of its own.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        Class labels.
    classifier_ : estimator
        The fitted classifier.
    guard_ : NewSampleGuard
        The fitted guard.
    selected_genes_ : pandas.Index
        The classifier's genes, by name or by position.
    uses_ranks_ : bool
        False for a panel of under 100 genes.
    values_ : str
        What the training values were taken for.
    removed_samples_ : pandas.Index
        The training samples that were removed as outliers, or for their gaps. It is not saved.
    package_version_ : str
        The release of skoutlierprob that fitted the model.
    n_features_in_ : int
        Number of genes seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Gene names, when `X` has them.

    See Also
    --------
    NewSampleGuard : The p-value behind the decision to decline.

    Examples
    --------
    >>> from skoutlierprob import DiagnosticModel
    >>> from skoutlierprob.datasets import make_expression_outliers
    >>> X, y, _ = make_expression_outliers(random_state=0)
    >>> model = DiagnosticModel(random_state=0).fit(X, y)
    >>> reversed_genes = X[:1, ::-1]
    >>> model.assess(reversed_genes)["reason"].tolist()
    ['unlike the training samples in many genes']
    """

    def __init__(
        self,
        classifier: Any = "svm",
        n_genes: int = 50,
        *,
        decline_rate: float = 0.05,
        values: Any = "auto",
        balanced: bool = True,
        random_state: Any = None,
    ) -> None:
        self.classifier = classifier
        self.n_genes = n_genes
        self.decline_rate = decline_rate
        self.values = values
        self.balanced = balanced
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, batch: Any = None) -> Self:
        """Remove the outliers, and fit the classifier and its guard.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Counts, abundances, intensities or logs. NaN marks a gap.
        y : array-like of shape (n_samples,)
            Classes.
        groups : array-like of shape (n_samples,), default=None
            Donors. Each counts once in the guard, as do replicates that are found without this.
        batch : array-like of shape (n_samples,), default=None
            Batches, whose offsets then make no outliers. New samples need none.

        Returns
        -------
        self
            The fitted model.
        """
        self.__dict__.pop("guard_", None)  # A fit that fails leaves the model unfitted.
        check_count(self.n_genes, "n_genes")
        check_share(self.decline_rate, "decline_rate")
        self._unfitted_classifier()  # A wrong one is refused before any work.
        X = as_frame(X)
        values = check_expression(self, X, finite=False, keep_float32=True)
        classes, labels = encode_labels(y, X)
        if len(classes) < 2:
            raise ValueError(f"y has only one class, {quoted(classes[0])}: nothing to tell apart.")

        preparation = LogExpression(self.values).set_output(transform="pandas")
        found = detection.BootstrapOutlierProbability(random_state=self.random_state, copy=False)
        found.fit(preparation.fit_transform(X, y), y, groups=groups, batch=batch)
        outliers = found.outlier_mask_ | removed_for_gaps(preparation.gappy_samples(X), labels)
        kept = detection.kept_rows(outliers, labels, classes)

        self._scale: RankScale | LogScale
        if values.shape[1] >= FEWEST_GENES_TO_RANK:
            self._scale, scores = RankScale.learn(values)
        else:
            self._scale, scores = LogScale.learn(values, preparation.values_)
        self.classes_ = classes
        self._signature, self.classifier_ = self._learn(scores[kept], labels[kept])
        self._recalibration = Recalibration.neutral(len(classes))
        if isinstance(self.classifier, str):
            predict_fold = partial(self._predict_fold, scores[kept], labels[kept])
            donors = found.cohort_.groups[kept]
            self._recalibration = fit_recalibration(
                predict_fold, labels[kept], donors, balanced=self.balanced
            )
        self.values_: str = preparation.values_
        self.removed_samples_ = sample_names(X)[outliers]
        self.package_version_ = __version__
        self._genes = as_text(gene_names(X)) if hasattr(self, "feature_names_in_") else None
        guard = detection.NewSampleGuard(self.decline_rate)
        self.guard_ = guard.fit(scores, labels, found.cohort_.groups, outliers)
        return self

    @property
    def selected_genes_(self) -> pd.Index:
        """The classifier's genes, by name or by position."""
        check_is_fitted(self)
        return self._gene_index()[self._signature.genes]

    @property
    def uses_ranks_(self) -> bool:
        """Whether samples are turned into normal scores of their ranks, and not into logs."""
        check_is_fitted(self)
        return isinstance(self._scale, RankScale)

    def predict(self, X: Any) -> np.ndarray:
        """Predict the class of every sample, declined or not.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            New samples.

        Returns
        -------
        ndarray of shape (n_samples,)
            Class labels.
        """
        scores = self._scores(X)
        predictions, _ = self._answer(scores)
        return predictions

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Any) -> np.ndarray:
        """Give the class probabilities of every sample, declined or not.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            New samples.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        scores = self._scores(X)
        _, probabilities = self._answer(scores)
        return probabilities

    def assess(self, X: Any) -> pd.DataFrame:
        """Give each sample a prediction, and say whether to trust it.

        If most of a cohort is unlike the training data, an `UnlikeCohortWarning` says so once.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes), or Series
            New samples, or a single one.

        Returns
        -------
        DataFrame
            By sample: `prediction`, `probability_<class>` for each class (NaN if the classifier
            gives none), `outlier_pvalue`, `declined`, and `reason`, which is empty for a sample
            that is not declined.
        """
        X = _as_samples(X)
        scores = self._scores(X)
        predictions, probabilities = self._answer(scores)
        columns: dict[str, Any] = {"prediction": predictions}
        for position, name in enumerate(self.classes_):
            columns[f"probability_{name}"] = probabilities[:, position]

        verdicts = self.guard_.assess(scores)
        is_gappy = self._signature.has_too_many_gaps(scores)
        smallest = self.guard_.smallest_pvalue_
        columns["outlier_pvalue"] = np.where(is_gappy, smallest, verdicts["outlier_pvalue"])
        columns["declined"] = is_gappy | verdicts["declined"].to_numpy()
        columns["reason"] = np.where(is_gappy, _TOO_MANY_GAPS, verdicts["reason"])
        assessment = pd.DataFrame(columns, index=_sample_index(X))

        finding = cohort_finding(assessment, smallest, self.guard_.decline_rate)
        if finding is not None:
            warn_user(finding, UnlikeCohortWarning)
        return assessment

    def explain(self, X: Any, sample: Any = None, n_genes: int = 20) -> pd.DataFrame:
        """List the genes that set a new sample apart from its nearest class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes), or Series
            New samples, or a single one.
        sample : name or int, default=None
            The sample of `X` to explain. By default, all are.
        n_genes : int, default=20
            How many genes to list for a sample.

        Returns
        -------
        DataFrame
            By gene, strongest first, and by sample too if several are explained: the
            `nearest_class`, the `value` as given, its `score` on the model's scale, the
            `class_mean` of that score, and `z`, their difference in standard deviations.
        """
        n_genes = check_count(n_genes, "n_genes")
        X = _as_samples(X)
        values = self._values(X)
        names = _sample_index(X)
        if sample is not None:
            row = detection.find_sample(names, sample)
            values = values[[row]]
        scores = self._scale.transform(values)
        table = self.guard_.deviations(scores, n_genes)
        rows = table.pop("sample").to_numpy()
        genes = table.pop("gene").to_numpy()
        table["nearest_class"] = self.classes_[table["nearest_class"]]
        table = table.rename(columns={"value": "score"})
        table.insert(1, "value", values[rows, genes])
        table.index = self._gene_index()[genes]
        if len(values) > 1:
            table.index = pd.MultiIndex.from_arrays([names[rows], table.index])
        return table

    def validate(self, X: Any, y: Any, *, pos_label: Any = None) -> "Validation":
        """Measure the model on a cohort of known classes that it was not trained on.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            New samples.
        y : array-like of shape (n_samples,)
            Their true classes.
        pos_label : label, default=None
            The positive class of two. By default, the one that is not named like a control.

        Returns
        -------
        Validation
            Performance with and without the declined samples.
        """
        from ._performance import Validation  # Its statistics are slow to import.

        return Validation(self.assess(X), y, self.classes_, pos_label=pos_label)

    def save(self, path: Place) -> None:
        """Write the model as arrays and JSON, with no sample's name or values.

        Parameters
        ----------
        path : path or binary file
            Where to write, such as "model.npz". An existing file is replaced in one step, so it is
            never left half written.
        """
        check_is_fitted(self)
        is_alone = self.guard_.reference_.sizes < 2
        if is_alone.any():
            raise ValueError(
                f"The class {quoted(self.classes_[is_alone][0])} has one sample, so its mean would "
                "put that sample's values in the file. Train without that class."
            )
        recipe = {
            "classifier": self.classifier if isinstance(self.classifier, str) else None,
            "n_genes": int(self.n_genes),
            "decline_rate": float(self.guard_.decline_rate),
            "values": self.values,
            "balanced": bool(self.balanced),
            "random_state": _plain_seed(self.random_state),
        }
        stored = StoredModel(
            recipe=recipe,
            values=self.values_,
            genes=None if self._genes is None else self._genes.tolist(),
            scale=self._scale,
            signature=self._signature,
            classifier=self.classifier_,
            recalibration=self._recalibration,
            guard=self.guard_,
            package_version=self.package_version_,
        )
        write_model(path, stored)

    @classmethod
    def load(cls, path: Place) -> Self:
        """Read a model that `save` wrote, in this or an earlier release. No code in it is run.

        Parameters
        ----------
        path : path or binary file
            The model file.

        Returns
        -------
        DiagnosticModel
            The fitted model.

        Raises
        ------
        ModelFileError
            A ValueError, if the file is damaged, foreign, oversized or from a newer release.
        """
        stored = read_model(path)
        model = cls(**stored.recipe)
        if model.classifier is None:
            model.classifier = clone(stored.classifier)
        model._genes = None if stored.genes is None else pd.Index(stored.genes)
        if stored.genes is not None:
            model.feature_names_in_ = np.array(stored.genes, dtype=object)
        model.n_features_in_ = stored.guard.n_features_in_
        model._scale = stored.scale
        model._signature = stored.signature
        model.classifier_ = stored.classifier
        model._recalibration = stored.recalibration
        model.classes_ = stored.classifier.classes_
        model.values_ = stored.values
        model.package_version_ = stored.package_version
        model.guard_ = stored.guard
        return model

    def _unfitted_classifier(self) -> Any:
        if not isinstance(self.balanced, bool | np.bool_):
            raise ValueError(f"balanced must be True or False, not {self.balanced!r}.")
        if isinstance(self.classifier, str):
            class_weight = "balanced" if self.balanced else None
            return make_preset(self.classifier, self.random_state, class_weight)
        if not (isinstance(self.classifier, BaseEstimator) and is_classifier(self.classifier)):
            raise ValueError(
                f"classifier must be a preset's name or a classifier, not {self.classifier!r}."
            )
        return seed_unseeded(clone(self.classifier), self.random_state)

    def _learn(self, scores: np.ndarray, labels: np.ndarray) -> tuple[Signature, Any]:
        """Choose the genes, and fit a classifier to them."""
        are_ranks = isinstance(self._scale, RankScale)
        signature = choose_signature(scores, labels, self.n_genes, are_ranks=are_ranks)
        classifier = self._unfitted_classifier()
        if self.classifier == "svm":
            classifier.set_params(C=_SVM_COST / len(signature.genes))
        return signature, classifier.fit(signature.features(scores), self.classes_[labels])

    def _predict_fold(
        self, scores: np.ndarray, labels: np.ndarray, held_out: np.ndarray
    ) -> np.ndarray:
        signature, classifier = self._learn(scores[~held_out], labels[~held_out])
        return classifier.predict_proba(signature.features(scores[held_out]))

    def _answer(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give the predictions and the probabilities, which are NaN if the classifier has none."""
        features = self._signature.features(scores)
        if preset_name(self.classifier_) is not None:
            probabilities = self._recalibration.apply(self.classifier_.predict_proba(features))
            return self.classes_[probabilities.argmax(axis=1)], probabilities
        probabilities = np.full((len(scores), len(self.classes_)), np.nan)
        if _gives_probabilities(self):
            probabilities = self.classifier_.predict_proba(features)
        return self.classifier_.predict(features), probabilities

    def _gene_index(self) -> pd.Index:
        genes = pd.RangeIndex(self.guard_.n_features_in_) if self._genes is None else self._genes
        return genes.rename("gene")

    def _values(self, X: Any) -> np.ndarray:
        """Take new samples' values, with the genes in their training order."""
        check_is_fitted(self)
        X = as_frame(X)
        if self._genes is not None and _has_gene_names(X, self._genes):
            values = values_by_name(X, self._genes, self._signature.genes)
            X = pd.DataFrame(values, X.index, self._genes, copy=False)
        else:
            values = check_expression(self, X, reset=False, finite=False, keep_float32=True)
        # Minus infinity is the log of zero, and simply has the lowest rank.
        if np.fmax.reduce(values, axis=None) == np.inf:
            row, column = np.argwhere(values == np.inf)[0]
            raise ValueError(f"The value at {describe_cell(X, row, column)} is infinite.")
        return values

    def _scores(self, X: Any) -> np.ndarray:
        values = self._values(X)
        return self._scale.transform(values)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "guard_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _has_gene_names(X: Any, genes: pd.Index) -> bool:
    """Tell whether the columns are names. 0, 1, 2, … are, if the model has such genes."""
    if not isinstance(X, pd.DataFrame):
        return False
    is_numbered = X.columns.equals(pd.RangeIndex(X.shape[1]))
    return not is_numbered or bool(as_text(X.columns).isin(genes).all())


def _as_samples(X: Any) -> Any:
    return X.to_frame().T if isinstance(X, pd.Series) else as_frame(X)


def _sample_index(X: Any) -> pd.Index:
    return sample_names(X).to_flat_index().rename("sample")


def _plain_seed(random_state: Any) -> int | None:
    return int(random_state) if isinstance(random_state, Integral) else None
