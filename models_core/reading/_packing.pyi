import numpy as np
from numpy.typing import NDArray

def pack_trace(
    stops: list[int],
    gaps: list[int],
    paragraphs: list[int],
    hidden: list[int],
    media: list[int],
    regions: list[int],
    interactions: int,
) -> bytes: ...
def unpack_traces(
    packed: list[bytes],
) -> tuple[NDArray[np.int64], list[NDArray[np.int32]], NDArray[np.int32], NDArray[np.int32]]: ...
def pack_sparse(vector: NDArray[np.int64]) -> bytes: ...
def sum_sparse(packed: list[bytes], length: int = 0) -> NDArray[np.int64]: ...
