import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.base import clone

from skoutlierprob.classifiers import PRESETS, make_preset

every_preset = pytest.mark.parametrize("name", PRESETS)


def preset(name):
    model = make_preset(name, random_state=0)
    return model.set_params(n_estimators=60) if name == "rf" else model


def refusals(name, cohort):
    return {
        "at least two classes": len(cohort.sizes) == 1,
        "Only binary classification": name == "ccp" and len(cohort.sizes) > 2,
        "Every class has one sample": name not in ("svm", "rf") and cohort.sizes.max() == 1,
    }


@every_preset
def test_probabilities_are_proper_and_each_samples_own(
    seed, name, degenerate_cohort, unless_refused
):
    cohort, model = degenerate_cohort(seed), preset(name)
    if not unless_refused(lambda: model.fit(cohort.X, cohort.y), refusals(name, cohort)):
        return
    probabilities = model.predict_proba(cohort.X)
    assert probabilities.min() >= 0
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.predict(cohort.X), cohort.classes[probabilities.argmax(axis=1)])

    plain = clone(model).fit(cohort.values, cohort.codes)
    assert_allclose(plain.predict_proba(cohort.values), probabilities, atol=1e-4)
    row = cohort.rng.integers(len(cohort.codes))
    batch = np.array([cohort.values[row], cohort.values[row] * -1e6, 0 * cohort.values[row]])
    assert_allclose(plain.predict_proba(batch)[0], probabilities[row], atol=1e-4)
    assert_allclose(plain.predict_proba(batch).sum(axis=1), 1)


@every_preset
def test_a_genes_unit_changes_nothing(seed, name, degenerate_cohort, unless_refused):
    cohort, model = degenerate_cohort(seed), preset(name)
    values, codes = cohort.values, cohort.codes
    if not unless_refused(lambda: model.fit(values, codes), refusals(name, cohort)):
        return
    # The compound covariate adds genes up, so they must share their unit.
    rescaled = values * 2.0 ** cohort.rng.integers(-30, 30, 1 if name == "ccp" else values.shape[1])
    probabilities = clone(model).fit(rescaled, codes).predict_proba(rescaled)
    assert_allclose(probabilities, model.predict_proba(values), atol=1e-9)


# LDA ignores the directions in which no class varies, and the classes may differ only there.
@pytest.mark.parametrize("name", ["svm", "rf", "dlda", "ccp"])
def test_distant_classes_are_told_apart(seed, name, degenerate_cohort):
    cohort = degenerate_cohort(seed, min_class_size=2, max_classes=2 if name == "ccp" else 4)
    gap = 100 * (np.ptp(cohort.values, axis=0) + 1e-6 * np.abs(cohort.values).max() + 1e-12)
    values = cohort.values + np.outer(cohort.codes, gap)
    if len(cohort.sizes) > 1:
        assert_array_equal(preset(name).fit(values, cohort.y).predict(values), cohort.y)


@pytest.mark.parametrize("name", ["dlda", "ccp"])
def test_diagonal_classifiers_follow_their_formulas(seed, name, degenerate_cohort, unless_refused):
    cohort, model = degenerate_cohort(seed), preset(name)
    if not unless_refused(lambda: model.fit(cohort.X, cohort.y), refusals(name, cohort)):
        return
    codes, sizes = cohort.codes, cohort.sizes

    def means_and_variances(values):
        means = np.array([values[codes == code].mean(axis=0) for code in range(len(sizes))])
        within = np.square(values - means[codes]).sum(axis=0) / (len(codes) - len(sizes))
        return means, np.maximum(within, 1e-9 * values.var(axis=0))

    values = (cohort.values - cohort.values[0])[:, np.ptp(cohort.values, axis=0) > 0]
    means, variances = means_and_variances(values)
    if name == "ccp":
        t = (means[1] - means[0]) / np.sqrt(variances * (1 / sizes).sum())
        values = (values @ t)[:, None][:, [np.abs(t).sum() > 1e-6]]
        means, variances = means_and_variances(values)
    distances = (np.square(values[:, None] - means) / variances).sum(axis=2)
    expected = softmax(np.log(sizes) * (name == "dlda") - distances / 2, axis=1)
    assert_allclose(model.predict_proba(cohort.X), expected, atol=1e-4)


def test_the_forest_ignores_all_but_the_order_of_values(seed, degenerate_cohort, unless_refused):
    cohort, forest = degenerate_cohort(seed), preset("rf")
    if not unless_refused(lambda: forest.fit(cohort.X, cohort.y), refusals("rf", cohort)):
        return
    importances = forest.feature_importances_
    assert importances.min() >= 0
    assert importances.sum() in (0, pytest.approx(1))
    assert not importances[np.ptp(cohort.values, axis=0) == 0].any()
    ranks = (cohort.values[:, None] > cohort.values).sum(axis=1)
    assert_array_equal(forest.fit(ranks, cohort.codes).feature_importances_, importances)
