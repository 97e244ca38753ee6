import re

import numpy as np
import pandas as pd
import pytest

from skoutlierprob.cli import main


@pytest.fixture
def run(seed, degenerate_cohort, tmp_path, monkeypatch, capsys):
    """Runs a command on a cohort's files, and checks its refusal or its table of outliers."""
    monkeypatch.chdir(tmp_path)
    cohort = degenerate_cohort(seed, counts=seed % 2, min_class_size=seed % 3 + 2, max_classes=5)
    values = cohort.values.copy()
    if seed % 5 == 0:
        values[1:, 1:][cohort.rng.random(values[1:, 1:].shape) < 0.3] = np.nan
    names = pd.Index(["NA", "001", *(f"<b>{i}</b>" for i in range(len(values) - 2))], name="sample")
    pd.DataFrame(values, names).add_prefix("g").T.to_csv("x.csv", index_label="gene")
    y = pd.Series(np.array(["$a_$", "<b>x</b>", "1", "größer", "a,b"])[cohort.codes], names)
    y.rename("class").to_csv("y.csv")

    def run(command, options=""):
        fixed = "x.csv --labels y.csv --out out --jobs 1 --resamples 20 --quiet"
        status = main([command, *fixed.split(), *options.split()])
        said = capsys.readouterr().err
        if "could be logs or unlogged" in said:  # A few genes may not settle it.
            return run(command, f"{options} --values {'counts' if seed % 2 else 'log'}")
        assert not re.search("encountered in|Degrees of freedom|empty slice|All-NaN", said)
        refusals = {"needs a class of at least 3": cohort.sizes.max() < 3}
        if status:
            refusals["holds no measurement"] = not np.nan_to_num(values).any()
            refusals["No gene is left"] = "Set aside" in said or values.shape[1] == 1
            last = said.splitlines()[-1]
            assert any(words in last for words, holds in refusals.items() if holds), last
            assert not (tmp_path / "out").exists()
            return False
        assert not any(refusals.values())
        table = pd.read_csv("out/outliers.csv", dtype=str, keep_default_na=False, index_col=0)
        assert table["class"].to_dict() == y.to_dict()
        shares = table.filter(like="outlier_probability").replace("", "0").astype(float)
        assert shares.stack().between(0, 1).all()
        return True

    return run


@pytest.mark.fewer_cases(2)
def test_detect_judges_every_sample_or_says_why_not(run):
    run("detect")


@pytest.mark.fewer_cases(10)
def test_report_writes_its_page_or_says_why_not(run, tmp_path):
    if run("report", "--repeats 2 --classifiers svm dlda --genes 2"):
        assert "<b>x</b>" not in (tmp_path / "out" / "report.html").read_text("utf-8")
