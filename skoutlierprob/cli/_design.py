"""The donors and the batches that the options and the sample sheet give."""

import re
from argparse import Namespace

import pandas as pd

from .._phrases import listing
from ..design import batch_column, donor_column, fill_batches
from ..io import Study
from ._console import Console

_INDEPENDENT = "Samples were treated as coming from different donors."


def other_annotations(study: Study) -> pd.DataFrame:
    """The sample sheet without the column of labels."""
    return study.samples if study.y is None else study.samples.drop(columns=study.y.name)


def find_donors(study: Study, options: Namespace, console: Console) -> pd.Series | None:
    """A number for each sample's donor; None if no two samples are known to share one."""
    pattern = options.group_pattern
    if options.no_groups:
        if options.groups or pattern:
            raise ValueError("--no-groups contradicts --groups and --group-pattern.")
        console.prepared(_INDEPENDENT)
        return None
    column: str | None
    if options.groups:
        column = _named_column(study, options.groups, "--groups")
    else:
        column = donor_column(other_annotations(study))
    if column is None and pattern is None:
        console.prepared(_INDEPENDENT, "If some share a donor, set --groups.")
        return None

    source = "the sample names" if column is None else f"the annotation {column!r}"
    names = study.samples.index.to_series() if column is None else study.samples[column]
    if pattern:
        names = names.map(lambda name: _extract(pattern, name), na_action="ignore")
    if not names.dropna().duplicated().any():
        console.prepared(
            _INDEPENDENT,
            f"No donor repeats in {source}; if only a part of each value names the donor, check "
            "--group-pattern.",
        )
        return None
    donors = pd.Series(pd.factorize(names)[0], names.index, name=column)
    unknown = names.isna()
    if unknown.any():
        console.note(f"Samples without a donor count as one each: {listing(names.index[unknown])}.")
        donors[unknown] = range(len(donors), len(donors) + unknown.sum())
    console.prepared(
        f"Samples were grouped into {donors.nunique():,} donors by {source}, and each donor's "
        "samples were kept together.",
        "" if options.groups or pattern else "To turn this off, add --no-groups.",
    )
    return donors


def find_batch(
    study: Study, logs: pd.DataFrame, options: Namespace, console: Console
) -> pd.Series | None:
    """Each sample's batch, named after its column; None if no batches are known."""
    if options.no_batch:
        if options.batch:
            raise ValueError("--no-batch contradicts --batch.")
        return None
    column: str | None
    if options.batch:
        column = _named_column(study, options.batch, "--batch")
    else:
        column = batch_column(other_annotations(study))
    if column is None:
        return None
    given = study.samples[column]
    if not given.dropna().duplicated().any():
        raise ValueError(f"--batch names {column!r}, but no two samples share a value of it.")
    batch = fill_batches(logs, given)
    if given.hasnans:
        console.note(
            "Samples without a batch were put into the one that they resemble most, or else into "
            f"one of their own: {listing(given.index[given.isna()])}."
        )
    if batch.nunique() == 1:
        console.note(f"All samples are in one batch by the annotation {column!r}.")
        return None
    console.prepared(
        f"The annotation {column!r} was taken to name {batch.nunique():,} batches, whose offsets "
        "make no outliers.",
        "" if options.batch else "To turn this off, add --no-batch.",
    )
    return batch


def _named_column(study: Study, wanted: str, flag: str) -> str:
    try:
        return study.annotation(wanted).name
    except ValueError:
        raise ValueError(
            f"{flag} names {wanted!r}, but the annotations are {listing(study.samples, 40)}."
        ) from None


def _extract(pattern: re.Pattern[str], name: str) -> str:
    match = pattern.search(name)
    group = 1 if pattern.groups else 0
    if match is None or not match[group]:
        raise ValueError(f"--group-pattern finds no donor in {name!r}.")
    return match[group]
