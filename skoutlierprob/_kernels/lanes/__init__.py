"""Many small computations side by side in vector registers."""
