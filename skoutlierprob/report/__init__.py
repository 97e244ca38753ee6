"""A self-contained HTML report of suspect samples and of their effect on a classifier."""

from ._outliers import outlier_table
from ._report import Report, write_report

__all__ = ["Report", "outlier_table", "write_report"]
