"""Bootstrap outlier probabilities for gene expression classifiers."""

__version__ = "0.1.0"
