"""The built-in detectors by name. The command's help reads this, so it imports no NumPy."""

# The first is the default.
DETECTORS = {
    "combined": "skoutlierprob.detection._combined:CombinedDetector",
    "bagplot": "skoutlierprob.detection._bagplot:Bagplot",
    "pca_grid": "skoutlierprob.detection._pca_grid:PCAGrid",
    "residual": "skoutlierprob.detection._residual:ResidualDistance",
    "label_conflict": "skoutlierprob.detection._label_conflict:LabelConflict",
}
