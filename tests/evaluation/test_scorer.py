import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from skoutlierprob import StrategyScorer


def problem(n_classes):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=90)
    X = rng.normal(size=(90, 4)) + np.eye(4)[y]
    return pd.DataFrame(X, [f"s{row}" for row in range(90)]), y


@pytest.mark.parametrize(
    "model", [LogisticRegression(), KNeighborsClassifier()], ids=["lr", "ties"]
)
@pytest.mark.parametrize(
    ("names", "pos_label", "positive"),
    [
        ([0, 1], None, 1),
        ([True, False], None, 0),
        (["tumour", "normal"], None, 0),
        (["tumour", "normal"], "normal", 1),
        (pd.Categorical(["z", "a"], ["z", "unused", "a"]), None, 0),
    ],
)
def test_two_classes_equal_scikit_learn(model, names, pos_label, positive):
    X, codes = problem(2)
    y = pd.Series(names).take(codes).set_axis(X.index)
    model.fit(X[:40], y[:40])
    actual, called = codes == positive, model.predict(X) == names[positive]
    chance = model.predict_proba(X)[:, list(model.classes_).index(names[positive])]
    assert StrategyScorer(pos_label)(model, X, y) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(actual, called),
            "sensitivity": metrics.recall_score(actual, called),
            "specificity": metrics.recall_score(~actual, ~called),
            "ppv": metrics.precision_score(actual, called),
            "npv": metrics.precision_score(~actual, ~called),
            "roc_auc": metrics.roc_auc_score(actual, chance),
            "neg_brier": -metrics.brier_score_loss(actual, chance),
            "neg_rmse": -metrics.root_mean_squared_error(actual, chance),
            "neg_mae": -metrics.mean_absolute_error(actual, chance),
        }
    )


def test_more_classes_are_macro_averages():
    X, y = problem(4)
    model = LogisticRegression().fit(X[:40], y[:40])
    predicted, chances = model.predict(X), model.predict_proba(X)
    (negatives, false_positives), _ = metrics.multilabel_confusion_matrix(y, predicted).transpose(
        1, 2, 0
    )
    scores = StrategyScorer()(model, X, y)
    expected = {
        "sensitivity": metrics.recall_score(y, predicted, average="macro"),
        "specificity": np.mean(negatives / (negatives + false_positives)),
        "ppv": metrics.precision_score(y, predicted, average="macro"),
        "roc_auc": metrics.roc_auc_score(y, chances, multi_class="ovr"),
        "neg_brier": -((chances - np.eye(4)[y]) ** 2).sum(axis=1).mean(),
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def undefined(scores):
    return {name for name, value in scores.items() if np.isnan(value)}


def test_undefined_measures_are_nan():
    X, y = problem(2)
    never = DummyClassifier(strategy="constant", constant=0).fit(X, y)
    assert undefined(StrategyScorer()(never, X, y)) == {"ppv"}
    model = LogisticRegression().fit(X, y)
    assert undefined(StrategyScorer()(model, X[y == 0], y[y == 0])) == {"sensitivity", "roc_auc"}


def test_without_probabilities_the_auc_comes_from_decision_values():
    X, y = problem(2)
    model = SVC().fit(X, y)
    scores = StrategyScorer(pos_label=0)(model, X, y)
    assert undefined(scores) == {"neg_brier", "neg_rmse", "neg_mae"}
    assert scores["roc_auc"] == pytest.approx(metrics.roc_auc_score(y, model.decision_function(X)))


def test_leave_out_scores_the_same_model_on_fewer_rows():
    X, y = problem(2)
    model = LogisticRegression().fit(X, y)
    scores = StrategyScorer(leave_out={"C": X.index[:20], "B": []})(model, X, y)
    for name, value in StrategyScorer()(model, X[20:], y[20:]).items():
        assert scores[f"C_{name}"] == pytest.approx(value)
        assert scores[f"B_{name}"] == scores[name]
    assert np.isnan(StrategyScorer(leave_out={"C": X.index})(model, X, y)["C_accuracy"])


def test_mistakes_are_named():
    X, y = problem(2)
    model = LogisticRegression().fit(X, y)
    with pytest.raises(ValueError, match="must be a DataFrame"):
        StrategyScorer(leave_out={"C": ["s1"]})(model, X.to_numpy(), y)
    with pytest.raises(ValueError, match="sample names"):
        StrategyScorer(leave_out={"C": y == 1})
    with pytest.raises(ValueError, match=r"'ill' is not one of the classes \[0, 1\]"):
        StrategyScorer("ill")(model, X, y)
