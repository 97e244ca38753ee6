"""Tables whose samples must be told from their other columns, as tools write them."""

import numpy as np
import pandas as pd
import pytest

from skoutlierprob._errors import OptionError
from skoutlierprob.io import read_study

SAMPLES = [f"{group}_{number}" for group in ("WT", "KO") for number in (1, 2, 3)]
GENES = [f"P{number:03d}" for number in range(40)]
SYMBOLS = [f"SYM{number}" for number in range(40)]
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.poisson(RNG.lognormal(7, 1.5, 40), (6, 40)) + 1, SAMPLES, GENES)
SHEET = "sample,class\n" + "".join(f"{name},{name[:2]}\n" for name in reversed(SAMPLES))
COLUMNS = {
    "genes": lambda: GENES,
    "symbols": lambda: SYMBOLS,
    "p": lambda: RNG.random(40).round(3),
    "few": lambda: RNG.integers(1, 23, 40),
    "ids": lambda: RNG.permutation(900_000)[:40] + 1,
    "score": lambda: RNG.normal(200, 40, 40).round(3),
    "signed": lambda: RNG.normal(0, 2, 40).round(4),
    "calls": lambda: RNG.choice(list("PMA"), 40),
    "lists": lambda: RNG.choice(["1", "4;2", "7", "3"], 40),
    "other": lambda: RNG.permutation(X.to_numpy()[0]) + 0.5,
}


def lay_out(leading, block, trailing=None, by_field=False):
    """A table whose block has a column for each pattern and sample; "value" marks the right one."""
    pairs = [(pattern, number) for number in range(6) for pattern in block]
    if by_field:
        pairs.sort(key=lambda pair: list(block).index(pair[0]))
    columns = [(name, COLUMNS[kind]()) for name, kind in leading.items()]
    for pattern, number in pairs:
        values = X.iloc[number] if block[pattern] == "value" else COLUMNS[block[pattern]]()
        columns.append((pattern.format(SAMPLES[number], n=number + 1), values))
    columns += [(name, COLUMNS[kind]()) for name, kind in (trailing or {}).items()]
    table = pd.DataFrame({at: list(values) for at, (_, values) in enumerate(columns)})
    return table.to_csv(sep="\t", index=False, header=[name for name, _ in columns])


