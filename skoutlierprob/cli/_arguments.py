"""The options of the commands. This module imports no scientific library."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from .._version import __version__
from ..classifiers import PRESETS
from ..detection import DETECTORS
from ._option_types import integer, pattern, probability

# The keyword options of `read_study`.
READER_OPTIONS: dict[str, dict[str, Any]] = {
    "samples_in": {"choices": ["rows", "columns"], "help": "the orientation of a plain table"},
    "decimal": {"choices": [".", ","], "metavar": "MARK", "help": "the decimal mark, . or ,"},
    "measurement": {"metavar": "NAME", "help": "which of each sample's columns to take, as iBAQ"},
    "sample_columns": {"nargs": "+", "metavar": "NAME", "help": "the samples, as names or 'S*'"},
    "worksheet": {"metavar": "NAME", "help": "the worksheet of the matrix"},
    "labels_worksheet": {"metavar": "NAME", "help": "the worksheet of the sample sheet"},
    "count_column": {"metavar": "NAME", "help": "the column to take from each count file"},
    "shared_genes": {"action": "store_true", "help": "keep the genes that all count files have"},
    "tx2gene": {"metavar": "FILE", "help": "sum transcripts to genes by this table of both"},
    "layer": {"metavar": "NAME", "help": "the layer of an h5ad file, or the assay of an R object"},
    "r_object": {"metavar": "NAME", "help": "the object to take from an .RData file"},
    "max_bytes": {"type": int, "metavar": "N", "help": "size limit, unpacked (default: 1 GiB)"},
}
# With fewer resamples, a sample is judged too seldom for its flag to be stable.
_FEWEST_RESAMPLES = 20


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"skoutlierprob: error: {message}. See '{self.prog} --help'.\n")


def option_flag(name: str) -> str:
    """How the command spells an option of the library."""
    return "--" + name.replace("_", "-")


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    """Read the command and its options, or exit with a message."""
    parser = _Parser(
        prog="skoutlierprob",
        description="Find suspect samples in gene expression data, measure a classifier with and "
        "without them, and carry it to new patients.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose, add_options in (
        ("demo", "Analyse simulated data, and write a report", _demo_options),
        ("detect", "Give each sample a verdict, in DIR/outliers.csv", _detect_options),
        ("report", "Also measure classifiers, in DIR/report.html", _report_options),
        ("train", "Train a classifier for new patients, in DIR/model.npz", _train_options),
        ("predict", "Classify new samples, in DIR/predictions.csv", _predict_options),
    ):
        add_options(commands.add_parser(name, help=purpose, description=f"{purpose}."))
    return parser.parse_args(argv)


def _demo_options(command: argparse.ArgumentParser) -> None:
    _add_output(command, default_folder="skoutlierprob-demo, or a numbered one")
    _add_seed(command)


def _detect_options(command: argparse.ArgumentParser) -> None:
    _add_cohort(command, needs_labels=False)
    _add_detection(command)
    _add_reading(command)


def _report_options(command: argparse.ArgumentParser) -> None:
    _add_cohort(command, needs_labels=True)
    _add_detection(command)
    add = command.add_argument_group("comparison").add_argument
    add(
        "--classifiers",
        nargs="+",
        choices=list(PRESETS),
        default=["svm", "rf", "lda"],
        metavar="NAME",
        help="some of %(choices)s (default: svm rf lda)",
    )
    add(
        "--genes",
        nargs="+",
        type=integer(1),
        default=range(10, 201, 10),
        metavar="N",
        help="the gene counts to compare (default: 10 20 ... 200)",
    )
    add(
        "--headline-classifier",
        choices=list(PRESETS),
        metavar="NAME",
        help="the classifier that the report opens with (default: the first of --classifiers)",
    )
    add("--headline-genes", type=integer(1), default=50, metavar="N", help="default: 50")
    add("--repeats", type=integer(2), default=100, metavar="N", help="splits (default: 100)")
    add(
        "--class-weight",
        choices=["balanced", "none"],
        default="balanced",
        help="whether classifiers weigh classes equally, or by their sizes (default: balanced)",
    )
    add(
        "--costs",
        metavar="FILE",
        help="a CSV table of what each error costs: true classes in rows, predicted in columns",
    )
    _add_wording(command)
    _add_reading(command)


def _train_options(command: argparse.ArgumentParser) -> None:
    _add_cohort(command, needs_labels=True)
    add = command.add_argument_group("model").add_argument
    add(
        "--classifier",
        choices=list(PRESETS),
        default="svm",
        metavar="NAME",
        help="one of %(choices)s (default: svm)",
    )
    add("--genes", type=integer(1), default=50, metavar="N", help="how many to use (default: 50)")
    add(
        "--decline-rate",
        type=probability,
        default=0.05,
        metavar="P",
        help="the largest share of sound samples that may be declined (default: 0.05)",
    )
    add("--repeats", type=integer(2), default=25, metavar="N", help="splits (default: 25)")
    command.set_defaults(normalization="tmm")  # A model file has no other.
    _add_wording(command)
    _add_reading(command)


def _predict_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", metavar="MODEL", help="a model.npz that train wrote")
    _add_output(command)
    _add_data(command, needs_labels=False)
    _add_wording(command)
    _add_reading(command)


def _add_cohort(command: argparse.ArgumentParser, needs_labels: bool) -> None:
    """The options of the commands that learn from a cohort."""
    _add_output(command)
    _add_seed(command)
    command.add_argument(
        "--jobs", type=integer(1), default=-1, metavar="N", help="workers (default: all cores)"
    )
    _add_data(command, needs_labels)
    command.add_argument(
        "--values",
        choices=["counts", "abundances", "intensities", "log"],
        help="read counts, abundances such as TPM, unlogged intensities or logs (default: what "
        "the file says, or else told from the values)",
    )
    _add_design(command)


def _add_output(command: argparse.ArgumentParser, default_folder: str | None = None) -> None:
    add = command.add_argument
    purpose = f"result folder (default: {default_folder})" if default_folder else "result folder"
    add("--out", type=Path, required=default_folder is None, metavar="DIR", help=purpose)
    add("--overwrite", action="store_true", help="replace this command's earlier results there")
    add("--quiet", action="store_true", help="show no progress")


def _add_seed(command: argparse.ArgumentParser) -> None:
    seed = integer(0, 2**32 - 1)
    command.add_argument("--seed", type=seed, default=0, metavar="N", help="default: 0")


def _add_data(command: argparse.ArgumentParser, needs_labels: bool) -> None:
    command.add_argument(
        "matrix",
        metavar="MATRIX",
        help="a CSV, TSV, xlsx, Parquet, GCT, featureCounts, GEO series matrix, h5ad or R file, "
        "or a folder or tar archive of count files",
    )
    add = command.add_argument_group("data").add_argument
    add(
        "--labels",
        required=needs_labels,
        metavar="FILE",
        help="a sample sheet or CLS file, or the name of an annotation in MATRIX",
    )
    add("--column", metavar="NAME", help="the sheet's column of labels, if it is not obvious")
    add("--classes", nargs="+", metavar="CLASS", help="keep only these classes")


def _add_design(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("study design").add_argument
    add(
        "--groups",
        metavar="COLUMN",
        help="the annotation that names donors, whose samples stay together (default: one named "
        "like donor, patient, case_id or mouse)",
    )
    add(
        "--group-pattern",
        type=pattern,
        metavar="REGEX",
        help="take the donor to be this expression's first group, or else its match, in that "
        "annotation; without one, in the sample names",
    )
    add("--no-groups", action="store_true", help="take no annotation to name donors")
    add(
        "--batch",
        metavar="COLUMN",
        help="the annotation that names batches (default: one named like batch, plate, run, site "
        "or platform)",
    )
    add("--no-batch", action="store_true", help="take no annotation to name batches")


def _add_detection(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("detection").add_argument
    add(
        "--normalization",
        choices=["tmm", "total", "none"],
        default="tmm",
        help="how unlogged samples are put on one scale: by trimmed means of ratios, by their "
        "totals, or not at all (default: tmm)",
    )
    add(
        "--detectors",
        nargs="+",
        choices=list(DETECTORS),
        metavar="NAME",
        help="some of %(choices)s; the first gives the verdict, and the others second opinions "
        "(default: all that apply)",
    )
    add(
        "--resamples",
        type=integer(_FEWEST_RESAMPLES),
        default=100,
        metavar="N",
        help="default: 100",
    )
    add(
        "--threshold",
        type=probability,
        default=0.5,
        metavar="P",
        help="the outlier probability that a flagged sample significantly exceeds (default: 0.5)",
    )


def _add_wording(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("report").add_argument
    add(
        "--positive",
        metavar="CLASS",
        help="the positive class of two (default: the one that is not named like a control)",
    )
    add("--title", metavar="TEXT", help="the report's heading")


def _add_reading(command: argparse.ArgumentParser) -> None:
    reading = command.add_argument_group("reading (needed only if a message asks for it)")
    for name, settings in READER_OPTIONS.items():
        reading.add_argument(option_flag(name), **settings)
