"""Tables of the samples and of their sheet."""

import pandas as pd

from .._sample_evidence import SampleEvidence

_N_LISTED_GENES = 5


def outliers(evidence: SampleEvidence) -> pd.DataFrame | None:
    """The verdict, what supports it, the sample's row of the sheet, and all detectors' opinions."""
    if evidence.found is None:
        return None
    verdicts = evidence.verdicts
    support = {
        "genes": _listed_genes(evidence),
        "suspect_group": _group_numbers(evidence),
        "contradicts": _contradicted(evidence),
    }
    support_table = pd.DataFrame(
        {name: part.reindex(verdicts.index) for name, part in support.items()}
    )
    sheet = _with_free_names(evidence.sheet, {"sample", *verdicts, *support})
    parts = [verdicts.loc[:, :"reason"], support_table, sheet, verdicts.loc[:, "n_flags":]]
    return pd.concat(parts, axis=1, sort=False).rename_axis("sample")


def outlier_genes(evidence: SampleEvidence) -> pd.DataFrame | None:
    """The genes that set each suspect apart."""
    if evidence.found is None or not evidence.suspect_genes:
        return None
    return evidence.with_symbols(pd.concat(evidence.suspect_genes, names=["sample", "gene"]))


def replicates(evidence: SampleEvidence) -> pd.DataFrame | None:
    """The pairs of samples that are too alike to be independent."""
    if evidence.found is None or evidence.twins.empty:
        return None
    return evidence.twins.set_index("sample")


def annotation_checks(evidence: SampleEvidence) -> pd.DataFrame | None:
    """Each annotation against the class and against the expression."""
    if evidence.associations.empty:
        return None
    return evidence.associations.assign(variance_explained=evidence.variance)


def annotation_contradictions(evidence: SampleEvidence) -> pd.DataFrame | None:
    """The samples whose expression contradicts an annotation."""
    if evidence.found is None or evidence.contradictions.empty:
        return None
    return evidence.contradictions


def _with_free_names(sheet: pd.DataFrame, taken: set) -> pd.DataFrame:
    """The sheet, with `sheet_` in front of each name that is taken."""
    renamed = {}
    for name in taken.intersection(sheet):
        free = f"sheet_{name}"
        while free in sheet:
            free = f"sheet_{free}"
        renamed[name] = free
    return sheet.rename(columns=renamed)


def _listed_genes(evidence: SampleEvidence) -> pd.Series:
    lists = {}
    for sample, genes in evidence.suspect_genes.items():
        differences = genes["difference"].head(_N_LISTED_GENES)
        directions = ["up" if difference > 0 else "down" for difference in differences]
        pairs = zip(evidence.symbols(differences.index), directions, strict=True)
        lists[sample] = "; ".join(f"{gene} {direction}" for gene, direction in pairs)
    return pd.Series(lists, dtype=object)


def _group_numbers(evidence: SampleEvidence) -> pd.Series:
    numbers = pd.Series(pd.NA, evidence.names, dtype="Int64")
    for number, group in enumerate(evidence.groups, start=1):
        numbers.loc[group.samples] = number
    return numbers


def _contradicted(evidence: SampleEvidence) -> pd.Series:
    return evidence.contradictions["annotation"].astype(str).groupby(level=0).agg("; ".join)
