"""An input file, and what a format must offer to read one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ._files import check_size, unpack
from ._matrix import Matrix
from ._request import Request
from ._workbook import is_workbook, worksheet_as_csv


@dataclass
class Source:
    """A file or folder, which is read only as far as a format asks."""

    path: Path
    max_bytes: int
    notes: list[str]
    worksheet: str | None = None
    is_matrix: bool = True

    @cached_property
    def start(self) -> bytes:
        """The first bytes as they are stored, of a file within the size limit."""
        if self.path.is_dir():
            return b""
        check_size(self.path.stat().st_size, self.max_bytes)
        with self.path.open("rb") as file:
            return file.read(8)

    @cached_property
    def data(self) -> bytes:
        """The content, decompressed. That of a workbook is its worksheet as CSV."""
        check_size(self.path.stat().st_size, self.max_bytes)
        with self.path.open("rb") as file:
            data = unpack(file, self.max_bytes)
        if not is_workbook(data):
            return data
        return worksheet_as_csv(data, self.notes, self.worksheet, self.is_matrix, self.max_bytes)


class Format(NamedTuple):
    """A file format: how it is recognised, and how it is read as a matrix and as labels.

    Labels are a sample sheet of text, or a list of classes in the order of the matrix. A format
    that cannot serve as one of the two has None for that reader.
    """

    name: str
    recognises: Callable[[Source], bool]
    read_matrix: Callable[[Source, Request], Matrix] | None
    read_labels: Callable[[Source], pd.DataFrame | list[str]] | None
