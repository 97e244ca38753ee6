import pandas as pd
import pytest

from skoutlierprob.design import batch_column, donor_column, is_technical


def sheet(*names, values="aaabbbccc"):
    return pd.DataFrame({name: list(values) for name in names})


@pytest.mark.parametrize(
    "name",
    [
        "case_id",
        "patient_barcode",
        "mouse",
        "Mouse.ID",
        "bcr_patient_barcode",
        "PATIENT_ID",
        "SubjectNo",
        "patientid",
        "cases.submitter_id",
        "individual:ch1",
        "Characteristics[individual]",
        "animal_number",
        "USUBJID",
        "pt_id",
        "host_subject_id",
        "deidentified_patient_id",
        "Comment[donor]",
        "MRN",
        "child_id",
    ],
)
def test_donors_are_found_under_the_names_that_people_use(name):
    assert donor_column(sheet("age", name)) == name


@pytest.mark.parametrize(
    "name",
    [
        "patient_age",
        "donor_sex",
        "mouse_strain",
        "case_control",
        "sample_id",
        "ratio",
        "pT",
        "path_stage",
        "mouse_strain_id",
        "family",
        "id",
    ],
)
def test_what_is_said_of_a_donor_names_none(name):
    assert donor_column(sheet(name)) is None


@pytest.mark.parametrize("values", ["0 1", "Y N unknown", "healthy tumour", "rat mouse"])
def test_a_column_that_says_what_samples_are_names_no_donors(values):
    assert donor_column(sheet("case", "animal", values=values.split() * 3)) is None


@pytest.mark.parametrize("values", ["Ann Bob", "X Y", "control P1 P2"])
def test_few_donors_are_still_donors(values):
    assert donor_column(sheet("patient", values=values.split() * 3)) == "patient"


@pytest.mark.parametrize(
    "name",
    [
        "batch",
        "BatchID",
        "plate_id",
        "seq_run",
        "ScanDate",
        "scandate",
        "Sentrix_ID",
        "platform",
        "tissue_source_site",
        "hybridization_date",
        "flow_cell",
        "extraction_day",
        "seq_group",
        "TMT_set",
        "sequencing_facility",
    ],
)
def test_batches_are_found_by_name(name):
    assert batch_column(sheet("age", name)) == name


@pytest.mark.parametrize(
    "name",
    [
        *("tumor_site", "date_of_birth", "date.cr", "study_arm", "platelets", "study_subject_id"),
        *("study_day", "time_series", "KIT_mutation", "experiment_condition", "pack_years"),
    ],
)
def test_clinical_names_are_not_technical(name):
    assert not is_technical(name)
    assert batch_column(sheet(name)) is None


def test_the_surest_name_that_forms_sets_is_the_batch():
    annotations = sheet("site", "plate").assign(run=list("123456789"), batch="one")
    assert batch_column(annotations) == "plate"
