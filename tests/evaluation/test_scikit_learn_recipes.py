"""What scikit-learn already has works with our steps."""

import numpy as np
import pytest
import sklearn
from imblearn.pipeline import make_pipeline
from sklearn import model_selection as selection
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from skoutlierprob import (
    BootstrapOutlierProbability,
    ModeratedTSelector,
    OutlierRemover,
    StrategyScorer,
    binomial_interval,
    compare_strategies,
)
from skoutlierprob.datasets import make_expression_outliers

X, Y, _ = make_expression_outliers(
    n_regular=22, n_outliers=2, n_genes=200, class_effect=0.2, random_state=0
)
REMOVER = OutlierRemover(BootstrapOutlierProbability("residual", n_bootstrap=30), random_state=0)


@pytest.mark.parametrize(
    "model",
    [
        QuadraticDiscriminantAnalysis(),
        GaussianNB(),
        NearestCentroid(),
        KNeighborsClassifier(3),
        LogisticRegression(),
        DecisionTreeClassifier(random_state=0),
        SVC(kernel="rbf"),
        SVC(kernel="poly", coef0=1),
    ],
    ids=repr,
)
def test_classifiers_in_a_pipeline_and_in_the_comparison(model):
    model = make_pipeline(StandardScaler(), model)
    pipeline = make_pipeline(REMOVER, ModeratedTSelector(4), model)
    accuracy = selection.cross_val_score(pipeline, X, Y, cv=3)
    assert accuracy.mean() > 0.8
    result = compare_strategies(
        X, Y, detector=REMOVER.detector, classifiers={"m": model}, n_genes=4, cv=3, random_state=0
    )
    assert result.scores.query("strategy == 'D'")["accuracy"].tolist() == accuracy.tolist()


@pytest.mark.parametrize(
    "cv",
    [
        selection.StratifiedKFold(5),
        selection.RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0),
        selection.LeaveOneOut(),
    ],
    ids=["k-fold", "repeated", "leave-one-out"],
)
def test_two_genes_by_the_between_within_ratio_and_lda(cv):
    model = make_pipeline(REMOVER, SelectKBest(f_classif, k=2), LinearDiscriminantAnalysis())
    scores = selection.cross_validate(model, X, Y, cv=cv, scoring=StrategyScorer())
    assert binomial_interval(1 - scores["test_accuracy"].mean(), len(Y))[1] < 0.3


@pytest.mark.parametrize("routing", [False, True])
def test_the_manuals_nested_search_takes_donors_to_every_level(routing):
    donors = np.arange(len(Y)) % 24
    folds = selection.StratifiedGroupKFold(2)
    model = make_pipeline(REMOVER, SelectKBest(f_classif), LinearDiscriminantAnalysis())
    search = selection.GridSearchCV(model, {"selectkbest__k": [2]}, cv=folds)
    options = {"params": {"groups": donors}, "groups": None if routing else donors}
    with sklearn.config_context(enable_metadata_routing=routing):
        runs = selection.cross_validate(
            search, X, Y, cv=folds, scoring=StrategyScorer(), return_estimator=True, **options
        )
    assert runs["test_balanced_accuracy"].mean() > 0.7
    for fitted in runs["estimator"]:
        counts = fitted.best_estimator_[0].detector_.resample_counts_
        # With routing, a donor's samples are also drawn together in detection.
        assert (counts[:, :12] == counts[:, 12:]).all() == routing


def test_nested_search_for_the_gene_count_is_honest_on_noise():
    model = make_pipeline(REMOVER, SelectKBest(f_classif), LinearDiscriminantAnalysis())
    search = selection.GridSearchCV(model, {"selectkbest__k": [2, 10]}, cv=2)
    assert selection.cross_val_score(search, X, Y, cv=3).mean() > 0.85
    noise = np.random.default_rng(0).normal(size=(6, *X.shape))
    accuracy = np.mean([selection.cross_val_score(search, each, Y, cv=3) for each in noise])
    assert accuracy == pytest.approx(0.5, abs=0.08)
