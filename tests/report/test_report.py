import re
import subprocess
import sys
from html import unescape

import matplotlib
import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import IsolationForest
from sklearn.exceptions import FitFailedWarning
from sklearn.svm import SVC

from skoutlierprob import BootstrapOutlierProbability, RepeatedHoldout, compare_strategies
from skoutlierprob.datasets import make_expression_outliers
from skoutlierprob.evaluation import ReplicateLeakWarning
from skoutlierprob.report import Report, outlier_table, write_report


def simulate(n_classes=2):
    sizes = {"n_regular": 20, "n_outliers": 1, "n_genes": 200}
    effects = {"class_effect": 0.2, "outlier_effect": 1}
    return make_expression_outliers(n_classes, **sizes, **effects, as_frame=True, random_state=0)


def compare(X, y, **options):
    options = {"classifiers": "dlda", "n_genes": 20, "n_repeats": 3, **options}
    return compare_strategies(X, y, random_state=0, **options)


def text_of(report):
    body = report.html.partition("<body>")[2]
    text = " ".join(unescape(re.sub(r"<[^>]*>", "", body)).split())
    assert not re.search(r"\bnan\b", text, re.IGNORECASE)
    return text


@pytest.fixture(scope="module")
def mislabelled():
    X, y, _ = simulate()
    y["sample_003"] = "group_2"
    bagplot = BootstrapOutlierProbability("bagplot", random_state=0).fit(X, y)
    return compare(X, y, classifiers=["dlda", "svm"], n_genes=[5, 20], pos_label="group_1"), bagplot


def test_opening_states_the_chosen_model_and_the_suspects(mislabelled, tmp_path):
    result, bagplot = mislabelled
    with matplotlib.rc_context({"text.usetex": True}):
        settings = dict(matplotlib.rcParams.copy())
        report = write_report(
            result, tmp_path / "r.html", [bagplot], classifier="svm", n_genes=5, notes="A note."
        )
        assert dict(matplotlib.rcParams.copy()) == settings
    assert (tmp_path / "r.html").read_text(encoding="utf-8") == report.html
    text = text_of(report)
    scores = result.scores.query("strategy == 'A' and classifier == 'svm' and n_genes == 5")
    assert f"is right for {scores['accuracy'].mean():.1%}" in text
    for words in (
        "(linear support vector machine, 5 genes)",
        "The positive class is group_1",
        "sample_003 (labelled group_2, looks like group_1)",
        "whose label is in doubt",
        "Second opinions",
        "A note.",
        "Bagplot(factor=2)",
        "random seed 0",
    ):
        assert words in text
    assert f"balanced accuracy of {scores['balanced_accuracy'].mean():.1%}" in report.findings[0]
    opening = text.partition("Suspect samples")[0]
    assert not re.search(r"\b[A-D]\b|(?i:bagplot|combined|residual|conflict)", opening)
    tested = report.tables["performance_differences"].dropna(subset="pvalue")
    assert tested.index.unique("strategy").tolist() == ["D"]

    frame = re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<>]*)"></iframe>', report._repr_html_())
    assert unescape(frame[1]) == report.html


def test_outlier_table_joins_by_name(mislabelled):
    result, bagplot = mislabelled
    table = outlier_table([result.detector, bagplot])
    assert table["outlier"].is_monotonic_decreasing
    by_position = table.loc[bagplot.sample_names_]
    np.testing.assert_array_equal(by_position["outlier"], result.detector.outlier_mask_)
    np.testing.assert_array_equal(by_position["bagplot_pvalue"], bagplot.pvalues_)
    verdict = table.loc["sample_003", ["kind", "conflicting_class"]]
    assert verdict.tolist() == ["label_conflict", "group_1"]


def test_a_python_report_has_the_protections_of_the_command():
    X, y, _ = simulate()
    X.loc["sample_001"] = X.loc["sample_030"] + np.random.default_rng(0).normal(0, 0.01, X.shape[1])
    batch = y.map({"group_1": "May", "group_2": "June"}).rename("made_in")
    with pytest.warns(ReplicateLeakWarning):
        result = compare(X, y, batch=batch, cv=RepeatedHoldout(6), n_repeats=None)
    symbols = X.columns.to_series().str.replace("gene_", "SYM")
    sheet = y.to_frame().assign(made_in=batch, age=np.arange(len(y)) % 9)[::-1]
    report = Report(result, annotations=sheet, gene_symbols=symbols, threshold_path=False)
    assert report.findings[0].startswith("Class and 'made_in' cannot be told apart")
    for words in (
        "sample_001 (group_1) with sample_030 (group_2)",
        "train on one of a pair and test on the other",
        "could not be tested on new batches",
        "age: 0",
    ):
        assert words in text_of(report)
    assert report.tables["outliers"].loc["sample_001", "genes"].startswith("SYM")
    frequency = report.tables["gene_selection_frequency"]
    assert frequency["symbol"].tolist() == symbols[frequency.index].tolist()


def test_detectors_of_one_kind_or_from_scikit_learn_get_their_own_columns():
    X = simulate()[0]
    kinds = ["bagplot", "bagplot", IsolationForest(n_estimators=2)]
    found = [
        BootstrapOutlierProbability(kind, n_bootstrap=20, random_state=0).fit(X) for kind in kinds
    ]
    flags = outlier_table(found).filter(regex="_outlier$")
    assert list(flags) == ["bagplot_outlier", "bagplot_2_outlier", "IsolationForest_outlier"]
    found[0].fit(X[1:])
    with pytest.raises(ValueError, match="same, uniquely named samples"):
        outlier_table(found)


def test_no_outliers_in_arrays():
    X, y = np.random.default_rng(0).normal(size=(40, 60)), np.arange(40) % 2
    strict = BootstrapOutlierProbability(threshold=0.9)
    text = text_of(Report(compare(X, y, detector=strict), threshold_path=False))
    for words in ("No sample is flagged", "changed nothing", "C equals A"):
        assert words in text


def test_more_classes_and_no_c():
    X, y, _ = simulate(3)
    y["sample_003"] = "group_2"
    report = Report(compare(X.to_numpy(), y.to_numpy(), detector="label_conflict"))
    for words in ("means of each class against the rest", "There is no strategy C", "moderated F"):
        assert words in text_of(report)
    assert "Recognised under D" in text_of(report)


def test_failed_classifier():
    X, y, _ = simulate()
    models = {"broken": DummyClassifier(strategy="constant"), "dlda": "dlda"}
    with pytest.warns(FitFailedWarning):
        result = compare(X, y, classifiers=models, n_genes=[5, 20])
    text = text_of(Report(result))
    assert "could not be measured: the classifier failed in 3 splits" in text
    assert "broken failed in 18 fits" in text


def test_no_detector_and_no_probabilities():
    X, y, known = simulate()
    result = compare(X, y, classifiers={"svc": SVC()}, known_outliers=known, strategies="AB")
    text = text_of(Report(result))
    assert "Brier score – not defined" in text
    assert "uspect" not in text
    with pytest.raises(ValueError, match="against A"):
        Report(compare(X, y, strategies="D"))


def test_pyplot_is_never_imported():
    code = (
        "import sys; from skoutlierprob import compare_strategies, datasets, report\n"
        "X, y, _ = datasets.make_expression_outliers(n_regular=10, random_state=0)\n"
        "report.Report(compare_strategies(X, y, classifiers='dlda', n_genes=5, cv=2))\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
