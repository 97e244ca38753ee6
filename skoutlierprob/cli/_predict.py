"""`predict`: from a model and new samples to a table of predictions."""

from argparse import Namespace
from pathlib import Path

import pandas as pd

from .._containers import as_text
from .._errors import OptionError
from ..diagnosis import DiagnosticModel
from ..io import Study
from ..report import PredictionReport
from ._console import Console
from ._files import file_names, report_files
from ._output import ResultFolder
from ._samples import read_samples
from ._summary import print_list

_TABLES = ("predictions", "performance", "recall", "confusion")
_FILES = file_names(_TABLES)


def predict(options: Namespace, console: Console) -> None:
    """Write predictions.csv and its report, and print how the page opens."""
    inputs = [options.model, options.matrix, options.labels]
    folder = ResultFolder(options.out, options.overwrite, _FILES, inputs)
    if not Path(options.model).expanduser().is_file():
        raise FileNotFoundError(
            f"There is no model file {options.model}. Give the model.npz that train wrote."
        )
    model = DiagnosticModel.load(options.model)
    if not hasattr(model, "feature_names_in_"):
        raise ValueError(
            f"The model {options.model} was trained without gene names, so a file's genes cannot "
            "be matched to it. Train it on a DataFrame whose columns are the genes."
        )
    study = _read_oriented(pd.Index(model.feature_names_in_), options, console)
    classes = {str(name): name for name in model.classes_.tolist()}
    page = PredictionReport(
        model,
        study.X,
        study.y,
        pos_label=classes.get(options.positive, options.positive),
        gene_symbols=study.gene_symbols,
        title=options.title or f"Predictions for {Path(options.matrix).absolute().name}",
        notes=console.notes,
    )
    folder.write(report_files(page))
    if page.cohort_finding:
        print(f"\nCaution: {page.cohort_finding}")
    print()
    print_list(page.findings)
    print(f"\nWrote {folder.path / 'predictions.csv'} and report.html")


def _read_oriented(genes: pd.Index, options: Namespace, console: Console) -> Study:
    """Read the samples. If nothing else says which way a table lies, the model's genes do."""
    if options.samples_in or options.labels:
        return read_samples(options, console)
    try:
        study = read_samples(options, console)
    except OptionError as error:
        if error.option != "samples_in":
            raise
        study = _read_with_samples_in("columns", options, console)
    n_as_samples = as_text(study.X.index).isin(genes).sum()
    if n_as_samples > as_text(study.X.columns).isin(genes).sum():
        console.progress("The model's genes name the columns, so the samples are in rows.")
        return _read_with_samples_in("rows", options, console)
    return study


def _read_with_samples_in(side: str, options: Namespace, console: Console) -> Study:
    console.notes.clear()  # They describe the reading that this one replaces.
    return read_samples(Namespace(**vars(options) | {"samples_in": side}), console)
