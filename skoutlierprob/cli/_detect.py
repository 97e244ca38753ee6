"""`detect`: from files to a verdict on each sample."""

from ._report import detect as detect
