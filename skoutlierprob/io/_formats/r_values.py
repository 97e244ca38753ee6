"""R's values, as the rdata package parses them.

rdata's own conversion takes the whole object, and fails on the functions that a DESeqDataSet or an
ExpressionSet carries. These views convert only the parts that are asked for.
"""

import warnings
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from .._files import check_cells

_SEQUENCES = (b"compact_intseq", b"compact_realseq")


class RValue:
    """A value of R with its attributes. An S4 object keeps its slots among those."""

    def __init__(self, parsed: Any) -> None:
        self._parsed = parsed.referenced_object or parsed

    @property
    def type(self) -> str:
        """R's internal type, such as REAL, STR, VEC (a list) or ENV."""
        return self._parsed.info.type.name

    @cached_property
    def attributes(self) -> dict[str, "RValue"]:
        """The attributes, but for the slots that hold NULL."""
        pairs = _pairs(self._parsed.attributes)
        return {name: value for name, value in pairs if value.type not in ("SYM", "NILVALUE")}

    @property
    def classes(self) -> list[str]:
        """The names of its classes."""
        return self.names_in("class") or []

    def slot(self, *path: str) -> "RValue | None":
        """Follow attributes of attributes; None if one is absent."""
        value = self.attributes.get(path[0])
        return value.slot(*path[1:]) if value and path[1:] else value

    def names_in(self, *path: str) -> list[str] | None:
        """Give such an attribute as text."""
        value = self.slot(*path)
        return value.text() if value else None

    def elements(self) -> list["RValue"]:
        """Give the elements of a list."""
        return list(map(RValue, self._parsed.value)) if self.type == "VEC" else []

    def items(self) -> dict[str, "RValue"]:
        """Give the elements of a list or an environment by name, or else by number from 1."""
        if self.type == "LIST":
            return dict(_pairs(self._parsed))
        if self.type == "ENV":
            environment = self._parsed.value
            chains = [environment.frame, *(environment.hash_table.value or [])]
            variables = {name: value for chain in chains for name, value in _pairs(chain)}
            return {name: variables[name] for name in sorted(variables)}
        elements = self.elements()
        names = self.names_in("names") or [""] * len(elements)
        return {name or str(at + 1): elements[at] for at, name in enumerate(names) if elements}

    def numbers(self) -> np.ndarray:
        """Give a numeric vector, with NaN for NA."""
        values = self._parsed.value
        if np.ma.is_masked(values):
            return values.astype(float).filled(np.nan)
        values = np.asarray(values)
        # R's NA is a signalling NaN, on which NumPy's arithmetic warns.
        return np.where(np.isnan(values), np.nan, values) if values.dtype.kind == "f" else values

    def text(self) -> list[str]:
        """Give a vector or a factor as text, which is empty for NA."""
        from rdata.conversion import convert_char

        if self.type == "STR":
            decode = partial(convert_char, default_encoding="utf-8")
            with warnings.catch_warnings(action="ignore"):  # It leaves bad text as bytes.
                cells = [decode(cell) or "" for cell in self._parsed.value]
            return [cell.decode() if isinstance(cell, bytes) else cell for cell in cells]
        if self.type not in ("LGL", "INT", "REAL"):
            return []
        numbers = pd.Series(self.numbers(), dtype=float)
        if "factor" in self.classes:
            cells = numbers.map(dict(enumerate(self.names_in("levels") or [], 1)))
        elif "Date" in self.classes:
            cells = pd.to_datetime(numbers, unit="D").dt.strftime("%Y-%m-%d")
        elif self.type == "LGL":
            cells = numbers.map({0: "FALSE", 1: "TRUE"})
        else:
            cells = numbers.map("{:.15g}".format, na_action="ignore")
        return [cell if isinstance(cell, str) else "" for cell in cells]


def parse(data: bytes, max_bytes: int) -> RValue:
    """Parse the unpacked content of an .rds or .RData file."""
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    constructors = dict(DEFAULT_ALTREP_MAP)
    for name in _SEQUENCES:
        constructors[name] = partial(_expand_sequence, constructors[name], max_bytes)
    with warnings.catch_warnings(action="ignore"):  # It warns of the file's extension.
        return RValue(parse_data(data, altrep_constructor_dict=constructors).object)


def _expand_sequence(constructor: Any, max_bytes: int, state: Any) -> Any:
    """Expand a sequence such as 1:n, which R stores as three numbers, if it is within the limit."""
    check_cells(state.value[0], 1, max_bytes)
    return constructor(state)


def _pairs(pairlist: Any) -> Iterator[tuple[str, RValue]]:
    """Give the names and values of a linked list, in which R keeps attributes and variables."""
    while pairlist is not None and pairlist.info.type.name == "LIST":
        symbol = pairlist.tag and (pairlist.tag.referenced_object or pairlist.tag)
        value, pairlist = pairlist.value
        if symbol:
            yield symbol.value.value.decode(), RValue(value)
