"""Columns whose names join a sample and a field, as in "K01.AVG_Signal" or "LFQ intensity K01"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._headings import is_statistic, words
from .._matching import id_columns
from .._measurements import find_meaning, is_measurement
from .._table import Table
from .annotation import are_probabilities

# Spectronaut numbers its runs in front of their names.
_RUN_NUMBER = re.compile(r"^\[\d+\] ")
# Any one of these can join a sample's name to a field.
_JOINTS = " .,:;_-|/\\"
_JOINT = re.compile(f"[{re.escape(_JOINTS)}]")
_JOINT_OR_HUMP = re.compile(f"{_JOINT.pattern}|(?<=[a-z])(?=[A-Z])")
# Two fields hold different things if the middle half of one's values lies beyond the other's.
_QUARTILES = [0.25, 0.75]
# Only this many blocks, fields of a block and samples of a field are examined.
_MOST_BLOCKS = 6
_MOST_FIELDS = 8
_MOST_SAMPLES = 5


class Field(NamedTuple):
    """What stands before and after the samples' names, and the sample in each such column."""

    prefix: str
    suffix: str
    samples: dict[int, str]

    @property
    def name(self) -> str:
        """The name of the field, such as "LFQ intensity"."""
        return f"{self.prefix.strip(_JOINTS)} {self.suffix.strip(_JOINTS)}".strip()


def fields_around_ids(names: dict[int, str], sheet: pd.DataFrame) -> list[Field]:
    """Find the fields that stand around the ids of a sheet, for all the ids that occur."""
    parts = defaultdict(list)
    for column, name in names.items():
        for prefix, middle, suffix in _middles(_RUN_NUMBER.sub("", name)):
            parts[words(middle.lower())].append((prefix, suffix, column, middle))

    found = []
    for _, ids in id_columns(sheet):
        occurring = {words(sample_id.lower()) for sample_id in ids} & set(parts)
        fields: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
        for spelling in occurring:
            for prefix, suffix, column, middle in parts[spelling]:
                fields[prefix, suffix][column] = middle
        # A field that lacks many of them is a class, as WT_ is in WT_1, WT_2, KO_3 and KO_4.
        found += [
            Field(*affixes, dict(sorted(samples.items())))
            for affixes, samples in sorted(fields.items())
            if any(affixes) and len(samples) >= max(2, 0.9 * len(occurring))
        ]
    return found


def repeated_fields(table: Table, names: dict[int, str]) -> list[Field]:
    """Find the fields of a block of columns that repeats for each sample.

    The samples of a design, such as WT_1, WT_2, KO_1 and KO_2, have names like a block's. It is
    one only if its fields differ in what they are called or in what they hold.
    """
    blocks = [block for fields in _split_names(names) for block in _blocks(fields)]
    # The same columns form a block in several ways, such as with samples and fields exchanged.
    largest = sorted(blocks, key=_size, reverse=True)[:_MOST_BLOCKS]
    by_name = filter(_differ_in_name, largest)
    by_content = (block for block in largest if _differ_in_content(table, block))
    return next(chain(by_name, by_content), [])


def named_fields(names: dict[int, str]) -> list[Field]:
    """Find the known measurements that stand before or after several names."""
    return [
        field
        for fields in _split_names(names)
        for field in fields
        if len(field.samples) > 1 and is_measurement(field.name)
    ]


def one_of_each_name(fields: Iterable[Field]) -> dict[str, Field]:
    """Of fields that differ only in their joints, keep that with most samples, then the longest."""
    ordered = sorted(fields, key=lambda field: _size([field]))
    return {field.name: field for field in ordered}


def _middles(name: str) -> Iterator[tuple[str, str, str]]:
    """Give each run of whole words in a name, with what stands before and after it."""
    joints = list(_JOINT_OR_HUMP.finditer(name))
    for start in [0, *(joint.end() for joint in joints)]:
        for end in [*(joint.start() for joint in joints), len(name)]:
            if start < end:
                yield name[:start], name[start:end], name[end:]


