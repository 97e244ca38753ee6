"""Folders and tar archives of one count file a sample."""

import tarfile

import pytest

from skoutlierprob.io import read_study

EXPECTED = {"S1": {"A": 1, "B": 20}, "S10": {"A": 10, "B": 20}}
TOOLS = {
    "{}.txt": "A\t{}\nB\t20\n__no_feature\t5\n",
    "{}.csv": "A,{},\nB,20,\n",
    "{}.tsv.gz": "gene\treads\nA\t{}\nB\t20\n",
    "{}.htseq": "A\tTP53\t{}\nB\tMYC\t20\n",
    "{}.tab": "#\nGeneid\tChr\tStart\tLength\tx.bam\nA\t1\t5\t9\t{}\nB\t2\t5\t9\t20\n",
    "{}/quant.sf": "Name\tLength\tTPM\tNumReads\nA\t9\t0.500000\t{}.000\nB\t9\t1.500000\t20.000\n",
    "{}/abundance.tsv": "target_id\teff_length\test_counts\ttpm\nA\t9\t{}\t0.5\nB\t9\t20\t1.5\n",
    "{}.genes.results": "gene_id\texpected_count\tTPM\nA\t{}.00\t0.5\nB\t20.00\t1.5\n",
    "{}/ReadsPerGene.out.tab": "N_unmapped\t5\t5\t5\nA\t{}\t0\t1\nB\t20\t2\t18\n",
}


def pack(folder, mode="w"):
    with tarfile.open(folder.with_suffix(".tar"), mode) as archive:
        archive.add(folder, "./raw")
    return folder.with_suffix(".tar")


@pytest.mark.parametrize("mode", [None, "w", "w:gz"])
@pytest.mark.parametrize("name", TOOLS)
def test_files_of_each_tool(write, tmp_path, name, mode):
    for sample, counts in EXPECTED.items():
        write(TOOLS[name].format(counts["A"]), "raw/" + name.format(sample))
    for other in ["README.txt", "._S1.txt", ".DS_Store", "S1/run_info.json"]:
        write(b"\0\5", f"raw/{other}")
    study = read_study(pack(tmp_path / "raw", mode) if mode else tmp_path / "raw")
    assert study.X.to_dict("index") == EXPECTED
    assert "'README.txt'" in study.notes[0].replace("./raw/", "")


@pytest.fixture
def folder(write):
    write("A\t1\nB\t20\n", "raw/GSM1_S1.gbgout")
    return write("B\t20\nA\t10\n", "raw/GSM2_S10.gbgout").parent


def test_a_sheet_among_the_files(write, folder):
    study = read_study(folder, write("sample,class\nS10,b\nS1,a\n", "raw/design.csv"))
    assert study.X.to_dict("index") == EXPECTED
    assert study.y.to_dict() == {"S1": "a", "S10": "b"}


def test_files_with_different_genes(write, folder):
    write("A\t3\n", "raw/short.txt")
    with pytest.raises(ValueError, match=r"'short\.txt' lacks 'B'"):
        read_study(folder)
    study = read_study(folder, shared_genes=True)
    assert study.X.to_dict("list") == {"A": [1, 10, 3]}
    assert study.notes == ("Dropped genes that some files lack: 'B'.",)


def test_several_unknown_columns(write, tmp_path):
    for sample in EXPECTED:
        write("gene,sense,antisense\nA,1,2\n", f"raw/{sample}.csv")
    with pytest.raises(ValueError, match=r"'sense', 'antisense'. Set the count_column"):
        read_study(tmp_path / "raw")
    assert read_study(tmp_path / "raw", count_column="antisense").X["A"].tolist() == [2, 2]


@pytest.mark.parametrize(("content", "message"), [("", "empty"), ("A\t1\nC\t2\nB", "truncated")])
def test_a_bad_file_is_named(write, folder, content, message):
    write(content, "raw/bad.txt")
    with pytest.raises(ValueError, match=rf"raw: bad\.txt: .*{message}"):
        read_study(folder)


