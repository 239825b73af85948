"""The loops over stops behind `measures.py`. Arguments are the arrays of a `Traces`."""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport llabs, qsort

import numpy as np

cdef enum:
    TOP = 0
    HEIGHT = 1
    MS = 2
    FLAGS = 3

    BODY = 1

    PASSING = 1
    CONTINUES = 2

    SHORTEST_STOP_MS = 100
    INTERVAL_MS = 1000
    VISIT_MS = 2000
    SMALLEST_MOVE_PX = 10


cdef inline int64_t overlap(int64_t a, int64_t a_end, int64_t b, int64_t b_end) noexcept nogil:
    return max(0, min(a_end, b_end) - max(a, b))


def counted_time(
    const int32_t[:, ::1] stops,
    const int64_t[::1] stop_offsets,
    const int32_t[:, ::1] gaps,
    const int64_t[::1] gap_offsets,
    int64_t idle_ms,
):
    """Each stop's time, less what lies more than `idle_ms` into a gap between inputs."""
    counted_array = np.empty(stops.shape[0], np.int64)
    cdef int64_t[::1] counted = counted_array
    cdef Py_ssize_t view, stop, gap, first_gap
    cdef int64_t start, end, gap_end
    with nogil:
        for view in range(stop_offsets.shape[0] - 1):
            end = 0
            first_gap = gap_offsets[view]
            for stop in range(stop_offsets[view], stop_offsets[view + 1]):
                start, end = end, end + stops[stop, MS]
                counted[stop] = end - start
                for gap in range(first_gap, gap_offsets[view + 1]):
                    if gaps[gap, 0] >= end:
                        break
                    gap_end = <int64_t> gaps[gap, 0] + gaps[gap, 1]
                    counted[stop] -= overlap(start, end, gaps[gap, 0] + idle_ms, gap_end)
                    if gap_end <= end:
                        first_gap = gap + 1
                counted[stop] = max(counted[stop], 0)
    return counted_array


def movement(
    const int32_t[:, ::1] stops,
    const int64_t[::1] offsets,
    const int64_t[::1] counted,
    const int32_t[:, :, ::1] regions,
    const int32_t[:, ::1] paragraphs,
    const int64_t[::1] paragraph_offsets,
    const int32_t[:, ::1] hidden,
    const int64_t[::1] hidden_offsets,
):
    """Per view: time in each region, pixels of the body reached, reversals and intervals."""
    cdef Py_ssize_t views = regions.shape[0], view, stop, region
    result = (np.zeros((views, 3), np.int64), *np.zeros((3, views), np.int64))
    cdef int64_t[:, ::1] region_ms = result[0]
    cdef int64_t[::1] furthest = result[1], reversals = result[2], intervals = result[3]
    cdef int64_t top, bottom, start, end, held, retreat, move, clock, shown
    cdef int direction
    with nogil:
        for view in range(views):
            held = retreat = direction = clock = 0
            for stop in range(offsets[view], offsets[view + 1]):
                top = stops[stop, TOP]
                bottom = top + stops[stop, HEIGHT]
                if not stops[stop, FLAGS] & CONTINUES:
                    held = 0
                if not stops[stop, FLAGS] & PASSING:
                    intervals[view] += held < INTERVAL_MS <= held + stops[stop, MS]
                    held += stops[stop, MS]

                for region in range(3):
                    start = regions[view, region, TOP]
                    end = start + regions[view, region, HEIGHT]
                    if overlap(top, bottom, start, end):
                        region_ms[view, region] += counted[stop]
                        if region == BODY and held >= SHORTEST_STOP_MS:
                            shown = before_folded_text(
                                min(bottom, end),
                                paragraphs,
                                paragraph_offsets[view],
                                paragraph_offsets[view + 1],
                                hidden,
                                hidden_offsets[view],
                                hidden_offsets[view + 1],
                                clock + stops[stop, MS] // 2,
                            )
                            furthest[view] = max(furthest[view], shown - start)
                clock += stops[stop, MS]

                if stop == offsets[view] or stops[stop, FLAGS] & CONTINUES:
                    continue
                move = scrolled(
                    top - stops[stop - 1, TOP],
                    bottom - stops[stop - 1, TOP] - stops[stop - 1, HEIGHT],
                )
                # `retreat` is the way back from the turning point, so a slow scroll adds up.
                retreat += move
                if retreat * direction > 0:
                    retreat = 0
                elif llabs(retreat) >= SMALLEST_MOVE_PX:
                    reversals[view] += direction != 0
                    direction = 1 if retreat > 0 else -1
                    retreat = 0
    return result


