"""A fitted preset as JSON and plain arrays. This is part of the model file's format, version 1."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ._presets import PRESETS, make_preset, preset_name
from ._stored_arrays import StoredArrays, damaged

_LABEL_TYPES = (str, int, float, bool)


def export_preset(classifier: Any) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Turn a fitted preset into data that can be stored without pickle.

    The linear presets give only their coefficients: no support vectors, class means or
    variances. The forest gives its splits, whose thresholds are round numbers between samples.

    Parameters
    ----------
    classifier : estimator
        A fitted instance of one of the presets' classes.

    Returns
    -------
    description : dict
        The `preset`, its `parameters`, its `classes` and `n_genes`, ready for `json.dumps`.
    arrays : dict of str to ndarray
        The fitted state, as floats and integers.

    See Also
    --------
    rebuild_preset : The way back.
    """
    name = preset_name(classifier)
    if name is None:
        raise ValueError(
            f"Only the presets ({', '.join(PRESETS)}) can be stored without pickle, and "
            f"{type(classifier).__name__} is not one of them."
        )
    check_is_fitted(classifier, "classes_")
    classes = _plain(classifier.classes_)
    if not _are_classes(classes):
        raise ValueError(f"Only classes that are text or numbers can be stored, not {classes}.")
    description = {
        "preset": name,
        "parameters": {key: _plain(value) for key, value in classifier.get_params().items()},
        "classes": classes,
        "n_genes": int(classifier.n_features_in_),
    }
    return description, classifier._export()


def rebuild_preset(description: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    """Rebuild a fitted preset from what `export_preset` gave.

    Parameters
    ----------
    description : dict
        The first result of `export_preset`.
    arrays : mapping of str to ndarray
        The second result.

    Returns
    -------
    estimator
        A classifier with exactly the same predictions. It takes genes by position, not by name.

    Raises
    ------
    ValueError
        If anything is missing, or has the wrong type, shape or range.

    Examples
    --------
    >>> from skoutlierprob.classifiers import PlattSVM, export_preset, rebuild_preset
    >>> fitted = PlattSVM().fit([[0], [1], [2], [7], [8], [9]], list("aaabbb"))
    >>> rebuild_preset(*export_preset(fitted)).predict([[3], [6]]).tolist()
    ['a', 'b']
    """
    name = _field(description, "preset", str)
    if name not in PRESETS:
        raise damaged(f"there is no preset {name!r}")
    classes = _field(description, "classes", list)
    if not _are_classes(classes):
        raise damaged("its classes are not two or more sorted labels")

    classifier = make_preset(name)
    parameters = dict(_field(description, "parameters", dict))
    if not parameters.keys() <= classifier.get_params().keys():
        raise damaged(f"it has parameters that {name!r} does not take")
    if isinstance(parameters.get("class_weight"), list):
        parameters["class_weight"] = _weights_by_class(parameters["class_weight"])
    classifier.set_params(**parameters)
    classifier.classes_ = np.array(classes)
    classifier.n_features_in_ = _field(description, "n_genes", int)
    classifier._restore(StoredArrays(arrays))
    return classifier


def _plain(value: Any) -> Any:
    """A parameter in JSON's types. A dict becomes pairs, since JSON's keys can only be text."""
    if isinstance(value, np.random.RandomState):
        return None
    if isinstance(value, Mapping):
        return _plain(list(value.items()))
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return value


def _field(description: Any, key: str, kind: type) -> Any:
    if not isinstance(description, Mapping) or type(description.get(key)) is not kind:
        raise damaged(f"its {key!r} is missing or of the wrong type")
    return description[key]


def _are_classes(labels: list[Any]) -> bool:
    types = {type(label) for label in labels}
    if len(labels) < 2 or len(types) > 1 or types.pop() not in _LABEL_TYPES:
        return False
    return labels == sorted(set(labels))


def _weights_by_class(pairs: list[Any]) -> dict[Any, Any]:
    try:
        return dict(pairs)
    except (TypeError, ValueError):
        raise damaged("its class weights are not pairs") from None
