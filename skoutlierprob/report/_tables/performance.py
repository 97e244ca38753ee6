"""Tables of the classifiers' performance."""

import warnings

import numpy as np
import pandas as pd

from ...detection import TooFewResamplesWarning
from .._model_evidence import ModelEvidence


def summary(model: ModelEvidence) -> pd.DataFrame:
    """Every strategy, classifier, gene count and measure."""
    return model.comparison.summary()


def by_split(model: ModelEvidence) -> pd.DataFrame:
    """The same, in each split."""
    return model.comparison.scores.set_index(["strategy", "classifier", "n_genes", "repeat"])


def differences(model: ModelEvidence) -> pd.DataFrame | None:
    """Each other strategy minus A."""
    if len(model.comparison.strategies) == 1:
        return None
    table = model.comparison.differences()
    # Only D is tested on the same samples as A, so no test of another difference is fair.
    is_biased = table.index.get_level_values("strategy") != "D"
    table.loc[is_biased, ["low", "high", "pvalue"]] = np.nan
    return table


def batches_left_out(model: ModelEvidence) -> pd.DataFrame | None:
    """The headline model, tested on whole batches that it was not trained on."""
    return None if model.batches_left_out is None else model.batches_left_out.summary()


def class_recall(model: ModelEvidence) -> pd.DataFrame | None:
    """The share of each class that the headline model recognises."""
    return model.recall if model.is_measured else None


def gain_sources(model: ModelEvidence) -> pd.DataFrame | None:
    """What B and C gain from an easier test set, and what from a cleaner training set."""
    if not {"B", "C"} & set(model.comparison.strategies):
        return None
    return model.comparison.gain_sources()


def confusion_counts(model: ModelEvidence) -> pd.DataFrame | None:
    """The headline model's predictions by true class, over all splits."""
    return model.comparison.confusion(**model.choice) if model.is_complete else None


def misclassification(model: ModelEvidence) -> pd.DataFrame | None:
    """How often the headline model gets each sample wrong."""
    return model.comparison.misclassification(**model.choice) if model.is_complete else None


def threshold_path(model: ModelEvidence) -> pd.DataFrame | None:
    """The headline model, fitted again at other outlier thresholds."""
    if not model.threshold_path or model.comparison.detector is None or not model.is_complete:
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", TooFewResamplesWarning)  # The user chose none of these.
        return model.comparison.threshold_path(
            **model.choice, n_jobs=model.n_jobs, verbose=model.verbose
        )


def failed_fits(model: ModelEvidence) -> pd.DataFrame | None:
    """Each fit that failed, with its error."""
    failures = model.comparison.failures
    return None if failures.empty else failures.set_index("strategy")
