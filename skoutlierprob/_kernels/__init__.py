"""Numerical kernels: arrays in, arrays out, with no pandas or scikit-learn."""
