"""What the name of a column in a sample sheet says about it."""

import re
from itertools import pairwise

import pandas as pd

# Who a sample was taken from.
_DONOR_WORDS = {
    *("donor", "patient", "individual", "subject", "participant", "case", "person", "volunteer"),
    *("mouse", "rat", "animal", "pig", "monkey", "macaque", "pair"),
    *("rabbit", "dog", "cow", "sheep", "horse", "chicken", "bird", "fish", "proband"),
    *("pat", "subj", "indiv", "pid", "usubjid", "mrn", "eartag"),
}
# These name a donor only with an identifier: pT is a stage, and pt_id a patient.
_WEAK_DONOR_WORDS = {
    *("pt", "ind", "child", "infant", "woman", "mother", "recipient", "family", "twin"),
    *("brain", "plant"),
}
# Right after a donor, these leave no doubt, whatever else the name holds.
_SURE_IDENTIFIER_WORDS = {"id", "identifier", "barcode", "uuid"}
# Words that turn a thing into its identifier, and the prefixes of TCGA's and GEO's sheets.
_IDENTIFIER_WORDS = {
    *("id", "ids", "identifier", "no", "nr", "num", "number", "code", "name", "label", "key"),
    *("barcode", "uuid", "tag", "submitter", "bcr", "unique", "anonymized", "anonymised"),
    *("characteristics", "ch", "factor", "value", "study", "source", "matched"),
    *("comment", "biosample"),
}
# Sets of samples that were handled together, the surest name first.
_BATCH_WORDS = (
    *("batch", "plate", "run", "flowcell", "chip", "slide", "sentrix", "beadchip"),
    *("plex", "tmt", "lane", "pool", "fcid"),
    *("platform", "gpl", "instrument", "sequencer", "scanner", "machine", "kit", "lot"),
    *("site", "centre", "center", "lab", "laboratory", "hospital", "institution", "institute"),
    *("tss", "facility", "clinic", "biobank", "vendor", "supplier"),
    *("study", "cohort", "dataset", "series", "experiment", "operator", "technician", "date"),
)
# Steps in the laboratory. With a word for a time or a set, they name batches: extraction_day.
_STEP_WORDS = {
    *("extraction", "prep", "processing", "processed", "scan", "seq", "sequencing", "run"),
    *("hyb", "hybridization", "hybridisation", "preservation", "storage"),
    *("scanned", "sequenced", "extracted", "hybridized", "hybridised"),
}
_TIME_WORDS = {"day", "week", "month", "year", "time"}
_SET_WORDS = {"group", "set", "round", "wave"}
# Technical too, but no sets of samples.
_QUALITY_WORDS = {
    *("rin", "dv", "pmi", "protocol", "library", "depth", "reads", "layout", "ffpe"),
    *("technology", "technical", "timestamp", "datetime"),
}
# These make a name clinical: tumor_site, birth_date, study_arm, KIT_mutation.
_CLINICAL_WORDS = {
    *("tumor", "tumour", "primary", "biopsy", "anatomic", "anatomical", "body", "metastatic"),
    *("metastasis", "disease", "lesion", "resection", "injection", "organ", "tissue", "birth"),
    *("death", "diagnosis", "relapse", "remission", "cr", "follow", "followup", "last", "arm"),
    *("group", "treatment", "age", "sex", "gender", "condition", "status", "mutation", "visit"),
    *("timepoint", "surgery", "origin", "infection", "binding", "antibody", "target"),
}
_ALL_WORDS = {
    *(*_DONOR_WORDS, *_WEAK_DONOR_WORDS, *_IDENTIFIER_WORDS, *_BATCH_WORDS),
    *(*_STEP_WORDS, *_QUALITY_WORDS, *_CLINICAL_WORDS),
}
# A column called case, patient or animal may say what its samples are, and not whose they are.
_ANSWERS = {"0", "1", "y", "n"}
_STATES = {"yes", "no", "true", "false", "control", "healthy", "normal", "human", *_DONOR_WORDS}
_SMALLEST_MEAN_BATCH = 3
# Endings and beginnings that are often written without a break, as in patientid and scandate.
_JOINED = re.compile(
    r"(\w+?)(id|no|nr|num|number|code|barcode|name)|(seq|scan|run|rna|lib|prep|hyb)(\w+)"
)


