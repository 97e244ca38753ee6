import pickle

import numpy as np
import pytest
from imblearn.pipeline import make_pipeline
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context, pipeline
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from skoutlierprob import (
    BootstrapOutlierProbability,
    ModeratedTSelector,
    OutlierRemover,
    OutlierRemovingClassifier,
    RepeatedHoldout,
    StrategyScorer,
    Voom,
)
from skoutlierprob.datasets import make_expression_outliers
from skoutlierprob.detection import DetectorStrategy

QUICK = BootstrapOutlierProbability("residual", n_bootstrap=40)


@pytest.fixture(scope="module")
def data():
    shape = {"n_regular": 24, "n_outliers": 2, "n_genes": 150}
    return make_expression_outliers(**shape, class_effect=0.13, as_frame=True, random_state=0)


def both_pipelines(memory=None):
    tail = ModeratedTSelector(20), LinearDiscriminantAnalysis()
    wrapped = OutlierRemovingClassifier(pipeline.make_pipeline(*tail), QUICK, random_state=0)
    return (
        clone(make_pipeline(Voom(), OutlierRemover(QUICK, random_state=0), *tail, memory=memory)),
        clone(pipeline.make_pipeline(Voom(), wrapped, memory=memory)),
    )


def as_counts(X):
    return np.round(2 ** X.clip(upper=14))


def test_names_types_and_positions_survive(data):
    X, y, bad = data
    remover = OutlierRemover("residual", random_state=0)
    X_kept, y_kept = remover.fit_resample(X, y.astype("category"))
    assert X_kept.equals(X[~bad])
    assert y_kept.equals(y.astype("category")[~bad])
    assert_array_equal(remover.sample_indices_, np.flatnonzero(~bad))
    assert remover.detector_.summary().query("outlier").index.isin(X.index[bad]).all()


def test_no_outlier_and_one_outlier(data):
    X, y, bad = data
    for n_bad in (0, 1):
        rows = ~bad | (bad.cumsum() <= n_bad)
        kept, _ = OutlierRemover(QUICK, random_state=0).fit_resample(X[rows], y[rows].tolist())
        assert kept.equals(X[~bad])


def test_emptying_a_class_is_an_error_that_names_it(data):
    class HatesTheSecond(DetectorStrategy):
        def class_outlyingness(self, geometry, labels, counts):
            return np.tile([0.0, 2.0], (len(labels), 1))

    with pytest.raises(ValueError, match="class 'group_2' empty"):
        OutlierRemover(HatesTheSecond()).fit_resample(*data[:2])


def test_a_bootstraps_own_seed_wins(data):
    seeded = clone(QUICK).set_params(random_state=5)
    assert OutlierRemover(seeded, random_state=0).fit(*data[:2]).detector_.random_state == 5
    assert OutlierRemover(QUICK, random_state=0).fit(*data[:2]).detector_.random_state == 0
    assert QUICK.random_state is None


def test_both_pipelines_score_alike_and_keep_every_test_sample(data):
    X, y, _ = data
    cv = RepeatedHoldout(3, random_state=0)
    first, second = (
        cross_validate(model, as_counts(X), y, cv=cv, scoring=StrategyScorer())
        for model in both_pipelines()
    )
    assert_allclose(first["test_neg_brier"], second["test_neg_brier"])
    assert first["test_accuracy"].mean() > 0.8
    for model in both_pipelines():
        assert len(model.fit(as_counts(X), y).predict(as_counts(X))) == len(X)


def test_grid_search_memory_pickle_and_set_output(data, tmp_path):
    X, y = as_counts(data[0]), data[1]
    prefixes = "", "outlierremovingclassifier__estimator__"
    results = []
    for model, prefix in zip(both_pipelines(str(tmp_path)), prefixes, strict=True):
        grid = {f"{prefix}moderatedtselector__k": [1, 10]}
        cv = RepeatedHoldout(2, random_state=0)
        model.set_output(transform="pandas")
        search = GridSearchCV(model, grid, cv=cv, scoring=StrategyScorer(), refit="neg_brier")
        restored = pickle.loads(pickle.dumps(search.fit(X, y)))
        assert list(restored.best_params_.values()) == [10]
        assert restored.best_estimator_[1].detector_.sample_names_.equals(X.index)
        results.append(restored.predict_proba(X))
    assert_allclose(*results)
    assert any(tmp_path.rglob("*.pkl"))


