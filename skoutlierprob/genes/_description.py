"""What LogExpression did, in sentences for a methods paragraph."""

from typing import Any

from .._phrases import counted, listing

_KINDS = {
    "counts": "read counts",
    "abundances": "abundances, such as TPM, FPKM or shares",
    "intensities": "unlogged intensities",
}
_SIZES = {
    "tmm": "Each sample was normalised for depth and composition by a trimmed mean of its log "
    "ratios to the average sample",
    "total": "Each sample was divided by its total",
    "none": "The samples were not normalised against each other",
}


def describe_preparation(step: Any, n_gaps: int) -> list[str]:
    """Describe a fitted LogExpression, whose training values had so many gaps."""
    return [*_scale(step), *_dropped_genes(step), *_gaps(step, n_gaps)]


def _scale(step: Any) -> list[str]:
    if step.values_ == "log":
        return ["The values were taken as logarithms, and used as they are."]
    pseudo_count = float(f"{step.pseudo_count_:.2g}")
    return [
        f"The values were taken as {_KINDS[step.values_]}.",
        f"{_SIZES[step.normalization]}, and the values became "
        f"log2(parts per million + {pseudo_count:,g}).",
    ]


def _dropped_genes(step: Any) -> list[str]:
    n_dropped = int((~step.support_).sum())
    if not n_dropped:
        return []
    cause = "have no value"
    if step.values_ in ("counts", "abundances"):
        cause = "never reach one part per million"
    return [f"Genes that {cause} ({n_dropped:,} of {len(step.support_):,}) were dropped."]


def _gaps(step: Any, n_gaps: int) -> list[str]:
    if not n_gaps:
        return []
    zeros = ", zeros included" if step.values_ == "intensities" else ""
    sentences = [f"Missing values ({n_gaps:,}{zeros}) were replaced by the gene's mean."]
    n_gappy = int(step.is_gappy_.sum())
    if n_gappy:
        sentences.append(
            f"In {counted(n_gappy, 'sample')} with more than {step.gap_limit_:.0%} of the values "
            "missing, far more than in the others, they were taken as not detected instead."
        )
    for name, genes in step.genes_missing_in_class_.items():
        sentences.append(
            f"Class {str(name)!r} has no value for {counted(len(genes), 'gene')}, so the classes "
            f"cannot be compared there: {listing(genes)}."
        )
    return sentences
