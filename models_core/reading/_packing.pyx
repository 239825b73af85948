"""Traces and sums as zigzag varints. `traces.py` says what the sections hold.

A packed trace is its format number, the row counts of its five sections, the interactions, the
three regions, and then the sections' rows. Positions are stored as differences, which are small.
"""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free, malloc

import numpy as np

cdef enum:
    FORMAT = 1
    SECTIONS = 5
    MAX_VARINT_BYTES = 10
    # A stop's time, its two flags and this bit share one number.
    HEIGHT_CHANGED = 4


cdef class Writer:
    cdef uint8_t *start
    cdef uint8_t *at

    def __cinit__(self, Py_ssize_t numbers):
        self.start = self.at = <uint8_t *> malloc(numbers * MAX_VARINT_BYTES + 1)
        if not self.start:
            raise MemoryError

    def __dealloc__(self):
        free(self.start)

    cdef void put(self, int64_t number) noexcept:
        self.put_unsigned((<uint64_t> number << 1) ^ <uint64_t> (number >> 63))

    cdef void put_unsigned(self, uint64_t number) noexcept:
        while number >= 128:
            self.at[0] = number & 127 | 128
            self.at += 1
            number >>= 7
        self.at[0] = number
        self.at += 1

    cdef bytes finish(self):
        return PyBytes_FromStringAndSize(<char *> self.start, self.at - self.start)


cdef struct Reader:
    const uint8_t *at
    const uint8_t *end


cdef inline Reader reader_of(bytes packed):
    cdef const uint8_t *start = packed
    return Reader(start, start + len(packed))


cdef inline uint64_t take_unsigned(Reader *reader) except? 0xFFFFFFFFFFFFFFFF:
    cdef uint64_t number = 0
    cdef int shift = 0
    cdef uint8_t byte
    while reader.at < reader.end and shift < 64:
        byte = reader.at[0]
        reader.at += 1
        number |= <uint64_t> (byte & 127) << shift
        if byte < 128:
            return number
        shift += 7
    raise ValueError("The packed data is cut short.")


cdef inline int64_t take(Reader *reader) except? -1:
    cdef uint64_t number = take_unsigned(reader)
    return <int64_t> (number >> 1) ^ -<int64_t> (number & 1)


