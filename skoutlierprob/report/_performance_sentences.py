"""What may be claimed of a classifier. The opening's sentences use no letter for a strategy."""

import pandas as pd

from .._phrases import counted
from ._model_evidence import ModelEvidence
from ._sample_evidence import SampleEvidence
from ._wording import number, percent, points, series

_REMOVAL = "Removing suspects from training"
# An estimate this far from guessing towards no error, 75% for two classes, lacks only certainty.
_PROMISING_GAIN = 0.5


def performance_sentences(model: ModelEvidence) -> list[str]:
    """The opening's sentences on the headline model, the most important first."""
    if not model.is_measured:
        n_failed = int(model.summary.loc["A", "n_failed"].max())
        if not n_failed:
            return ["Balanced accuracy could not be measured: no test set holds two classes."]
        return [
            "Performance could not be measured: the classifier failed in "
            f"{counted(n_failed, 'split')}."
        ]
    return [
        against_guessing(model.guessing),
        *confounded_result(model.samples, model.guessing["beats_guessing"]),
        *_parted_twins(model),
        recall_by_class(model.recall.loc["A"]["mean"], model.comparison.y),
        _plain_accuracy(model),
        *_classes_left_out(model),
        *_cost(model),
        *_new_batches(model),
        *_removal(model),
        *_doubtful_errors(model),
    ]


def against_guessing(result: pd.Series) -> str:
    """Balanced accuracy beside guessing, from a row of `StrategyComparison.against_guessing`."""
    measured = percent(result["balanced_accuracy"])
    if pd.notna(result["low"]):
        measured += (
            f" (95% confidence interval {percent(result['low'])} to {percent(result['high'])})"
        )
    chance = result["guessing_balanced_accuracy"]
    guessing = percent(chance)
    is_promising = result["balanced_accuracy"] >= chance + _PROMISING_GAIN * (1 - chance)
    if not result["beats_guessing"] and is_promising:
        return (
            "The classifier cannot be told from guessing, since there are too few independent "
            f"samples: its balanced accuracy is {measured}, and guessing gives {guessing}."
        )
    if result["high"] < chance:
        return (
            "The classifier is no better than guessing: its balanced accuracy is "
            f"{measured}, and guessing gives {guessing}."
        )
    if not result["beats_guessing"]:
        return (
            "The classifier is no better than guessing, as far as these samples can show: its "
            f"balanced accuracy of {measured} cannot be told from the {guessing} of guessing."
        )
    return (
        "On samples that it was not trained on, the classifier has a balanced accuracy of "
        f"{measured}, where guessing gives {guessing}."
    )


def recall_by_class(recall: pd.Series, y: pd.Series) -> str:
    """Each class's recall and size, the worst first."""
    sizes = y.value_counts()
    shares = [
        f"{number(share, '.0%')} of {name} ({counted(sizes.loc[name], 'sample')})"
        for name, share in recall.dropna().sort_values(kind="stable").items()
    ]
    return f"It recognises {series(shares)}. Balanced accuracy is the mean of these recalls."


def removal_verdict(difference: pd.Series) -> str:
    """What D's balanced accuracy minus A's shows. Nothing else is ever called more than noise."""
    mean, low, high = difference[["mean", "low", "high"]].clip(-1, 1)
    if pd.isna(mean):
        return "The effect of removing suspects from training could not be measured."
    if mean == 0 and low == high:
        return f"{_REMOVAL} left the balanced accuracy the same in every split."
    change = f"{points(mean)} percentage points"
    if pd.isna(low) or low == high:  # A few splits that agree exactly show nothing of the noise.
        return (
            f"{_REMOVAL} changed balanced accuracy by {change}. These splits give no valid "
            "interval, so this cannot be told from noise."
        )
    change += f" (95% confidence interval {points(low)} to {points(high)})"
    if low > 0 or high < 0:
        verb = "raised" if low > 0 else "lowered"
        return f"{_REMOVAL} {verb} balanced accuracy by more than noise: {change}."
    return f"{_REMOVAL} changed balanced accuracy by {change}, which cannot be told from noise."


def optimistic_end(c: float, a: float, n_removed: int) -> str:
    """C's balanced accuracy beside A's."""
    if not n_removed:
        return "C equals A: no sample that is unlike its class was found to leave out."
    if pd.isna(c) or pd.isna(a):
        return "C could not be compared with A."
    opening = (
        f"With {counted(n_removed, 'suspect')} left out of both training and testing (C), balanced "
        f"accuracy is {percent(c)}."
    )
    if round(100 * c, 1) > round(100 * a, 1):
        return (
            f"{opening} That is the optimistic end of the range, not a forecast: future samples "
            "will include hard ones."
        )
    return (
        f"{opening} C is usually the optimistic end of the range, but here it is no higher than A."
    )


