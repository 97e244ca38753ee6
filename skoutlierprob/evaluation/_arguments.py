"""Checks and defaults of the arguments of `compare_strategies`."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.feature_selection import SelectKBest

from .._seeding import seed_unseeded
from .._validation import (
    check_count,
    check_expression,
    check_per_sample,
    check_unique_genes,
    encode_labels,
    quoted,
    sample_names,
)
from ..classifiers import make_preset
from ..detection import BootstrapOutlierProbability, as_strategy
from ..genes import ModeratedTSelector
from ._recipe import Data


def checked_data(X: Any, y: Any, groups: Any, batch: Any) -> Data:
    """The input as arrays. Its values may still be the user's own, and may have gaps."""
    values = check_expression(None, X, finite=False, keep_float32=True)
    classes, labels = encode_labels(y, X)
    if len(classes) < 2:
        raise ValueError(f"y must have at least two classes, but has only {quoted(classes[0])}.")
    genes = X.columns if isinstance(X, pd.DataFrame) else None
    if genes is not None:
        check_unique_genes(genes)
    donors = None if groups is None else np.array(check_per_sample(groups, X, "groups"))
    batches = None if batch is None else np.array(check_per_sample(batch, X, "batch"))
    return Data(
        values=values,
        genes=genes,
        samples=sample_names(X),
        labels=labels,
        classes=classes,
        donors=donors,
        groups=donors,
        batch=batches,
        batch_name=getattr(batch, "name", None) or "batch",
    )


def chosen_strategies(
    wanted: Iterable[str] | None, has_known: bool, bootstrap: BootstrapOutlierProbability
) -> list[str]:
    """The strategies to run, in alphabetical order."""
    refusals = {}
    if not has_known:
        refusals["B"] = "Strategy B leaves out known outliers, so it needs known_outliers."
    detector = as_strategy(bootstrap.detector)
    if "unlike_class" not in detector.kinds:
        refusals["C"] = (
            f"Strategy C cannot run with {type(detector).__name__}: it flags samples that look "
            "like another class, and removing those from a test set raises accuracy by "
            "construction. Use strategy D."
        )
    chosen = set("ABCD") - set(refusals) if wanted is None else set(wanted)
    if not chosen or chosen - set("ABCDE"):
        raise ValueError(f"strategies must be some of 'A', 'B', 'C', 'D' and 'E', not {wanted!r}.")
    refused = sorted(chosen & set(refusals))
    if refused:
        raise ValueError(refusals[refused[0]])
    if "C" in chosen:
        chosen.add("A")
    return sorted(chosen)


def ranking_selector(selector: Any, seed: int) -> Any:
    """An unfitted selector that scores every gene."""
    if selector is None:
        return ModeratedTSelector()
    selector = seed_unseeded(clone(selector), seed)
    return selector.set_params(k="all") if isinstance(selector, SelectKBest) else selector


def named_classifiers(classifiers: Any, class_weight: Any, seed: int) -> dict[str, Any]:
    """Unfitted, seeded classifiers by name."""
    if isinstance(classifiers, str):
        classifiers = [classifiers]
    if isinstance(classifiers, list | tuple) and all(isinstance(c, str) for c in classifiers):
        classifiers = {name: name for name in classifiers}
    if not isinstance(classifiers, Mapping) or not classifiers:
        raise ValueError(
            "classifiers must be preset names, or a dict such as {'knn': KNeighborsClassifier()}, "
            f"not {classifiers!r}."
        )
    return {
        name: seed_unseeded(_classifier(name, model, class_weight), seed)
        for name, model in classifiers.items()
    }


def _classifier(name: str, model: Any, class_weight: Any) -> Any:
    if isinstance(model, str):
        return make_preset(model, class_weight=class_weight)
    model = clone(model)
    if not is_classifier(model):
        raise ValueError(f"classifiers[{name!r}] is not a classifier: {model!r}.")
    if class_weight is None:
        return model
    weights = {
        parameter: value
        for parameter, value in model.get_params().items()
        if parameter.rpartition("__")[2] == "class_weight"
    }
    if not weights:
        raise ValueError(
            f"classifiers[{name!r}] has no class_weight parameter, so it cannot weigh the classes. "
            "Leave class_weight at None, and weigh the others through classifiers.make_preset."
        )
    unset = [parameter for parameter, value in weights.items() if value is None]
    return model.set_params(**dict.fromkeys(unset, class_weight))


def gene_counts(n_genes: int | Iterable[int], available: int) -> tuple[int, ...]:
    """The distinct gene counts, in rising order, none of them above `available`."""
    counts = list(n_genes) if isinstance(n_genes, Iterable) else [n_genes]
    if not counts:
        raise ValueError("n_genes must hold at least one count.")
    return tuple(sorted({min(check_count(count, "n_genes"), available) for count in counts}))