PLAIN = {"{}": "value"}
# The table, what it says of its values, and whether it has symbols.
LAYOUTS = {
    "GenomeStudio": (
        "Illumina Inc. GenomeStudio version 1.9\nNormalization = none\n\n" + lay_out(
            {"ProbeID": "genes", "TargetID": "symbols"},
            {"{}.MIN_Signal": "other", "{}.AVG_Signal": "value", "{}.NARRAYS": "few",
             "{}.BEAD_STDERR": "score", "{}.Avg_NBEADS": "few", "{}.Detection Pval": "p"},
            {"CHROMOSOME": "few", "ENTREZ_GENE_ID": "ids", "PROBE_START": "ids"},
        ),
        "intensities", True,
    ),
    "BeadStudio": (
        lay_out({"TargetID": "genes"}, {"AVG_Signal-{}": "value", "Detection-{}": "p"}),
        "intensities", False,
    ),
    "GEO non-normalised": (
        lay_out({"ID_REF": "genes"}, {"{}": "value", "Detection Pval": "p"}), None, False,
    ),
    "p-values behind the name": (
        lay_out({"ID_REF": "genes"}, {"{}": "value", "{}.Detection": "p"}), None, False,
    ),
    "Affymetrix calls": (
        lay_out(
            {"Probe Set ID": "genes"},
            {"{}_Signal": "value", "{}_Detection": "calls", "{}_Detection p-value": "p"},
        ),
        "intensities", False,
    ),
    "calls under one name": (
        lay_out({"probe": "genes"}, {"{}": "value", "call": "calls"}), None, False,
    ),
    "p-values under unknown names": (
        lay_out({"probe": "genes"}, {"{}": "value", "P{n}": "p"}), None, False,
    ),
    "TMT-Integrator": (
        lay_out({"Index": "genes", "NumberPSM": "few", "ReferenceIntensity": "other"}, PLAIN),
        None, False,
    ),
    "unknown fields": (
        lay_out({"probe": "genes"}, {"{} level": "value", "{} flag": "calls", "{} odds": "p"}),
        None, False,
    ),
    "MaxQuant": (
        lay_out(
            {"Protein IDs": "genes", "Peptide counts (all)": "lists", "Gene names": "symbols",
             "Number of proteins": "few", "Mol. weight [kDa]": "score", "Intensity": "other",
             "iBAQ peptides": "few"},
            {"Peptides {}": "few", "Unique peptides {}": "few", "Sequence coverage {} [%]": "p",
             "Intensity {}": "other", "iBAQ {}": "other", "LFQ intensity {}": "value",
             "MS/MS count {}": "few"},
            {"id": "ids", "Peptide IDs": "lists"}, by_field=True,
        ),
        "intensities", True,
    ),
    "MaxQuant, one field": (
        lay_out({"Protein IDs": "genes", "Score": "score"}, {"LFQ intensity {}": "value"}),
        "intensities", False,
    ),
    "MaxQuant TMT": (
        lay_out(
            {"Protein IDs": "genes"},
            {"Reporter intensity corrected {}": "value", "Reporter intensity {}": "other",
             "Reporter intensity count {}": "few"},
        ),
        "intensities", False,
    ),
    "FragPipe": (
        lay_out(
            {"Protein": "genes", "Gene": "symbols", "Protein Length": "ids",
             "Protein Probability": "p", "Combined Spectral Count": "few"},
            {"{} Spectral Count": "few", "{} Unique Spectral Count": "few",
             "{} Intensity": "other", "{} MaxLFQ Intensity": "value"},
            by_field=True,
        ),
        "intensities", True,
    ),
    "DIA-NN": (
        lay_out(
            {"Protein.Group": "genes", "Genes": "symbols", "N.Sequences": "few",
             "N.Proteotypic.Sequences": "few"},
            {"D:\\runs\\{}.raw": "value"},
        ),
        None, True,
    ),
    "Spectronaut": (
        lay_out(
            {"PG.ProteinGroups": "genes", "PG.Genes": "symbols", "PG.Qvalue": "p"},
            {"[{n}] {}.raw.PG.NrOfPrecursorsIdentified": "few",
             "[{n}] {}.raw.PG.Quantity": "value"},
            by_field=True,
        ),
        "intensities", True,
    ),
    "Spectronaut, one field": (
        lay_out({"PG.ProteinGroups": "genes"}, {"[{n}] {}.htrms.PG.Quantity": "value"}),
        "intensities", False,
    ),
    "Proteome Discoverer": (
        lay_out(
            {"Master": "calls", "Accession": "genes", "# PSMs": "few"},
            {"Abundance: {}": "other", "Abundances (Normalized): {}": "value",
             "Abundances Count: {}": "few", "Found in Sample: {}": "calls"},
        ),
        None, False,
    ),
    "Cuffdiff": (
        lay_out(
            {"tracking_id": "genes", "gene_short_name": "symbols", "length": "ids"},
            {"{}_FPKM": "value", "{}_conf_lo": "other", "{}_conf_hi": "other",
             "{}_status": "calls"},
        ),
        "abundances", True,
    ),
    "counts beside FPKM": (
        lay_out({"gene_id": "genes"}, {"{}_fpkm": "other", "{}_count": "value"}), "counts", False,
    ),
    "TPM": (lay_out({"gene_id": "genes"}, {"TPM.{}": "value"}), "abundances", False),
    "DESeq2 results": (
        lay_out(
            {"": "genes", "baseMean": "other", "log2FoldChange": "signed", "lfcSE": "p",
             "stat": "signed", "pvalue": "p", "padj": "p"},
            PLAIN, {"mean_WT": "other", "mean_KO": "other"},
        ),
        None, False,
    ),
    "several contrasts": (
        lay_out(
            {"gene": "genes"}, PLAIN,
            {f"{pair}_{name}": "p" for pair in ("AvsB", "AvsC") for name in ("log2FC", "padj")},
        ),
        None, False,
    ),
    "limma results": (
        lay_out(
            {"ID": "genes", "logFC": "signed", "AveExpr": "other", "t": "signed", "P.Value": "p",
             "adj.P.Val": "p", "B": "signed"},
            PLAIN,
        ),
        None, False,
    ),
    "ids, codes and probabilities under unknown names": (
        lay_out({"gene": "genes", "GI": "ids", "Chromosom": "few"}, PLAIN, {"Signifikanz": "p"}),
        None, False,
    ),
    "NanoString": (
        lay_out({"CodeClass": "calls", "Name": "genes", "Accession": "symbols"}, PLAIN),
        None, False,
    ),
    "BED": (
        lay_out({"#chr": "few", "start": "ids", "end": "ids", "gene_id": "genes"}, PLAIN),
        None, False,
    ),
    "HTSeq with a header": (
        "\t\t\t" + lay_out({"": "genes", "a": "symbols", "b": "calls", "c": "few"}, PLAIN)[6:]
        + "__no_feature\t\t\t" + "\t9" * 6 + "\n",
        "counts", True,
    ),
}  # fmt: skip


