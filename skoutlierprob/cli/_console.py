"""What a command says while it runs."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm


class Console:
    """Says things on stderr, and keeps for the report what its reader must know too."""

    def __init__(self, verbose: bool) -> None:
        self.verbose = verbose
        self.preparation: list[str] = []
        self.notes: list[str] = []

    def progress(self, text: str) -> None:
        """Say what is being done, unless the user asked for quiet."""
        if self.verbose:
            _say(text)

    def prepared(self, sentence: str, advice: str = "") -> None:
        """A step that belongs in the methods, with advice that only suits the terminal."""
        self.preparation.append(sentence)
        _say(f"{sentence} {advice}")

    def note(self, text: str, kind: str = "Note") -> None:
        """Say once what a reader of the report must know too."""
        line = " ".join(text.split())
        if line not in self.notes:
            self.notes.append(line)
            _say(f"{kind}: {line}")

    @contextmanager
    def warnings_as_notes(self) -> Iterator[None]:
        """Turn warnings into notes, without the file and line that mean nothing to a user."""
        with warnings.catch_warnings():
            for category in (UserWarning, RuntimeWarning):
                warnings.simplefilter("always", category)
            # After Ctrl-C, joblib regrets the tasks that it had to drop.
            warnings.filterwarnings("ignore", ".*adjusting the input task iterator")
            warnings.showwarning = self._show_warning
            yield

    def _show_warning(self, message: Warning | str, *_: Any, **__: Any) -> None:
        self.note(str(message), "Warning")


def _say(text: str) -> None:
    tqdm.write(text.strip(), file=sys.stderr)
