"""Random forests for few samples."""
