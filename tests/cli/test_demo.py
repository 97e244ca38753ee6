import shutil
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest

from skoutlierprob.cli import main

HOSTILE = "<img src=x onerror=alert(1)>$\\no$样"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The result folder and the output of a demo that is not the first in its folder."""
    home = tmp_path_factory.mktemp("demo")
    (home / "skoutlierprob-demo").mkdir()
    with chdir(home), redirect_stdout(StringIO()) as out:
        assert main(["demo"]) == 0
    return home / "skoutlierprob-demo-2", out.getvalue()


@pytest.fixture
def visit():
    """Opens a report in Chromium, and checks that it loads quietly and on its own."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)

        def visit(path):
            page = browser.new_page(offline=True)
            requests = []
            complaints = []
            page.on("request", lambda request: requests.append(request.url))
            for event in ("console", "pageerror", "dialog"):
                page.on(event, lambda complaint: complaints.append(complaint))
            page.goto(path.absolute().as_uri())
            assert [url for url in requests if not url.startswith("data:")] == [page.url]
            assert not complaints
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 500)")
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            return page

        yield visit
        browser.close()


def test_printed_performance_agrees_with_the_report(demo):
    folder, out = demo
    summary = pd.read_csv(folder / "performance_summary.csv")
    means = summary.query("classifier == 'svm' and n_genes == 50 and metric == 'balanced_accuracy'")
    means = means.set_index("strategy")["mean"]
    for strategy in "ABCDE":
        (line,) = (line for line in out.splitlines() if line.startswith(f"{strategy}: "))
        assert line.split()[-4] == f"{means[strategy]:.3f}"
    assert means["A"] + 0.05 < means["D"] < means["B"]
    assert not any(folder.with_name("skoutlierprob-demo").iterdir())


def test_the_default_detector_finds_the_planted_faults(demo):
    folder, out = demo
    outliers = pd.read_csv(folder / "outliers.csv", index_col="sample").sort_index()
    swapped = outliers.iloc[[0, 1, 2, 55, 56, 57]]
    shifted = outliers.iloc[[*range(50, 55), *range(105, 110)]]
    assert (swapped["kind"] == "label_conflict").all()
    n_found = swapped["outlier"].sum() + shifted["outlier"].sum()
    n_others = outliers["outlier"].sum() - n_found
    assert n_found >= 12
    assert n_others <= 2
    assert f"found {n_found} of the 16 planted faults, and flagged {n_others} of the 94" in out


def test_demo_report_in_a_browser(demo, visit):
    folder, _ = demo
    page = visit(folder / "report.html")
    assert page.locator("figure img").count() == 10
    suspects = pd.read_csv(folder / "outliers.csv").query("outlier")["sample"]
    assert page.locator("#suspects tbody th").all_inner_texts() == suspects.tolist()
    assert f"{len(suspects)} of the 110 samples are suspect" in page.inner_text("#findings")


def test_hostile_names_stay_text_in_a_browser(study, run, visit):
    logs, sheet = study
    logs.add_suffix(HOSTILE).add_suffix(HOSTILE, axis=0).T.to_csv("x.csv")
    (sheet + HOSTILE).add_suffix(HOSTILE, axis=0).to_csv("y.csv")
    assert run("report", "--detectors", "combined", "--title", f"</title>{HOSTILE}")[0] == 0
    page = visit(Path("out/report.html"))
    assert page.locator("img").count() == page.locator("figure > img").count()
    assert page.title() == f"</title>{HOSTILE}"
    name, label, _, _, genes = (
        page.locator("#suspects tbody tr").first.locator("> *").all_inner_texts()
    )
    assert (name, label) == (f"S04{HOSTILE}", f"normal{HOSTILE}")
    assert HOSTILE in genes
