"""Recognises the format of a matrix, and hands it to its reader."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ._count_files import read_count_files
from ._files import folder_members, is_tar, is_workbook, read_file, tar_members, worksheet_as_csv
from ._gct import is_gct, read_gct
from ._geo import is_series_matrix, read_series_matrix
from ._h5ad import read_h5ad
from ._matrix import Matrix, read_matrix
from ._table import Table


@dataclass(frozen=True)
class MatrixReader:
    """Holds the options of `read_study` that concern the matrix."""

    samples_in: str | None
    decimal: str | None
    worksheet: str | None
    count_column: str | None
    shared_genes: bool
    layer: str | None
    max_bytes: int

    def read(
        self,
        path: Path,
        notes: list[str],
        sheet: pd.DataFrame | None,
        sheet_path: Path | None,
        label: str | None,
    ) -> Matrix:
        if path.suffix.lower() == ".h5ad":
            return read_h5ad(path, self.layer, self.max_bytes)
        if path.is_dir():
            members = folder_members(path, without=sheet_path)
        elif is_tar(data := read_file(path, self.max_bytes)):
            members = tar_members(data)
        else:
            return self._read_table(data, notes, sheet, label)
        return read_count_files(
            members,
            notes,
            count_column=self.count_column,
            shared_genes=self.shared_genes,
            decimal=self.decimal,
            max_bytes=self.max_bytes,
        )

    def _read_table(
        self, data: bytes, notes: list[str], sheet: pd.DataFrame | None, label: str | None
    ) -> Matrix:
        if is_workbook(data):
            data = worksheet_as_csv(data, notes, self.worksheet, "worksheet", self.max_bytes)
        if is_series_matrix(data):
            return read_series_matrix(data, notes, self.decimal)
        if is_gct(data):
            return read_gct(data, notes, self.decimal)
        return read_matrix(Table(data, notes), notes, self.decimal, self.samples_in, sheet, label)
