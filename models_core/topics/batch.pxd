"""The unit of work that the scheduler writes and the sampler reads."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t

cdef extern from *:
    """
    #include <stdlib.h>
    #define within(i, size) (CHECK_BOUNDS && (size_t)(i) >= (size_t)(size) ? abort() : (void)0)
    """
    # Cython checks memoryviews only. This does the same for pointers, under the same switch.
    void within(Py_ssize_t index, Py_ssize_t size) noexcept nogil

cdef enum:
    # Tokens in a batch, and topics in a cache line. It is the same on every processor, so that
    # all of them add the same numbers in the same order.
    LANES = 16

cdef struct Batch:
    uint32_t document[LANES]  # where the row starts in its count table
    uint32_t word[LANES]
    uint16_t topic[LANES]
    uint8_t document_mates[LANES]  # other tokens of the batch in the same document
    uint8_t word_mates[LANES]
    uint16_t size
    uint16_t crowded  # some token has a mate, or some lane is empty
