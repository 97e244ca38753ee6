"""What the name of a column in a sample sheet says about it."""

import re

import pandas as pd

# Who a sample was taken from.
_DONOR_WORDS = {
    *("donor", "patient", "individual", "subject", "participant", "case", "person", "volunteer"),
    *("mouse", "rat", "animal", "pig", "monkey", "macaque", "pair"),
    *("pat", "subj", "indiv", "pid", "usubjid"),
}
# Words that turn a thing into its identifier, and the prefixes of TCGA's and GEO's sheets.
_IDENTIFIER_WORDS = {
    *("id", "ids", "identifier", "no", "nr", "num", "number", "code", "name", "label", "key"),
    *("barcode", "uuid", "tag", "submitter", "bcr", "unique", "anonymized", "anonymised"),
    *("characteristics", "ch", "factor", "value", "study", "source", "matched"),
}
# Sets of samples that were handled together, the surest name first.
_BATCH_WORDS = (
    *("batch", "plate", "run", "flowcell", "chip", "slide", "sentrix", "plex", "lane", "pool"),
    *("platform", "instrument", "sequencer", "scanner", "machine", "kit", "lot"),
    *("site", "centre", "center", "lab", "laboratory", "hospital", "institution", "institute"),
    *("study", "cohort", "dataset", "series", "experiment", "operator", "technician", "date"),
)
# Technical too, but no sets of samples.
_QUALITY_WORDS = {
    *("rin", "dv", "pmi", "protocol", "library", "depth", "reads", "layout", "preservation"),
    *("storage", "extraction", "ffpe", "prep", "processing", "processed", "scan", "hyb"),
    *("hybridization", "hybridisation", "seq", "sequencing", "technology", "technical"),
}
# These make a name clinical: tumor_site, birth_date, date_of_diagnosis, study_arm.
_CLINICAL_WORDS = {
    *("tumor", "tumour", "primary", "biopsy", "anatomic", "anatomical", "body", "metastatic"),
    *("metastasis", "disease", "lesion", "resection", "injection", "organ", "tissue", "birth"),
    *("death", "diagnosis", "relapse", "remission", "cr", "follow", "followup", "last", "arm"),
    *("group", "treatment", "age", "sex", "gender"),
}
_ALL_WORDS = {*_DONOR_WORDS, *_IDENTIFIER_WORDS, *_BATCH_WORDS, *_QUALITY_WORDS, *_CLINICAL_WORDS}
# Endings and beginnings that are often written without a break, as in patientid and scandate.
_JOINED = re.compile(
    r"(\w+?)(id|no|nr|num|number|code|barcode|name)|(seq|scan|run|rna|lib|prep|hyb)(\w+)"
)


def donor_column(annotations: pd.DataFrame) -> str | None:
    """Find the annotation that names donors.

    Its name is a word for a donor, such as patient, case or mouse, with nothing else but words for
    an identifier. So ``case_id`` and ``bcr_patient_barcode`` count, and ``patient_age`` does not.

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
    likely = [name for name in named if not _is_yes_or_no(annotations[name])]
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
    for word in _BATCH_WORDS:
        for name, values in annotations.items():
            forms_sets = 2 <= values.nunique() <= values.count() / 3
            if word in _words(name) and is_technical(name) and forms_sets:
                return name
    return None


def names_donors(name: object) -> bool:
    """Whether a column is named like an identifier of donors."""
    words = _words(name)
    return bool(words & _DONOR_WORDS) and words <= _DONOR_WORDS | _IDENTIFIER_WORDS


def names_sets(name: object) -> bool:
    """Whether a column is named for sets of samples, so that its numbers are only their names."""
    return is_technical(name) and bool(_words(name) & (set(_BATCH_WORDS) - {"date"}))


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
    words = _words(name)
    if "batch" in words or {"source", "site"} <= words:  # TCGA's hospital: tissue_source_site.
        return True
    if words & _CLINICAL_WORDS or names_donors(name):
        return False
    return bool(words & {*_BATCH_WORDS, *_QUALITY_WORDS})


def _words(name: object) -> set[str]:
    """The words of a name in any of the usual spellings: scan_date, ScanDate, scandate."""
    words = set()
    text = re.sub(r"flow.?cell", "flowcell", str(name), flags=re.IGNORECASE)
    for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text):
        words.update(_parts(word.lower()))
    return words


def _parts(word: str) -> list[str]:
    if word in _ALL_WORDS:
        return [word]
    for singular in (word.removesuffix("s"), word.removesuffix("es")):
        if singular in _ALL_WORDS:
            return [singular]
    joined = _JOINED.fullmatch(word)
    return [part for part in joined.groups() if part] if joined else [word]


def _is_yes_or_no(values: pd.Series) -> bool:
    """A column called case or patient may only say who is one."""
    answers = {"0", "1", "yes", "no", "y", "n", "true", "false", "case", "control", "patient"}
    return set(values.dropna().astype(str).str.lower()) <= answers
