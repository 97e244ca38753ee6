"""Sample sheets, and how their rows find their samples."""

import pytest

from skoutlierprob.io import ReadingWarning, read_dataset, read_study


@pytest.fixture
def read(write):
    """Reads samples of the given names, whose gene A holds their position, with a sheet."""

    def read(names, sheet, *column, **options):
        values = ",".join(map(str, range(len(names))))
        matrix = write(f"gene,{','.join(names)}\nA,{values}\nB,{values}\n")
        return read_study(matrix, write(sheet, "sheet.csv"), *column, **options)

    return read


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["S1", "S10"], ["S1", "S10"]),
        (["NA", "001"], ["NA", "001"]),
        (["1", "2"], ["1", "2"]),
        (["GC", "FC"], ["GC", "FC"]),
        (["A-1", "A.1"], ["A-1", "A.1"]),
        (["TCGA.A8.A08X", "X123"], ["TCGA-A8-A08X", "123"]),
        (["TCGA-A8-A08X", "123"], ["TCGA.A8.A08X", "X123"]),
        (["s1", "e\u0301"], ["S1", "é"]),
        (["/run/S10/S1.bam", "/run/S10/S10.bam"], ["S1", "S10"]),
        (["out/S1/Aligned.out.bam", "out/S10/Aligned.out.bam"], ["S1", "S10"]),
        (["GSM1_S1.counts.txt.gz", "GSM10_S10.counts.txt.gz"], ["GSM1", "GSM10"]),
        (["tumor_1_L1.bam", "non-tumor_1_L1.bam"], ["tumor_1", "non-tumor_1"]),
        (["1_lane_2.bam", "2_lane_1.bam"], ["1", "2"]),
    ],
)
def test_samples_match_by_name(read, names, ids):
    study = read(names, f"class,sample\nsecond,{ids[1]}\nfirst,{ids[0]}\n")
    assert study.X["A"].to_dict() == {ids[0]: 0, ids[1]: 1}
    assert study.y.to_dict() == {ids[0]: "first", ids[1]: "second"}
    assert study.y.name == "class"
    assert bool(study.notes) == (names != ids)


@pytest.mark.parametrize(
    ("names", "sheet", "message"),
    [
        (["S1", "S2"], "sample,class\nS1,a\nS1,b\nS2,b\n", "Duplicate.*'S1'"),
        (["A.1", "S2"], "sample,class\nA-1,a\nA 1,b\nS2,b\n", "'A.1' fits 'A-1', 'A 1'"),
        (["S1_L1.bam", "S1_L2.bam"], "sample,class\nS1,a\nS2,b\n", "'S1' fits 'S1_L1.bam'"),
        (["S1", "S2"], "sample,class\nT1,a\nT2,b\n", "'S1', 'S2'.*'T1', 'T2'"),
        (["S10.bam", "S11.bam"], "sample,class\nS1,a\nS2,b\n", "No column holds"),
        (["CD4+", "CD8+"], "sample,class\nCD4-,a\nCD8-,b\n", "No column holds"),
        (["S1", "S2"], "a,b,class\nS1,S2,x\nS2,S1,y\n", "'a' and 'b' both hold"),
        (["S1", "S2", "S3"], "S1,x\nS2,y\nS3,x\n", "Add a header"),
        (["S1", "S2", "S3"], "sample,class\nS1,a\nS2,b\nS3", "Line 4 is truncated"),
        (["A", "B"], "sample,class\nA,a\nB,b\n", "orientation is ambiguous"),
        (["S1", "S2"], "sample,class,group\nS1,a,x\nS2,b,y\n", "one of: 'class', 'group'"),
        (["S1", "S2"], "sample,class\nS1,\nS2,NA\n", "holds no labels"),
    ],
)
def test_unclear_sheets_are_refused(read, names, sheet, message):
    with pytest.raises(ValueError, match=message):
        read(names, sheet)


def test_unlabelled_and_unmatched_samples_are_reported(read):
    study = read(["S1", "S2", "S3", "S4"], "id,group,donor\nS4,None,01\nS2,NA,02\nS1,a,\nS9,a,03\n")
    assert study.y.to_dict() == {"S1": "a", "S4": "None"}
    assert study.X["A"].tolist() == [0, 3]
    assert study.samples["donor"].fillna("missing").tolist() == ["missing", "01"]
    assert study.notes == (
        "Dropped samples that the sheet does not list: 'S3'.",
        "Dropped sheet rows that match no sample: 'S9'.",
        "Dropped samples without a label: 'S2'.",
    )


@pytest.mark.parametrize(
    ("sheet", "column"),
    [
        ("sample,tissue\nS1,a\nS2,a\nS3,b\n", "tissue"),
        ("tissue\nS1\ta\nS2\ta\nS3\tb\n", "tissue"),
        ("My samples\nsample,tissue\nS1,a\nS2,a\nS3,b\n", "tissue"),
        ("sample,age,tissue,lab\nS1,50,a,x\nS2,60,a,x\nS3,70,b,x\n", "tissue"),
        ("sample,outcome,class\nS1,x,a\nS2,y,a\nS3,y,b\n", "class"),
        (",sample,batch,Condition\n1,S1,1,a\n2,S2,2,a\n3,S3,2,b\n", "Condition"),
    ],
)
def test_the_obvious_label_column(read, sheet, column):
    y = read(["S1", "S2", "S3"], sheet).y
    assert (y.name, y.tolist()) == (column, ["a", "a", "b"])


