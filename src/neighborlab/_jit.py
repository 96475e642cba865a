"""The one way in which this package compiles a function."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first use, and cache the result where a folder is writable.

    Kernels are serial and release the GIL: unlike numba's own thread pool, they survive a fork and
    calls from several threads. There is no `fastmath`, which would reorder sums and break ties.

    The cache notices changes to a kernel's own file alone. So a kernel takes what other files define
    as arguments, and a test holds it to that.
    """
    compile_ = partial(njit, nogil=True, error_model="numpy", **options)
    try:
        return compile_(cache=True)(function)
    except RuntimeError:
        return compile_()(function)


# For bounds, which allow for rounding: a product and a sum may become one instruction.
rough_kernel = partial(kernel, fastmath={"contract"})

# For t-SNE's forces. They have no ties to keep, and their sums need reordering to use vector lanes.
lane_kernel = partial(
    kernel, fastmath={"reassoc", "contract", "arcp", "nsz", "nnan", "ninf", "afn"}
)
