"""Names that the evaluation and the report use until they move to the registry."""

from typing import Any

from ._lookup import as_strategy
from ._registry import DETECTORS

STRATEGIES = {name: type(as_strategy(name)) for name in DETECTORS}


def judging_bytes(strategy: Any, *arguments: Any) -> float:
    return strategy.judging_bytes(*arguments)
