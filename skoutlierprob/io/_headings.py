"""Names of rows and columns with a conventional meaning, whatever their case and punctuation."""

import re
from collections.abc import Callable
from functools import partial

_PUNCTUATION = re.compile(r"[\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=log2)(?=[A-Z])")


def words(name: str) -> str:
    """Write a name as lower-case words: both AVG_Signal and avgSignal become "avg signal"."""
    return _PUNCTUATION.sub(" ", _CAMEL_HUMP.sub(" ", name)).strip().lower()


def shape(name: str) -> str:
    """Reduce a name to its runs of capitals, small letters and digits: Trp53 becomes Aa9."""
    name = re.sub("[A-Z]+", "A", name)
    name = re.sub("[a-z]+", "a", name)
    return re.sub("[0-9]+", "9", name)


def _whole_name(pattern: str) -> Callable[[str], bool]:
    """Make a test of the whole name, in lower case and without punctuation."""
    return partial(_matches_whole, re.compile(pattern, re.VERBOSE))


def _matches_whole(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(_PUNCTUATION.sub("", name).lower()))


_is_made_of_id_words = _whole_name(
    r"""(?!ids$)  # A human gene.
        (pg)?((gene|probe|probeset|transcript|tx|feature|targetid|tracking|locus|tag|mirna|protein
        |ensembl|entrez|hgnc|hugo|mgi|ncbi|refseq|unigene|external|official|stable|accession
        |sample|patient|subject|barcode|file|run|row|index|idref|identifier|id|name|symbol
        |assay|proteingroup|accessionnumber|shortname)s?)+"""
)
_ID_ENDING = re.compile(r"(?i:[\W_]id)s?$|[a-z]I[Dd]s?$")


def is_identifier(name: str) -> bool:
    """Tell whether a column is named like the ids or names of genes or samples."""
    return _is_made_of_id_words(name) or bool(_ID_ENDING.search(name))


# These stand above a column of samples. Xena also writes sample above a column of genes, since
# that is what the header holds, and Olink writes Assay or OlinkID above its samples.
may_head_samples = _whole_name(
    r"""(sample|patient|subject|specimen|donor|case|participant|individual|mouse|animal|cellline
        |library|run)s?(id|name|barcode|accession)?|barcode|assay|olinkid"""
)

# In order of preference. A GCT file's description can be a symbol too.
SYMBOL_HEADINGS = [
    _whole_name(r".*symbols?"),
    _whole_name(r"(pg|external|associated|ilmn)?genes?(short)?(names?)?|featurename"),
    _whole_name(r"name|targetid|description|\d*"),
]

describes_genes = _whole_name(
    r"""(gene|transcript|tx|exon|exonic|cds|eff|effective|median|mean|seq|sequence|protein)?
        (length|len|width|size|start|end|stop|strand|chr|chrom|chromosome|seqnames?|position
        |gc|gccontent|gcpercent|description|title|biotype|type|version|taxid|score|rank|coverage)
        (position|pos|name|bp|kb)?
        |(row|grand)?(total|sum|mean|average|median)s?
        |aveexpr|logcpm|fc|stat|weight|molweightkda"""
)


def _with_word(always: str, without_digits: str) -> Callable[[str], bool]:
    """Make a test for words in a name. The second kind also names samples, as in SD_1 or PSM_2."""
    anywhere = rf".*\b({always})\b.*"
    without_numbers = rf"\D*\b({without_digits})\b\D*"
    return partial(_matches_words, re.compile(f"{anywhere}|{without_numbers}", re.VERBOSE))


def _matches_words(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(words(name)))


# A p-value, a fold change or a measure of quality: a statistic about a measurement.
is_statistic = _with_word(
    r"""[pq]\ ?val(ue)?s?|p\ ?adj|adj\ ?p|fdr|lfc\ ?se|log\ ?2?\ ?(fc|ratio)|(log2?)?fold\ ?change
    |base\ ?mean\w?|st\ ?dev|std\ ?err|narrays|conf\ (lo|hi)
    |(intensity|ratio|abundances?)\ count""",
    r"detection|variance|dispersion|n?beads?|peptides?|psms?|ms\ ms",
)
is_summary = _with_word("mean|average|avg|median", "total|sum|summed|sd|se|sem|cv|min|max|length")

is_label = _whole_name(
    r"(sample)?(class|label|group|condition|phenotype|diagnosis|outcome)(e?s|label|name)?|y"
)

_is_covariate = _whole_name(
    r"""(sample|patient|disease|tumou?r|clinical|vital|smoking|cell|sub)?
        (age|sex|gender|batch|donor|individual|replicate|stage|grade|status|target|treatment
        |response|tissue|type|time(point)?|lib(rary)?size|genotype|disease|bmi|lane|plate
        |date|day)
        ((in)?years?|(in)?days?|atdiagnosis|number|code)?
    |(os|pfs|dfs|rfs|(overall)?survival|followup)(time|days|months|years|status|event)
    |(tumou?r)?purity|rin(score|value|number)"""
)


def describes_samples(name: str) -> bool:
    """Tell whether a name is that of a class, or of a covariate such as age or batch."""
    # In small letters, rin is a gene of the fruit fly.
    return is_label(name) or _is_covariate(name) or name == "RIN"
