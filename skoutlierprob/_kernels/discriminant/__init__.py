"""Linear discriminant analysis for nested sets of genes."""
