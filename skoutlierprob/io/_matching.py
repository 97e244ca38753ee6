"""Pairs the samples of a matrix with the rows of a sample sheet, by name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from .._errors import OptionError
from .._phrases import listing
from ._headings import is_identifier
from ._matrix import make_unique

_EXTENSIONS = re.compile(
    r"\.(bam|sam|cram|cel|chp|txt|tsv|csv|tab|counts?|htseq|sf|(genes\.)?results|gz"
    r"|raw|mzml|d|dia|wiff|htrms|rcc)(\.[^/]*)?$",
    re.IGNORECASE,
)
# Illumina's software adds the sample's number in the run, and perhaps its lane and its read.
_RUN_ENDING = re.compile(r"_s\d+(_l\d{3})?(_r[12])?(_001)?$")
_WORD = re.compile(r"[^\W_]+\+*")


class Pairing(NamedTuple):
    """What one column of a sheet matches."""

    column: str
    ids: dict[str, str]  # The id of each name that fits exactly one, and has it to itself.
    conflicts: list[str]

    @property
    def n_found(self) -> int:
        """The number of matches, clear or not."""
        return len(self.ids) + len(self.conflicts)


def match_samples(names: list[str], sheet: pd.DataFrame, are_files: bool) -> Pairing:
    """Find the sheet's column of ids, and each sample's id, or say why that cannot be done."""
    best, *others = pairings(names, sheet, are_files)
    if not best.n_found:
        raise OptionError(
            f"No column holds the matrix's sample names, which are {listing(names, 3)}; the "
            f"first has {listing(sheet.iloc[:, 0], 3)}. Use the same names in both files, or set",
            "samples_in",
        )
    if best.conflicts:
        raise ValueError(
            f"Duplicate or ambiguous ids in the column {best.column!r}: "
            f"{'; '.join(best.conflicts[:4])}. Give each sample one row, under its full name."
        )
    rivals = [
        other.column
        for other in others
        if _score(other, sheet) == _score(best, sheet) and _rows(other, sheet) != _rows(best, sheet)
    ]
    if rivals:
        raise ValueError(
            f"The columns {best.column!r} and {rivals[0]!r} both hold the sample names, on "
            "different rows. Delete one, or call only the right one 'sample'."
        )
    if best.column in names and best.column not in best.ids:
        raise ValueError(f"The first row is the sample {best.column!r}. Add a header above it.")
    return best


def pairings(names: list[str], sheet: pd.DataFrame, are_files: bool = False) -> list[Pairing]:
    """Pair the names with each column that may hold ids, and give the best first."""
    spellings = _Spellings(names, are_files)
    found = [_pair(spellings, column, ids) for column, ids in id_columns(sheet)]
    return sorted(found, key=lambda pairing: _score(pairing, sheet), reverse=True)


def id_columns(sheet: pd.DataFrame) -> Iterator[tuple[str, list[str]]]:
    """Give the name and the distinct cells of each column that may hold ids."""
    for position, (column, cells) in enumerate(sheet.items()):
        ids = list(filter(None, cells.dropna().unique()))
        # Ages and replicate numbers would match numeric names by chance.
        if position == 0 or is_identifier(column) or not all(map(str.isdigit, ids)):
            yield column, ids


def upright(sheet: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Turn a sheet that has the sample names in its header, and a row for each annotation."""
    known = {name.casefold() for name in [*names, *short_names(names)]}
    header = sheet.columns[1:]
    in_header = sum(
        cell.casefold() in known or _r_name(cell).casefold() in known for cell in header
    )
    if in_header < max(2, len(header) / 2) or pairings(names, sheet)[0].n_found >= in_header:
        return sheet
    turned = pd.DataFrame([sheet.columns, *sheet.to_numpy()]).T
    fields = make_unique(["sample", *turned.iloc[0, 1:]])
    return turned.iloc[1:].set_axis(fields, axis=1).reset_index(drop=True)


def short_names(names: list[str]) -> list[str]:
    """Give file names without folders and extensions, or else their folders, if those differ."""
    if all(map(_EXTENSIONS.search, names)):
        folders = ["".join(re.split(r"[/\\]", name)[-2:-1]) for name in names]
        for short in (list(map(_stem, names)), folders):
            if all(short) and len(set(short)) == len(names):
                return short
    return names


