# limma's quality weight of each sample. X comes as samples by genes.
array_weights <- function(X, y) limma::arrayWeights(t(X), model.matrix(~ factor(y)))
