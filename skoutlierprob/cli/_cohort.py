"""A study with its logs, donors and batches."""

from argparse import Namespace
from typing import Any, NamedTuple

import pandas as pd

from ..io import Study
from ._console import Console
from ._design import find_batch, find_donors
from ._values import Values, prepare_values


class Cohort(NamedTuple):
    """A study with all that the options say of it."""

    study: Study
    values: Values
    donors: pd.Series | None
    batch: pd.Series | None

    @property
    def y(self) -> Any:
        """The classes, or None without --labels."""
        return self.study.y


def prepare_cohort(study: Study, options: Namespace, console: Console) -> Cohort:
    """Find the values' kind, the donors and the batches."""
    values = prepare_values(study, options, console)
    donors = find_donors(study, options, console)
    batch = find_batch(study, values.logs, options, console)
    return Cohort(study, values, donors, batch)