def test_truncated_archive(folder):
    path = pack(folder)
    data = path.read_bytes()
    for length in range(300, len(data.rstrip(b"\0")) + 512, 106):
        for cut in (length, length // 512 * 512 or length):
            path.write_bytes(data[:cut])
            with pytest.raises(ValueError, match="truncated"):
                read_study(path)


def test_size_limit_is_for_all_files_together(write, tmp_path):
    for sample in range(3):
        write("A\t1\n" + "\n" * 8000, f"raw/S{sample}.txt.gz")
    with pytest.raises(ValueError, match="size limit"):
        read_study(pack(tmp_path / "raw"), max_bytes=21_000)


def test_a_first_row_that_is_no_clear_header_is_noted(write):
    for name in ("a", "b"):
        path = write("TP53\tfailed\nMYC\t3\n", f"counts/{name}.txt")
    assert "Took the row 'TP53' for the header of a count file." in read_study(path.parent).notes


@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("chromosome", [False, True])
@pytest.mark.parametrize("n_attributes", [0, 1, 2])
def test_htseq_with_attributes(write, tmp_path, n_attributes, chromosome, header):
    attributes = [
        [symbol, "coding"][:n_attributes] + ["17"] * chromosome for symbol in ("TP53", "MYC")
    ]
    blank = [""] * len(attributes[0])
    for sample, counts in EXPECTED.items():
        rows = [["", *blank, f"{sample}.bam"]] * header + [
            ["A", *attributes[0], str(counts["A"])],
            ["B", *attributes[1], "20"],
            ["__no_feature", *blank, "5"],
        ]
        write("\n".join(map("\t".join, rows)), f"raw/{sample}.txt")
    study = read_study(tmp_path / "raw")
    assert (study.X.to_dict("index"), study.values) == (EXPECTED, "counts")
    if n_attributes:
        assert study.gene_symbols.tolist() == ["TP53", "MYC"]


def test_a_download_from_the_gdc(write, tmp_path):
    for sample, counts in EXPECTED.items():
        write(f"A\t{counts['A']}\nB\t20\n", f"raw/id-{sample}/{sample}.htseq.counts.gz")
        write(b"\x80\0", f"raw/id-{sample}/logs/{sample}.htseq.counts.gz.parcel")
    write("id\tcategory\nx\tremark\n", "raw/id-S1/annotations.txt")
    assert read_study(tmp_path / "raw").X.to_dict("index") == EXPECTED


def test_a_file_that_the_sheet_does_not_list_cannot_refuse_the_rest(write, folder):
    write("Dear colleague,\nhere are the counts.\n", "raw/letter.txt")
    study = read_study(folder, write("sample,class\nS10,b\nS1,a\n", "design.csv"))
    assert study.X.to_dict("index") == EXPECTED
    assert "Dropped files that the sheet does not list: 'letter.txt'." in study.notes


def test_a_folder_of_rcc_files_is_named(write, folder):
    write("<Header>\nFileVersion,1.7\n", "raw/A1.RCC")
    with pytest.raises(ValueError, match="NanoString RCC"):
        read_study(folder)


@pytest.fixture
def quantified(write):
    """salmon's files of two samples, with its own sums to genes beside them."""
    for sample, reads in {"S1": 1.5, "S2": 10}.items():
        rows = f"T1.2|G\t0.25\t{reads}\nT2.1|G\t80.5\t2\nT3.1|H\t60.5\t700\nT9.1|X\t0.5\t9\n"
        write("Name\tTPM\tNumReads\n" + rows, f"raw/{sample}/quant.sf")
        path = write("Name\tTPM\tNumReads\nG1\t0.5\t99\n", f"raw/{sample}/quant.genes.sf")
    return path.parents[1]


@pytest.mark.parametrize(
    "table",
    [
        "T1.2,G1\nT2.1,G1\nT3.1,G2\n",
        "TXNAME\tGENEID\nT1\tG1\nT2\tG1\nT2\tG1\nT3\tG2\nT4\tG3\n",
        "Made in May\n\ngene,transcript\nG1,T1.1\nG1,T2.1\nG2,T3.1\n",
        '"","TXNAME","GENEID"\n"1","T1","G1"\n"2","T2","G1"\n"3","T3","G2"\n',
        '"TXNAME" "GENEID"\n"1" "T1" "G1"\n"2" "T2" "G1"\n"3" "T3" "G2"\n',
    ],
)
def test_transcripts_are_summed_to_genes(write, quantified, table):
    study = read_study(quantified, tx2gene=write(table, "tx2gene.csv"))
    assert study.X.to_dict("list") == {"G1": [3.5, 12], "G2": [700, 700]}
    assert study.values == "counts"
    assert "Dropped transcripts without a gene: 'T9.1|X'." in study.notes


def test_a_third_column_of_symbols_and_another_measurement(write, quantified):
    table = write("T1\tG1\tTP53\nT2\tG1\tTP53\nT3\tG2\tMYC\n", "tx2gene.tsv")
    study = read_study(quantified, tx2gene=table, count_column="TPM")
    assert study.X.loc["S1"].to_dict() == {"G1": 80.75, "G2": 60.5}
    assert (study.values, study.gene_symbols.tolist()) == ("abundances", ["TP53", "MYC"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("U1,G1\nU2,G1\n", r"lacks most.*'T1\.2\|G'"),
        ("T1,G1\nT1,G2\nT2,G1\nT3,G2\n", "'T1' belong to several genes"),
    ],
)
def test_a_wrong_table_of_transcripts(write, quantified, table, message):
    with pytest.raises(ValueError, match=rf"map\.csv: .*{message}"):
        read_study(quantified, tx2gene=write(table, "map.csv"))


def test_logs_are_not_summed(write):
    table = write("T1,G1\nT2,G1\n", "map.csv")
    with pytest.raises(ValueError, match="Logs cannot be summed"):
        read_study(write("id,S1,S2\nT1,-1.5,2\nT2,3,4\n"), tx2gene=table)
