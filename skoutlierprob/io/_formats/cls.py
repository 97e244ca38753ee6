"""CLS files, the labels of GenePattern and GSEA."""

import re
from itertools import islice

from ..._phrases import listing
from .._files import open_text
from .._source import Format, Source


def _is_cls(source: Source) -> bool:
    if ".cls" in map(str.lower, source.path.suffixes):
        return True
    start = "".join(islice(open_text(source.data), 10))
    return bool(re.match(r"\s*(\d+\s+\d+\s+1\s*\n\s*#|#numeric)", start))


def _read_labels(source: Source) -> list[str]:
    """Read the class of each sample, in the order of the matrix: CLS files hold no names."""
    lines = [line.strip() for line in open_text(source.data) if line.strip()]
    if len(lines) < 2 or not re.fullmatch(r"\d+\s+\d+\s+1", lines[0]) or lines[1][0] != "#":
        raise ValueError(
            "This is no CLS file of classes. Write the numbers of samples and classes and a 1, "
            "then # and the class names, then the labels, on three lines."
        )
    n_samples, n_classes, _ = map(int, lines[0].split())
    names = lines[1][1:].split()
    labels = " ".join(lines[2:]).split()
    used = list(dict.fromkeys(labels))
    if (len(labels), len(names), len(used)) != (n_samples, n_classes, n_classes):
        raise ValueError(
            f"The CLS file declares {n_samples} samples in {n_classes} classes, but names "
            f"{len(names)} classes and has {len(labels)} labels of {len(used)} kinds. Correct "
            "it; class names cannot hold spaces."
        )
    if set(used) == set(names) or not all(label.isdecimal() for label in used):
        return labels
    if used != sorted(used, key=int):
        raise ValueError(
            f"The labels are ambiguous: they first appear as {listing(used)}, so {names[0]!r} is "
            "either the first label or the lowest. Write the class names as the labels."
        )
    return [names[used.index(label)] for label in labels]


FORMAT = Format("a CLS file", _is_cls, None, _read_labels)
