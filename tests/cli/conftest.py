import numpy as np
import pandas as pd
import pytest

from skoutlierprob.cli import main


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Logs of 15 donors' two tissues in the working folder. S04 is far from all the others."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    names = pd.Index([f"S{i:02}" for i in range(30)], name="sample")
    logs = pd.DataFrame(rng.normal(rng.uniform(3, 12, 120), 0.4, (30, 120)), names)
    logs = logs.add_prefix("g").rename_axis(columns="gene")
    logs.iloc[1::2, :20] += 0.5
    logs.loc["S04"] += rng.normal(0, 2, 120)
    sheet = pd.DataFrame({"class": ["normal", "tumour"] * 15}, names)
    sheet["Patient ID"] = [f"P{i // 2}" for i in range(30)]
    sheet["block"] = [f"P{i // 2}{'AB'[i % 2]}" for i in range(30)]
    logs.T.to_csv("x.csv")
    sheet.to_csv("y.csv")
    return logs, sheet


@pytest.fixture
def run(capsys):
    """Runs a small analysis of x.csv, and returns the exit status, stdout and stderr."""

    def run(command, *options):
        fixed = "x.csv --out out --jobs 1 --quiet"
        if command == "report":
            fixed += " --labels y.csv --repeats 2 --classifiers dlda --genes 50 --detectors bagplot"
        try:
            status = main([command, *fixed.split(), *options])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
