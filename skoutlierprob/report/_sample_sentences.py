"""The opening's sentences on the design and the samples. They name no detector."""

import pandas as pd

from .._phrases import counted
from ..design import SuspectGroup
from ._sample_evidence import SampleEvidence
from ._twin_sentences import twin_sentences
from ._wording import MOST_NAMED, number, series

_MOST_LINKED = 3


def confounding_sentences(evidence: SampleEvidence) -> list[str]:
    """Name the technical annotations that all but decide the class, or else that go with it."""
    technical = evidence.associations[evidence.associations["technical"]]
    deciding = technical[technical["link"] == "decides"]
    if not deciding.empty:
        return [_decides(deciding)]
    linked = technical[technical["link"] == "partly"].head(_MOST_LINKED)
    return [_goes_with(name, row, evidence) for name, row in linked.iterrows()]


def sample_sentences(evidence: SampleEvidence) -> list[str]:
    """The count of suspects, and then each finding on single samples."""
    if evidence.found is None:
        return []
    return [
        _count(evidence),
        *_suspects(evidence),
        *_gappy_classes(evidence),
        *_unjudged(evidence),
        *_contradictions(evidence.contradictions),
        *twin_sentences(evidence),
    ]


def _decides(deciding: pd.DataFrame) -> str:
    name = deciding.index[0]
    row = deciding.iloc[0]
    if pd.isna(row["decided_class"]):
        accuracy = number(row["balanced_accuracy"], ".0%")
        fact = (
            f"Class and {name!r} cannot be told apart: they are confounded, so that the annotation "
            f"{name!r} alone gives the class with a balanced accuracy of {accuracy}."
        )
    else:
        fact = (
            f"The class {row['decided_class']} and {name!r} cannot be told apart: they are "
            f"confounded, so that the annotation {name!r} alone all but singles out that class."
        )
    sentence = (
        f"{fact} What looks like a difference between classes may be a technical one, and no "
        "analysis of these samples can separate the two."
    )
    if len(deciding) > 1:
        sentence += f" The same holds for {series(map(repr, deciding.index[1:]), MOST_NAMED)}."
    return sentence


def _goes_with(name: str, row: pd.Series, evidence: SampleEvidence) -> str:
    assert evidence.y is not None
    accuracy = number(row["balanced_accuracy"], ".0%")
    guessing = number(1 / evidence.y.nunique(), ".0%")
    return (
        f"Class and {name!r} partly go together: the annotation {name!r} alone gives the class "
        f"with a balanced accuracy of {accuracy}, where guessing gives {guessing}. Some of the "
        "difference between classes may be technical."
    )


def _count(evidence: SampleEvidence) -> str:
    n_suspects = len(evidence.suspects)
    n_judged = evidence.verdicts["outlier_probability"].count()
    if n_suspects:
        verb = "is" if n_suspects == 1 else "are"
        return (
            f"{n_suspects:,} of the {counted(len(evidence.names), 'sample')} {verb} suspect, and "
            "should be checked with the laboratory and the clinic."
        )
    if not n_judged:
        return "No sample could be judged, so none is flagged."
    sentence = f"No sample is flagged as suspect, of the {n_judged:,} that were judged."
    if len(evidence.contradictions):
        n_contradicting = evidence.contradictions.index.nunique()
        sentence += f" But the sample sheet may be wrong for {n_contradicting:,} of them."
    return sentence


def _suspects(evidence: SampleEvidence) -> list[str]:
    """A sentence for each group, and then one for each kind among the other suspects."""
    sentences = [_group(group) for group in evidence.groups]
    grouped = [sample for group in evidence.groups for sample in group.samples]
    rest = evidence.suspects.drop(index=grouped)
    is_gappy = evidence.is_gappy.loc[rest.index]
    in_conflict = rest["kind"] == "label_conflict"

    doubted = [
        f"{sample} (labelled {row['class']}, looks like {row['conflicting_class']})"
        for sample, row in rest[in_conflict].iterrows()
    ]
    peers = "the other samples" if evidence.y is None else "the rest of the class"
    for finding, names in (
        ("Like another class, so perhaps mislabelled or mixed", doubted),
        (
            f"Unlike {peers}, so perhaps faulty or contaminated",
            rest.index[~in_conflict & ~is_gappy],
        ),
        ("Flagged for having far more gaps (missing values) than the others", rest.index[is_gappy]),
    ):
        if len(names):
            sentences.append(f"{finding}: {series(names, MOST_NAMED)}.")
    return sentences


def _group(group: SuspectGroup) -> str:
    cause = "No annotation explains it: they may share a fault, a batch or a subtype."
    if group.annotation is not None:
        cause = f"What sets them apart is the annotation {group.annotation!r}: {group.value}."
    return (
        f"One group of {len(group.samples):,} suspects resemble each other, and are one finding: "
        f"{series(group.samples, MOST_NAMED)}. {cause}"
    )


def _gappy_classes(evidence: SampleEvidence) -> list[str]:
    is_spared = evidence.has_many_gaps & ~evidence.is_gappy
    if evidence.y is None or not is_spared.any():
        return []
    return [
        f"Most samples of {series(evidence.y[is_spared].unique())} have far more gaps (missing "
        "values) than the others. None is flagged for that, but the classes may differ by their "
        "gaps alone."
    ]


def _unjudged(evidence: SampleEvidence) -> list[str]:
    unjudged = evidence.verdicts[evidence.verdicts["outlier_probability"].isna()]
    if unjudged.empty:
        return []
    classes = f" of {series(unjudged['class'].unique())}" if "class" in unjudged else ""
    return [
        f"{counted(len(unjudged), 'sample')}{classes} could not be judged, as happens in a class "
        "that is too small or too uniform."
    ]


def _contradictions(contradictions: pd.DataFrame) -> list[str]:
    sentences = []
    for name, rows in contradictions.groupby("annotation", sort=False):
        samples = [
            f"{sample} (recorded as {row['recorded']}, looks like {row['resembles']})"
            for sample, row in rows.iterrows()
        ]
        sentences.append(
            f"Expression predicts the annotation {name!r} almost perfectly, but contradicts it in "
            f"{series(samples, MOST_NAMED)}. The record may be wrong, or the sample swapped or "
            "unusual."
        )
    return sentences
