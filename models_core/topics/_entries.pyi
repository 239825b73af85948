from typing import Any

import numpy as np
from numpy.typing import NDArray

def copy_checked(
    starts: NDArray[np.int64],
    columns: NDArray[Any],
    values: NDArray[Any],
    n_words: int,
    entries: NDArray[np.int32],
) -> None: ...
