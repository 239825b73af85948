"""The loop behind `forest.py`."""

from libc.math cimport isnan
from libc.stdint cimport int32_t

import numpy as np


cdef packed struct Node:
    double value
    int32_t feature
    int32_t left
    int32_t right
    int32_t missing


def add_leaves(const Node[::1] nodes, const int32_t[::1] roots, const float[:, ::1] table):
    cdef double[::1] sums = np.zeros(table.shape[0])
    cdef const Node* node
    cdef Py_ssize_t tree, row
    cdef float cell
    with nogil:
        for tree in range(roots.shape[0]):
            for row in range(table.shape[0]):
                node = &nodes[roots[tree]]
                while node.feature >= 0:
                    cell = table[row, node.feature]
                    if isnan(cell):
                        node = &nodes[node.missing]
                    else:
                        node = &nodes[node.left if cell <= node.value else node.right]
                sums[row] += node.value
    return np.asarray(sums)
