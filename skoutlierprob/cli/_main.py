"""Running a command, and turning what goes wrong into one line."""

import io
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from .._errors import OptionError
from ._arguments import option_flag, parse_arguments

_INTERRUPTED = 130  # The shell's status for a process that Ctrl-C ended.


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line.

    Parameters
    ----------
    argv : sequence of str, default=None
        The arguments, by default those of the process.

    Returns
    -------
    int
        The exit status: 0, 1 for bad input, or 130 after Ctrl-C.

    Examples
    --------
    >>> from skoutlierprob.cli import main
    >>> main(["detect", "no-such-file.csv", "--out", "no-such-results"])
    1
    """
    _escape_what_cannot_be_printed()
    options = parse_arguments(argv)
    try:
        _run(options)
    except KeyboardInterrupt:
        print("\nskoutlierprob: interrupted.", file=sys.stderr)
        return _INTERRUPTED
    except (ValueError, OSError, ImportError, MemoryError) as error:
        print(f"skoutlierprob: error: {_one_line(error)}", file=sys.stderr)
        return 1
    return 0


def _run(options: Namespace) -> None:
    """Call the function `name` of the module `_name`, so that a command loads only its own code."""
    from ._console import Console

    module = import_module(f"._{options.command}", __package__)
    console = Console(verbose=not options.quiet)
    with console.warnings_as_notes():
        getattr(module, options.command)(options, console)


def _escape_what_cannot_be_printed() -> None:
    """A class such as TGF-β must not end a run whose output is ASCII or a Windows code page."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _one_line(error: Exception) -> str:
    text = str(error)
    if isinstance(error, OptionError):
        text = error.worded(option_flag(error.option))
    elif isinstance(error, MemoryError) and not text:
        text = "The memory ran out. Close other programs, or use fewer --jobs, samples or genes."
    return " ".join(text.split())
