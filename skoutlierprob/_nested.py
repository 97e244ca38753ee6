"""Taking `groups` to the searches inside an estimator, with or without metadata routing."""

from typing import Any

from sklearn import get_config, model_selection
from sklearn.feature_selection import RFECV
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

# Without routing, these hand a `groups` among their fit parameters to their splitter.
_SEARCHES = (model_selection.GridSearchCV, model_selection.RandomizedSearchCV, RFECV)


def groups_parameters(estimator: Any, groups: Any) -> dict[str, Any]:
    """The arguments of `estimator.fit` that take `groups` to whatever uses them; often none."""
    if groups is None:
        return {}
    if get_config()["enable_metadata_routing"]:
        names = ["groups"] if _requests_groups(estimator, "fit") else []
    else:
        names = _unrouted_names(estimator)
    return dict.fromkeys(names, groups)


def _unrouted_names(estimator: Any) -> list[str]:
    if isinstance(estimator, Pipeline):
        return [
            f"{step_name}__{name}"
            for step_name, step in estimator.steps
            for name in _unrouted_names(step)
        ]
    # The halving searches cannot be imported until a user enables them.
    if isinstance(estimator, _SEARCHES) or type(estimator).__name__.startswith("Halving"):
        own = ["groups"] if _may_use_groups(estimator.cv) else []
        # A search keeps the plain name for itself, and passes the others on.
        inner = [name for name in _unrouted_names(estimator.estimator) if name != "groups"]
        return own + inner
    return ["groups"] if has_fit_parameter(estimator, "groups") else []


def _may_use_groups(cv: Any) -> bool:
    """scikit-learn's own splitters warn of groups that they ignore. Others are given them."""
    if not hasattr(cv, "split"):
        return False
    return not type(cv).__module__.startswith("sklearn.") or _requests_groups(cv, "split")


def _requests_groups(step: Any, method: str) -> bool:
    try:
        return bool(get_routing_for_object(step).consumes(method, ["groups"]))
    except NotImplementedError:  # A few of scikit-learn's estimators cannot route yet.
        return False
