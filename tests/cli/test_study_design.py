"""Designs that would mislead a reader, through the command with its defaults."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skoutlierprob.cli import main


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def analyse(tmp_path, monkeypatch, capsys):
    """Runs a command on samples × genes and a sheet's columns, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    # Figures are most of a small report's time, and other tests draw them.
    monkeypatch.setattr("skoutlierprob.report._figures.render_figure", lambda *_, **__: "")

    def analyse(command, values, options="", **columns):
        names = pd.Index([f"S{row:03}" for row in range(len(values))], name="sample")
        pd.DataFrame(values, names).add_prefix("g").T.to_csv("x.csv", index_label="gene")
        pd.DataFrame(columns, names).to_csv("y.csv")
        line = f"{command} x.csv --labels y.csv --column label --out out --overwrite --jobs 1"
        if command == "report":
            line += " --detectors combined --repeats 8 --classifiers svm --genes 50"
        assert main([*line.split(), "--quiet", *options.split()]) == 0
        return capsys.readouterr().out.strip()

    return analyse


def logs(rng, n_samples, n_genes=300):
    return rng.normal(rng.uniform(4, 12, n_genes), 0.5, (n_samples, n_genes))


def outliers():
    return pd.read_csv("out/outliers.csv", index_col="sample").sort_index()


def balanced_accuracy(name="performance_summary"):
    table = pd.read_csv(f"out/{name}.csv").query("strategy == 'A'")
    return table.set_index("metric").loc["balanced_accuracy", "mean"]


def opening():
    page = Path("out/report.html").read_text("utf-8")
    return " ".join(re.sub(r"<[^>]*>", "", page.partition('id="findings">')[2]).split())


def test_a_batch_that_decides_the_class_opens_the_terminal_and_the_page(analyse, rng):
    values = logs(rng, 24)
    values[12:] += rng.normal(0, 0.5, 300)
    sheet = {"label": np.repeat(["a", "b"], 12), "Plate": np.repeat([1, 2, 5], [11, 1, 12])}
    for command in ("detect", "report"):
        printed = analyse(command, values, "--detectors combined", **sheet)
        assert printed.startswith("Caution: Class and 'Plate' cannot be told apart")
    assert opening().startswith("Read this first Class and &#39;Plate&#39; cannot be told apart")


def test_a_small_batch_makes_no_outliers_or_else_one_finding(analyse, rng):
    values = logs(rng, 60)
    values[:6] += rng.normal(0, 1, 300)
    sheet = {"label": ["a", "b"] * 30, "batch": np.repeat(["old", "new"], [6, 54])}
    analyse("detect", values, "--detectors combined", **sheet)
    assert not outliers()["outlier"][:6].any()
    printed = analyse("detect", values, "--detectors combined --no-batch", **sheet)
    assert "One group of 6 suspects" in printed
    assert "the annotation 'batch': old" in printed
    assert outliers()["suspect_group"].dropna().index.tolist() == [f"S00{i}" for i in range(6)]


def test_a_blank_batch_makes_no_suspect(analyse, rng):
    batch = np.repeat([1.0, 2.0, 3.0], 10)
    values = logs(rng, 30) + rng.normal(size=(4, 300))[batch.astype(int)]
    batch[::10] = np.nan
    analyse("detect", values, "--detectors combined", label=["a", "b"] * 15, batch=batch)
    assert not outliers()["outlier"].any()
    assert outliers()["batch"].isna().sum() == 3


@pytest.mark.parametrize(
    ("column", "ending"),
    [("plate", "No sample is flagged"), ("tray", "'tray' explains them"), (None, "small batches")],
)
def test_strong_batches_are_not_called_mislabelled_replicates(analyse, rng, column, ending):
    batch = np.arange(48) // 6
    values = logs(rng, 48) + rng.normal(0, 1.5, (8, 300))[batch]
    sheet = {column: batch} if column else {}
    printed = analyse("detect", values, "--detectors combined", label=["a", "b"] * 24, **sheet)
    assert ending in printed
    assert "replicates of one sample" not in printed
    assert ("oo alike" in printed) == (column != "plate")


