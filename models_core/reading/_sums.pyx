"""The loops that filter a table of views and add it up. `rows` lists the views still chosen."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

ctypedef fused Code:
    uint8_t
    uint16_t
    uint32_t

cdef enum:
    COUNTS = 10
    IS_RATED = 2
    AMOUNTS = 4
    PER_CELL = 4
    REGIONS = 3
    MEASURES = 9

    HOUR_MS = 3600 * 1000


def keep(int32_t[::1] rows, const Code[::1] codes, const uint8_t[::1] is_allowed):
    """Move the rows whose code is allowed to the front, and count them."""
    cdef Py_ssize_t place, kept = 0
    cdef int32_t row
    with nogil:
        for place in range(rows.shape[0]):
            row = rows[place]
            rows[kept] = row
            kept += is_allowed[codes[row]]
    return kept


def keep_early(
    int32_t[::1] rows,
    int32_t[::1] hours,
    const int64_t[::1] started_ms,
    const Code[::1] codes,
    const int64_t[::1] starts_ms,
    int most_hours,
):
    """The same for the rows begun soon after their code's start. `hours` gets how soon."""
    cdef Py_ssize_t place, kept = 0
    cdef int32_t row
    with nogil:
        for place in range(rows.shape[0]):
            row = rows[place]
            rows[kept] = row
            hours[kept] = max(started_ms[row] - starts_ms[codes[row]], 0) // HOUR_MS
            kept += hours[kept] < most_hours
    return kept


def add_steps(
    int32_t[::1] groups, const int32_t[::1] rows, const Code[::1] codes, const int32_t[::1] steps
):
    """Advance each row's group number by its code's step."""
    cdef Py_ssize_t place
    with nogil:
        for place in range(rows.shape[0]):
            groups[place] += steps[codes[rows[place]]]


def add_counts(
    double[:, ::1] sums,
    const int32_t[::1] groups,
    const int32_t[::1] rows,
    const uint8_t[::1] outcomes,
    const double[:, ::1] by_outcome,
):
    """Add to its group what each view's outcome counts for."""
    cdef Py_ssize_t place, k
    cdef double added[COUNTS]
    cdef double *total
    with nogil:
        for place in range(rows.shape[0]):
            for k in range(COUNTS):
                added[k] = by_outcome[outcomes[rows[place]], k]
            total = &sums[groups[place], 0]
            for k in range(COUNTS):
                total[k] += added[k]


def add_views(
    double[:, ::1] sums,
    const int32_t[::1] groups,
    const int32_t[::1] rows,
    const uint8_t[::1] outcomes,
    const double[:, ::1] by_outcome,
    const int32_t[:, ::1] amounts,
    const uint16_t[::1] cells,
    const double[:, ::1] by_cell,
):
    """Add to its group each view's counts and, if it is rated, its amounts and its cell's."""
    cdef Py_ssize_t place, row, k
    cdef double added[COUNTS + AMOUNTS + PER_CELL]
    cdef const double *counts
    cdef double *total
    with nogil:
        for place in range(rows.shape[0]):
            row = rows[place]
            counts = &by_outcome[outcomes[row], 0]
            for k in range(COUNTS):
                added[k] = counts[k]
            for k in range(AMOUNTS):
                added[COUNTS + k] = counts[IS_RATED] * amounts[row, k]
            for k in range(PER_CELL):
                added[COUNTS + AMOUNTS + k] = counts[IS_RATED] * by_cell[cells[row], k]
            total = &sums[groups[place], 0]
            for k in range(COUNTS + AMOUNTS + PER_CELL):
                total[k] += added[k]


def add_moments(
    double[:, ::1] sums,
    const int32_t[::1] groups,
    const int32_t[::1] rows,
    const uint8_t[::1] outcomes,
    const double[:, ::1] by_outcome,
    const int32_t[:, ::1] amounts,
    const int32_t[:, ::1] regions,
    measures,
):
    """Add each view's counts and, if it is rated, its measures and their squares.

    A measure is a column of `amounts` and `regions` side by side, its scale, and whether it is
    divided by the regions' time.
    """
    cdef Py_ssize_t place, row, k
    cdef int columns[MEASURES]
    cdef double scales[MEASURES]
    cdef int is_share[MEASURES]
    cdef double values[AMOUNTS + REGIONS + 1]
    cdef double factors[2]
    cdef double measure, whole
    cdef const double *counts
    cdef double *total
    for k in range(MEASURES):
        columns[k], scales[k], is_share[k] = measures[k]
    with nogil:
        for place in range(rows.shape[0]):
            row = rows[place]
            counts = &by_outcome[outcomes[row], 0]
            for k in range(AMOUNTS):
                values[k] = amounts[row, k]
            for k in range(REGIONS + 1):
                values[AMOUNTS + k] = regions[row, k]
            whole = 0
            for k in range(REGIONS):
                whole += regions[row, k]
            factors[0] = counts[IS_RATED]
            factors[1] = counts[IS_RATED] / max(whole, 1.0)
            total = &sums[groups[place], 0]
            for k in range(COUNTS):
                total[k] += counts[k]
            for k in range(MEASURES):
                measure = values[columns[k]] * scales[k] * factors[is_share[k]]
                total[COUNTS + 2 * k] += measure
                total[COUNTS + 2 * k + 1] += measure * measure
