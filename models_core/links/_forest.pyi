import numpy as np
from numpy.typing import NDArray

def add_leaves(
    nodes: NDArray[np.void], roots: NDArray[np.int32], table: NDArray[np.float32]
) -> NDArray[np.float64]: ...
