import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.svm import SVC

from skoutlierprob.classifiers import (
    PRESETS,
    DiagonalLDA,
    SmallSampleForest,
    export_preset,
    make_preset,
    rebuild_preset,
)

X = np.random.default_rng(0).normal(8, 1, size=(30, 37))
every_preset = pytest.mark.parametrize("name", PRESETS)


def fitted(name, labels=("a", "b", "c"), **parameters):
    y = np.resize(labels[:2] if name == "ccp" else labels, len(X))
    return make_preset(name, 0).set_params(**parameters).fit(X, y)


def through_json(model):
    description, arrays = export_preset(model)
    return rebuild_preset(json.loads(json.dumps(description)), arrays)


@every_preset
@pytest.mark.parametrize("labels", [("a", "b", "c"), (1, 2, 10), (False, True)])
def test_a_rebuilt_preset_is_the_same_alone_and_in_any_batch(name, labels):
    model = fitted(name, labels, class_weight={labels[0]: np.float32(2)})
    rebuilt = through_json(model)
    assert rebuilt.get_params() == model.get_params()
    new = np.random.default_rng(1).normal(8, 1, size=(80, 37))
    expected = model.predict_proba(new)
    assert_array_equal(rebuilt.predict_proba(np.asfortranarray(new)), expected)
    assert_array_equal([rebuilt.predict_proba(row[None])[0] for row in new], expected)
    assert rebuilt.predict(new).tolist() == model.predict(new).tolist()


def test_parameters_that_json_lacks_are_converted():
    assert through_json(fitted("rf", random_state=np.random.RandomState(0))).random_state is None
    assert through_json(fitted("lda", priors=pd.Series([1, 2, 1]))).priors == [1, 2, 1]


@every_preset
def test_no_stored_number_is_a_samples_value_or_the_midpoint_of_two(name):
    y = np.repeat(["many", "one"], [29, 1])  # The mean of the second class is a sample.
    _, arrays = export_preset(make_preset(name, 0).fit(X, y))
    stored = np.concatenate([array.ravel() for array in arrays.values()])
    assert not np.isin(stored, X[:, None] / 2 + X / 2).any()
    assert not any(len(X) in array.shape for array in arrays.values())


def damaged_arrays(array):
    yield from (array[:-1], array[None], array[:0], array.astype(str), array.astype(complex))
    for value in (np.nan, np.inf) if array.dtype.kind == "f" else (-1, 2**30):
        changed = array.copy()
        changed.flat[-1] = value
        yield changed


@every_preset
def test_damaged_arrays_are_refused(name):
    description, arrays = export_preset(fitted(name))
    for key, array in arrays.items():
        others = {other: arrays[other] for other in arrays if other != key}
        for damaged in [others, *({key: bad} | others for bad in damaged_arrays(array))]:
            with pytest.raises(ValueError, match="damaged"):
                rebuild_preset(description, damaged)


@pytest.mark.parametrize(("node", "child"), [(0, 1), (1, 9), (7, 7), (9, 4)])
def test_a_forest_with_a_loop_is_refused(node, child):
    description, arrays = export_preset(fitted("rf"))
    arrays["children"][node, 1] = child
    with pytest.raises(ValueError, match="do not form trees"):
        rebuild_preset(description, arrays)


@pytest.mark.parametrize(
    "change",
    [
        {"preset": "tree"},
        {"preset": "ccp"},
        {"preset": ["svm"]},
        {"classes": ["b", "a", "c"]},
        {"classes": ["a", 1, None]},
        {"classes": [["a"], ["b"], ["c"]]},
        {"classes": ["a", "b"]},
        {"n_genes": 36},
        {"n_genes": "37"},
        {"parameters": None},
        {"parameters": {"kernel": "rbf"}},
        {"parameters": {"class_weight": [1, 2]}},
    ],
    ids=str,
)
def test_a_damaged_description_is_refused(change):
    description, arrays = export_preset(fitted("svm"))
    with pytest.raises(ValueError, match="damaged"):
        rebuild_preset(description | change, arrays)


def test_only_fitted_presets_are_exported():
    with pytest.raises(ValueError, match="SVC is not one of them"):
        export_preset(SVC().fit(X, np.arange(30) % 2))
    with pytest.raises(ValueError, match="not fitted"):
        export_preset(DiagonalLDA())


def test_an_export_shares_no_memory_with_its_model():
    model = SmallSampleForest(5, random_state=0).fit(X, np.arange(30) % 2)
    expected = model.predict_proba(X)
    for array in export_preset(model)[1].values():
        array[:] = 0
    assert_array_equal(model.predict_proba(X), expected)


def test_the_registry_needs_no_numpy_and_prediction_compiles_nothing(tmp_path):
    for name in PRESETS:
        description, arrays = export_preset(fitted(name))
        np.savez(tmp_path / name, description=json.dumps(description), **arrays)
    code = """
import json, sys
from skoutlierprob import classifiers
assert classifiers.PRESETS["rf"].title and "numpy" not in sys.modules
import numba, numpy as np
numba.core.dispatcher.Dispatcher.compile = None
for name in classifiers.PRESETS:
    arrays = np.load(f"{sys.argv[1]}/{name}.npz")
    model = classifiers.rebuild_preset(json.loads(arrays["description"].item()), arrays)
    print(len(model.predict(np.ones((1, 37)))))
"""
    output = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True)
    assert output.split() == ["1"] * len(PRESETS)
