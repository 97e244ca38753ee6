"""The package's version, where any layer can read it."""

__version__ = "0.2.0"
