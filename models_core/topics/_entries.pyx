"""The check of a sparse matrix's entries, in one pass, before any kernel follows its indices."""

from libc.stdint cimport INT32_MAX, int32_t, int64_t

ctypedef fused index:
    int32_t
    int64_t

ctypedef fused number:
    int32_t
    int64_t
    float
    double


def copy_checked(
    const int64_t[::1] starts,
    const index[::1] columns,
    const number[::1] values,
    Py_ssize_t n_words,
    int32_t[:, ::1] entries,
):
    """Copy the columns and values into the two rows of `entries`, or raise ValueError."""
    cdef Py_ssize_t i
    cdef double value
    for i in range(starts.shape[0]):
        if not (starts[i - 1] if i else 0) <= starts[i] <= min(columns.shape[0], values.shape[0]):
            raise ValueError("X is a damaged sparse matrix: its row pointers are out of order.")
    with nogil:
        for i in range(entries.shape[1]):
            value = values[i]
            if not 0 <= columns[i] < n_words:
                raise ValueError(f"Word number {columns[i]} is outside the {n_words} known words.")
            if not 0 <= value <= INT32_MAX or value != <int32_t>value:
                raise ValueError(describe_fault(value))
            entries[0, i] = <int32_t>columns[i]
            entries[1, i] = <int32_t>value


cdef str describe_fault(double value):
    if value != value:
        return "X contains NaN; it must hold word counts."
    if value < 0:
        return f"Negative values in data: X holds {value:g}, and a word count cannot be negative."
    if value > INT32_MAX:
        return f"X holds the count {value:g}, which is too large: the limit is {INT32_MAX:,}."
    return f"X holds {value}, but word counts are whole numbers (not tf-idf or other weights)."