def pack_trace(
    list stops not None,
    list gaps not None,
    list paragraphs not None,
    list hidden not None,
    list media not None,
    list regions not None,
    int32_t interactions,
):
    cdef Writer out = Writer(
        len(stops) + len(gaps) + len(paragraphs) + len(hidden) + len(media) + len(regions) + 7
    )
    cdef Py_ssize_t i, width
    cdef int64_t top, height, ms, flags, before = 0, height_before = 0
    cdef list section

    if len(regions) != 6:
        raise ValueError("A region is a top and a height.")
    out.put_unsigned(FORMAT)
    for section, width in ((stops, 4), (gaps, 2), (paragraphs, 2), (hidden, 4), (media, 3)):
        if len(section) % width:
            raise ValueError(f"A section's rows need {width} numbers each.")
        out.put_unsigned(len(section) // width)
    out.put(interactions)
    for i in range(6):
        out.put(<int32_t> regions[i])

    for i in range(0, len(stops), 4):
        top, height = <int32_t> stops[i], <int32_t> stops[i + 1]
        ms, flags = <int32_t> stops[i + 2], <int32_t> stops[i + 3]
        if ms < 0 or not 0 <= flags < HEIGHT_CHANGED:
            raise ValueError("A stop has a negative time or unknown flags.")
        out.put(top - before)
        out.put_unsigned(ms << 3 | (HEIGHT_CHANGED if height != height_before else 0) | flags)
        if height != height_before:
            out.put(height - height_before)
        before, height_before = top, height
    put_spans(out, gaps)
    put_spans(out, paragraphs)
    for section in (hidden, media):
        for i in range(len(section)):
            out.put(<int32_t> section[i])
    return out.finish()


cdef void put_spans(Writer out, list spans) except *:
    cdef int64_t start, length, end = 0
    cdef Py_ssize_t i
    for i in range(0, len(spans), 2):
        start, length = <int32_t> spans[i], <int32_t> spans[i + 1]
        out.put(start - end)
        out.put(length)
        end = start + length


def unpack_traces(list packed not None):
    """Returns the sections' offsets, the five sections, the regions and the interactions."""
    cdef Py_ssize_t views = len(packed), view, section, row, column
    cdef Reader reader
    cdef int64_t top, height, timing
    cdef uint64_t rows

    offsets_array = np.zeros((SECTIONS, views + 1), np.int64)
    cdef int64_t[:, ::1] offsets = offsets_array
    for view in range(views):
        reader = reader_of(packed[view])
        if take_unsigned(&reader) != FORMAT:
            raise ValueError("The trace is in an unknown format.")
        for section in range(SECTIONS):
            rows = take_unsigned(&reader)
            if rows > <uint64_t> (reader.end - reader.at):
                raise ValueError("The packed data is cut short.")
            offsets[section, view + 1] = offsets[section, view] + rows

    sections = [
        np.empty((count, width), np.int32)
        for count, width in zip(offsets_array[:, views], (4, 2, 2, 4, 3))
    ]
    regions_array = np.empty((views, 3, 2), np.int32)
    interactions_array = np.empty(views, np.int32)
    cdef int32_t[:, ::1] stops = sections[0], gaps = sections[1], paragraphs = sections[2]
    cdef int32_t[:, ::1] hidden = sections[3], media = sections[4]
    cdef int32_t[:, :, ::1] regions = regions_array
    cdef int32_t[::1] interactions = interactions_array

    for view in range(views):
        reader = reader_of(packed[view])
        for section in range(SECTIONS + 1):
            take_unsigned(&reader)
        interactions[view] = take(&reader)
        for row in range(3):
            for column in range(2):
                regions[view, row, column] = take(&reader)
        top = height = 0
        for row in range(offsets[0, view], offsets[0, view + 1]):
            top += take(&reader)
            timing = take_unsigned(&reader)
            if timing & HEIGHT_CHANGED:
                height += take(&reader)
            stops[row, 0], stops[row, 1] = top, height
            stops[row, 2], stops[row, 3] = timing >> 3, timing & 3
        take_spans(&reader, gaps, offsets[1, view], offsets[1, view + 1])
        take_spans(&reader, paragraphs, offsets[2, view], offsets[2, view + 1])
        for row in range(offsets[3, view], offsets[3, view + 1]):
            for column in range(4):
                hidden[row, column] = take(&reader)
        for row in range(offsets[4, view], offsets[4, view + 1]):
            for column in range(3):
                media[row, column] = take(&reader)
    return offsets_array, sections, regions_array, interactions_array


cdef inline void take_spans(
    Reader *reader, int32_t[:, ::1] spans, Py_ssize_t first, Py_ssize_t last
) except *:
    cdef int64_t end = 0
    cdef Py_ssize_t row
    for row in range(first, last):
        spans[row, 0] = end + take(reader)
        spans[row, 1] = take(reader)
        end = <int64_t> spans[row, 0] + spans[row, 1]


def pack_sparse(const int64_t[::1] vector not None):
    """The vector's length, then each entry that is not zero with its distance from the last."""
    cdef Writer out = Writer(2 * vector.shape[0] + 1)
    cdef Py_ssize_t i, before = 0
    out.put_unsigned(vector.shape[0])
    for i in range(vector.shape[0]):
        if vector[i]:
            out.put_unsigned(i - before)
            out.put(vector[i])
            before = i
    return out.finish()


def sum_sparse(list packed not None, Py_ssize_t length=0):
    """The sum of packed vectors: as long as the longest or, if given, cut or padded to `length`."""
    cdef Reader reader
    cdef uint64_t index
    cdef int64_t value
    cdef bytes vector
    if not length:
        for vector in packed:
            reader = reader_of(vector)
            length = max(length, <Py_ssize_t> take_unsigned(&reader))
    total_array = np.zeros(length, np.int64)
    cdef int64_t[::1] total = total_array
    for vector in packed:
        reader = reader_of(vector)
        take_unsigned(&reader)
        index = 0
        while reader.at < reader.end:
            index += take_unsigned(&reader)
            value = take(&reader)
            if index >= <uint64_t> length:
                break
            total[index] += value
    return total_array
