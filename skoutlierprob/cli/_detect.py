"""`detect`: from files to a verdict on each sample."""

from argparse import Namespace

from ._cohort import prepare_cohort
from ._console import Console
from ._files import to_csv
from ._output import ResultFolder
from ._samples import read_samples
from ._summary import print_samples
from ._verdicts import check_detectable, judge_samples

_FILE = "outliers.csv"


def detect(options: Namespace, console: Console) -> None:
    """Write outliers.csv, and print what was found."""
    folder = ResultFolder(options.out, options.overwrite, [_FILE], [options.matrix, options.labels])
    study = read_samples(options, console)
    check_detectable(study, options)
    cohort = prepare_cohort(study, options, console)
    samples = judge_samples(cohort, options, console)
    folder.write({_FILE: to_csv(samples.tables["outliers"])})
    if (folder.path / "report.html").exists():
        console.note(f"The report in {folder.path} is from another run, and was left as it is.")
    print_samples(samples)
    print(f"\nWrote {folder.path / _FILE}")
