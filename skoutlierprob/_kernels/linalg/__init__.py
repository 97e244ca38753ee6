"""Inner products of samples, and symmetric matrices."""
