"""Parquet files."""

from io import BytesIO

import pandas as pd

from .._files import check_cells, check_size
from .._layout import read_table
from .._matrix import Matrix
from .._messages import CUT_SHORT
from .._request import Request
from .._sheet import table_as_sheet
from .._source import Format, Source
from .._table import Table, frame_as_table


def _is_parquet(source: Source) -> bool:
    # Text can begin with the gene PAR1 too, but goes on with a printable character.
    return source.data.startswith(b"PAR1\x15")


def _read_matrix(source: Source, request: Request) -> Matrix:
    return read_table(_read_table(source), request)


def _read_labels(source: Source) -> pd.DataFrame:
    return table_as_sheet(_read_table(source))


def _read_table(source: Source) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        metadata = pyarrow.parquet.read_metadata(BytesIO(source.data))
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        check_cells(metadata.num_rows, metadata.num_columns, source.max_bytes)
        check_size(sum(group.total_byte_size for group in groups), source.max_bytes)
        # Each further thread reserves memory, which a job's limit counts.
        frame = pd.read_parquet(BytesIO(source.data), use_threads=False)
    except (pyarrow.ArrowInvalid, OSError) as error:
        raise ValueError(f"The Parquet file is truncated or damaged. {CUT_SHORT}") from error
    return frame_as_table(frame)


FORMAT = Format("a Parquet file", _is_parquet, _read_matrix, _read_labels)
