"""Leave-one-out ridge regression, and the residuals and class leans that it gives."""
