# The one source of the three vector paths. setup.py compiles it with different flags for each.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memset
from posix.stdlib cimport posix_memalign
from posix.unistd cimport usleep

from models_core.topics.batch cimport LANES, Batch, within

from models_core.topics.tables import aligned_rows

include "vectors.pxi"
include "chain.pxi"
include "propose.pxi"
include "draw.pxi"
include "sweep.pxi"
include "infer.pxi"
