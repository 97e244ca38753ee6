# What limma and edgeR make of one case of agreement_limma.py. Matrices come as samples by genes.
suppressMessages({
  library(limma)
  library(edgeR)
})

moderated <- function(values, design, weights = NULL, trend = FALSE) {
  fit <- lmFit(values, design, weights = weights)
  fit <- eBayes(contrasts.fit(fit, coefficients = -1), trend = trend)
  has_two_classes <- ncol(design) == 2
  list(
    statistic = if (has_two_classes) fit$t else fit$F,
    pvalue = if (has_two_classes) fit$p.value else fit$F.p.value,
    df_prior = fit$df.prior,
    s2_prior = fit$s2.prior)
}

limma_results <- function(labels, counts = NULL, min_cpm = NULL, values = NULL, weights = NULL) {
  design <- model.matrix(~ factor(labels))
  genes_by_samples <- function(matrix) t(matrix(matrix, nrow = length(labels)))
  prepared <- list()
  if (is.null(counts)) {
    values <- genes_by_samples(values)
    weights <- genes_by_samples(weights)
  } else {
    counts <- genes_by_samples(counts)
    keep <- apply(cpm(counts), 1, max) >= min_cpm
    normalized <- calcNormFactors(DGEList(counts[keep, ]))
    plain <- voom(counts[keep, ], design)
    tmm <- voom(normalized, design)
    prepared <- list(
      voom.keep = keep,
      voom.log_cpm = plain$E,
      voom.weights = plain$weights,
      tmm.factors = normalized$samples$norm.factors,
      tmm.log_cpm = tmm$E,
      tmm.weights = tmm$weights)
    values <- tmm$E
    weights <- tmm$weights
  }
  c(prepared,
    plain = moderated(values, design),
    trend = moderated(values, design, trend = TRUE),
    weighted = moderated(values, design, weights),
    weighted_trend = moderated(values, design, weights, trend = TRUE))
}