def _score(pairing: Pairing, sheet: pd.DataFrame) -> tuple[int, int, bool, bool]:
    is_unique = sheet[pairing.column].is_unique
    return len(pairing.ids), len(pairing.conflicts), is_identifier(pairing.column), is_unique


def _rows(pairing: Pairing, sheet: pd.DataFrame) -> dict[str, int]:
    row_of = {cell: row for row, cell in enumerate(sheet[pairing.column])}
    return {name: row_of[sample_id] for name, sample_id in pairing.ids.items()}


class _Spellings:
    """The other spellings of a matrix's names, worked out once for all columns of a sheet."""

    def __init__(self, names: list[str], are_files: bool) -> None:
        self.exact = {name: name for name in names}
        self.files = [name for name in names if are_files or _EXTENSIONS.search(name)]

    @cached_property
    def in_r(self) -> dict[str, str]:
        return {name: _r_name(name) for name in self.exact}

    @cached_property
    def folded(self) -> dict[str, str]:
        return {name: _folded_stem(name) for name in self.exact}

    @cached_property
    def without_run(self) -> dict[str, str]:
        return {name: _RUN_ENDING.sub("", stem) for name, stem in self.folded.items()}


def _pair(names: _Spellings, column: str, ids: list[str]) -> Pairing:
    paired: dict[str, str] = {}
    conflicts: list[str] = []
    settled_names: set[str] = set()
    taken_ids: set[str] = set()
    for fits in _searches(names, ids):
        claims = defaultdict(list)
        for name, fitting in fits.items():
            if name in settled_names:
                continue
            free = [sample_id for sample_id in fitting if sample_id not in taken_ids]
            if len(free) > 1:
                conflicts.append(f"{name!r} fits {listing(free, 3)}")
            elif free:
                claims[free[0]].append(name)
        for sample_id, claimants in claims.items():
            if len(claimants) > 1:
                conflicts.append(f"{sample_id!r} fits {listing(claimants, 3)}")
            else:
                paired[claimants[0]] = sample_id
        settled_names.update(fits)
        taken_ids.update(claims)
        if len(settled_names) == len(names.exact):
            break
    return Pairing(column, paired, conflicts)


def _searches(names: _Spellings, ids: list[str]) -> Iterator[dict[str, list[str]]]:
    """Give the ids that fit each name, from the strictest kind of match to the loosest."""
    exact = _by_spelling(ids, str)
    yield _look_up(names.exact, exact)
    yield _look_up(names.in_r, exact) | _look_up(names.exact, _by_spelling(ids, _r_name))
    folded = _by_spelling(ids, _folded_stem)
    yield _look_up(names.folded, folded)
    yield _look_up(names.without_run, folded)
    if not names.files:
        return
    by_words = _by_spelling(ids, _words)
    within = {name: _ids_within(name, by_words) for name in names.files}
    yield {name: found for name, found in within.items() if found}


def _by_spelling(ids: list[str], spell: Callable[[str], str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for sample_id in ids:
        found[spell(sample_id)].append(sample_id)
    found.pop("", None)
    return found


def _look_up(spellings: dict[str, str], ids: dict[str, list[str]]) -> dict[str, list[str]]:
    return {name: ids[spelling] for name, spelling in spellings.items() if spelling in ids}


def _ids_within(name: str, by_words: dict[str, list[str]]) -> list[str]:
    """Find the ids that are a run of whole words in a file name, and not part of a longer one."""
    words = _words(name).split()
    file_start = len(words) - len(_words(re.split(r"[/\\]", name)[-1]).split())
    found = []
    reach = 0
    for start in range(len(words)):
        for end in range(len(words), max(start, reach), -1):
            run = " ".join(words[start:end])
            # A bare number further inside a name is a lane, a replicate or a version.
            if run in by_words and (start in (0, file_start) or not run.isdigit()):
                found += by_words[run]
                reach = end
                break
    return list(dict.fromkeys(found))


def _r_name(name: str) -> str:
    """Change a name as R's make.names would."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def _stem(name: str) -> str:
    stem, is_file = _EXTENSIONS.subn("", name)
    return re.split(r"[/\\]", stem)[-1] if is_file else name


def _folded_stem(name: str) -> str:
    return _stem(name).casefold()


def _words(name: str) -> str:
    return " ".join(_WORD.findall(name.casefold()))
