"""Casts for compiled code.

An `unsigned` index needs no test for counting from the end, which lets loops use vectors. A counter
that starts as `signed(0)` is no literal, for which Numba would compile each callee a second time.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)
