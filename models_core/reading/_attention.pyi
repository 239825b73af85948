import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int32]
Longs = NDArray[np.int64]

def counted_time(
    stops: Rows, stop_offsets: Longs, gaps: Rows, gap_offsets: Longs, idle_ms: int
) -> Longs: ...
def movement(
    stops: Rows,
    offsets: Longs,
    counted: Longs,
    regions: Rows,
    paragraphs: Rows,
    paragraph_offsets: Longs,
    hidden: Rows,
    hidden_offsets: Longs,
) -> tuple[Longs, Longs, Longs, Longs]: ...
def paragraph_attention(
    stops: Rows,
    stop_offsets: Longs,
    counted: Longs,
    paragraphs: Rows,
    paragraph_offsets: Longs,
    hidden: Rows,
    hidden_offsets: Longs,
    read_ms: int,
) -> tuple[Longs, Longs, Longs, Longs]: ...
