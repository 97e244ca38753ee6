import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from skoutlierprob import DiagnosticModel
from skoutlierprob.cli import main

CLASSES = ("<b>normal</b>", "=tumour")


def write(folder, name, X, y):
    X.T.to_csv(folder / f"{name}.csv")
    y.rename("class").to_csv(folder / f"{name}_sheet.csv", index_label="sample")
    return [str(folder / f"{name}.csv"), "--labels", str(folder / f"{name}_sheet.csv")]


@pytest.fixture(scope="module")
def trained(draw, tmp_path_factory):
    folder = tmp_path_factory.mktemp("train")
    X, y = draw(44, classes=CLASSES)
    X.iloc[3] = X.iloc[3].to_numpy()[::-1]
    options = ["--out", str(folder / "out"), "--repeats", "2", "--jobs", "1", "--quiet"]
    assert main(["train", *write(folder, "cohort", X, y), *options]) == 0
    return folder / "out"


def predict(trained, tmp_path, *arguments):
    return main(["predict", str(trained / "model.npz"), *arguments, "--out", str(tmp_path / "out")])


def test_train_writes_the_model_that_python_fits_and_reports_e(trained):
    X = pd.read_csv(trained.parent / "cohort.csv", index_col=0).T
    y = pd.read_csv(trained.parent / "cohort_sheet.csv", index_col=0)["class"]
    expected = DiagnosticModel(random_state=0).fit(X, y)
    loaded = DiagnosticModel.load(trained / "model.npz")
    assert_allclose(loaded.predict_proba(X), expected.predict_proba(X), atol=1e-6)
    outliers = pd.read_csv(trained / "outliers.csv", index_col=0).query("outlier")
    assert set(outliers.index) == set(expected.removed_samples_) >= {"patient0x3"}
    assert pd.read_csv(trained / "held_out.csv", index_col=0).loc["patient0x3", "declined"]
    page = (trained / "report.html").read_text(encoding="utf-8")
    assert "strategy E" in page
    assert "Performance against the share declined" in page
    assert CLASSES[0] not in page


def test_predict_validates_on_unlogged_values(trained, draw, tmp_path, capsys):
    X, y = draw(20, seed=1, classes=CLASSES)
    X.iloc[5] = 4
    assert predict(trained, tmp_path, *write(tmp_path, "new", 2 ** X.iloc[:, :-2], y)) == 0
    table = pd.read_csv(tmp_path / "out" / "predictions.csv", index_col=0)
    assert table.loc["patient1x5", "reason"] == "all values are equal"
    assert table.loc["patient1x1", "prediction"] == "'=tumour"
    performance = pd.read_csv(tmp_path / "out" / "performance.csv", index_col=[0, 1])
    assert performance.loc[("accepted", "accuracy"), "value"] == 1
    assert "'g298', 'g299'" in capsys.readouterr().err
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "Calibration" in page
    assert CLASSES[0] not in page


def test_an_unlike_cohort_is_one_finding_and_rows_may_be_samples(trained, draw, tmp_path, capsys):
    X, _ = draw(12, seed=1)
    (X + np.random.default_rng(0).normal(0, 1, 300)).to_csv(tmp_path / "rows.csv")
    assert predict(trained, tmp_path, str(tmp_path / "rows.csv")) == 0
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    for text in ("".join(capsys.readouterr()), page):
        assert text.count("as a whole is unlike") == 1
    assert pd.read_csv(tmp_path / "out" / "predictions.csv")["prediction"].count() == 12


def test_one_sample_needs_no_compiler_and_no_plots(trained, draw, tmp_path, monkeypatch):
    draw(1, seed=1)[0].T.to_csv(tmp_path / "one.csv")
    code = (
        "import sys; from skoutlierprob.cli import main; status = main(sys.argv[1:]); "
        "print(status, 'matplotlib' in sys.modules)"
    )
    arguments = ["predict", trained / "model.npz", tmp_path / "one.csv", "--out", tmp_path / "out"]
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "compiled"))
    output = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True)
    assert output.splitlines()[-1] == "0 False"
    assert not list(tmp_path.glob("compiled/**/*.nbi"))


def test_a_tiny_cohort_gets_a_model_and_is_told_its_limits(draw, tmp_path, capsys):
    arguments = write(tmp_path, "tiny", *draw(6))
    assert main(["train", *arguments, "--out", str(tmp_path / "out"), "--quiet"]) == 0
    said = capsys.readouterr().out
    assert "performance was not measured" in said
    assert "6 independent samples, too few for a decline rate of 5%" in said
    assert (tmp_path / "out" / "model.npz").exists()


def test_bad_input_gets_one_line_and_writes_nothing(trained, draw, tmp_path, capsys):
    X, y = draw(6)
    matrix, *labels = write(tmp_path, "new", X, y.mask(y.index == y.index[0], "rare"))
    model = str(trained / "model.npz")
    for arguments, cause in (
        (["predict", matrix, matrix], "is not a skoutlierprob model"),
        (["predict", str(trained), matrix], "There is no model file"),
        (["predict", model, matrix, *labels], "does not know the class"),
        (["train", matrix, *labels], "only one of 'rare'"),
    ):
        assert main([*arguments, "--out", str(tmp_path / "out")]) == 1
        assert cause in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "out").exists()