@pytest.mark.parametrize("with_sheet", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_samples_are_found(write, layout, with_sheet):
    content, kind, has_symbols = LAYOUTS[layout]
    study = read_study(write(content), write(SHEET, "sheet.csv") if with_sheet else None)
    pd.testing.assert_frame_equal(study.X, X)
    assert study.values == kind
    symbols = None if study.gene_symbols is None else study.gene_symbols.to_dict()
    assert symbols == (dict(zip(GENES, SYMBOLS, strict=True)) if has_symbols else None)
    if with_sheet:
        assert study.y.tolist() == [name[:2] for name in SAMPLES]


@pytest.mark.parametrize(
    "names",
    [
        ["P1_tumour", "P1_normal", "P2_tumour", "P2_normal", "P3_tumour", "P3_normal"],
        ["S1", "S1_rep", "S2", "S2_rep", "S3", "S3_rep"],
        ["Total_1", "SD_1", "30 min", "PSM_1", "peptide_1", "bead_1"],
        ["Signal_1", "Signal_2", "Signal_3", "Ctrl_1", "Ctrl_2", "Ctrl_3"],
        ["liver", "lung", "brain", "B", "F", "t"],
    ],
)
def test_samples_whose_names_only_look_like_fields(write, names):
    table = X.set_axis(names)
    pd.testing.assert_frame_equal(read_study(write(table.T.to_csv())).X, table)


@pytest.mark.parametrize("position", [0, 3, 5])
@pytest.mark.parametrize("kind", ["other", "few", "p"])
def test_a_bad_sample_is_not_taken_for_annotation(write, kind, position):
    table = X.astype(float)
    table.iloc[position] = COLUMNS[kind]()
    assert read_study(write(table.T.to_csv())).X.index.tolist() == SAMPLES


def test_a_doubtful_column_is_asked_about(write):
    path = write(lay_out({"gene": "genes", "Halbwertszeit": "score"}, PLAIN))
    with pytest.raises(OptionError, match=r"'Halbwertszeit'.*'WT_1'") as error:
        read_study(path)
    assert error.value.option == "sample_columns"
    assert read_study(path, sample_columns=["WT*", "KO*"]).X.index.tolist() == SAMPLES
    assert len(read_study(path, sample_columns="*").X) == 7
    assert read_study(path, write(SHEET, "sheet.csv")).X.index.tolist() == SAMPLES
    with pytest.raises(OptionError, match=r"No column is named like 'S\*'"):
        read_study(path, sample_columns="S*")


@pytest.mark.parametrize("with_sheet", [False, True])
def test_unknown_measurements_are_asked_about(write, with_sheet):
    path = write(lay_out({"gene": "genes"}, {"{} (foo)": "value", "{} (bar)": "few"}))
    sheet = write(SHEET, "sheet.csv") if with_sheet else None
    with pytest.raises(OptionError, match=r"measurement option to one of: .*foo") as error:
        read_study(path, sheet)
    assert error.value.option == "measurement"
    pd.testing.assert_frame_equal(read_study(path, sheet, measurement="foo").X, X)
    if not with_sheet:
        assert len(read_study(path, sample_columns="*").X) == 12


def test_raw_and_normalised_values_are_not_twice_the_samples(write):
    with pytest.raises(OptionError, match="one of: 'raw', 'norm'"):
        read_study(write(lay_out({"gene": "genes"}, {"raw.{}": "value", "norm.{}": "value"})))


def test_annotation_between_the_samples(write):
    table = X.T
    table.insert(3, "taxon", 9606)
    pd.testing.assert_frame_equal(read_study(write(table.to_csv())).X, X)


def test_another_measurement_can_be_chosen(write):
    path = write(lay_out({"gene": "genes"}, {"{}_count": "few", "{}_TPM": "value"}))
    study = read_study(path, measurement="tpm")
    assert (study.X.equals(X), study.values) == (True, "abundances")
    with pytest.raises(OptionError, match=r"'FPKM'.*'count', 'TPM'"):
        read_study(path, measurement="FPKM")


@pytest.mark.parametrize(
    "pattern",
    ["run7 {}", "{}-of-May", "2020_{}_deep", "Signal{}", "Abundance: F{n}: Sample, {}", "{}"],
)
def test_a_sheet_finds_its_ids_behind_any_shared_text(write, pattern):
    content = lay_out({"gene": "genes", "oddity": "lists", "mass": "score"}, {pattern: "value"})
    sheet = write(SHEET.replace("KO_3,KO\n", ""), "sheet.csv")
    pd.testing.assert_frame_equal(read_study(write(content), sheet).X, X[:5])


def test_a_prefix_that_is_a_class_is_no_field(write):
    table = X.set_axis(["WT_1", "WT_2", "WT_3", "WT_4", "KO_5", "KO_6"])
    sheet = write("id,class\n1,a\n2,a\n3,a\n4,a\n5,b\n6,b\n", "sheet.csv")
    with pytest.raises(ValueError, match="No column holds the matrix's sample names"):
        read_study(write(table.T.to_csv()), sheet)


def test_genes_are_named_by_the_column_that_tells_them_apart(write):
    study = read_study(
        write("Symbol,Probe_Id,S1,S2\nA,p1,1,2\nA,p2,3,4\n,p3,5,6\nB,p4,7,8\nC,p5,1,1")
    )
    assert study.X.columns.tolist() == ["p1", "p2", "p3", "p4", "p5"]
    assert study.gene_symbols.tolist() == ["A", "A", "p3", "B", "C"]


def test_rows_of_words_are_sample_annotation(write):
    rows = X.T.to_csv().splitlines()
    content = "\n".join([rows[0], "arm,a,a,a,b,b,b", *rows[1:], "day" + ",2020-01-31" * 6])
    study = read_study(write(content), "arm")
    pd.testing.assert_frame_equal(study.X, X, check_dtype=False)
    assert study.y.tolist() == list("aaabbb")
    assert set(study.samples["day"]) == {"2020-01-31"}


@pytest.mark.parametrize("corner", ["sample", "Sample ID", "patient"])
def test_a_corner_that_names_samples(write, corner):
    pd.testing.assert_frame_equal(read_study(write(X.to_csv(index_label=corner))).X, X)
    xena = write(X.T.to_csv(index_label=corner))
    pd.testing.assert_frame_equal(read_study(xena).X, X)


@pytest.mark.parametrize(
    "content",
    ["sample,A,B\nS1,1,2\nS2,2,1\n", X.join(X.add_suffix("b")).to_csv()],
    ids=["no evidence", "no hint"],
)
def test_an_unclear_orientation_is_asked_about(write, content):
    with pytest.raises(OptionError, match="orientation is ambiguous") as error:
        read_study(write(content))
    assert error.value.option == "samples_in"


def test_olink_has_samples_in_rows_below_several_headers(write):
    head = ["NPX data", "Panel" + ",one" * 40, "Assay," + ",".join(GENES)]
    content = "\n".join([*head, "OlinkID," + ",".join(SYMBOLS), X.to_csv(header=False)])
    pd.testing.assert_frame_equal(read_study(write(content)).X, X, check_dtype=False)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("order", [["Run", "gene", "TPM"], ["gene", "TPM", "Run"]])
def test_a_long_table_is_named(write, order, index):
    long = X.rename_axis("Run").reset_index().melt("Run", var_name="gene", value_name="TPM")
    with pytest.raises(ValueError, match=r"long table.*index='gene', columns='Run', values='TPM'"):
        read_study(write(long[order].to_csv(index=index)), write(SHEET, "sheet.csv"))


@pytest.mark.parametrize(
    ("name", "table", "kind"),
    [
        ("gene_tpm.csv", X / 7, "abundances"),
        ("rawCounts.csv", X, "counts"),
        ("lfq.csv", X, "intensities"),
        ("log2_tpm.csv", np.log2(X), "log"),
        ("tpm.csv", np.log2(X), None),
        ("counts.csv", X / 7, None),
        ("log2.csv", X, None),
        ("catalog_accounts.csv", X, None),
    ],
)
def test_a_files_name_counts_only_if_the_values_bear_it_out(write, name, table, kind):
    assert read_study(write(table.T.to_csv(), name)).values == kind


def test_logs_under_the_name_of_intensities(write):
    assert read_study(write(np.log2(X).T.add_prefix("LFQ intensity ").to_csv())).values is None


def test_a_gene_named_like_a_class_does_not_turn_a_table_of_blocks(write):
    table = X.rename(columns={"P000": "WT"}).T.add_suffix("_count")
    sheet = pd.DataFrame({"class": ["WT", *"abcde"], "sample": SAMPLES}).to_csv(index=False)
    assert read_study(write(table.to_csv()), write(sheet, "s.csv")).X.index.tolist() == SAMPLES


@pytest.mark.parametrize("date", ["2020-03-04", "04.03.2020", "3/4/20"])
def test_dates_beside_samples_in_rows_are_annotation(write, date):
    study = read_study(write(X.assign(taken=date).to_csv()), samples_in="rows")
    assert (study.X.shape, set(study.samples["taken"])) == (X.shape, {date})


@pytest.mark.parametrize("value", [0, np.nan])
def test_an_empty_sample_under_an_odd_name(write, value):
    path = write(X.T.assign(blank=value).to_csv())
    assert read_study(path, write(SHEET, "sheet.csv")).X.index.tolist() == SAMPLES
    assert len(read_study(path, sample_columns="*").X) == 6 + (value == 0)


@pytest.mark.parametrize("corner", ["case_id", "Mouse", "barcode", "Run", "cell line"])
def test_other_words_above_samples_in_rows(write, corner):
    study = read_study(write(X.assign(RIN=7.5, OS_months=31).to_csv(index_label=corner)))
    assert study.X.equals(X)
    assert study.samples.columns.tolist() == ["RIN", "OS_months"]


def test_a_column_of_labels_puts_the_orientation_in_doubt(write):
    with pytest.raises(OptionError, match="orientation is ambiguous"):
        read_study(write(X.assign(condition=list("aaabbb")).to_csv()))


@pytest.mark.parametrize("heading", ["#", "Nr"])
def test_numbered_rows(write, heading):
    table = X.T.reset_index(names="gene").set_axis(range(1, 41))
    assert read_study(write(table.to_csv(index_label=heading))).X.equals(X)


@pytest.mark.parametrize("ending", ["_S{}", "_S{}_L001", "_S{}_L002_R1_001"])
def test_the_sequencers_numbers_behind_the_ids(write, ending):
    names = [name + ending.format(number) for number, name in enumerate(SAMPLES, 7)]
    assert read_study(write(X.set_axis(names).T.to_csv()), write(SHEET, "s.csv")).X.equals(X)


def test_a_samples_name_above_its_p_values_too(write):
    table = lay_out({"ID_REF": "genes"}, {"{}": "value", "{} ": "p"})
    assert read_study(write(table), write(SHEET, "s.csv")).X.equals(X)
