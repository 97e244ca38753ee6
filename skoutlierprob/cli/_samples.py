"""Reading the samples that the options ask for."""

from argparse import Namespace
from dataclasses import replace

from .._phrases import counted, listing
from ..io import Study, read_study
from ._arguments import READER_OPTIONS
from ._console import Console


def read_samples(options: Namespace, console: Console) -> Study:
    """Read the matrix and its labels, keep the classes asked for, and say what was read."""
    given = {name: getattr(options, name) for name in READER_OPTIONS if getattr(options, name)}
    study = read_study(options.matrix, options.labels, options.column, **given)
    for note in study.notes:
        console.note(note)
    if options.classes:
        study = _keep_classes(study, options.classes, console)
    n_samples, n_genes = study.X.shape
    classes = "no classes"
    if study.y is not None:
        sizes = study.y.value_counts().sort_index()
        classes = ", ".join(f"{name} ({size})" for name, size in sizes.items())
    console.progress(
        f"Read {counted(n_samples, 'sample')} and {counted(n_genes, 'gene')}: {classes}."
    )
    return study


def _keep_classes(study: Study, classes: list[str], console: Console) -> Study:
    if study.y is None:
        raise ValueError("--classes needs --labels.")
    present = sorted(set(study.y))
    unknown = [name for name in classes if name not in present]
    if unknown:
        raise ValueError(
            f"--classes names {listing(unknown)}, but the classes are {listing(present, 40)}."
        )
    kept = study.y.isin(classes)
    if not kept.all():
        console.note(f"Left out the samples of other classes: {listing(study.y.index[~kept])}.")
    return replace(study, X=study.X[kept], y=study.y[kept], samples=study.samples[kept])
