"""Figures of outliers and of their effect on classifiers, as scikit-learn Displays."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
