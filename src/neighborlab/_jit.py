"""The one way in which this package compiles a function."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and cache the result where a folder is writable.

    Kernels are serial and release the GIL: unlike numba's own thread pool, they survive a fork and
    calls from several threads. There is no `fastmath`, which would reorder sums and break ties.
    """
    compile_ = partial(njit, nogil=True, error_model="numpy")
    try:
        return compile_(cache=True)(function)
    except RuntimeError:
        return compile_()(function)
