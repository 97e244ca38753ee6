"""R's .rds and .RData files: matrices, data frames, and the objects of Bioconductor."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._errors import OptionError
from ..._phrases import listing
from .._files import check_cells
from .._layout import read_table
from .._matrix import Matrix, find_symbols
from .._measurements import kind_of, preferred
from .._messages import choice_error
from .._request import Request
from .._sheet import table_as_sheet
from .._source import Format, Source
from .._table import as_text, frame_as_table, trim
from .r_values import RValue, parse

_RDATA = re.compile(rb"RD[XAB][23]\r?\n")
_RDS = re.compile(rb"[XB]\n(\0\0\0[\2\3]|[\2\3]\0\0\0)|A\r?\n[23]\r?\n")
_SPARSE = "dgCMatrix"
# These classes hold logs, in a matrix whose name does not say so.
_OF_LOGS = {"EList", "DESeqTransform"}
# The matrices of limma's, Biobase's and DESeq2's objects that are no measurements.
_NO_MEASUREMENTS = {"design", "weights", "offset", "se.exprs", "mu", "H", "cooks"}
# The line of R that gives the matrix of an object x.
_EXPORTS = {
    "Seurat": 'as.matrix(Seurat::GetAssayData(x, layer = "counts"))',
    "Experiment|DESeq": "as.matrix(SummarizedExperiment::assay(x))",
}


class Container(NamedTuple):
    """The parts of an object that holds matrices of genes × samples."""

    matrices: dict[str, RValue]
    about_samples: RValue | None = None
    about_genes: RValue | None = None
    gene_names: list[str] | None = None


def _is_r_file(source: Source) -> bool:
    return bool(_RDATA.match(source.data) or _RDS.match(source.data))


def _read_matrix(source: Source, request: Request) -> Matrix:
    objects = _read_objects(source)
    name = _choose_object(objects, request)
    value = objects.pop(name)
    if _is_frame(value):
        matrix = read_table(frame_as_table(_frame(value)), request)
    else:
        matrix = _container_as_matrix(value, source, request)
    if matrix.samples.shape[1] == 0:
        matrix = _with_sheet_among(objects, matrix, source.notes)
    return matrix._replace(kind=matrix.kind or kind_of(name))


def _read_labels(source: Source) -> pd.DataFrame:
    objects = _read_objects(source)
    frames = [_frame(value) for value in objects.values() if _is_frame(value)]
    for value in objects.values():
        about_samples = _container(value).about_samples
        if about_samples is not None and not frames:
            frames.append(_frame(about_samples))
    # Beside a matrix that is a data frame too, the sheet is the one with fewer cells.
    if not frames:
        raise ValueError("The file holds no data frame. Pass a sample sheet.")
    return table_as_sheet(frame_as_table(min(frames, key=lambda frame: frame.size)))


def _read_objects(source: Source) -> dict[str, RValue]:
    """Give the objects of an .RData file by name, or the one of an .rds file under none."""
    try:
        value = parse(source.data, source.max_bytes)
    except (OptionError, MemoryError):
        raise
    except Exception as error:  # The parser fails in many ways, by assertions too.
        load = "get(load(file))" if _RDATA.match(source.data) else "readRDS(file)"
        raise ValueError(
            "This file of R is truncated, or holds something that cannot be parsed here. In R, "
            f'export the matrix: x <- {load}; write.csv(as.matrix(x), "matrix.csv"), with '
            "SummarizedExperiment::assay(x) in place of x for such an object."
        ) from error
    if _RDATA.match(source.data):
        return {name: found for name, found in value.items().items() if not name.startswith(".")}
    # A plain list, such as list(counts = m, samples = sheet), is like a workspace.
    is_plain_list = value.type == "VEC" and not value.classes and not _container(value).matrices
    return value.items() if is_plain_list and value.items() else {"": value}


def _choose_object(objects: dict[str, RValue], request: Request) -> str:
    """Take the object that is asked for, or else the only one that can be the matrix."""
    if request.r_object is not None:
        if request.r_object not in objects:
            problem = f"The file has no object {request.r_object!r}."
            raise choice_error(problem, "r_object", filter(None, objects))
        return request.r_object
    if len(objects) == 1:
        return next(iter(objects))
    names = [name for name, value in objects.items() if _container(value).matrices]
    frames = [name for name, value in objects.items() if _is_numeric_frame(value)]
    if len(names + frames) != 1:
        problem = "It is not clear which object holds the expression values."
        raise choice_error(problem, "r_object", names + frames or objects)
    (name,) = names + frames
    request.notes.append(f"Took the object {name!r} out of {listing(objects)}.")
    return name


def _container(value: RValue) -> Container:
    """Take an object apart by its slots, so that subclasses are read too."""
    if _is_matrix(value):
        return Container({"": value})
    if value.slot("assays") and value.slot("colData"):
        return _summarized_experiment(value)
    if assay_data := value.slot("assayData"):  # Biobase's ExpressionSet
        about_samples = value.slot("phenoData", "data")
        return Container(_matrices(assay_data), about_samples, value.slot("featureData", "data"))
    if value.type != "VEC" or _is_frame(value) or "MArrayLM" in value.classes:
        return Container({})
    parts = value.items()  # edgeR's DGEList, limma's EList, tximport's list
    frames = (part for name, part in parts.items() if _is_frame(part) and name != "genes")
    about_samples = parts.get("samples") or parts.get("targets") or next(frames, None)
    return Container(_matrices(value), about_samples, parts.get("genes"))


def _summarized_experiment(value: RValue) -> Container:
    assays = value.slot("assays", "data")
    if environment := value.slot("assays", ".xData"):  # Before Bioconductor 3.10.
        assays = environment.items().get("data") if assays is None else assays
    listed = assays and assays.slot("listData")
    names = (
        value.names_in("NAMES")
        or value.names_in("rowRanges", "partitioning", "NAMES")
        or value.names_in("rowRanges", "ranges", "NAMES")
    )
    about_genes = value.slot("rowRanges", "elementMetadata") or value.slot("elementMetadata")
    return Container(_matrices(listed) if listed else {}, value.slot("colData"), about_genes, names)


def _matrices(collection: RValue) -> dict[str, RValue]:
    items = collection.items().items()
    return {name: one for name, one in items if _is_matrix(one) and name not in _NO_MEASUREMENTS}


def _container_as_matrix(value: RValue, source: Source, request: Request) -> Matrix:
    container = _container(value)
    if not container.matrices:
        raise _unreadable(value)
    name = _choose_matrix(list(container.matrices), request)
    values, genes, samples = _dense(container.matrices[name], source.max_bytes)
    kind = "log" if _OF_LOGS.intersection(value.classes) else kind_of(name)
    if _is_matrix(value):  # A bare matrix may have either orientation, and annotation columns.
        frame = pd.DataFrame(values, genes, samples)
        if genes is None or samples is None:
            source.notes.append("Numbered the rows or columns that have no names.")
            frame.index = genes or _numbers(len(frame))
            frame.columns = samples or _numbers(frame.shape[1])
        return read_table(frame_as_table(frame), request)

    about_samples = _frame(container.about_samples)
    if not isinstance(about_samples.index, pd.RangeIndex):
        # A SummarizedExperiment's names overrule those of its matrices.
        samples = list(map(str, about_samples.index)) if value.slot("colData") else samples
    genes = container.gene_names or genes or _numbers(len(values))
    X = pd.DataFrame(values.T, samples or _numbers(values.shape[1]), genes)
    symbols = find_symbols(
        (field, as_text(cells))
        for field, cells in _frame(container.about_genes).items()
        if len(cells) == len(genes)
    )
    return Matrix(X, _about(X.index, about_samples, is_aligned=bool(value.classes)), symbols, kind)


def _choose_matrix(names: list[str], request: Request) -> str:
    """Take the matrix that is asked for, or else the counts, or else the first, as R does."""
    if request.layer is not None and request.layer not in names:
        raise choice_error(f"The object has no matrix {request.layer!r}.", "layer", names)
    name = request.layer or preferred(names) or names[0]
    if request.layer is None and len(names) > 1:
        request.notes.append(f"Took the matrix {name!r} out of {listing(names)}.")
    return name


def _about(samples: pd.Index, frame: pd.DataFrame, is_aligned: bool) -> pd.DataFrame:
    """Give a data frame as the annotation of these samples; no columns if it describes others."""
    frame = pd.DataFrame({field: _text(cells) for field, cells in frame.items()}, frame.index)
    if is_aligned and len(frame) == len(samples):
        return frame
    for ids in [frame.index, *(pd.Index(cells) for _, cells in frame.items())]:
        if ids.is_unique and samples.isin(ids).all():
            return frame.loc[:, frame.columns != ids.name].set_axis(ids).loc[samples]
    return pd.DataFrame(index=samples)


def _with_sheet_among(objects: dict[str, RValue], matrix: Matrix, notes: list[str]) -> Matrix:
    """Annotate the samples from the first other data frame of the file that lists them all."""
    for name, value in objects.items():
        if _is_frame(value) and not _is_numeric_frame(value):
            samples = _about(matrix.X.index, _frame(value), is_aligned=False)
            if samples.shape[1]:
                notes.append(f"Took the annotation of the samples from {name!r}.")
                return matrix._replace(samples=samples)
    return matrix


def _is_matrix(value: RValue) -> bool:
    is_dense = value.type in ("INT", "REAL") and len(value.names_in("dim") or []) == 2
    return is_dense or _SPARSE in value.classes or "dgeMatrix" in value.classes


def _dense(value: RValue, max_bytes: int) -> tuple[np.ndarray, list[str] | None, list[str] | None]:
    """Give a matrix with its row and column names."""
    slots = {name.lower(): slot for name, slot in value.attributes.items()}
    shape = tuple(slots["dim"].numbers())
    check_cells(shape[0], shape[1], max_bytes)
    if _SPARSE in value.classes:
        from scipy.sparse import csc_array

        values = csc_array(tuple(slots[name].numbers() for name in "xip"), shape).toarray()
    else:
        values = slots.get("x", value).numbers().reshape(shape, order="F")
    names = [side.text() for side in slots["dimnames"].elements()] if "dimnames" in slots else []
    rows, columns = (list(map(trim, side)) or None for side in names or [[], []])
    return values, rows, columns


def _is_frame(value: RValue) -> bool:
    return "data.frame" in value.classes or bool(value.slot("listData") and value.slot("nrows"))


def _is_numeric_frame(value: RValue) -> bool:
    """Tell whether most columns of a data frame hold numbers, as those of a matrix do."""
    columns = (value.slot("listData") or value).elements() if _is_frame(value) else []
    return sum(map(_is_numeric, columns)) > max(2, 0.6 * len(columns))


def _is_numeric(column: RValue) -> bool:
    return column.type in ("INT", "REAL") and not column.classes


def _frame(value: RValue | None) -> pd.DataFrame:
    """Convert a data.frame or a DataFrame of S4Vectors, but for columns that are no vectors."""
    if value is None or not _is_frame(value):
        return pd.DataFrame()
    listed = value.slot("listData") or value
    columns = [
        pd.Series(column.numbers() if _is_numeric(column) else column.text(), name=name)
        for name, column in zip(listed.names_in("names") or [], listed.elements(), strict=False)
        if column.type in ("LGL", "INT", "REAL", "STR") and not column.slot("dim")
    ]
    rows = _row_names(value)
    if not columns:
        return pd.DataFrame(index=rows)
    frame = pd.concat(columns, axis=1)
    return frame if rows is None else frame.set_axis(rows)


def _row_names(frame: RValue) -> pd.Index | None:
    names = frame.slot("rownames") or frame.slot("row.names")
    if names is None or not all(names.text()[:1]):  # R stores the row names 1 to n as NA and n.
        return None
    return pd.Index(names.text() if names.type == "STR" else names.numbers())


def _text(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind == "f":
        cells = cells.map("{:.15g}".format, na_action="ignore")
    return as_text(cells)


def _numbers(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def _unreadable(value: RValue) -> ValueError:
    what = (value.classes or [value.type.lower()])[0]
    lines = (line for pattern, line in _EXPORTS.items() if re.search(pattern, what))
    return ValueError(
        f"The R object is of the class {what!r}, and holds no matrix that can be read here. In R, "
        f'export its genes × samples: write.csv({next(lines, "as.matrix(x)")}, "matrix.csv").'
    )


FORMAT = Format("a file of R", _is_r_file, _read_matrix, _read_labels)