def donor_column(annotations: pd.DataFrame) -> str | None:
    """Find the annotation that names donors.

    Its name is a word for a donor, such as patient, case or mouse, alone or as an identifier.
    So ``case_id`` and ``bcr_patient_barcode`` count, and ``patient_age`` does not.

    Parameters
    ----------
    annotations : DataFrame
        The sample sheet, without the column of labels.

    Returns
    -------
    str or None
        The column. Of several, it is the one that ties most samples together.

    Examples
    --------
    >>> import pandas as pd
    >>> from skoutlierprob.design import donor_column
    >>> donor_column(pd.DataFrame({"patient_age": [61, 61, 48], "case_id": ["a", "a", "b"]}))
    'case_id'
    """
    named = [name for name in annotations if names_donors(name)]
    likely = [name for name in named if not _holds_states(annotations[name])]
    return max(likely, key=lambda name: annotations[name].dropna().duplicated().sum(), default=None)


def batch_column(annotations: pd.DataFrame) -> str | None:
    """Find the annotation that names batches.

    Its name has a word such as batch, plate, run, platform, site or date, and no clinical word,
    as ``tumor_site`` has. It forms two or more sets, of three samples or more on average.

    Parameters
    ----------
    annotations : DataFrame
        The sample sheet, without the column of labels.

    Returns
    -------
    str or None
        The column. Of several, it is the one with the surest name: batch before site or date.

    Examples
    --------
    >>> import pandas as pd
    >>> from skoutlierprob.design import batch_column
    >>> batch_column(pd.DataFrame({"tumor_site": list("ababab"), "Plate": list("111222")}))
    'Plate'
    """
    candidates = [
        name
        for name, values in annotations.items()
        if is_technical(name) and 2 <= values.nunique() <= values.count() / _SMALLEST_MEAN_BATCH
    ]
    for word in _BATCH_WORDS:
        for name in candidates:
            if word in _words(name):
                return name
    return next((name for name in candidates if _names_rounds(name)), None)


def names_donors(name: object) -> bool:
    """Whether a column is named like an identifier of donors."""
    words = set(_words(name))
    any_donor = _DONOR_WORDS | _WEAK_DONOR_WORDS
    if words <= any_donor | _IDENTIFIER_WORDS:
        is_identified = bool(words & _WEAK_DONOR_WORDS) and len(words) > 1
        return is_identified or bool(words & _DONOR_WORDS)
    return not words & _CLINICAL_WORDS and any(
        first in _DONOR_WORDS and second in _SURE_IDENTIFIER_WORDS
        for first, second in pairwise(_words(name))
    )


def names_sets(name: object) -> bool:
    """Whether a column is named for sets of samples, so that its numbers are only their names."""
    words = set(_words(name)) - {"date"}
    return is_technical(name) and bool(words & {*_BATCH_WORDS, *_SET_WORDS})


def is_technical(name: object) -> bool:
    """Tell whether a column is named for how, when or where samples were handled.

    Parameters
    ----------
    name : str
        The column's name, in any usual spelling, such as ``scan_date`` or ``ScanDate``.

    Returns
    -------
    bool
        True for names like batch, plate, date, site, platform and RIN, unless a clinical word goes
        with them, as in ``tumor_site``.

    Examples
    --------
    >>> from skoutlierprob.design import is_technical
    >>> is_technical("ScanDate"), is_technical("birth_date")
    (True, False)
    """
    words = set(_words(name))
    if "batch" in words or {"source", "site"} <= words:  # TCGA's hospital: tissue_source_site.
        return True
    if names_donors(name):
        return False
    if words & _STEP_WORDS:
        return words & _CLINICAL_WORDS <= {"group", "tissue"}
    if words & _TIME_WORDS:  # study_day and time_series are the experiment's own times.
        return words == {"year"}
    return not words & _CLINICAL_WORDS and bool(words & {*_BATCH_WORDS, *_QUALITY_WORDS})


def _names_rounds(name: object) -> bool:
    words = set(_words(name))
    return bool(words & _STEP_WORDS) and bool(words & (_TIME_WORDS | _SET_WORDS) - {"time"})


def _words(name: object) -> list[str]:
    """The words of a name in any of the usual spellings: scan_date, ScanDate, scandate."""
    words = []
    text = re.sub(r"flow.?cell", "flowcell", str(name), flags=re.IGNORECASE)
    for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text):
        words += _parts(word.lower())
    return words


def _parts(word: str) -> list[str]:
    if word in _ALL_WORDS:
        return [word]
    for singular in (word.removesuffix("s"), word.removesuffix("es")):
        if singular in _ALL_WORDS:
            return [singular]
    joined = _JOINED.fullmatch(word)
    return [part for part in joined.groups() if part] if joined else [word]


def _holds_states(values: pd.Series) -> bool:
    """Whether the values say what the samples are, as healthy or rat do, and so name no one."""
    distinct = set(values.dropna().astype(str).str.lower()) - {"unknown"}
    has_numbers = any(re.search(r"\d", value) for value in distinct)
    return distinct <= _ANSWERS or (bool(distinct & _STATES) and not has_numbers)
