"""Reading the samples that the options ask for."""

from argparse import Namespace
from dataclasses import replace

from .._phrases import listing
from ..detection import SMALLEST_CLASS
from ..io import Study, read_study
from ._arguments import READER_OPTIONS
from ._console import Console


def read_samples(options: Namespace, console: Console) -> Study:
    given = {name: value for name in READER_OPTIONS if (value := getattr(options, name))}
    study = read_study(options.matrix, options.labels, options.column, **given)
    for note in study.notes:
        console.note(note)
    if options.classes:
        study = _keep_classes(study, options.classes, console)
    n_samples, n_genes = study.X.shape
    sizes = {} if study.y is None else study.y.value_counts().sort_index().to_dict()
    if max(sizes.values(), default=n_samples) < SMALLEST_CLASS:
        found = f"the classes are {listing(sizes)}" if sizes else f"there are {n_samples} in all"
        raise ValueError(f"Detection needs a class of at least {SMALLEST_CLASS} samples; {found}.")
    classes = ", ".join(f"{name} ({size})" for name, size in sizes.items()) or "no classes"
    console.progress(f"Read {n_samples:,} samples and {n_genes:,} genes: {classes}.")
    return study


def _keep_classes(study: Study, classes: list[str], console: Console) -> Study:
    if study.y is None:
        raise ValueError("--classes needs --labels.")
    present = sorted(set(study.y))
    if unknown := [name for name in classes if name not in present]:
        raise ValueError(
            f"--classes names {listing(unknown)}, but the classes are {listing(present, 40)}."
        )
    kept = study.y.isin(classes)
    if not kept.all():
        console.note(f"Left out the samples of other classes: {listing(study.y.index[~kept])}.")
    return replace(study, X=study.X[kept], y=study.y[kept], samples=study.samples[kept])
