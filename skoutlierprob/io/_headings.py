"""Column names with a conventional meaning, whatever their case and punctuation."""

import re
from collections.abc import Callable

_PUNCTUATION = re.compile(r"[\W_]+")


def _matcher(pattern: str) -> Callable[[str], bool]:
    compiled = re.compile(pattern, re.VERBOSE)
    return lambda name: bool(compiled.fullmatch(_PUNCTUATION.sub("", name).lower()))


is_identifier = _matcher(
    r"""(?!ids$)  # A human gene.
        ((gene|probe|probeset|transcript|tx|feature|targetid|tracking|locus|tag|mirna|protein
        |ensembl|entrez|hgnc|hugo|mgi|ncbi|refseq|unigene|external|official|stable|accession
        |sample|patient|subject|barcode|file|run|row|index|idref|identifier|id|name|symbol)s?)+"""
)

describes_genes = _matcher(
    r"""(gene|transcript|tx|exon|exonic|cds|eff|effective|median|mean|seq)?
        (length|len|width|size|start|end|stop|strand|chr|chrom|chromosome|seqnames?|position
        |gc|gccontent|gcpercent|description|title|biotype|type|version|taxid)
        (position|pos|name|bp|kb)?
        |(row|grand)?(total|sum|mean|average|median)s?
        |basemean|aveexpr|logcpm|(log2?)?(fc|foldchange)|lfcse|stat|(adj)?[pq]val(ue)?|padj|fdr"""
)

is_label = _matcher(
    r"(sample)?(class|label|group|condition|phenotype|diagnosis|outcome)(e?s|label|name)?|y"
)

_is_covariate = _matcher(
    r"""age|sex|gender|batch|donor|individual|replicate|stage|grade|status|target|treatment
        |response|tissue|(sub|cell)?type|time(point)?|lib(rary)?size"""
)


def describes_samples(name: str) -> bool:
    return is_label(name) or _is_covariate(name)


# In order of preference: salmon, kallisto, RSEM, STAR, then the plain words.
COUNT_COLUMNS = [
    "numreads", "est_counts", "expected_count", "unstranded",
    "raw_count", "raw_counts", "read_count", "count", "counts",
]  # fmt: skip
