"""Linear models of genes: moderated statistics, voom and TMM."""
