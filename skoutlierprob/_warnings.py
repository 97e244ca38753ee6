"""Warnings that point at the user's line, however deep in a Pipeline they arise."""

import inspect
import warnings

# Frames of these packages stand between a user's call and our warning.
_LIBRARIES = ("skoutlierprob", "sklearn", "imblearn", "joblib", "contextlib")


def warn_user(message: str | Warning, category: type[Warning] = UserWarning) -> None:
    """Issue a warning from the nearest caller that is outside the libraries."""
    frame = inspect.currentframe()
    level = 1
    while frame is not None and frame.f_back is not None:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in _LIBRARIES:
            break
        frame = frame.f_back
        level += 1
    warnings.warn(message, category, stacklevel=level)
