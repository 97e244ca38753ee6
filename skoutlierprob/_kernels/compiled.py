"""The one way in which inner loops are compiled."""

import re
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

_ANY_ORDER = ("reassoc", "contract")
_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import", re.MULTILINE)


def compiled(function: F, **options: Any) -> F:
    """Compile on first use, and keep the machine code on disk where that is possible."""
    # Numba notices only edits of a function's own file, though its machine code also holds the
    # functions and constants that it imports. It names the cached code after the function, so a
    # name that depends on all those files makes stale code impossible.
    function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename))
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Neither the installation nor the user's cache folder is writable.
        return cast(F, numba.njit(**options)(function))


def compiled_sums(function: F) -> F:
    """Compile, and let sums be added in any order, as BLAS does, so that they use vectors."""
    return compiled(function, fastmath=set(_ANY_ORDER))


@cache
def _fingerprint(file: Path) -> str:
    """A checksum of a module and of all that it imports relatively, directly or not."""
    sources: dict[Path, str] = {}
    unread = [file]
    while unread:
        module = unread.pop()
        if module not in sources and module.is_file():
            sources[module] = module.read_text(encoding="utf-8")
            unread.extend(_imported_files(module, sources[module]))
    checksum = zlib.crc32("".join(sources.values()).encode())
    return f"{checksum:08x}"


def _imported_files(module: Path, source: str) -> Iterator[Path]:
    for dots, name in _RELATIVE_IMPORT.findall(source):
        target = module.parents[len(dots) - 1].joinpath(*name.split("."))
        if target.is_dir():
            yield from sorted(target.glob("*.py"))
        else:
            yield target.with_suffix(".py")


def compiled_step(function: F) -> F:
    """For a function that only compiled code calls. It compiles in about half the time."""
    return cast(F, register_jitable(error_model="numpy")(function))


def compiled_sums_step(function: F) -> F:
    """`compiled_step`, with the freedom of `compiled_sums`."""
    return cast(F, register_jitable(error_model="numpy", fastmath=set(_ANY_ORDER))(function))
