"""The manual's examples run and print what it shows, and what it names exists."""

import gzip
import re
import shlex
import tarfile
from importlib import import_module
from io import BytesIO
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import skoutlierprob
from skoutlierprob import RepeatedHoldout, cli, datasets

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\S*)\n(.*?)^ *```$", re.M | re.S)
NUMBER = re.compile(r"(?<![\w.])[-+]?\d+\.?\d*")
N_SPLITS = 3  # in place of the default 100

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def simulate(n_classes):
    """Log values, counts and class numbers of 16 samples a class."""
    X, y, _ = datasets.make_expression_outliers(
        n_classes, n_regular=15, n_outliers=1, n_genes=200, as_frame=True, random_state=0
    )
    X.index = pd.Index([f"GSM{number}" for number in range(100, 100 + len(X))], name="sample")
    return X, (2 ** X.clip(upper=14)).round().astype(int), pd.factorize(y)[0]


def write_series_matrix(accession, X, sources, characteristics):
    def line(name, cells):
        return "\t".join([name, *(f'"{cell}"' for cell in cells)]) + "\n"

    text = line("!Series_title", ["A synthetic stand-in"])
    text += line("!Sample_geo_accession", X.index) + line("!Sample_source_name_ch1", sources)
    for name, values in characteristics.items():
        text += line("!Sample_characteristics_ch1", [f"{name}: {value}" for value in values])
    table = X.T.to_csv(sep="\t", index_label="ID_REF", lineterminator="\n")
    text += f"!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
    Path(f"{accession}_series_matrix.txt.gz").write_bytes(gzip.compress(text.encode()))


def write_inputs():
    """Synthetic stand-ins for the files that the examples read."""
    X, counts, y = simulate(2)
    counts.T.to_csv("counts.tsv", sep="\t")
    pd.Series(np.take(["control", "treated"], y), X.index, name="group").to_csv("samples.csv")
    individuals = [f"{row % 16}{'AB'[label]}" for row, label in enumerate(y)]
    tissues = np.take(["Liver Tumor Tissue", "Liver Non-Tumor Tissue"], y)
    write_series_matrix(
        "GSE14520-GPL571", X, individuals, {"Tissue": tissues, "Individual": individuals}
    )

    X, counts, y = simulate(4)
    states = ["COVID-19", "Viral acute respiratory illness", "Donor control", "COVID-19"]
    sources = np.where(y == 3, "Whole Blood", "Swab")
    write_series_matrix("GSE163151", X.iloc[:, :0], sources, {"disease state": np.take(states, y)})
    with tarfile.open("GSE163151_RAW.tar", "w") as archive:
        for sample, row in counts.iterrows():
            content = gzip.compress(row.to_csv(sep="\t", header=False).encode())
            member = tarfile.TarInfo(f"{sample}_counts.txt.gz")
            member.size = len(content)
            archive.addfile(member, BytesIO(content))

    cells = np.where(y == 3, "macrophages", "peripheral blood mononuclear cells (PBMCs)")
    treatments = np.take(["mock", "WNV", "poly(I:C)", "WNV"], y)
    donors = np.arange(len(y)) % 16
    write_series_matrix(
        "GSE46681", X, cells, {"cell type": cells, "treatment": treatments, "donor": donors}
    )


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(RepeatedHoldout.__init__, "__defaults__", (N_SPLITS,))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # Workers take longer to start than to finish.
    write_inputs()
    plt.switch_backend("agg")
    yield
    plt.close("all")


def run_commands(script):
    for line in script.replace("\\\n", " ").splitlines():
        if line.startswith("skoutlierprob "):
            arguments = shlex.split(line, comments=True)[1:]
            fewer = ["--repeats", str(N_SPLITS)] if arguments[0] in ("report", "train") else []
            assert cli.main([*arguments, *fewer]) == 0, line


def assert_same_output(printed, shown):
    """The same words, and numbers that differ by no more than their last digit's rounding."""
    assert NUMBER.sub("#", printed).split() == NUMBER.sub("#", shown).split(), printed
    for found, expected in zip(NUMBER.findall(printed), NUMBER.findall(shown), strict=True):
        decimals = len(expected.partition(".")[2])
        slack = 1.5 * 10**-decimals if decimals else 0
        assert float(found) == pytest.approx(float(expected), abs=slack), printed


@each_page
@pytest.mark.usefixtures("workspace")
def test_examples_run(page, capsys):
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in FENCE.finditer(text):
        language, code = block.groups()
        printed = capsys.readouterr().out
        if language == "python":
            lines_before = "\n" * text.count("\n", 0, block.start(2))
            exec(compile(lines_before + code, page, "exec"), namespace)
        elif language == "sh":
            run_commands(code)
        elif language == "text":
            assert_same_output(printed, code)
        else:
            assert language.startswith("{"), f"A block of {language!r} would not be tested."


@pytest.mark.usefixtures("workspace")
def test_our_calls_in_the_r_table_run():
    text = (ROOT / "docs/from-r.md").read_text("utf-8").partition("## Deliberate")[0]
    calls = re.findall(r"\| `([^`]+)` \|$", text, re.M)
    assert len(calls) == text.count("\n|") - 2
    X, counts, y = simulate(2)
    namespace = {"X": X, "counts": counts, "y": y}
    exec("\n".join(["from skoutlierprob import *", *calls]), namespace)


@each_page
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\(([\w/.-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", FENCE.sub("", target.read_text("utf-8")), re.M)
            slugs = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in slugs


@each_page
def test_named_scripts_exist(page):
    pattern = r"\b(?:benchmarks|docs|tests)/[\w/]+\.(?:py|R|npz)\b"
    for name in re.findall(pattern, page.read_text("utf-8")):
        assert (ROOT / name).is_file()


def test_every_page_is_in_a_table_of_contents():
    contents = (ROOT / "docs/index.md").read_text("utf-8")
    contents += (ROOT / "docs/user-guide.md").read_text("utf-8")
    linked = set(re.findall(r"\]\(([\w-]+\.md)", contents))
    assert linked == {page.name for page in PAGES} - {"README.md", "index.md"}


def test_the_citation_file_has_the_package_version():
    assert f"\nversion: {skoutlierprob.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_the_api_reference_lists_every_public_name():
    listed = set(re.findall(r"^   ([\w.]+)$", (ROOT / "docs/api.md").read_text("utf-8"), re.M))
    modules = "classifiers datasets design detection diagnosis evaluation genes io plotting report"
    assert listed == {
        name if name in skoutlierprob.__all__ else f"{module}.{name}"
        for module in modules.split()
        for name in import_module(f"skoutlierprob.{module}").__all__
    }
