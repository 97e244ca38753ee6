# The paper's analysis on its own R packages. X is samples by genes; resamples has one row of
# draw counts a resample. The *_flags functions give 1 for an outlier, 0 for another drawn
# sample, and NA for a sample that was not judged.
suppressWarnings(suppressPackageStartupMessages({
  library(aplpack); library(rrcov); library(limma)
  library(e1071); library(randomForest); library(MASS)
}))

inside_polygon <- function(points, polygon) {
  following <- polygon[c(2:nrow(polygon), 1), , drop = FALSE]
  apply(points, 1, function(p) {
    spans <- (polygon[, 2] > p[2]) != (following[, 2] > p[2])
    share <- (p[2] - polygon[, 2]) / (following[, 2] - polygon[, 2])
    sum(spans & p[1] < polygon[, 1] + share * (following[, 1] - polygon[, 1])) %% 2 == 1
  })
}

flag_resamples <- function(X, y, resamples, prepare, flag_class) {
  t(apply(resamples, 1, function(counts) {
    rows <- rep(seq_along(counts), counts)
    drawn <- prepare(X[rows, , drop = FALSE])
    flags <- rep(NA, length(counts))
    for (label in unique(y)) {
      members <- y[rows] == label
      flags[rows[members]] <- tryCatch(
        flag_class(drawn[members, , drop = FALSE]), error = function(e) NA)
    }
    flags
  }))
}

bagplot_flags <- function(X, y, resamples) {
  flag_resamples(X, y, resamples, function(drawn) prcomp(drawn)$x[, 1:2], function(points) {
    bag <- compute.bagplot(points, factor = 2)
    # aplpack's list of outliers is wrong beside a gross one, so rebuild its fence.
    !inside_polygon(points, t(2 * (t(bag$hull.bag) - bag$center) + bag$center))
  })
}

pca_grid_flags <- function(X, y, resamples) {
  flag_resamples(X, y, resamples, identity, function(drawn) !PcaGrid(drawn, k = 2)@flag)
}

moderated_fit <- function(genes_by_samples, y) {
  eBayes(lmFit(genes_by_samples, model.matrix(~ factor(y))))
}

# Accuracy and Brier score of the three classifiers at 20 gene counts, for one split.
evaluate_split <- function(X, y, train, test) {
  ranking <- order(moderated_fit(t(X[train, ]), y[train])$p.value[, 2])
  labels <- factor(y[train])
  sapply(seq(10, 200, 10), function(k) {
    known <- X[train, ranking[1:k]]
    new <- X[test, ranking[1:k]]
    machine <- svm(known, labels, kernel = "linear", cost = 10, probability = TRUE)
    probabilities <- list(
      attr(predict(machine, new, probability = TRUE), "probabilities")[, "1"],
      predict(randomForest(known, labels, ntree = 500), new, type = "prob")[, "1"],
      predict(suppressWarnings(lda(known, labels)), new)$posterior[, "1"])
    sapply(probabilities, function(p) c(mean((p > 0.5) == y[test]), mean((p - y[test])^2)))
  })
}

# Each row of sides has 1 for a training sample, 0 for a test sample and -1 for one left out.
evaluate_splits <- function(X, y, sides) {
  apply(sides, 1, function(side) evaluate_split(X, y, which(side == 1), which(side == 0)))
}

user_seconds <- function(expression) system.time(expression)[["user.self"]]

seconds <- function(expression) system.time(expression)[["elapsed"]]

# As timing.py's seconds. The clock counts milliseconds, so quick calls are repeated.
warm_seconds <- function(call) {
  first <- seconds(call())
  if (first > 3) return(first)
  repeats <- ceiling(0.1 / max(seconds(call()), 0.001))
  median(replicate(if (first > 1) 2 else 5, seconds(for (i in 1:repeats) call()))) / repeats
}
