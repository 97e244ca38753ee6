"""How unlike a cohort a new sample is, and its conformal p-value. Nothing here is compiled."""
