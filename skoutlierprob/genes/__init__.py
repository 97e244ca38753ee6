"""Steps that work on genes: count transformation and selection."""

from ._moderated_t import ModeratedTSelector
from ._voom import Voom

__all__ = ["ModeratedTSelector", "Voom"]
