# limma's and edgeR's results for the cases that agreement_limma.py writes into a folder.
# Each case is a folder of samples x genes matrices of doubles, in which the results are left too.
suppressMessages({
  library(limma)
  library(edgeR)
})

for (case in list.dirs(commandArgs(TRUE)[1], recursive = FALSE)) {
  has <- function(name) file.exists(file.path(case, name))
  read <- function(name) readBin(file.path(case, name), "double", file.size(file.path(case, name)) / 8)
  write <- function(name, values) writeBin(as.double(values), file.path(case, paste0(name, ".out")))
  labels <- factor(read("labels"))
  design <- model.matrix(~labels)
  genes_by_samples <- function(name) matrix(read(name), ncol = length(labels))

  moderate <- function(name, values, weights = NULL, trend = FALSE) {
    fit <- lmFit(values, design, weights = weights)
    fit <- eBayes(contrasts.fit(fit, coefficients = -1), trend = trend)
    two <- nlevels(labels) == 2
    write(paste0(name, ".statistic"), if (two) fit$t else fit$F)
    write(paste0(name, ".pvalue"), if (two) fit$p.value else fit$F.p.value)
    write(paste0(name, ".df_prior"), fit$df.prior)
    write(paste0(name, ".s2_prior"), fit$s2.prior)
  }

  if (has("counts")) {
    counts <- genes_by_samples("counts")
    keep <- apply(cpm(counts), 1, max) >= read("min_cpm")
    normalized <- calcNormFactors(DGEList(counts[keep, ]))
    plain <- voom(counts[keep, ], design)
    tmm <- voom(normalized, design)
    write("voom.keep", keep)
    write("voom.log_cpm", plain$E)
    write("voom.weights", plain$weights)
    write("tmm.factors", normalized$samples$norm.factors)
    write("tmm.log_cpm", tmm$E)
    write("tmm.weights", tmm$weights)
    values <- tmm$E
    weights <- tmm$weights
  } else {
    values <- genes_by_samples("values")
    weights <- genes_by_samples("weights")
  }
  moderate("plain", values)
  moderate("trend", values, trend = TRUE)
  moderate("weighted", values, weights)
  moderate("weighted_trend", values, weights, trend = TRUE)
}
