"""The make-up of a cohort: its replicates, its batches, and an order for its samples."""
