"""Robust principal components by projection pursuit (PCA-Grid)."""
