"""Bootstrap outlier probabilities for gene expression classifiers."""

import lazy_loader

from ._version import __version__ as __version__

# The names in __init__.pyi load on first use, so that the command answers --help at once.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)

# A star import leaves out `io`, which would hide the standard library's, and matplotlib.
_NOT_STARRED = (
    "design",
    "detection",
    "diagnosis",
    "evaluation",
    "genes",
    "io",
    "plotting",
    "report",
)
__all__ = [name for name in _names if name not in _NOT_STARRED]
