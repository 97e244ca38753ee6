"""Which columns of a table are the samples."""

import re
from collections import Counter
from fnmatch import fnmatchcase
from typing import NamedTuple

import pandas as pd

from ..._errors import OptionError
from ..._phrases import listing
from .._headings import is_statistic, is_summary, shape, words
from .._matching import pairings
from .._measurements import find_meaning, is_measurement, preferred
from .._messages import choice_error
from .._request import Request
from .._table import Table
from .annotation import is_named_annotation, tell_samples, without_paired_probabilities
from .blocks import (
    Field,
    fields_around_ids,
    holds_probabilities,
    named_fields,
    one_of_each_name,
    repeated_fields,
)

# One sample's results from salmon, kallisto, RSEM, STAR or Cufflinks have fewer columns than this,
# and few columns of numbers whose names are unknown here.
_WIDEST_LIST = 14
_MOST_OTHERS_IN_A_LIST = 3


class Samples(NamedTuple):
    """The samples of a table."""

    names: dict[int, str]  # By column.
    measurement: str  # The field that they were taken from, if they have one.
    unlisted: list[int]  # The columns of further samples, which the sheet does not list.


def find_samples(
    table: Table, key: int, numeric: list[int], sheet: pd.DataFrame | None, request: Request
) -> Samples:
    """Take the columns that the sheet names, or else those that the table shows to be samples."""
    names = {column: name for column, name in enumerate(table.header) if name and column != key}
    if request.sample_columns:
        names = _matching_patterns(names, request)
        numeric = [column for column in numeric if column in names]
    numeric = [column for column in numeric if not _is_htseq_attribute(table, column)]
    if sheet is not None:
        listed = _listed_samples(table, names, numeric, sheet, request)
        if listed is not None:
            return listed

    _refuse_one_sample(table, numeric)
    fields = _measured_fields(table, names, numeric)
    if request.sample_columns and not request.measurement:
        fields = [field for field in fields if len(field.samples) == len(numeric)]
    if fields or request.measurement:
        field = _choose_field(table, fields, request)
        return Samples(field.samples, field.name, [])
    if not request.sample_columns:
        numeric, doubtful = tell_samples(table, numeric)
        if doubtful and sheet is None:
            raise OptionError(
                f"It is not clear whether {listing(map(table.title, doubtful))} are samples: "
                "their names and values are unlike those of "
                f"{listing(map(table.title, numeric), 3)}. Pass a sample sheet, or set",
                "sample_columns",
                " to the samples' names or to patterns such as 'S*'; '*' takes all.",
            )
    return Samples({column: table.header[column] for column in numeric}, "", [])


def _matching_patterns(names: dict[int, str], request: Request) -> dict[int, str]:
    kept = set()
    for pattern in request.sample_columns:
        found = {at for at, name in names.items() if name == pattern or fnmatchcase(name, pattern)}
        if not found:
            problem = f"No column is named like {pattern!r}."
            raise choice_error(problem, "sample_columns", names.values())
        kept |= found
    return {column: names[column] for column in sorted(kept)}


def _is_htseq_attribute(table: Table, column: int) -> bool:
    """Tell whether a column is one of HTSeq's, which it leaves blank in header and summary."""
    return not any(table.header[: column + 1]) and not table.text(column).iloc[-1]


def _listed_samples(
    table: Table, names: dict[int, str], numeric: list[int], sheet: pd.DataFrame, request: Request
) -> Samples | None:
    """Take the columns that match most ids, as they stand or behind a shared prefix or suffix."""
    if len({table.header[column] for column in numeric}) < len(numeric):
        # A sample's name may also stand above its p-values.
        numeric = without_paired_probabilities(table, numeric)
    whole = Field("", "", {column: table.header[column] for column in numeric})
    measured = _measured_fields(table, names, numeric)
    around = fields_around_ids({at: name for at, name in whole.samples.items() if name}, sheet)
    # A field that the table shows by itself also knows the samples that the sheet lacks.
    fields = one_of_each_name(field for field in around if not is_statistic(field.name))
    fields |= {field.name: field for field in [*measured, whole]}
    # Beside a field, an id may stand among other words, as it does in the name of a file.
    matches = {
        name: pairings(list(field.samples.values()), sheet, are_files=bool(name))[0]
        for name, field in fields.items()
    }
    most = max(len(match.ids) for match in matches.values())
    if not most:
        return None
    best = [field for name, field in fields.items() if len(matches[name].ids) == most]
    # An id that is a whole name is meant as that column.
    if whole in best and not request.measurement:
        field = whole
    else:
        field = _choose_field(table, [field for field in best if field.name], request)
    match = matches[field.name]
    if match.conflicts or match.column in field.samples.values():
        # Joining the sheet will name the conflicts, or say that it lacks a header.
        return Samples(field.samples, field.name, [])

    listed = {column: name for column, name in field.samples.items() if name in match.ids}
    unlisted = [column for column in field.samples if column not in listed and column in names]
    if field.name:
        return Samples({at: match.ids[name] for at, name in listed.items()}, field.name, unlisted)
    if unlisted:
        samples = tell_samples(table, numeric).samples
        unlisted = [column for column in unlisted if column in samples]
    # The sheet may spell out the whole names, such as "LFQ intensity K01".
    shared = (field.name for field in measured if set(listed) <= set(field.samples))
    return Samples(listed, next(shared, ""), unlisted)


