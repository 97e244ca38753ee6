"""What the name of a column, a layer or a file says about its values."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ._headings import is_statistic, words

# The last words of a measurement's name, and its kind of values. Where a file has several
# measurements of each sample, the first of this list is taken. Intensities come before counts,
# since a file that has both counts beads or spectra, not reads.
_MEASUREMENTS = [
    ("(max ?)?lfq( intensity)?", "intensities"),
    ("reporter intensity corrected", "intensities"),
    ("(avg|average|mean|processed) signal", "intensities"),
    ("(pg )?quantity", "intensities"),
    ("(reporter )?intensit(y|ies)|signal", "intensities"),
    ("i ?baq", "intensities"),
    ("num ?reads|(est|expected) counts?|unstranded", "counts"),  # salmon, kallisto, RSEM, STAR
    ("(raw|read|total) ?counts?", "counts"),
    ("(spectral )?counts?|reads", "counts"),
    ("norm(ali[sz]ed)? ?counts?", "abundances"),
    ("tpm( unstranded)?", "abundances"),
    ("[fr]pkm( uq)?( unstranded)?", "abundances"),
    ("[cr]pm", "abundances"),
    ("abundances? normali[sz]ed", None),
    ("abundances?|exprs?|expression|values?", None),
]
_LOG = re.compile(r"\b(log ?(2|10|1p)?([cft]pk?m|counts?|norm)?|vst|vsd|rlog|rld|voom|npx)\b")
_IN_A_FILE_NAME = {
    "counts": re.compile(r"\b(raw|read)?counts?\b"),
    "abundances": re.compile(r"\b(tpm|[fr]pkm|cpm)s?\b"),
    "intensities": re.compile(r"\b(lfq|ibaq|intensity|intensities)\b"),
}
# No log2 of a measurement reaches this value, and some unlogged measurement nearly always does.
_LARGEST_LOG = 50


class Meaning(NamedTuple):
    """A known measurement. Of two, the smaller is preferred."""

    is_logged: bool
    is_qualified: bool  # It has other words in front, as "Unique Intensity" has.
    rank: int
    kind: str | None


def find_meaning(name: str) -> Meaning | None:
    """Look up the measurement that a name ends with."""
    if is_statistic(name):
        return None
    is_logged = bool(_LOG.search(words(name)))
    text = _LOG.sub("", words(name)).strip()
    found = []
    for rank, (pattern, kind) in enumerate(_MEASUREMENTS):
        match = re.search(rf"\b(?:{pattern})$", text)
        if match:
            found.append(Meaning(is_logged, match.start() > 0, rank, "log" if is_logged else kind))
    if is_logged and not found:
        return Meaning(is_logged, bool(text), len(_MEASUREMENTS), "log")
    return min(found, default=None)


def is_measurement(name: str) -> bool:
    """Tell whether a name is that of a known measurement, and nothing more."""
    meaning = find_meaning(name)
    return meaning is not None and not meaning.is_qualified


def preferred(names: Iterable[str]) -> str | None:
    """Choose among the measurements of a sample; None if none is known to be the best."""
    meanings = {name: find_meaning(name) for name in names}
    least = min(filter(None, meanings.values()), default=None)
    best = [name for name, meaning in meanings.items() if meaning and meaning == least]
    return best[0] if len(best) == 1 else None


def kind_of(name: str) -> str | None:
    """Give the kind of values that the name of a measurement stands for."""
    meaning = find_meaning(name)
    return meaning.kind if meaning else None


def stated_kind(kind: str | None, file_name: str, values: np.ndarray) -> str | None:
    """Give the kind that a file's content or else its name states, if the values bear it out.

    People take logs or normalise, and keep the names of their columns and files.
    """
    if kind is None:
        kind = _kind_in_file_name(file_name)
        if kind == "counts" and not _are_whole(values):
            return None
    if kind is None:
        return None
    may_be_logs = np.nanmax(values) < _LARGEST_LOG
    if kind == "log":
        return kind if may_be_logs else None
    if kind != "intensities" and np.nanmin(values) < 0:
        return None
    return None if may_be_logs and not _are_whole(values) else kind


def _kind_in_file_name(name: str) -> str | None:
    if _LOG.search(words(name)):
        return "log"
    kinds = [kind for kind, pattern in _IN_A_FILE_NAME.items() if pattern.search(words(name))]
    return kinds[0] if len(kinds) == 1 else None


def _are_whole(values: np.ndarray) -> bool:
    return values.dtype.kind in "iu" or not (values > np.floor(values)).any()
