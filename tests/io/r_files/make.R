# Writes the files of this folder, whose values are invented. Run here: Rscript make.R
suppressMessages({
  library(DESeq2)
  library(edgeR)
})

counts <- matrix(
  as.integer((1:24 * 37) %% 101 + 5), 4, 6,
  dimnames = list(paste0("ENSG", 1:4), paste0("S", 1:6))
)
sheet <- data.frame(
  condition = factor(rep(c("größer", "ctrl"), 3)), age = c(61.5, 40, NA, 52, 33, 47),
  smoker = c(TRUE, FALSE, NA, TRUE, TRUE, FALSE), day = as.Date("2020-03-01") + 0:5,
  row.names = colnames(counts)
)
genes <- data.frame(symbol = c("TP53", "MYC", NA, "XIST"), row.names = rownames(counts))
ranges <- GRanges("1", IRanges(1:4 * 100, width = 50), symbol = genes$symbol)
names(ranges) <- rownames(counts)

saveRDS(counts, "matrix.rds")
saveRDS(counts, "matrix_ascii_v2.rds", ascii = TRUE, version = 2)
saveRDS(t(counts), "transposed.rds", compress = "bzip2")
saveRDS(replace(counts, 2, NA), "missing_integer.rds")
saveRDS(replace(counts / 1, 2, NA), "missing_double.rds")
saveRDS(unname(counts), "unnamed.rds")
saveRDS(Matrix::Matrix(counts, sparse = TRUE), "sparse.rds")
saveRDS(data.frame(genes, length = 1:4 * 100, counts), "data_frame.rds")
saveRDS(tibble::as_tibble(counts, rownames = "gene_id"), "tibble.rds")
saveRDS(sheet[6:1, ], "sheet.rds")
saveRDS(list(abundance = counts / 2, counts = counts, length = counts * 9), "tximport.rds")
saveRDS(list(values = counts, meta = sheet[6:1, ]), "list.rds")

dge <- DGEList(counts, samples = sheet, genes = genes)
saveRDS(dge, "dgelist.rds")
saveRDS(voom(dge), "elist.rds")
assays <- list(tpm = counts / 2, counts = counts)
saveRDS(SummarizedExperiment(assays, rowData = genes, colData = sheet), "experiment.rds")
dds <- suppressMessages(DESeqDataSetFromMatrix(counts, sheet, ~condition, rowRanges = ranges))
dds <- suppressMessages(DESeq(dds, fitType = "mean", quiet = TRUE))
saveRDS(dds, "deseq.rds", compress = "xz")
saveRDS(normTransform(dds), "deseq_logs.rds", compress = "xz")
saveRDS(results(dds), "deseq_results.rds", compress = "xz")
set <- ExpressionSet(counts, AnnotatedDataFrame(sheet), AnnotatedDataFrame(genes))
saveRDS(set, "expression_set.rds", compress = "xz")

meta <- data.frame(sample = rownames(sheet), sheet, row.names = NULL)[6:1, ]
note <- "invented"
save(counts, meta, note, file = "workspace.RData")
halves <- counts / 2
save(counts, halves, file = "two_matrices.RData", compress = "xz")

saveRDS(lmFit(log2(counts)), "fit.rds")
saveRDS(list(counts, as.raw(1:3)), "raw_vector.rds")
empty <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(200000, 2000))
saveRDS(empty, "too_large_once_dense.rds", compress = "xz")
saveRDS(1:2e9, "too_long_sequence.rds")