def _is_extra(name: str) -> bool:
    return is_named_annotation(name) or is_summary(name)


def _refuse_one_sample(table: Table, numeric: list[int]) -> None:
    """Refuse the output for one sample, whose columns are measurements such as TPM and NumReads."""
    names = [table.header[column] for column in numeric]
    if len(table.header) < _WIDEST_LIST and any(map(is_measurement, names)):
        others = [name for name in names if not is_measurement(name) and not _is_extra(name)]
        if len(others) <= _MOST_OTHERS_IN_A_LIST:
            raise ValueError(
                "This is one sample's list of values, not a matrix. Pass a column for each "
                "sample, or the folder that holds a file for each."
            )


def _measured_fields(table: Table, names: dict[int, str], numeric: list[int]) -> list[Field]:
    """Find the fields that may hold the measurements: those of a block, or else one by its name."""
    block = repeated_fields(table, names)
    fields = [field for field in block if _may_be_measured(field, set(numeric))]
    if not fields:
        named = named_fields({column: names[column] for column in numeric if column in names})
        # Of "Intensity" and "MaxLFQ Intensity" in the same columns, the longer is the field.
        by_length = one_of_each_name(map(_without_extras, named)).values()
        fields = list({tuple(field.samples): field for field in by_length}.values())
    fields = [field for field in fields if len(field.samples) > 1]
    taken = {column for field in [*block, *fields] for column in field.samples}
    others = [table.header[column] for column in numeric if column not in taken]
    return [] if fields and _are_outnumbered(fields, others) else fields


def _may_be_measured(field: Field, numeric: set[int]) -> bool:
    is_derived = is_statistic(field.name) or is_summary(field.name)
    return set(field.samples) <= numeric and (bool(find_meaning(field.name)) or not is_derived)


def _without_extras(field: Field) -> Field:
    kept = {column: name for column, name in field.samples.items() if not _is_extra(name)}
    return field._replace(samples=kept)


def _are_outnumbered(fields: list[Field], others: list[str]) -> bool:
    """Tell whether the other columns look like samples, so that the fields are not all of them.

    WT_FPKM and KO_FPKM may be the means of many samples, and Signal_1 may stand beside Ctrl_1.
    """
    numbered = [name for name in others if not _is_extra(name) and re.search(r"\d", name)]
    n_alike = max(Counter(map(shape, numbered)).values(), default=0)
    samples = {sample for field in fields for sample in field.samples.values()}
    return n_alike > (1 if all(map(str.isdigit, samples)) else len(samples))


def _choose_field(table: Table, fields: list[Field], request: Request) -> Field:
    """Take the field that is asked for, the best known one, or the only one without p-values."""
    by_name = {field.name: field for field in fields}
    if request.measurement:
        names = [name for name in by_name if words(name) == words(request.measurement)]
        problem = f"No columns are named {request.measurement!r} together with a sample."
    else:
        names = _likely_measurements(table, by_name)
        problem = "The table has several columns a sample."
    if len(names) != 1:
        raise choice_error(problem, "measurement", filter(None, by_name))
    (name,) = names
    if name:
        others = [other for other in by_name if other != name]
        rest = f", rather than {listing(others)}" if others else ""
        request.notes.append(f"Took each sample's column {name!r}{rest}.")
    return by_name[name]


def _likely_measurements(table: Table, fields: dict[str, Field]) -> list[str]:
    if "" in fields:  # The columns that bear only a sample's name.
        return [""]
    best = preferred(fields)
    if best is not None:
        return [best]
    others = [name for name, field in fields.items() if not holds_probabilities(table, field)]
    return others or list(fields)