def _split_names(names: dict[int, str]) -> tuple[list[Field], list[Field]]:
    """Cut each name in two at every joint: once for prefixes, and once for suffixes."""
    prefixes: dict[str, dict[int, str]] = defaultdict(dict)
    suffixes: dict[str, dict[int, str]] = defaultdict(dict)
    for column, numbered in names.items():
        name = _RUN_NUMBER.sub("", numbered)
        prefixes[""][column] = name
        suffixes[""][column] = name
        for joint in _JOINT.finditer(name):
            start, end = joint.span()
            if start > 0 and end < len(name):
                prefixes[name[:end]][column] = name[end:]
                suffixes[name[start:]][column] = name[:start]
    return (
        [Field(prefix, "", samples) for prefix, samples in prefixes.items()],
        [Field("", suffix, samples) for suffix, samples in suffixes.items()],
    )


def _blocks(fields: list[Field]) -> Iterator[list[Field]]:
    """Give each set of two or more fields that two or more samples share."""
    fields_of: dict[str, set[int]] = defaultdict(set)
    for number, field in enumerate(fields):
        if len(field.samples) > 1:
            for sample in field.samples.values():
                fields_of[sample].add(number)
    samples_with = defaultdict(set)
    for sample, own in fields_of.items():
        samples_with[frozenset(own)].add(sample)
    for numbers, samples in samples_with.items():
        if len(numbers) > 1 and len(samples) > 1:
            # A sample that lacks one of the fields still belongs to the block.
            members = {sample for sample, own in fields_of.items() if len(own & numbers) > 1}
            yield [_restrict(fields[number], members) for number in sorted(numbers)]


def _restrict(field: Field, samples: set[str]) -> Field:
    kept = {column: sample for column, sample in field.samples.items() if sample in samples}
    return field._replace(samples=kept)


def _size(block: list[Field]) -> tuple[int, int, bool, int]:
    """Order blocks by their columns, their samples, a known field, and the fields' length."""
    columns = {column for field in block for column in field.samples}
    n_samples = max(len(field.samples) for field in block)
    is_known = any(is_measurement(field.name) for field in block)
    return len(columns), n_samples, is_known, sum(len(f.prefix + f.suffix) for f in block)


def _differ_in_name(block: list[Field]) -> bool:
    """Tell whether two fields are different measurements, or only some are statistics."""
    meanings = {find_meaning(field.name) for field in block} - {None}
    # By itself, norm may stand for normal tissue.
    is_normalised = {"raw", "norm"} <= {words(field.name)[:4] for field in block}
    has_statistic = len({is_statistic(field.name) for field in block}) > 1
    return len(meanings) > 1 or is_normalised or has_statistic


def _differ_in_content(table: Table, block: list[Field]) -> bool:
    """Tell whether only some fields hold words or probabilities, or their ranges lie apart."""
    previews = [_preview(table, field) for field in block[:_MOST_FIELDS]]
    if len({(len(values) > 0, are_probabilities(values)) for values in previews}) > 1:
        return True
    # Classes such as A_1, A_2, B_1 and B_2 can lie apart too.
    if all(map(str.isdigit, block[0].samples.values())) or not len(previews[0]):
        return False
    lower, upper = np.transpose([np.quantile(values, _QUARTILES) for values in previews])
    return len(block) <= len(block[0].samples) and lower.max() > upper.min()


def holds_probabilities(table: Table, field: Field) -> bool:
    """Tell whether the values of a field are like p-values."""
    return are_probabilities(_preview(table, field))


def _preview(table: Table, field: Field) -> np.ndarray:
    """Give some of a field's numbers; none if it holds words."""
    values = table.preview(list(field.samples)[:_MOST_SAMPLES]).to_numpy()
    return values[np.isfinite(values)]
