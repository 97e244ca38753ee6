import csv
import subprocess
import sys
from contextlib import redirect_stdout
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skoutlierprob import BootstrapOutlierProbability, LogExpression, compare_strategies
from skoutlierprob.cli import _detect, _report
from skoutlierprob.cli._files import file_names, to_csv
from skoutlierprob.detection import DETECTORS
from skoutlierprob.report import TABLE_NAMES

pytestmark = pytest.mark.usefixtures("study")


def written():
    return {file.name for file in Path("out").iterdir()}


def test_help_loads_no_scientific_library():
    command = [sys.executable, "-X", "importtime", "-m", "skoutlierprob", "report", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--group-pattern" in shown.stdout
    assert "numpy" not in shown.stderr


def test_detect_equals_the_library(study, run):
    logs, sheet = study
    status, out, err = run("detect", "--labels", "y.csv", "--seed", "3")
    table = pd.read_csv("out/outliers.csv", index_col="sample")
    assert (status, written()) == (0, {"outliers.csv"})
    assert table.index[0] == "S04"
    assert "S04" in out
    assert "taken as logarithms" in err
    assert list(table)[:5] == ["class", "outlier", "kind", "outlier_probability", "score"]
    assert table.loc["S04", ["outlier", "kind", "block"]].tolist() == [True, "unlike_class", "P2A"]
    assert table.loc["S04", "reason"] == "unlike the rest of its class"
    assert table["outlier"].equals(table["combined_outlier"])
    for name in DETECTORS:
        found = BootstrapOutlierProbability(name, random_state=3)
        found.fit(logs, sheet["class"], groups=sheet["Patient ID"])
        column = table.loc[logs.index, f"{name}_outlier_probability"]
        np.testing.assert_allclose(column, found.outlier_probability_)


def test_detect_without_labels(run):
    assert run("detect")[0] == 0
    table = pd.read_csv("out/outliers.csv", index_col="sample")
    assert table.loc["S04", "flagged_by"] == "combined bagplot pca_grid residual"
    assert "class" not in table


def test_report_of_counts_equals_the_library(study, run):
    logs, sheet = study
    counts = (2**logs).round()
    counts.T.to_csv("x.csv")
    Path("costs.csv").write_text("\ufefftrue;tumour;normal\ntumour;0;5\nnormal;1;0\n", "utf-8")
    options = "--positive normal --headline-genes 7 --normalization total --costs costs.csv"
    status, out, err = run("report", *options.split())
    assert status == 0
    assert "taken as read counts" in err
    assert "15 donors by the annotation 'Patient ID'" in err
    assert "(diagonal linear discriminant analysis, 7 genes)" in out
    assert "its mean cost is" in out
    assert {"report.html", "outliers.csv", "class_recall.csv"} < written()
    assert written() < set(file_names(TABLE_NAMES))
    expected = compare_strategies(
        counts,
        sheet["class"],
        detector="bagplot",
        preprocessor=LogExpression(normalization="total"),
        class_weight="balanced",
        costs=pd.DataFrame([[0, 1], [5, 0]], ["normal", "tumour"], ["normal", "tumour"]),
        classifiers="dlda",
        n_genes=[7, 50],
        n_repeats=2,
        groups=sheet["Patient ID"],
        pos_label="normal",
        random_state=0,
    )
    scores = pd.read_csv("out/performance_by_split.csv")
    pd.testing.assert_frame_equal(scores, expected.scores, check_dtype=False)


def test_intensities_with_gaps_keep_gene_names_and_warnings_become_notes(study, run):
    logs, sheet = study
    values = 2**logs - 30
    values.iloc[2, 5] = np.nan
    values.T.to_csv("x.csv")
    sheet.iloc[-3:, 0] = "rare"
    sheet.to_csv("y.csv")
    status, _, err = run("report", "--no-groups")
    assert status == 0
    assert "Warning: 3 of the 3 samples of class 'rare' were never judged" in err
    assert ".py" not in err
    page = Path("out/report.html").read_text(encoding="utf-8")
    for words in ("unlogged intensities", "Missing values (1", "were never judged"):
        assert words in page
    assert set(pd.read_csv("out/gene_selection_frequency.csv")["gene"]) <= set(logs)


@pytest.mark.parametrize(
    ("options", "n_donors"),
    [
        ([], 15),
        (["--no-groups"], None),
        (["--groups", "block"], None),
        (["--groups", "block", "--group-pattern", "(.+)[AB]$"], 15),
        (["--groups", "block", "--group-pattern", r"P\d"], 10),
    ],
)
def test_donors_reach_the_comparison_and_ctrl_c_leaves_nothing(options, n_donors, run, monkeypatch):
    def interrupted(*_, groups, **__):
        assert (None if groups is None else groups.nunique()) == n_donors
        raise KeyboardInterrupt

    monkeypatch.setattr(_report, "compare_strategies", interrupted)
    status, _, err = run("report", *options)
    assert (status, err.splitlines()[-1]) == (130, "skoutlierprob: interrupted.")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--labels missing.csv", "no such file"),
        ("--classes normal tumor", "'tumor', but the classes are 'normal', 'tumour'"),
        ("--positive sick", "'sick'"),
        ("--column block", "a class of at least 5"),
        ("--groups ward", "'ward', but the annotations are"),
        ("--batch ward", "--batch names 'ward'"),
        ("--batch block", "no two samples share a value"),
        ("--batch block --no-batch", "contradicts"),
        ("--costs y.csv", "Cannot read the costs"),
        ("--costs x.csv", "no costs for 'normal', 'tumour'"),
        ("--groups block --no-groups", "contradicts"),
        ("--group-pattern Z", "no donor in 'P0'"),
        ("--group-pattern (", "not a regular expression"),
        ("--values counts", "If these are not counts, set --values"),
        ("--max-bytes 10", "raise --max-bytes"),
        ("--repeats 1", "at least 2"),
        ("--threshold 50", "between 0 and 1"),
        ("--detectors magic", "invalid choice"),
        ("--out x.csv/results", "Cannot write to"),
    ],
)
def test_a_mistake_is_one_line_before_the_long_run(options, words, run, monkeypatch):
    monkeypatch.delattr(_report, "compare_strategies")
    status, out, err = run("report", *options.split())
    assert status in (1, 2)
    assert err.splitlines()[-1].startswith("skoutlierprob: error: ")
    assert words in err.splitlines()[-1]
    assert not out
    assert not Path("out").exists()


