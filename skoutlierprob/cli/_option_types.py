"""Checks of the values of options."""

import argparse
import re
from collections.abc import Callable
from contextlib import suppress


def integer(least: int, most: float = float("inf")) -> Callable[[str], int]:
    """Make the type of a whole number between two bounds."""

    def integer(text: str) -> int:  # argparse names the type after this function.
        value = int(text)
        if value < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}, not {text}")
        if value > most:
            raise argparse.ArgumentTypeError(f"must be at most {most}, not {text}")
        return value

    return integer


def probability(text: str) -> float:
    """Read a number strictly between 0 and 1."""
    with suppress(ValueError):
        if 0 < float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"must lie between 0 and 1, not {text!r}")


def pattern(text: str) -> re.Pattern[str]:
    """Read a regular expression."""
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from error