cdef inline int64_t before_folded_text(
    int64_t bottom,
    const int32_t[:, ::1] paragraphs,
    Py_ssize_t first,
    Py_ssize_t last,
    const int32_t[:, ::1] hidden,
    Py_ssize_t first_hidden,
    Py_ssize_t last_hidden,
    int64_t moment,
) noexcept nogil:
    """`bottom`, drawn up over the paragraphs just above it that were not shown at that moment."""
    cdef Py_ssize_t paragraph
    if first_hidden == last_hidden:
        return bottom
    for paragraph in range(last - 1, first - 1, -1):
        if paragraphs[paragraph, TOP] < bottom:
            if not is_hidden(hidden, first_hidden, last_hidden, paragraph - first, moment):
                break
            bottom = paragraphs[paragraph, TOP]
    return bottom


cdef inline int64_t scrolled(int64_t top_move, int64_t bottom_move) noexcept nogil:
    # A sticky header or a phone's toolbar moves one edge alone; only a scroll moves both.
    if top_move > 0 and bottom_move > 0:
        return min(top_move, bottom_move)
    if top_move < 0 and bottom_move < 0:
        return max(top_move, bottom_move)
    return 0


def paragraph_attention(
    const int32_t[:, ::1] stops,
    const int64_t[::1] stop_offsets,
    const int64_t[::1] counted,
    const int32_t[:, ::1] paragraphs,
    const int64_t[::1] paragraph_offsets,
    const int32_t[:, ::1] hidden,
    const int64_t[::1] hidden_offsets,
    int64_t read_ms,
):
    """Per paragraph: mean viewport time, whether it was on screen, pixels read, and visits.

    With `time[y]` the viewport time of each of its pixel rows, the first is `time.mean()` and the
    third `(time > read_ms).sum()`.
    """
    result = tuple(np.zeros((4, paragraphs.shape[0]), np.int64))
    cdef int64_t[::1] ms = result[0], reached = result[1], read_px = result[2], visits = result[3]
    cdef Py_ssize_t most_stops = np.diff(stop_offsets).max(initial=0)
    # Where viewport time rises or falls within one paragraph: y, and by how much.
    cdef int64_t[:, ::1] edges = np.empty((2 * most_stops + 1, 2), np.int64)
    cdef Py_ssize_t view, paragraph, stop, edge_count
    cdef int64_t top, bottom, start, end, clock, area, everywhere, anywhere, visit
    with nogil:
        for view in range(stop_offsets.shape[0] - 1):
            for paragraph in range(paragraph_offsets[view], paragraph_offsets[view + 1]):
                top = paragraphs[paragraph, TOP]
                bottom = top + paragraphs[paragraph, HEIGHT]
                if bottom <= top:
                    continue
                clock = area = everywhere = anywhere = visit = edge_count = 0
                for stop in range(stop_offsets[view], stop_offsets[view + 1]):
                    clock += stops[stop, MS]
                    start = max(top, stops[stop, TOP])
                    end = min(bottom, <int64_t> stops[stop, TOP] + stops[stop, HEIGHT])
                    if end <= start or not stops[stop, MS] or is_hidden(
                        hidden,
                        hidden_offsets[view],
                        hidden_offsets[view + 1],
                        paragraph - paragraph_offsets[view],
                        clock - (stops[stop, MS] + 1) // 2,
                    ):
                        visit = 0
                        continue
                    reached[paragraph] = 1
                    visits[paragraph] += visit < VISIT_MS <= visit + counted[stop]
                    visit += counted[stop]
                    area += counted[stop] * (end - start)
                    anywhere += counted[stop]
                    if end - start == bottom - top:
                        everywhere += counted[stop]
                    else:
                        edges[edge_count, 0], edges[edge_count, 1] = start, counted[stop]
                        edges[edge_count + 1, 0], edges[edge_count + 1, 1] = end, -counted[stop]
                        edge_count += 2
                ms[paragraph] = (area + (bottom - top) // 2) // (bottom - top)
                if everywhere > read_ms:
                    read_px[paragraph] = bottom - top
                elif anywhere > read_ms:
                    read_px[paragraph] = pixels_over(&edges[0, 0], edge_count, read_ms - everywhere)
    return result


cdef inline bint is_hidden(
    const int32_t[:, ::1] hidden, Py_ssize_t first, Py_ssize_t last, int64_t index, int64_t moment
) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(first, last):
        if 0 <= index - hidden[row, 0] < hidden[row, 1]:
            if hidden[row, 2] <= moment < hidden[row, 3]:
                return True
    return False


cdef int64_t pixels_over(int64_t *edges, Py_ssize_t count, int64_t limit) noexcept nogil:
    cdef int64_t time = 0, pixels = 0
    cdef Py_ssize_t edge
    qsort(edges, count, 2 * sizeof(int64_t), by_position)
    for edge in range(count - 1):
        time += edges[2 * edge + 1]
        if time > limit:
            pixels += edges[2 * edge + 2] - edges[2 * edge]
    return pixels


cdef int by_position(const void *a, const void *b) noexcept nogil:
    cdef int64_t first = (<const int64_t *> a)[0], second = (<const int64_t *> b)[0]
    return (first > second) - (first < second)