def test_the_named_label_column(read):
    sheet = "sample,class,Dose\nS1,a,0\nS2,b,010\n"
    assert read(["S1", "S2"], sheet, "dose").y.tolist() == ["0", "010"]
    with pytest.raises(ValueError, match=r"'time'.*'class', 'Dose'"):
        read(["S1", "S2"], sheet, "time")


def test_labels_that_look_alike_are_reported(read):
    study = read(["S1", "S2", "S3"], "sample,class\nS1,Tumour\nS2,tumour\nS3,normal\n")
    assert study.y.nunique() == 3
    assert "'Tumour', 'tumour'" in study.notes[0]


def test_the_sheet_settles_the_orientation(write):
    matrix = write("id,TP53,GC,MYC\n001,1,2,3\n002,4,5,6\n")
    X, y = read_dataset(matrix, write("sample,class\n002,b\n001,a\n", "sheet.csv"))
    assert X.loc["002"].to_dict() == {"TP53": 4, "GC": 5, "MYC": 6}
    assert y.tolist() == ["a", "b"]


def test_numeric_gene_ids_do_not_turn_the_table(write):
    matrix = write("entrez,S1,S2\n" + "".join(f"{gene},1,2\n" for gene in range(1, 50)))
    with pytest.raises(ValueError, match="No column holds"):
        read_dataset(matrix, write("id,class\n1,a\n2,b\n", "sheet.csv"))


def test_labels_inside_the_table(write):
    matrix = write("sample,TP53,relapse,age,site,MYC\nS1,1,0,50,x,2\nS2,3,1,60,y,4\n")
    with pytest.warns(ReadingWarning, match="'relapse', 'age', 'site'"):
        X, y = read_dataset(matrix, "relapse")
    assert X.to_dict("list") == {"TP53": [1, 3], "MYC": [2, 4]}
    assert y.to_dict() == {"S1": "0", "S2": "1"}


def test_missing_files(write, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nothing\.csv"):
        read_study(tmp_path / "nothing.csv")
    with pytest.raises(FileNotFoundError, match=r"nothing\.csv"):
        read_study(write("gene,S1\nA,1\n"), "nothing.csv")
    with pytest.raises(ValueError, match="Cannot be read"):
        read_study(write("gene,S1\nA,1\n"), tmp_path)


def test_samples_numbered_with_a_hash_are_no_comments(read):
    study = read(["#1", "#2"], "# mice\nsample,class\n#2,b\n#1,a\n")
    assert study.y.to_dict() == {"#1": "a", "#2": "b"}


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_the_commented_headers_of_cbioportal(read, order):
    rows = [
        ("Patient Identifier", "Sample Identifier", "Sample Type"),
        ("Who gave it", "Which tube", "When it was taken"),
        ("STRING",) * 3,
        ("1",) * 3,
        ("PATIENT_ID", "SAMPLE_ID", "SAMPLE_TYPE"),
        ("P1", "S1", "primary"),
        ("P1", "S2", "relapse"),
        ("P2", "S3", "primary"),
    ]
    lines = ["\t".join(row[column] for column in order) for row in rows]
    study = read(["S1", "S2", "S3"], "#" + "\n#".join(lines[:4]) + "\n" + "\n".join(lines[4:]))
    assert study.y.tolist() == ["primary", "relapse", "primary"]
    assert study.samples["PATIENT_ID"].tolist() == ["P1", "P1", "P2"]


def test_a_sheet_with_a_row_for_each_lane(read):
    study = read(["S1", "S2", "S3"], "sample,lane,arm\nS1,L1,a\nS2,L1,b\nS1,L2,a\nS3,L1,b\n")
    assert study.y.to_dict() == {"S1": "a", "S2": "b", "S3": "b"}
    assert study.samples["lane"].tolist() == ["L1; L2", "L1", "L1"]


@pytest.mark.parametrize("corner", ["", "sample"])
def test_a_sheet_with_a_column_for_each_sample(read, corner):
    study = read(["S1", "S2", "S3"], f"{corner},S3,S1,S2\narm,b,a,a\nage,30,40,50\n")
    assert study.samples.to_dict("list") == {"arm": ["a", "a", "b"], "age": ["40", "50", "30"]}
    assert study.y.name == "arm"


@pytest.mark.parametrize(
    ("labels", "kept"), [("wt null het", 3), ("ctrl null null", 3), ("case null ctrl", 2)]
)
def test_null_is_a_class_where_it_must_be_one(read, labels, kept):
    rows = "".join(f"S{number},{label}\n" for number, label in enumerate(labels.split()))
    assert len(read(["S0", "S1", "S2"], "sample,class\n" + rows).y) == kept
