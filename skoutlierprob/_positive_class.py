"""Which of two classes is the positive one, whose recall is the sensitivity."""

import re
from typing import Any

import numpy as np

from ._validation import quoted

# Words that name a control, the surest first. Between two classes that both have one, as in
# "WT treated" against "WT mock" or "adjacent" against "healthy", the surer word decides.
_CONTROL_WORDS = (
    "control controls ctrl ctl ctr con cntrl hc mock sham vehicle dmso pbs placebo scramble "
    "scrambled",
    "untreated uninfected unaffected unexposed unstimulated unmutated naive baseline",
    "healthy normal normals benign",
    "wt wildtype wild parental adjacent reference absent false",
    # These come last, since diseases have them too: "non-Hodgkin lymphoma", "triple negative".
    "no non not without never neg negative",
)
# A word is a run of letters, which a capital may start: "NonTumour_2" is "Non" and "Tumour".
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def positive_position(classes: np.ndarray, pos_label: Any) -> int | None:
    """Where the positive class is among two sorted classes; None for more classes.

    Without `pos_label`, it is the second class, unless that one is named like a control.
    """
    names = classes.tolist()
    if pos_label is None:
        if len(names) != 2:
            return None
        return 0 if _is_control(str(names[1]), str(names[0])) else 1
    if pos_label not in names:
        raise ValueError(f"pos_label {quoted(pos_label)} is not one of the classes {names}.")
    if len(names) != 2:
        raise ValueError(
            f"pos_label needs two classes, but there are {len(names)}: their measures are means "
            "over the classes."
        )
    return names.index(pos_label)


def _is_control(name: str, other: str) -> bool:
    """Whether `name` is more like a control's than `other` is, by the words that differ."""
    words = _words(name)
    other_words = _words(other)
    # The opposite of a control is a case, as "not healthy" is, and that of a case is a control.
    if _is_opposite(words, other_words):
        return not _is_control_word("".join(other_words))
    if _is_opposite(other_words, words):
        return _is_control_word("".join(words))
    for controls in map(str.split, _CONTROL_WORDS):
        if set(controls) & (set(other_words) - set(words)):
            return False
        if set(controls) & (set(words) - set(other_words)):
            return True
    return False


def _is_opposite(words: list[str], of_words: list[str]) -> bool:
    return "".join(words) in {prefix + "".join(of_words) for prefix in ("non", "not", "un")}


def _is_control_word(word: str) -> bool:
    return any(word in controls.split() for controls in _CONTROL_WORDS)


def _words(name: str) -> list[str]:
    # A sign at the end says the same as a word: "ER-" is "ER negative".
    spelled_out = re.sub(r"(?<![/+])[-−]$", " negative", name.strip())
    spelled_out = spelled_out.replace("+/+", " wt ")
    return [word.lower() for word in _WORD.findall(spelled_out)]
