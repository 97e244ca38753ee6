import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics, model_selection
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from skoutlierprob import ModeratedTSelector, RepeatedHoldout, StrategyScorer
from skoutlierprob.classifiers import DiagonalLDA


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
            "balanced_accuracy": metrics.balanced_accuracy_score(actual, called),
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
    assert undefined(StrategyScorer()(model, X[y == 0], y[y == 0])) == {
        "sensitivity",
        "roc_auc",
        "balanced_accuracy",
    }


def test_without_probabilities_the_auc_comes_from_decision_values():
    X, y = problem(2)
    model = SVC().fit(X, y)
    scores = StrategyScorer(pos_label=0)(model, X, y)
    assert undefined(scores) == {"neg_brier", "neg_rmse", "neg_mae"}
    assert scores["roc_auc"] == pytest.approx(metrics.roc_auc_score(y, model.decision_function(X)))


@pytest.mark.parametrize("n_classes", [3, 4])
@pytest.mark.parametrize(
    "wrap",
    [
        make_pipeline,
        OneVsRestClassifier,
        lambda svm: model_selection.GridSearchCV(svm, {"C": [1]}, cv=2),
    ],
    ids=["pipeline", "one-vs-rest", "search"],
)
def test_the_shape_of_an_svms_decisions_does_not_matter(n_classes, wrap):
    X, y = problem(n_classes)
    pairwise = wrap(SVC(decision_function_shape="ovo")).fit(X, y)
    decisions = wrap(SVC()).fit(X, y).decision_function(X)
    expected = metrics.roc_auc_score(np.eye(n_classes)[y], decisions)
    assert StrategyScorer()(pairwise, X, y)["roc_auc"] == pytest.approx(expected)


def test_an_overridden_predict_is_honoured():
    class Cautious(DiagonalLDA):
        def predict(self, X):
            return self.classes_[(self.predict_proba(X)[:, 1] > 0.01).astype(int)]

    X, y = problem(2)
    model = Cautious().fit(X, y)
    assert StrategyScorer()(model, X, y)["accuracy"] == model.score(X, y)
    assert model.score(X, y) < DiagonalLDA().fit(X, y).score(X, y)


def test_sparse_samples():
    X, y = problem(2)
    X = X.to_numpy()
    model = LogisticRegression().fit(X, y)
    scorer = StrategyScorer()
    assert scorer(model, sparse.csr_array(X), y) == pytest.approx(scorer(model, X, y))


def test_a_permutation_test_on_a_labelled_series():
    X, y = problem(2)
    model = make_pipeline(ModeratedTSelector(2), DiagonalLDA())
    options = {"cv": RepeatedHoldout(2, random_state=0), "n_permutations": 4}
    _, named, _ = model_selection.permutation_test_score(model, X, pd.Series(y, X.index), **options)
    _, plain, _ = model_selection.permutation_test_score(model, X.to_numpy(), y, **options)
    assert named.tolist() == plain.tolist()


@pytest.mark.parametrize(
    ("control", "case"),
    [
        ("normal", "cancer"),
        ("Healthy donor", "COVID-19"),
        ("NEG", "BCR/ABL"),
        ("WT", "Snf2"),
        ("wild-type", "KO"),
        ("mock", "WNV"),
        ("WT_mock", "WT_infected"),
        ("untreated", "treated"),
        ("NonResponder", "Complete"),
        ("nonsmoker", "Smoker"),
        ("ER-", "ER+"),
        ("p53+/+", "p53-/-"),
        ("normal", "abnormal"),
        ("Ctrl1", "AD"),
        ("no", "yes"),
        ("healthy", "Non-Hodgkin lymphoma"),
        ("control", "non-alcoholic steatohepatitis"),
        ("normal", "triple negative"),
        ("healthy", "not healthy"),
        ("healthy", "unhealthy"),
        ("wild-type", "non-wild-type"),
        ("Nontumour", "tumour"),
        ("CON", "AD"),
        ("healthy", "adjacent"),
        ("node", "tumour"),
        ("ALL", "AML"),
        ("basal", "nodular"),
    ],
)
def test_a_class_named_like_a_control_is_the_negative_one(control, case):
    y = [control, case]
    always_case = DummyClassifier(strategy="constant", constant=case).fit([[0], [1]], y)
    assert StrategyScorer()(always_case, [[0], [1]], y)["sensitivity"] == 1
    assert StrategyScorer(control)(always_case, [[0], [1]], y)["sensitivity"] == 0


@pytest.mark.parametrize(
    "costs",
    [
        [[0, 1], [5, 0]],
        {1: {0: 5}, 0: {1: 1}},
        pd.DataFrame([[0, 5, 9], [1, 0, 9], [9, 9, 0]], [1, 0, 2], ["1", "0", "2"]),
    ],
    ids=["array", "dict", "frame"],
)
def test_the_mean_cost(costs):
    X, y = problem(2)
    model = LogisticRegression().fit(X, y)
    (_, false_alarms), (misses, _) = metrics.confusion_matrix(y, model.predict(X))
    assert misses != false_alarms
    cost = -StrategyScorer(costs=costs)(model, X, y)["neg_cost"]
    assert cost == pytest.approx((5 * misses + false_alarms) / len(y))


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        (np.eye(3), r"in the order \[0, 1\]"),
        ({0: {1: 1}}, "one row for class '1'"),
        ({0: 1, 1: 5}, "costs of its predictions"),
        ([[0, np.nan], [1, 0]], "predicting 1 when the class is 0"),
        ([[0, "high"], [1, 0]], "table of numbers"),
    ],
)
def test_a_faulty_cost_matrix_is_named(costs, message):
    X, y = problem(2)
    with pytest.raises(ValueError, match=message):
        StrategyScorer(costs=costs)(DummyClassifier().fit(X, y), X, y)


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