def test_sheet_columns_named_like_results_are_all_kept(analyse, rng):
    sheet = {"outlier": range(8), "sheet_outlier": range(8, 16)}
    values = logs(rng, 8)
    values[0] = rng.permutation(values[0])
    analyse("detect", values, "--detectors combined", label=["a", "b"] * 4, **sheet)
    kept = outliers().loc["S000", ["outlier", "sheet_sheet_outlier", "sheet_outlier"]]
    assert kept.tolist() == [True, 0, 8]


def test_slow_second_opinions_run_only_on_request(analyse, rng, monkeypatch):
    values = logs(rng, 160, 40)
    label = ["a"] * 151 + ["b"] * 9
    analyse("detect", values, "--resamples 20", label=label)
    assert "bagplot_outlier" in outliers()
    assert "pca_grid_outlier" not in outliers()
    monkeypatch.setattr("skoutlierprob.cli._verdicts._LARGEST_COHORT", 159)
    analyse("detect", values, "--resamples 20", label=label)
    assert "bagplot_outlier" not in outliers()
    analyse("detect", values, "--resamples 20 --detectors combined pca_grid", label=label)
    assert "pca_grid_outlier" in outliers()


def test_a_model_of_confounded_classes_is_said_to_prove_nothing(analyse, rng):
    values = logs(rng, 20)
    values[10:] += rng.normal(0, 0.5, 300)
    label = np.repeat(["a", "b"], 10)
    printed = analyse("train", values, "--repeats 2", label=label, plate=np.repeat([1, 2], 10))
    assert printed.startswith("Caution: Class and 'plate' cannot be told apart")
    assert "no evidence of a biological difference" in printed.partition("How good")[2]


def test_what_holds_only_within_batches_fails_with_batches_left_out(analyse, rng):
    batch = np.repeat(np.arange(12), 8)
    label = (np.arange(96) % 8 < np.where(batch % 2, 7, 1)).astype(int)
    values = logs(rng, 96) + rng.normal(0, 0.3, (12, 300))[batch]
    printed = analyse("report", values, "--classifiers dlda", label=label, batch=batch)
    assert printed.startswith("Caution: Class and 'batch' partly go together")
    assert balanced_accuracy() > balanced_accuracy("performance_batches_left_out") + 0.1
    assert re.search(r"With whole batches \('batch'\) .* cannot be told from guessing", printed)


@pytest.mark.parametrize("column", ["case_id", None])
def test_samples_run_twice_score_at_chance(analyse, rng, column):
    donors = np.repeat(np.arange(30), 2)
    values = logs(rng, 30)[donors] + rng.normal(0, 0.1, (60, 300))
    sheet = {column: donors} if column else {}
    printed = analyse("report", values, label=np.where(donors % 2, "a", "b"), **sheet)
    assert balanced_accuracy() < 0.65
    assert "no better than guessing" in printed
    assert "30 pairs of samples, such as" in printed


def test_a_row_that_copies_the_label_is_no_gene(analyse, rng):
    label = np.arange(40) % 2
    printed = analyse("report", np.column_stack([logs(rng, 40), label]), label=label)
    assert "no better than guessing" in printed
    assert "g300" not in set(pd.read_csv("out/gene_selection_frequency.csv")["gene"])


def test_99_against_15_opens_with_guessing(analyse, rng):
    printed = analyse("report", logs(rng, 114), label=np.repeat(["CR", "REF"], [99, 15]))
    first, recall, accuracy = printed.partition("told apart")[2].splitlines()[1:4]
    assert first.startswith("- The classifier is no better than guessing")
    assert "% of REF (15 samples)" in recall
    assert "largest class would be right for 86.8%" in accuracy
    assert first[2:] in opening()


