"""Lists and counts in the sentences of the readers, the report and the command."""

from collections.abc import Iterable


def listing(names: Iterable[object], most: int = 8) -> str:
    """The first few names, quoted so that the message stays on one line."""
    quoted = [repr(str(name)[:120]) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest or "none"


def counted(n: int, noun: str) -> str:
    """A number with its noun, in the plural unless it is one."""
    return f"1 {noun}" if n == 1 else f"{n:,} {noun}s"