def test_earlier_results_are_replaced_only_when_asked_and_nothing_else_is_lost(run):
    Path("out").mkdir()
    for name in ("report.html", "outliers.csv", "mine.txt"):
        Path("out", name).write_text("old")
    status, _, err = run("detect")
    assert (status, Path("out/outliers.csv").read_text()) == (1, "old")
    assert "--overwrite" in err
    assert "in the way" in run("detect", "--overwrite", "--labels", "out/outliers.csv")[2]
    assert run("detect", "--overwrite", "--detectors", "bagplot")[0] == 0
    assert Path("out/outliers.csv").read_text() != "old"
    assert Path("out/report.html").read_text() == Path("out/mine.txt").read_text() == "old"


def test_a_new_report_leaves_no_table_of_the_old_one(run):
    Path("out").mkdir()
    for name in ("threshold_path.csv", "model.npz"):
        Path("out", name).write_text("old")
    status, out, _ = run("report", "--overwrite", "--classes", "normal")
    assert status == 0
    assert "No classifier was evaluated. A classifier needs two or more classes" in out
    assert {"report.html", "model.npz"} < written()
    assert "threshold_path.csv" not in written()


def test_any_class_name_prints_on_an_ascii_terminal(study, run):
    study[1].replace("normal", "TGF-β").to_csv("y.csv")
    terminal = TextIOWrapper(BytesIO(), encoding="ascii", write_through=True)
    with redirect_stdout(terminal):
        assert run("detect", "--labels", "y.csv", "--detectors", "residual")[0] == 0
    assert rb"TGF-\u03b2" in terminal.buffer.getvalue()


def test_running_out_of_memory_has_a_message(run, monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(_detect, "read_samples", exhausted)
    assert "error: The memory ran out" in run("detect")[2]


def test_a_failed_write_keeps_earlier_results(run, monkeypatch):
    def full(*_, **__):
        raise OSError("No space left on device")

    Path("out").mkdir()
    Path("out/outliers.csv").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", full)
    assert run("detect", "--overwrite", "--detectors", "bagplot")[0] == 1
    assert written() == {"outliers.csv"}
    assert Path("out/outliers.csv").read_text() == "old"


def test_csv_defuses_text_and_leaves_numbers():
    table = pd.DataFrame(
        {"@a": [-1.5, 2, 3], "b": ["+cmd|x", "-1", "x\r=1"], "c": [" =1", None, "001"]},
        pd.Index(["=1+1", "NA", "-2+3"], name="b"),
    )
    assert list(csv.reader(StringIO(to_csv(table), newline=""))) == [
        ["b", "'@a", "b", "c"],
        ["'=1+1", "-1.5", "'+cmd|x", "' =1"],
        ["NA", "2.0", "-1", ""],
        ["'-2+3", "3.0", "x\r=1", "001"],
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="Signal handling is not inherited there")
def test_workers_ignore_ctrl_c_and_the_command_does_not():
    code = (
        "from signal import *; from joblib import Parallel, delayed\n"
        "from skoutlierprob.cli._workers import start_workers\n"
        "signal(SIGINT, default_int_handler); start_workers(2)\n"
        "assert set(Parallel(2)([delayed(getsignal)(SIGINT)] * 8)) == {SIG_IGN}\n"
        "assert getsignal(SIGINT) is default_int_handler"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
