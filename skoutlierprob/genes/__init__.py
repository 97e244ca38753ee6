"""Steps that work on genes: count transformation and selection."""

from ._moderated_t import ModeratedTSelector

__all__ = ["ModeratedTSelector"]
