"""A self-contained HTML report of suspect samples and of their effect on a classifier."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
