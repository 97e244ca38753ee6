"""From a cohort to new patients: a model that predicts, declines, and can be handed on."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
