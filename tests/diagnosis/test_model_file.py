import json
import pickle
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from skoutlierprob import DiagnosticModel
from skoutlierprob.classifiers import PRESETS, PlattSVM
from skoutlierprob.diagnosis import ModelFileError


@pytest.fixture(scope="module")
def content(model):
    file = BytesIO()
    model.save(file)
    return file.getvalue()


def edited(content, description=None, **changes):
    """The file with other entries in its description, and other arrays; None drops one."""
    arrays = dict(np.load(BytesIO(content)))
    entries = json.loads(arrays["description"].item()) | (description or {})
    arrays["description"] = np.array(json.dumps(entries))
    arrays |= {name.replace("__", "/"): array for name, array in changes.items()}
    return npz(**{name: array for name, array in arrays.items() if array is not None})


def npz(**arrays):
    file = BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def zipped(name, data):
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize("classifier", [*PRESETS, PlattSVM(C=1)], ids=str)
def test_a_loaded_model_has_the_same_recipe_and_answers(classifier, draw, tmp_path):
    X, y = draw(30, n_genes=100, classes=(3, 7))
    model = DiagnosticModel(classifier, 5, decline_rate=0.1, random_state=4).fit(X[:24], y[:24])
    model.save(tmp_path / "model")
    loaded = DiagnosticModel.load(tmp_path / "model")
    assert repr(loaded) == repr(model)
    assert_frame_equal(loaded.assess(X[24:]), model.assess(X[24:]), check_exact=True)
    assert_frame_equal(loaded.explain(X[24:]), model.explain(X[24:]))


def test_the_file_holds_no_samples_name_or_values(content, draw):
    X, _ = draw(60)
    arrays = np.load(BytesIO(content), allow_pickle=False)
    description = arrays["description"].item()
    assert "patient" not in description
    assert json.loads(description)["genes"] == X.columns.tolist()
    numbers = np.concatenate([arrays[name].ravel() for name in arrays if name != "description"])
    assert not np.isin(X, numbers).any()
    assert len(numbers) < X.size / 3


@pytest.mark.filterwarnings("ignore::skoutlierprob.detection.UnjudgedClassWarning")
def test_a_class_of_one_sample_is_not_saved(draw):
    X, y = draw(24)
    y.iloc[0] = "rare"
    with pytest.raises(ValueError, match="'rare' has one sample"):
        DiagnosticModel(random_state=0).fit(X, y).save(BytesIO())


def test_a_failed_save_leaves_the_old_file_and_nothing_else(model, tmp_path, monkeypatch):
    def fail(_):
        raise OSError("No space left on device")

    path = tmp_path / "model.npz"
    path.write_text("old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="No space"):
        model.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_foreign_files_are_named_and_no_pickle_is_run(content, tmp_path):
    trace = tmp_path / "ran"
    path = tmp_path / "given.npz"
    for foreign in (
        b"",
        b"gene,S1\nTP53,4\n",
        pickle.dumps(Touch(trace)),
        edited(content, guard__means=np.array([Touch(trace)])),
        npz(x=np.arange(3)),
        zipped("xl/workbook.xml", "<workbook/>"),
        edited(content, {"format": "another"}),
    ):
        path.write_bytes(foreign)
        with pytest.raises(ModelFileError, match=r"given\.npz is not a skoutlierprob model"):
            DiagnosticModel.load(path)
    assert not trace.exists()


def test_the_stored_recalibration_means_what_the_format_says(content, draw):
    def probabilities(slope, offsets):
        changed = edited(content, recalibration__slope=slope, recalibration__offsets=offsets)
        return DiagnosticModel.load(BytesIO(changed)).predict_proba(draw(4, seed=1)[0])

    odds = np.sqrt(probabilities(1.0, [0.0, 0.0])) * np.exp([0, 1])
    assert probabilities(0.5, [0.0, 1.0]) == pytest.approx(odds / odds.sum(axis=1, keepdims=True))


def test_a_newer_file_asks_for_an_upgrade(content):
    with pytest.raises(ModelFileError, match=r"version 2, from a newer release.*Upgrade"):
        DiagnosticModel.load(BytesIO(edited(content, {"format_version": 2, "recipe": None})))


def test_damage_is_named(content):
    header = BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(header, claim)
    names = [name for name in np.load(BytesIO(content)) if name != "description"]
    for broken in (
        content[: len(content) // 2],
        zipped("description.npy", header.getvalue()),
        *(edited(content, **{name: None}) for name in names),
        *(edited(content, **{name: np.zeros((1, 1, 1))}) for name in names),
        *(edited(content, {key: 0.5}) for key in ("recipe", "genes", "scale", "classifier")),
        edited(content, {"genes": ["g1"] * 300}),
        edited(content, guard__scales=np.zeros(300)),
        edited(content, guard__means=np.full((2, 300), np.nan)),
        edited(content, signature__genes=np.arange(290, 310)),
    ):
        with pytest.raises(ModelFileError, match="is damaged"):
            DiagnosticModel.load(BytesIO(broken))


def test_a_changed_byte_is_refused_or_changes_nothing(model, content, draw):
    X, _ = draw(2, seed=1)
    expected = model.predict_proba(X)
    n_refused = 0
    for position in [*range(0, len(content), 1500), *range(len(content) - 200, len(content), 3)]:
        changed = bytearray(content)
        changed[position] ^= 0x55
        try:
            loaded = DiagnosticModel.load(BytesIO(changed))
        except ModelFileError:
            n_refused += 1
        else:
            assert (loaded.predict_proba(X) == expected).all()
    assert n_refused > 30


def test_an_oversized_file_is_refused_packed_or_not(monkeypatch):
    monkeypatch.setattr("skoutlierprob.diagnosis._archive.LARGEST_MODEL_BYTES", 2**20)
    for large in (bytes(2**21), zipped("description.npy", bytes(2**21))):
        with pytest.raises(ModelFileError, match="too large: a model takes at most 1 MiB"):
            DiagnosticModel.load(BytesIO(large))
