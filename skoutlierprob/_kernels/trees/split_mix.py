"""SplitMix64: the same random numbers on every platform, and no state that threads share."""

import numpy as np

from ..compiled import compiled_step
from ..integers import signed


@compiled_step
def random_below(stop: int, state: np.ndarray) -> int:
    """A whole number from 0 to `stop` - 1. `state` holds one uint64, and the constants mix it."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    upper_31_bits = signed(bits >> np.uint64(33))
    return (upper_31_bits * stop) >> 31