def test_gene_names_pass_through_the_remover(data):
    model = both_pipelines()[0].set_output(transform="pandas").fit(as_counts(data[0]), data[1])
    assert_array_equal(model[:-1].get_feature_names_out(), model[-1].feature_names_in_)
    wrapper = both_pipelines()[1][-1].set_output(transform="pandas").fit(*data[:2])
    assert set(wrapper.estimator_[-1].feature_names_in_) < set(data[0].columns)


@pytest.mark.parametrize("how", ["plain", "pipeline", "by step", "routing"])
def test_sample_weight_loses_the_same_rows(data, how):
    X, y, bad = data
    weights = np.random.default_rng(0).uniform(0.1, 5, len(y))
    expected = LogisticRegression().fit(X[~bad], y[~bad], sample_weight=weights[~bad])
    with config_context(enable_metadata_routing=how == "routing"):
        inner = LogisticRegression()
        if how == "routing":
            inner.set_fit_request(sample_weight=True)
        inner = inner if how == "plain" else pipeline.make_pipeline(inner)
        name = "logisticregression__sample_weight" if how == "by step" else "sample_weight"
        model = OutlierRemovingClassifier(inner, QUICK, random_state=0).fit(X, y, **{name: weights})
    assert_allclose(model.predict_proba(X), expected.predict_proba(X))


def test_weights_are_never_misaligned_or_dropped(data):
    X, y, _ = data
    model = make_pipeline(OutlierRemover(QUICK, random_state=0), LogisticRegression())
    with pytest.raises(ValueError, match="sample_weight"):
        model.fit(X, y, logisticregression__sample_weight=np.ones(len(y)))
    with pytest.raises(TypeError, match="sample_weight"):
        OutlierRemovingClassifier(KNeighborsClassifier(), QUICK).fit(X, y, np.ones(len(y)))
    with pytest.raises(ValueError, match="sample_weight has 3 entries"):
        OutlierRemovingClassifier(SVC(), QUICK).fit(X, y, np.ones(3))


def test_only_the_inner_classifiers_methods_are_offered():
    assert not hasattr(OutlierRemovingClassifier(SVC()), "predict_proba")
    assert not hasattr(OutlierRemovingClassifier(KNeighborsClassifier()), "decision_function")


class RecordingSplitter(GroupKFold):
    seen = None

    def split(self, X, y=None, groups=None):
        RecordingSplitter.seen = groups
        return super().split(X, y, groups)


@pytest.mark.parametrize("routing", [False, True])
def test_a_nested_search_gets_the_kept_rows_groups(data, routing):
    X, y, _ = data
    donors = np.arange(len(y)) // 2
    with config_context(enable_metadata_routing=routing):
        search = GridSearchCV(LogisticRegression(), {"C": [1]}, cv=RecordingSplitter(3))
        model = OutlierRemovingClassifier(search, QUICK, random_state=0)
        model.fit(X, y, groups=donors, batch=np.arange(len(y)) % 3)
    assert len(model.sample_indices_) < len(y)
    assert_array_equal(RecordingSplitter.seen, donors[model.sample_indices_])


@pytest.mark.parametrize("which", [0, 1], ids=["imbalanced-learn", "scikit-learn"])
def test_routing_takes_groups_and_batch_to_the_detector(data, which):
    X, y = as_counts(data[0]), data[1]
    design = {"groups": np.arange(len(y)) // 2, "batch": np.arange(len(y)) % 3}
    with config_context(enable_metadata_routing=True):
        result = cross_validate(
            both_pipelines()[which], X, y, cv=GroupKFold(2), params=design, return_estimator=True
        )
    cohort = result["estimator"][0][1].detector_.cohort_
    assert cohort.in_batch.shape == (len(y) // 2, 3)
    assert len(set(cohort.groups)) == len(y) // 4