def test_a_wrong_sex_is_named_but_not_removed(analyse, rng):
    values = logs(rng, 60)
    values[::2, :4] += 4
    sex = np.where((np.arange(60) % 2 == 0) ^ (np.arange(60) == 7), "M", "F")
    printed = analyse("detect", values, "--detectors combined", label=np.arange(60) // 30, sex=sex)
    assert "'sex' almost perfectly, but contradicts it in S007 (recorded as M" in printed
    assert outliers().loc["S007", ["outlier", "contradicts"]].tolist() == [False, "sex"]


def test_a_sample_of_gaps_is_flagged_for_them(analyse, rng):
    values = logs(rng, 12, 60)
    values[5, 3:] = np.nan
    printed = analyse("detect", values, label=["a", "b"] * 6)
    assert "far more gaps (missing values) than the others: S005" in printed
    assert outliers().loc["S005", "combined_outlier"]  # So strategy D removes it too.


def test_a_class_of_gappy_samples_is_one_finding(analyse, rng):
    values = logs(rng, 20, 100)
    values[16:][rng.random((4, 100)) < 0.6] = np.nan
    printed = analyse("detect", values, "--detectors bagplot", label=["a"] * 16 + ["blank"] * 4)
    assert "Most samples of blank have far more gaps" in printed
    assert not outliers()["outlier"][16:].any()


def test_zeros_among_log_intensities_are_gaps_whatever_the_detector(analyse, rng):
    values = logs(rng, 12, 60) + 15
    values[5, 20:] = 0
    analyse("detect", values, "--detectors label_conflict", label=["a", "b"] * 6)
    verdict = outliers().loc["S005"]
    assert "gaps" in verdict["reason"]
    assert verdict["outlier_probability"] == 1


def test_the_unit_of_unlogged_values_does_not_change_the_flags(analyse, rng):
    means = 2 ** logs(rng, 24)
    means[3] *= 2 ** rng.normal(0, 1.5, 300)
    counts = rng.poisson(means * rng.uniform(0.2, 5, (24, 1)))
    shares = counts / counts.sum(axis=1, keepdims=True)
    for values in (counts, counts + 0.25, 1e6 * shares, 100 * shares, shares):
        analyse("detect", values, "--detectors combined", label=["a", "b"] * 12)
        assert outliers().query("outlier").index.tolist() == ["S003"]


def test_three_against_three_gets_the_samples_part(analyse, rng):
    values = logs(rng, 6)
    values[1] = rng.permutation(values[1])
    printed = analyse("report", values, label=list("aaabbb"))
    assert outliers().query("outlier").index.tolist() == ["S001"]
    for text in (printed, opening()):
        assert "1 of the 6 samples is suspect" in text
        assert "No classifier was evaluated. The classes are too small" in text


def test_a_class_too_small_to_learn_stays_in_the_samples_part(analyse, rng):
    printed = analyse("report", logs(rng, 22), label=list("ab") * 10 + ["rare"] * 2)
    assert len(outliers()) == 22
    assert "2 samples of rare could not be judged" in printed
    assert "neither trained nor tested on rare" in printed
    assert set(pd.read_csv("out/class_recall.csv")["class"]) == {"a", "b"}


def test_training_sets_that_nothing_judged_are_said_to_be_so(analyse, rng):
    printed = analyse("report", logs(rng, 12), "--detectors bagplot", label=["a", "b"] * 6)
    assert "too small for any sample in them to be judged" in printed


def test_a_second_opinion_that_cannot_flag_does_not_stop_the_verdict(analyse, rng):
    values = logs(rng, 24)
    values[2] = rng.permutation(values[2])
    analyse("detect", values, "--threshold 0.97", label=["a", "b"] * 12)
    assert outliers().loc["S002", "outlier"]
    assert "bagplot_outlier" not in outliers()
