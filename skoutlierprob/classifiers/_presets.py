"""The registry of classifiers by short name. It loads without NumPy, for the command's help."""

from importlib import import_module
from typing import Any, NamedTuple


class Preset(NamedTuple):
    """One line of the registry: a public class of this package, and what a sentence calls it."""

    class_name: str
    title: str


PRESETS = {
    "svm": Preset("PlattSVM", "linear support vector machine"),
    "rf": Preset("SmallSampleForest", "random forest"),
    "lda": Preset("PooledLDA", "linear discriminant analysis"),
    "dlda": Preset("DiagonalLDA", "diagonal linear discriminant analysis"),
    "ccp": Preset("CompoundCovariate", "compound covariate predictor"),
}


def make_preset(name: str, random_state: Any = None, class_weight: Any = None) -> Any:
    """Make the classifier that `compare_strategies` uses under a short name.

    Parameters
    ----------
    name : {"svm", "rf", "lda", "dlda", "ccp"}
        The first three are the paper's.
    random_state : int, RandomState or None, default=None
        Seeds the forest.
    class_weight : "balanced", dict or None, default=None
        How much a sample of each class counts. With "balanced", every class counts the same,
        whatever its size.

    Returns
    -------
    estimator
        An unfitted classifier.

    Examples
    --------
    >>> from skoutlierprob.classifiers import make_preset
    >>> make_preset("rf", random_state=0)
    SmallSampleForest(random_state=0)
    """
    if name not in PRESETS:
        raise ValueError(f"Unknown classifier {name!r}. The presets are {', '.join(PRESETS)}.")
    classifier = _preset_class(name)(class_weight=class_weight)
    if "random_state" in classifier.get_params():
        classifier.set_params(random_state=random_state)
    return classifier


def preset_name(classifier: Any) -> str | None:
    """Find a classifier's short name.

    Parameters
    ----------
    classifier : estimator
        Any classifier, with any parameters.

    Returns
    -------
    str or None
        Its key in `PRESETS`. None for any other class, a subclass of a preset included.

    Examples
    --------
    >>> from skoutlierprob.classifiers import PlattSVM, preset_name
    >>> preset_name(PlattSVM(C=1))
    'svm'
    """
    for name in PRESETS:
        if type(classifier) is _preset_class(name):
            return name
    return None


def _preset_class(name: str) -> type:
    return getattr(import_module(__package__), PRESETS[name].class_name)
