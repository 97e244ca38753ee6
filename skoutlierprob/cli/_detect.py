"""`detect`: from files to a verdict on each sample."""

from argparse import Namespace

from ._analysis import judge_samples, prepare_cohort
from ._console import Console
from ._csv import to_csv
from ._output import ResultFolder
from ._samples import read_samples
from ._summary import print_samples

_FILE = "outliers.csv"


def detect(options: Namespace, console: Console) -> None:
    """Write outliers.csv, and print what was found."""
    folder = ResultFolder(options.out, options.overwrite, [_FILE], [options.matrix, options.labels])
    cohort = prepare_cohort(read_samples(options, console), options, console)
    samples = judge_samples(cohort, options, console)
    folder.write({_FILE: to_csv(samples.tables["outliers"])})
    if (folder.path / "report.html").exists():
        console.note(f"The report in {folder.path} is from another run, and was left as it is.")
    print_samples(samples)
    print(f"\nWrote {folder.path / _FILE}")
