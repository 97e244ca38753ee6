"""R's .rds and .RData files: matrices, data frames, and the objects of Bioconductor."""

import re
from typing import NamedTuple

import pandas as pd

from ..._errors import OptionError
from ..._phrases import listing
from .._layout import read_table
from .._matrix import Matrix, find_symbols
from .._measurements import kind_of, preferred
from .._messages import choice_error
from .._request import Request
from .._sheet import table_as_sheet
from .._source import Format, Source
from .._table import Table, as_text, frame_as_table
from .r_tables import as_array, as_frame, is_frame, is_matrix, is_numeric_frame
from .r_values import RValue, parse

_RDATA = re.compile(rb"RD[XAB][23]\r?\n")
_RDS = re.compile(rb"[XB]\n(\0\0\0[\2\3]|[\2\3]\0\0\0)|A\r?\n[23]\r?\n")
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
    if is_frame(value):
        matrix = read_table(frame_as_table(as_frame(value)), request)
    elif is_matrix(value):
        matrix = read_table(_matrix_as_table(value, source), request)
    else:
        matrix = _container_as_matrix(value, source, request)
    if matrix.samples.shape[1] == 0:
        matrix = _with_sheet_among(objects, matrix, source.notes)
    return matrix._replace(kind=matrix.kind or kind_of(name))


def _read_labels(source: Source) -> pd.DataFrame:
    values = _read_objects(source).values()
    tables = [value for value in values if is_frame(value)]
    if not tables:
        own = [_container(value).about_samples for value in values]
        tables = [table for table in own if table]
    frames = [as_frame(table) for table in tables]
    if not frames:
        raise ValueError("The file holds no data frame. Pass a sample sheet.")
    # Beside a matrix that is a data frame too, the sheet is the one with fewer cells.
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
    if not objects:
        raise ValueError("The file is empty: no object was saved in it. Save it again.")
    if len(objects) == 1:
        return next(iter(objects))
    names = [name for name, value in objects.items() if _container(value).matrices]
    frames = [name for name, value in objects.items() if is_numeric_frame(value)]
    if len(names + frames) != 1:
        problem = "It is not clear which object holds the expression values."
        raise choice_error(problem, "r_object", names + frames or objects)
    (name,) = names + frames
    request.notes.append(f"Took the object {name!r} out of {listing(objects)}.")
    return name


def _container(value: RValue) -> Container:
    """Take an object apart by its slots, so that subclasses are read too."""
    if is_matrix(value):
        return Container({"": value})
    if value.slot("assays") and value.slot("colData"):
        return _summarized_experiment(value)
    assay_data = value.slot("assayData")
    if assay_data:  # Biobase's ExpressionSet
        about_samples = value.slot("phenoData", "data")
        return Container(_matrices(assay_data), about_samples, value.slot("featureData", "data"))
    if value.type != "VEC" or is_frame(value) or "MArrayLM" in value.classes:
        return Container({})
    parts = value.items()  # edgeR's DGEList, limma's EList, tximport's list
    frames = (part for name, part in parts.items() if is_frame(part) and name != "genes")
    about_samples = parts.get("samples") or parts.get("targets") or next(frames, None)
    return Container(_matrices(value), about_samples, parts.get("genes"))


def _summarized_experiment(value: RValue) -> Container:
    assays = value.slot("assays", "data")
    environment = value.slot("assays", ".xData")
    if assays is None and environment:  # Before Bioconductor 3.10.
        assays = environment.items().get("data")
    listed = assays.slot("listData") if assays else None
    names = (
        value.names_in("NAMES")
        or value.names_in("rowRanges", "partitioning", "NAMES")
        or value.names_in("rowRanges", "ranges", "NAMES")
    )
    about_genes = value.slot("rowRanges", "elementMetadata") or value.slot("elementMetadata")
    return Container(_matrices(listed) if listed else {}, value.slot("colData"), about_genes, names)


def _matrices(collection: RValue) -> dict[str, RValue]:
    items = collection.items().items()
    return {name: one for name, one in items if is_matrix(one) and name not in _NO_MEASUREMENTS}


def _matrix_as_table(value: RValue, source: Source) -> Table:
    """Lay out a bare matrix, which may have either orientation, and columns of annotation."""
    values, rows, columns = as_array(value, source.max_bytes)
    if rows is None or columns is None:
        source.notes.append("Numbered the rows or columns that have no names.")
    n_rows, n_columns = values.shape
    frame = pd.DataFrame(values, rows or _numbers(n_rows), columns or _numbers(n_columns))
    return frame_as_table(frame)


def _container_as_matrix(value: RValue, source: Source, request: Request) -> Matrix:
    container = _container(value)
    if not container.matrices:
        raise _unreadable(value)
    name = _choose_matrix(list(container.matrices), request)
    values, genes, samples = as_array(container.matrices[name], source.max_bytes)
    # A SummarizedExperiment's own names overrule those of its matrices.
    samples = value.names_in("colData", "rownames") or samples or _numbers(values.shape[1])
    genes = container.gene_names or genes or _numbers(len(values))
    X = pd.DataFrame(values.T, samples, genes)

    # A class keeps its annotation in the order of the samples, and a plain list need not.
    annotation = _about(X.index, as_frame(container.about_samples), is_aligned=bool(value.classes))
    about_genes = as_frame(container.about_genes)
    symbols = None
    if len(about_genes) == len(genes):
        symbols = find_symbols((field, as_text(cells)) for field, cells in about_genes.items())
    kind = "log" if _OF_LOGS.intersection(value.classes) else kind_of(name)
    return Matrix(X, annotation, symbols, kind)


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
        if is_frame(value):
            samples = _about(matrix.X.index, as_frame(value), is_aligned=False)
            if samples.shape[1]:
                notes.append(f"Took the annotation of the samples from {name!r}.")
                return matrix._replace(samples=samples)
    return matrix


def _text(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind == "f":
        cells = cells.map("{:.15g}".format, na_action="ignore")
    return as_text(cells)


def _numbers(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def _unreadable(value: RValue) -> ValueError:
    what = (value.classes or ["unnamed"])[0]
    of_class = f", of the class {what!r}," if value.classes else ""
    lines = (line for pattern, line in _EXPORTS.items() if re.search(pattern, what))
    return ValueError(
        f"The R object{of_class} holds no numeric matrix that can be read here. In R, "
        f'export its genes × samples: write.csv({next(lines, "as.matrix(x)")}, "matrix.csv").'
    )


FORMAT = Format("a file of R", _is_r_file, _read_matrix, _read_labels)