def confounded_result(samples: SampleEvidence, beats_guessing: bool) -> list[str]:
    """What a good result is worth, if a technical annotation all but decides the class."""
    deciding = samples.associations.query("technical and link == 'decides'")
    if deciding.empty or not beats_guessing:
        return []
    return [
        f"That is no evidence of a biological difference: recognising {deciding.index[0]!r} "
        "would give such a figure too."
    ]


def _parted_twins(model: ModelEvidence) -> list[str]:
    if model.samples.found is None or not model.parts_twins:
        return []
    return [
        "That figure is too high if the samples that look like replicates are such: some splits "
        "train on one of a pair and test on the other."
    ]


def _plain_accuracy(model: ModelEvidence) -> str:
    largest_share = model.comparison.y.value_counts(normalize=True).max()
    return (
        f"It is right for {percent(model.guessing['accuracy'])} of all samples; always guessing "
        f"the largest class would be right for {percent(largest_share)}."
    )


def _classes_left_out(model: ModelEvidence) -> list[str]:
    if model.samples.y is None:
        return []
    y = model.samples.y
    left_out = y[~y.isin(model.comparison.classes)].unique()
    return [f"It was neither trained nor tested on {series(left_out)}."] if len(left_out) else []


def _cost(model: ModelEvidence) -> list[str]:
    cost = model.summary.loc["A", "mean"].get("cost")
    if pd.isna(cost):
        return []
    return [f"By the given cost of each error, its mean cost is {number(cost, '.3g')} a sample."]


def _new_batches(model: ModelEvidence) -> list[str]:
    if model.comparison.batch is None:
        return []
    if model.batches_left_out is None:
        return [f"It could not be tested on new batches. {model.comparison.batch_obstacle()}"]
    result = model.batches_left_out.against_guessing().loc["A"]
    if pd.isna(result["balanced_accuracy"]):
        return ["It could not be tested on new batches: a fit failed with a batch left out."]
    sentence = (
        f"With whole batches ({model.samples.batch_name!r}) left out of training and then tested, "
        f"its balanced accuracy is {percent(result['balanced_accuracy'])} (95% confidence "
        f"interval {percent(result['low'])} to {percent(result['high'])})"
    )
    if not result["beats_guessing"]:
        return [f"{sentence}, which cannot be told from guessing."]
    untested = model.batches_left_out.recall().loc["A"].query("n_samples == 0").index
    if len(untested):
        sentence += f", without {series(untested)}, which other batches could not teach"
    return [f"{sentence}. That is the better guide to a new batch."]


def _removal(model: ModelEvidence) -> list[str]:
    if "D" not in model.comparison.strategies:
        return []
    removals = model.comparison.training_removals()
    if not removals["n_judged"].any():
        return [
            "Removing suspects from training was not tried: the training sets' classes are too "
            "small for any sample in them to be judged."
        ]
    if not removals["n_removed"].any():
        return [f"{_REMOVAL} changed nothing: no training set had one."]
    verdict = removal_verdict(model.differences.loc[("D", "balanced_accuracy"), :])
    if model.samples.found is not None and model.samples.suspects.empty:
        return [f"Judged afresh, some training sets had suspects of their own. {verdict}"]
    return [verdict]


def _doubtful_errors(model: ModelEvidence) -> list[str]:
    detector = model.comparison.detector
    if detector is None or "label_conflict" not in detector.detector_.kinds:
        return []
    errors = model.comparison.errors_by_kind(**model.choice)
    doubtful = errors.loc["label_conflict"]
    if not errors["n_errors"].sum():
        return []
    if not doubtful["n_samples"] and not model.guessing["beats_guessing"]:
        return ["No label is in doubt, but a wrong one can hardly be seen in classes so alike."]
    if not doubtful["n_samples"]:
        return ["No label is in doubt, so none of the classifier's errors falls on such a sample."]
    n_doubtful = int(doubtful["n_samples"])
    samples = "one sample" if n_doubtful == 1 else f"{n_doubtful:,} samples"
    return [
        f"Of the classifier's errors, {number(doubtful['share_of_errors'], '.0%')} fall on the "
        f"{samples} whose label is in doubt. Those may be errors of the label, and not of the "
        "classifier."
    ]
