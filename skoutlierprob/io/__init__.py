"""Readers of expression matrices and sample sheets, as tools and people write them."""

from ._study import ReadingWarning, Study, read_dataset, read_expression, read_study

__all__ = ["ReadingWarning", "Study", "read_dataset", "read_expression", "read_study"]
