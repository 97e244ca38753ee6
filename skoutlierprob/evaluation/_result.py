"""`StrategyComparison`, which `compare_strategies` returns. Other modules make its tables."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from sklearn.exceptions import FitFailedWarning

from .._validation import check_share, quoted
from .._warnings import warn_user
from ..detection import BootstrapOutlierProbability
from . import _batches, _gene_tables, _model_tables, _performance_tables, _removal_tables
from ._guessing import guessing_table
from ._intervals import overlap_term
from ._one_split import PATH_THRESHOLDS
from ._run import Run

_DEFAULT_N_GENES = 50
_DECLINE_RATES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)


class StrategyComparison:
    """Classifiers' performance under each way of handling outliers, from `compare_strategies`.

    Methods that describe one model take `classifier` and `n_genes`. Their defaults are fixed
    beforehand, never the best of the grid: the first classifier, and the gene count nearest 50.

    Parameters
    ----------
    run : Run
        The record of every split. Only `compare_strategies` makes one.
    cv : splitter or None
        The seeded splitter.
    detector : BootstrapOutlierProbability or None
        The detector, fitted to the whole preprocessed data, if C, D or E was run.
    random_state : int
        The seed that was used.

    Attributes
    ----------
    scores : DataFrame
        Columns `strategy`, `classifier`, `n_genes`, `repeat`, one for each measure of
        `StrategyScorer` with the losses positive, and `declined`, the share of test samples that
        E declined.
    failures : DataFrame
        `strategy`, `classifier`, `n_genes`, `repeat` and `error` of each fit that failed.
    excluded : DataFrame
        Samples by strategies: whether the sample is left out of both sides of every split.
    strategies, classifiers, n_genes, metrics : tuple
        What was compared, and by which measures.
    classes : ndarray
        The sorted classes.
    pos_label : label or None
        The positive class; None for more than two classes.
    y : Series
        Each sample's class, by name.
    groups : Series or None
        The groups that the splits keep whole: the donors, or numbers if replicates joined them.
    batch : Series or None
        Each sample's batch.
    gappy_samples : Series
        Whether the preprocessor, if it can tell, found far more gaps in the sample than in others.
    decline_rate : float or None
        The rate at which E declined, if it was run.
    splits : list of (train, test)
        Positions of the samples on each side, before any removal.
    spread : {"splits", "repetitions", "binomial"}
        What `low` and `high` of `summary` and `recall` are: quantiles of the splits, quantiles of
        the repetitions of a k-fold, or a binomial interval, for one split or one pass of folds.
    recipe : Recipe
        The unfitted, seeded `preprocessor`, `detector`, `selector` and `classifiers`.
    """

    def __init__(
        self, run: Run, cv: Any, detector: BootstrapOutlierProbability | None, random_state: int
    ) -> None:
        self._run = run
        self.cv = cv
        self.detector = detector
        self.random_state = random_state
        self.recipe = run.recipe
        self.splits = run.splits
        self.spread = run.repetitions.spread
        self.strategies = tuple(run.removals)
        self.classifiers = tuple(run.recipe.classifiers)
        self.n_genes = run.recipe.n_genes
        self.metrics = tuple(run.metrics)
        self.decline_rate = run.removals["E"].decline_rate if "E" in run.removals else None

        data = run.data
        samples = data.samples.to_flat_index().rename("sample")
        self.classes = data.classes
        self.pos_label = None if run.positive is None else data.classes.tolist()[run.positive]
        self.y = pd.Series(data.classes[data.labels], samples, name="class")
        self.groups = None if data.groups is None else pd.Series(data.groups, samples, name="group")
        self.batch = (
            None if data.batch is None else pd.Series(data.batch, samples, name=data.batch_name)
        )
        self.gappy_samples = pd.Series(run.gappy, samples, name="gappy")
        masks = {strategy: removal.excluded for strategy, removal in run.removals.items()}
        self.excluded = pd.DataFrame(masks, samples).rename_axis(columns="strategy")
        self.scores = _performance_tables.score_table(run)
        self.failures = _performance_tables.failure_table(run)
        _warn_of_failures(self.failures, len(self.splits))

    def summary(
        self,
        metric: str | None = None,
        *,
        classifier: str | None = None,
        n_genes: int | None = None,
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """Give each measure's mean over the splits, for all models or those asked for.

        Folds that lack a class, as those of leave-one-out do, are pooled and then measured.

        Parameters
        ----------
        metric : str, default=None
            The only measure to give; by default all.
        classifier : str, default=None
            The only classifier to give; by default all.
        n_genes : int, default=None
            The only gene count to give; by default all.
        confidence : float, default=0.95
            The coverage of `low` to `high`.

        Returns
        -------
        DataFrame
            Indexed by strategy, classifier, gene count and metric. `low` and `high` are as
            `spread` says; only shares of samples have a binomial interval. `monte_carlo_se` is
            the paper's standard error: it shrinks with more splits, and says nothing of another
            cohort. `n_repeats` counts the splits in which the measure is defined. If any fit
            failed (`n_failed`), the statistics are NaN.
        """
        check_share(confidence, "confidence")
        table = _performance_tables.summary_table(self._run, confidence)
        return self._selected(table, metric, classifier, n_genes)

    def differences(
        self,
        metric: str | None = None,
        *,
        classifier: str | None = None,
        n_genes: int | None = None,
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """Give each other strategy minus A, paired by split.

        Parameters
        ----------
        metric : str, default=None
            The only measure to give; by default all.
        classifier : str, default=None
            The only classifier to give; by default all.
        n_genes : int, default=None
            The only gene count to give; by default all.
        confidence : float, default=0.95
            The coverage of `low` to `high`.

        Returns
        -------
        DataFrame
            Indexed as `summary`. The interval (`low`, `high`) and `pvalue` allow for overlapping
            training sets (Nadeau and Bengio 2003). They are NaN unless the splitter is a random
            holdout or k-fold. Only D is tested on the same samples as A.
        """
        self._require("A")
        check_share(confidence, "confidence")
        overlap = overlap_term(self.cv, self.splits)
        table = _performance_tables.difference_table(self._run, overlap, confidence)
        return self._selected(table, metric, classifier, n_genes)

    def gain_sources(
        self,
        metric: str | None = None,
        *,
        classifier: str | None = None,
        n_genes: int | None = None,
    ) -> pd.DataFrame:
        """Split the gains of B and C over A in two, by scoring A's models on their test sets.

        Parameters
        ----------
        metric : str, default=None
            The only measure to give; by default all.
        classifier : str, default=None
            The only classifier to give; by default all.
        n_genes : int, default=None
            The only gene count to give; by default all.

        Returns
        -------
        DataFrame
            Indexed as `summary`. `easier_test_set` is what A's models gain from losing the test
            outliers, `cleaner_training_set` the rest, and `total` their sum.
        """
        self._require("A")
        table = _performance_tables.gain_table(self._run)
        return self._selected(table, metric, classifier, n_genes)

    def recall(
        self, classifier: str | None = None, n_genes: int | None = None, *, confidence: float = 0.95
    ) -> pd.DataFrame:
        """Give the share of each class that one model recognises.

        Parameters
        ----------
        classifier : str, default=None
            The classifier's name; by default the first.
        n_genes : int, default=None
            The gene count; by default the one nearest 50.
        confidence : float, default=0.95
            The coverage of `low` to `high`.

        Returns
        -------
        DataFrame
            Indexed by strategy and class: `mean`, `low` and `high` as in `summary`, and
            `n_samples`, the number of the class's samples that were ever tested. A strategy under
            which the model failed has NaN.
        """
        check_share(confidence, "confidence")
        return _model_tables.recall_table(self._model(classifier, n_genes), confidence)

    def against_guessing(
        self, classifier: str | None = None, n_genes: int | None = None, *, confidence: float = 0.95
    ) -> pd.DataFrame:
        """Test whether one model's balanced accuracy is above that of guessing.

        The test counts donors, not splits, and allows for their being used again in every split.
        It is valid for a model that was chosen beforehand, not for the best of several.

        Parameters
        ----------
        classifier : str, default=None
            The classifier's name; by default the first.
        n_genes : int, default=None
            The gene count; by default the one nearest 50.
        confidence : float, default=0.95
            The coverage of `low` to `high`.

        Returns
        -------
        DataFrame
            For A and D: `accuracy` beside `guessing_accuracy`, which is that of always naming the
            largest class; `balanced_accuracy` beside `guessing_balanced_accuracy`; the balanced
            accuracy's confidence interval, `low` to `high`; a one-sided `pvalue`; and
            `beats_guessing`, which is whether the interval lies above guessing. A strategy under
            which the model failed has NaN.
        """
        check_share(confidence, "confidence")
        return guessing_table(self._model(classifier, n_genes), confidence)

    def roc_curves(self, classifier: str | None = None, n_genes: int | None = None) -> pd.DataFrame:
        """Give one model's mean ROC curve under each strategy.

        With more than two classes, it is the mean of each class against the rest.

        Parameters
        ----------
        classifier : str, default=None
            The classifier's name; by default the first.
        n_genes : int, default=None
            The gene count; by default the one nearest 50.

        Returns
        -------
        DataFrame
            The mean sensitivity, by false positive rate (rows) and strategy (columns).
        """
        return _model_tables.roc_table(self._working_model(classifier, n_genes))

    def confusion(self, classifier: str | None = None, n_genes: int | None = None) -> pd.DataFrame:
        """Count one model's predictions over all splits.

        Parameters
        ----------
        classifier : str, default=None
            The classifier's name; by default the first.
        n_genes : int, default=None
            The gene count; by default the one nearest 50.

        Returns
        -------
        DataFrame
            Strategy and true class (rows) by predicted class (columns).
        """
        return _model_tables.confusion_table(self._working_model(classifier, n_genes))

    def misclassification(
        self, classifier: str | None = None, n_genes: int | None = None
    ) -> pd.DataFrame:
        """Give how often one model gets each sample wrong.

        Parameters
        ----------
        classifier : str, default=None
            The classifier's name; by default the first.
        n_genes : int, default=None
            The gene count; by default the one nearest 50.

        Returns
        -------
        DataFrame
            By sample, hardest first: its `class`, and its error rate under each strategy, which
            is NaN where it is never tested.
        """
        run = self._working_model(classifier, n_genes)
        table = self.y.to_frame()
        for strategy in self.strategies:
            table[strategy] = _model_tables.error_rates(run, strategy)
        return table.sort_values(self.strategies[0], ascending=False, kind="stable")

    def errors_by_kind(
        self, classifier: str | None = None, n_genes: int | None = None
    ) -> pd.DataFrame:
        """Say how many of one model's errors under A fall on samples that the detector flags.

        A label is doubted because the sample looks like another class, so errors on it are to be
        expected. They may be the label's fault, but only a check of the records can show that.

        Parameters
        ----------
        classifier : str, default=None
            The classifier's name; by default the first.
        n_genes : int, default=None
            The gene count; by default the one nearest 50.

        Returns
        -------
        DataFrame
            For "label_conflict", "unlike_class" and "unflagged": `n_samples`; `n_errors`, the sum
            of their error rates, which is how many are wrong if each is tested once; its
            `share_of_errors`; and their mean `error_rate`.
        """
        self._require("A")
        detector = self._fitted_detector()
        run = self._working_model(classifier, n_genes, ["A"])
        return _model_tables.error_kind_table(run, detector)

    def removal_frequency(self) -> pd.Series:
        """Give how often D removes each sample.

        Returns
        -------
        Series
            By sample, the share of its training sets from which it was removed.
        """
        shares = _removal_tables.removal_shares(self._run, self._removing_strategy())
        return pd.Series(shares, self.y.index, name="removed")

    def training_removals(self) -> pd.DataFrame:
        """Say what D's detector did in each training set.

        Returns
        -------
        DataFrame
            By repeat: `n_samples`, `n_judged` and `n_removed`. Where no sample was judged, the
            classes were too small for the detector, and D equals A for that reason alone.
        """
        return _removal_tables.training_table(self._run, self._removing_strategy())

    def gene_frequency(self, n_genes: int | None = None) -> pd.DataFrame:
        """Give how often each gene is selected.

        Parameters
        ----------
        n_genes : int, default=None
            How many of the best genes count as selected; by default the largest gene count.

        Returns
        -------
        DataFrame
            The share of splits, by gene (rows) and strategy (columns).
        """
        return _gene_tables.frequency_table(self._frequencies(n_genes))

    def gene_overlap(self, n_genes: int | None = None) -> pd.DataFrame:
        """Give the overlap of each strategy's most often selected genes with A's.

        Parameters
        ----------
        n_genes : int, default=None
            How many of the best genes count as selected; by default the largest gene count.

        Returns
        -------
        DataFrame
            `shared`, `only_A`, `only_other` and `jaccard`, by strategy.
        """
        self._require("A")
        return _gene_tables.overlap_table(self._frequencies(n_genes), n_genes or self.n_genes[-1])

    def rank_shifts(self, strategy: str | None = None, n_genes: int | None = None) -> pd.DataFrame:
        """Compare the most often selected genes of A and of another strategy.

        Parameters
        ----------
        strategy : str, default=None
            The other strategy; by default the first of C, D, B and E that was run.
        n_genes : int, default=None
            How many of the best genes count as selected; by default the largest gene count.

        Returns
        -------
        DataFrame
            By gene, largest change first: `frequency_A`, `rank_A`, `frequency_other`, `rank_other`,
            `frequency_shift` and `rank_shift`. A positive shift is a rise. Genes are ranked by
            frequency, and one that was never selected has no rank.
        """
        self._require("A")
        if strategy is None:
            strategy = next(name for name in "CDBEA" if name in self.strategies)
        self._require(strategy)
        shares = self._frequencies(n_genes)
        return _gene_tables.shift_table(shares["A"], shares[strategy], n_genes or self.n_genes[-1])

    def threshold_path(
        self,
        thresholds: Iterable[float] = PATH_THRESHOLDS,
        *,
        classifier: str | None = None,
        n_genes: int | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> pd.DataFrame:
        """Fit one model again on the same splits, as the probability threshold for removal moves.

        This shows how far the conclusion rests on the threshold. Choosing the best one from it
        would make that score optimistic.

        Parameters
        ----------
        thresholds : iterable of float, default=(0.1, 0.3, 0.5, 0.7, 0.9)
            The thresholds. Any but these and the detector's own make D detect again.
        classifier : str, default=None
            The classifier's name; by default the first.
        n_genes : int, default=None
            The gene count; by default the one nearest 50.
        n_jobs : int, default=None
            Number of joblib workers.
        verbose : bool, default=False
            Whether to show a progress bar.

        Returns
        -------
        DataFrame
            Indexed by strategy (A, and C and D if they were run) and threshold. Each measure's
            mean, `n_removed` (from the data under C, from a mean training set under D) and
            `n_failed`.
        """
        detector = self._fitted_detector()
        run = self._model(classifier, n_genes)
        return _removal_tables.threshold_table(run, detector, thresholds, n_jobs, verbose)

    def decline_curve(
        self,
        classifier: str | None = None,
        n_genes: int | None = None,
        *,
        rates: Iterable[float] | None = None,
    ) -> pd.DataFrame:
        """Give one model's performance under E against the share of test samples declined.

        Nothing is fitted again. Choosing the best rate from it would make that score optimistic.

        Parameters
        ----------
        classifier : str, default=None
            The classifier's name; by default the first.
        n_genes : int, default=None
            The gene count; by default the one nearest 50.
        rates : iterable of float, default=None
            The decline rates; by default ten from 0 to 0.5, and the one that E used.

        Returns
        -------
        DataFrame
            By decline rate: the mean share `declined`, and each measure's mean on the rest. At
            rate 0 these are D's.
        """
        self._require("E")
        if rates is None:
            rates = [*_DECLINE_RATES, self.decline_rate or 0.0]
        return _removal_tables.decline_table(self._model(classifier, n_genes), rates)

    def batch_obstacle(self) -> str | None:
        """Say why `leave_batches_out` cannot run on this design.

        Returns
        -------
        str or None
            A sentence, or None if it can run.
        """
        return _batches.batch_obstacle(self._run.data)

    def leave_batches_out(
        self,
        classifier: str | None = None,
        n_genes: int | None = None,
        *,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> "StrategyComparison":
        """Fit one model again with each batch left out in turn, and test it on that batch.

        The batch's donors leave training with it, and a sample is tested only if its class is
        still in training. Beyond 20 batches, several are left out at a time.

        Parameters
        ----------
        classifier : str, default=None
            The classifier's name; by default the first.
        n_genes : int, default=None
            The gene count; by default the one nearest 50.
        n_jobs : int, default=None
            Number of joblib workers.
        verbose : bool, default=False
            Whether to show a progress bar.

        Returns
        -------
        StrategyComparison
            Strategies A and D of that model, with the batches' predictions pooled. Its intervals
            hold for these batches; a further batch may differ more.

        Raises
        ------
        ValueError
            If the design does not allow it; see `batch_obstacle`.
        """
        run = self._model(classifier, n_genes)
        by_batch = _batches.run_by_batch(run, n_jobs, verbose)
        return StrategyComparison(by_batch, None, self.detector, self.random_state)

    def reference_model(
        self, classifier: str | None = None, n_genes: int | None = None
    ) -> tuple[str, int]:
        """Name the model that the methods for one model describe.

        Parameters
        ----------
        classifier : str, default=None
            The classifier's name; by default the first.
        n_genes : int, default=None
            The gene count; by default the one nearest 50.

        Returns
        -------
        classifier : str
            The classifier's name.
        n_genes : int
            The gene count.
        """
        if classifier is None:
            classifier = self.classifiers[0]
        if n_genes is None:
            n_genes = min(self.n_genes, key=lambda count: abs(count - _DEFAULT_N_GENES))
        _check_choice(classifier, self.classifiers, "classifier")
        _check_choice(n_genes, self.n_genes, "n_genes")
        return classifier, n_genes

    def __repr__(self) -> str:
        classifier, n_genes = self.reference_model()
        means = self.summary(classifier=classifier, n_genes=n_genes)["mean"].unstack("metric")
        shown = [name for name in self.metrics if name != "declined" or "E" in self.strategies]
        table = means.droplevel(["classifier", "n_genes"]).dropna(how="all")[shown]
        heading = f"StrategyComparison of {len(self.y)} samples on {len(self.splits)} splits"
        if self.pos_label is not None:
            heading += f", positive class {quoted(self.pos_label)}"
        lines = [heading, f"Means for {classifier} with {n_genes} genes:"]
        lines.append(table.round(3).to_string())
        if len(self.failures):
            lines.append(f"{len(self.failures)} fits failed; see `failures`.")
        return "\n".join(lines)

    def _selected(
        self, table: pd.DataFrame, metric: str | None, classifier: str | None, n_genes: int | None
    ) -> pd.DataFrame:
        """The rows that were asked for, of a table that is indexed as `summary`."""
        choices = [
            ("classifier", classifier, self.classifiers),
            ("n_genes", n_genes, self.n_genes),
            ("metric", metric, self.metrics),
        ]
        for level, wanted, options in choices:
            if wanted is not None:
                _check_choice(wanted, options, level)
                table = table[table.index.get_level_values(level) == wanted]
        return table.sort_index()

    def _model(self, classifier: str | None, n_genes: int | None) -> Run:
        """The run of one model."""
        return self._run.of_model(*self.reference_model(classifier, n_genes))

    def _working_model(
        self, classifier: str | None, n_genes: int | None, strategies: Sequence[str] = ()
    ) -> Run:
        """The run of one model, provided that it failed in no split of these or all strategies."""
        classifier, n_genes = self.reference_model(classifier, n_genes)
        run = self._run.of_model(classifier, n_genes).of_keys(strategies or self.strategies)
        errors = _performance_tables.failure_table(run)["error"]
        if len(errors):
            raise ValueError(
                f"Classifier {classifier!r} with {n_genes} genes failed in {len(errors)} fits, "
                f"first with {errors.iloc[0]}"
            )
        return run

    def _frequencies(self, n_genes: int | None) -> dict[str, pd.Series]:
        if n_genes is not None and not 0 < n_genes <= self.n_genes[-1]:
            raise ValueError(f"n_genes must lie between 1 and {self.n_genes[-1]}, not {n_genes}.")
        return {
            strategy: _gene_tables.selection_frequency(outcomes, n_genes or self.n_genes[-1])
            for strategy, outcomes in self._run.outcomes.items()
        }

    def _require(self, strategy: str) -> None:
        if strategy not in self.strategies:
            raise ValueError(f"This needs strategy {strategy}, which was not run.")

    def _removing_strategy(self) -> str:
        """D or E, which train in the same way."""
        if "E" in self.strategies:
            return "E"
        self._require("D")
        return "D"

    def _fitted_detector(self) -> BootstrapOutlierProbability:
        if self.detector is None:
            raise ValueError(
                "This needs a detector, but none of the strategies C, D and E was run."
            )
        return self.detector


def _warn_of_failures(failures: pd.DataFrame, n_splits: int) -> None:
    for name, failed in failures.groupby("classifier", sort=False):
        warn_user(
            f"Classifier {name!r} failed in {len(failed)} fits, in {failed['repeat'].nunique()} of "
            f"{n_splits} splits. Those means are NaN; see `failures`. The first error was "
            f"{failed['error'].iloc[0]}",
            FitFailedWarning,
        )


def _check_choice(value: Any, options: Sequence[Any], name: str) -> None:
    if value not in options:
        raise ValueError(f"{name} must be one of {list(options)}, not {value!r}.")
