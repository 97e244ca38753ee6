"""AnnData files."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from ..._errors import OptionError
from ..._phrases import listing
from .._files import check_cells, check_size
from .._matrix import Matrix, find_symbols
from .._measurements import kind_of
from .._messages import CUT_SHORT
from .._request import Request
from .._source import Format, Source
from .._table import as_text


def _is_h5ad(source: Source) -> bool:
    return source.start.startswith(b"\x89HDF") or source.path.suffix.lower() == ".h5ad"


def _read_matrix(source: Source, request: Request) -> Matrix:
    try:
        import anndata.io  # noqa: F401
        import h5py
    except ImportError as error:
        raise ValueError(
            "Reading .h5ad files needs anndata. Run: pip install 'skoutlierprob[h5ad]'"
        ) from error

    try:
        # anndata warns that the files of its earlier versions should be saved again.
        with h5py.File(source.path) as file, warnings.catch_warnings(action="ignore"):
            matrices = _list_matrices(file)
            name = _choose_matrix(list(matrices), request)
            check_cells(*_shape(matrices[name]), source.max_bytes)
            if isinstance(file["obs"], h5py.Dataset):
                values, obs, var = _read_old(source, matrices, name)
            else:
                values, obs, var = _read(file, matrices, name)
    except (OSError, KeyError) as error:
        raise ValueError(f"The file is truncated, or no AnnData file. {CUT_SHORT}") from error
    X = pd.DataFrame(
        values if isinstance(values, np.ndarray) else values.toarray(),
        index=list(map(str, obs.index)),
        columns=list(map(str, var.index)),
    )
    samples = pd.DataFrame({field: as_text(cells) for field, cells in obs.items()}, obs.index)
    symbols = find_symbols((field, as_text(cells)) for field, cells in var.items())
    return Matrix(X, samples, symbols, kind_of(name))


def _list_matrices(file: Any) -> dict[str, Any]:
    """Give the stored matrices under the names by which the layer option knows them."""
    matrices = {"X": file.get("X"), "raw": file.get("raw/X", file.get("raw.X"))}
    matrices.update(file.get("layers", {}))
    return {name: stored for name, stored in matrices.items() if stored is not None}


def _choose_matrix(names: list[str], request: Request) -> str:
    if not names:
        raise KeyError("X")
    name = request.layer or ("X" if len(names) > 1 else names[0])
    if name not in names:
        layers = listing(layer for layer in names if layer != "X")
        problem = f"The file has no matrix {name!r}. Set"
        raise OptionError(problem, "layer", f" to one of its layers: {layers}.")
    if request.layer is None and name != "raw" and "raw" in names:
        request.notes.append("Took the matrix 'X'. The layer 'raw' may hold more genes, unscaled.")
    return name


def _shape(stored: Any) -> tuple[int, int]:
    """Give the shape of a dense or sparse matrix without reading it."""
    if hasattr(stored, "shape"):
        return stored.shape
    return stored.attrs["shape" if "shape" in stored.attrs else "h5sparse_shape"]


def _read(file: Any, matrices: dict[str, Any], name: str) -> tuple[Any, Any, Any]:
    """Read one matrix, and what the file says of its samples and its genes."""
    from anndata.io import read_elem

    stored = matrices[name]
    genes = "raw/var" if stored.name == "/raw/X" else "var"
    return read_elem(stored), read_elem(file["obs"]), read_elem(file[genes])


def _read_old(source: Source, matrices: dict[str, Any], name: str) -> tuple[Any, Any, Any]:
    """Read the same from a file of anndata before 0.7, which can only be read whole."""
    from anndata import read_h5ad

    stored = [
        matrix if hasattr(matrix, "nbytes") else matrix["data"] for matrix in matrices.values()
    ]
    check_size(sum(matrix.nbytes for matrix in stored), source.max_bytes)
    data = read_h5ad(source.path)
    if name in data.layers:
        return data.layers[name], data.obs, data.var
    part = data.raw if name == "raw" else data
    return part.X, data.obs, part.var


FORMAT = Format("an AnnData file", _is_h5ad, _read_matrix, None)
