"""The options of the commands. This module imports the standard library alone."""

import argparse
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from .._version import __version__

DETECTORS = ("bagplot", "pca_grid", "residual", "label_conflict")
CLASSIFIERS = ("svm", "rf", "lda", "dlda", "ccp")
READER_OPTIONS: dict[str, dict[str, Any]] = {
    "samples_in": {"choices": ["rows", "columns"], "help": "the orientation of a plain table"},
    "decimal": {"choices": [".", ","], "metavar": "MARK", "help": "the decimal mark, . or ,"},
    "worksheet": {"metavar": "NAME", "help": "the worksheet of the matrix"},
    "labels_worksheet": {"metavar": "NAME", "help": "the worksheet of the sample sheet"},
    "count_column": {"metavar": "NAME", "help": "the column to take from each count file"},
    "shared_genes": {"action": "store_true", "help": "keep the genes that all count files have"},
    "layer": {"metavar": "NAME", "help": "the layer of an h5ad file"},
    "max_bytes": {"type": int, "metavar": "N", "help": "size limit, unpacked (default: 1 GiB)"},
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"skoutlierprob: error: {message}. See '{self.prog} --help'.\n")


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(
        prog="skoutlierprob",
        description="Find suspect samples in gene expression data, and measure a classifier with "
        "and without them.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    demo, detect, report = (
        commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        for name, purpose in {
            "demo": "analyse simulated data, and write a report",
            "detect": "give each sample an outlier probability, in DIR/outliers.csv",
            "report": "also compare classifiers with and without outliers, in DIR/report.html",
        }.items()
    )
    for command in (demo, detect, report):
        default = " (default: skoutlierprob-demo, or a numbered one)" * (command is demo)
        add = command.add_argument
        add("--out", type=Path, required=not default, metavar="DIR", help=f"result folder{default}")
        add("--overwrite", action="store_true", help="replace earlier results in that folder")
        add("--quiet", action="store_true", help="show no progress")
        add("--seed", type=_integer(0, 2**32 - 1), default=0, metavar="N", help="default: 0")
    for command in (detect, report):
        command.add_argument(
            "--jobs",
            type=_integer(1),
            default=-1,
            metavar="N",
            help="number of workers (default: all cores)",
        )
        _add_data(command, needs_labels=command is report)
        _add_detection(command)
    _add_comparison(report)
    for command in (detect, report):
        reading = command.add_argument_group("reading (needed only if a message asks for it)")
        for name, settings in READER_OPTIONS.items():
            reading.add_argument("--" + name.replace("_", "-"), **settings)
    return parser.parse_args(argv)


def _add_data(command: argparse.ArgumentParser, needs_labels: bool) -> None:
    command.add_argument(
        "matrix",
        metavar="MATRIX",
        help="a CSV, TSV, xlsx, GCT, featureCounts, GEO series matrix or h5ad file, or a folder "
        "or tar archive of count files",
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
    add(
        "--values",
        choices=["counts", "intensities", "log"],
        help="read counts, unlogged intensities or logs (default: told from the values)",
    )


def _add_detection(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("detection").add_argument
    add(
        "--detectors",
        nargs="+",
        choices=DETECTORS,
        metavar="NAME",
        help="some of %(choices)s (default: all that apply); in a report, the first decides what "
        "is removed",
    )
    # Fewer resamples could hardly ever reach significance.
    add("--resamples", type=_integer(20), default=100, metavar="N", help="default: 100")
    add(
        "--threshold",
        type=_probability,
        default=0.5,
        metavar="P",
        help="the outlier probability that a flagged sample significantly exceeds (default: 0.5)",
    )


def _add_comparison(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("comparison").add_argument
    add("--positive", metavar="CLASS", help="the positive class (default: the last of two by name)")
    add(
        "--classifiers",
        nargs="+",
        choices=CLASSIFIERS,
        default=CLASSIFIERS[:3],
        metavar="NAME",
        help="some of %(choices)s (default: svm rf lda)",
    )
    add(
        "--genes",
        nargs="+",
        type=_integer(1),
        default=range(10, 201, 10),
        metavar="N",
        help="the gene counts to compare (default: 10 20 ... 200)",
    )
    add(
        "--headline-classifier",
        choices=CLASSIFIERS,
        metavar="NAME",
        help="the classifier that the report opens with (default: the first of --classifiers)",
    )
    add(
        "--headline-genes",
        type=_integer(1),
        default=50,
        metavar="N",
        help="its gene count (default: 50)",
    )
    add("--repeats", type=_integer(2), default=100, metavar="N", help="splits (default: 100)")
    add("--title", metavar="TEXT", help="the report's heading")

    add = command.add_argument_group(
        "donors (a donor's samples stay together in splits)"
    ).add_argument
    add(
        "--groups",
        metavar="COLUMN",
        help="the annotation that names donors (default: one called donor, patient, individual, "
        "subject or participant)",
    )
    add(
        "--group-pattern",
        type=_pattern,
        metavar="REGEX",
        help="take the donor to be this expression's first group, or else its match, in that "
        "annotation; without one, in the sample names",
    )
    add("--no-groups", action="store_true", help="treat all samples as independent")


def _integer(least: int, most: float = float("inf")) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if not least <= int(text) <= most:
            bound = f"at least {least}" if int(text) < least else f"at most {most}"
            raise argparse.ArgumentTypeError(f"must be {bound}, not {text}")
        return int(text)

    return integer


def _probability(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"must lie between 0 and 1, not {text!r}")


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from error
