"""Notes of what was dropped, and errors that name their file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from .._errors import OptionError
from .._phrases import listing

CUT_SHORT = "Copy or download it again."


def note_dropped(notes: list[str], what: str, names: Iterable[object]) -> None:
    """Add a note that lists the names, if there are any."""
    names = list(names)
    if names:
        notes.append(f"Dropped {what}: {listing(names)}.")


def choice_error(problem: str, option: str, choices: Iterable[object]) -> OptionError:
    """Make the error that asks the user to choose with an option."""
    return OptionError(f"{problem} Set", option, f" to one of: {listing(choices, 40)}.")


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Put the file's name in front of the errors raised inside."""
    try:
        yield
    except OptionError as error:
        raise OptionError(f"{file}: {error.before}", error.option, error.after) from error
    except UnicodeDecodeError as error:
        raise ValueError(f"{file}: The file is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise ValueError(f"{file}: Cannot be read: {error}. Check the path.") from error
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from error
    except MemoryError as error:
        raise MemoryError(
            f"{file}: There is not enough memory to read the file, which takes a few times its "
            "unpacked size. Allow more memory, or pass a smaller file."
        ) from error
