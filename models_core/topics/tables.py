"""Tables with a column per topic, laid out for the vector kernels."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

LINE_BYTES = 64


def aligned_rows(n_rows: int, n_topics: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeros, each row starting on a cache line and padded to the end of one."""
    per_line = LINE_BYTES // np.dtype(dtype).itemsize
    stride = -(-n_topics // per_line) * per_line
    memory = np.zeros(n_rows * stride + per_line, dtype)
    start = -memory.ctypes.data % LINE_BYTES // memory.itemsize
    return memory[start : start + n_rows * stride].reshape(n_rows, stride)
