# Topics of new texts, by expectation-maximisation with the topics' words held fixed.

cdef struct Chunk:  # LANES distinct words of a text; spare ones have the count 0
    const float* weights[LANES]  # by topic; all zero for a word that training never saw
    float counts[LANES]
    float shares[LANES]  # count / sum_k (weight_k * mixture_k)


cdef inline floats line_products(
    const float* weights, const float* mixture, Py_ssize_t part, Py_ssize_t n_lines
) noexcept nogil:
    cdef Py_ssize_t line, k = part * WIDTH
    cdef floats total = load(weights + k) * load(mixture + k)
    for line in range(1, n_lines):
        total = total + load(weights + line * LANES + k) * load(mixture + line * LANES + k)
    return total


cdef inline floats products(
    const float* weights, const float* mixture, Py_ssize_t n_lines
) noexcept nogil:
    """Terms of the dot product. Halves are added first, in the order that `sum_each` goes on in."""
    cdef floats parts[4]
    cdef Py_ssize_t part
    for part in range(PARTS):
        parts[part] = line_products(weights, mixture, part, n_lines)
    if PARTS == 4:
        return (parts[0] + parts[2]) + (parts[1] + parts[3])
    return parts[0] + parts[1] if PARTS == 2 else parts[0]


cdef inline void share_out(Chunk* chunk, const float* mixture, Py_ssize_t n_lines) noexcept nogil:
    cdef floats terms[WIDTH]
    cdef Py_ssize_t part, i
    for part in range(PARTS):
        for i in range(WIDTH):
            terms[i] = products(chunk.weights[part * WIDTH + i], mixture, n_lines)
        store(
            chunk.shares + part * WIDTH,
            # An unseen word must add 0, not 0 / 0.
            load(chunk.counts + part * WIDTH) / (sum_each(terms) + splat(1e-20)),
        )


cdef inline floats demand_of_four(const Chunk* chunk, Py_ssize_t i, Py_ssize_t k) noexcept nogil:
    return (
        splat(chunk.shares[i]) * load(chunk.weights[i] + k)
        + splat(chunk.shares[i + 1]) * load(chunk.weights[i + 1] + k)
    ) + (
        splat(chunk.shares[i + 2]) * load(chunk.weights[i + 2] + k)
        + splat(chunk.shares[i + 3]) * load(chunk.weights[i + 3] + k)
    )


cdef inline void expect_counts(
    Chunk* chunks, Py_ssize_t n_chunks, const float* mixture, float* expected, Py_ssize_t n_lines
) noexcept nogil:
    """How many of the text's tokens each topic is expected to hold, given the mixture."""
    cdef Py_ssize_t i, part, k
    memset(expected, 0, n_lines * LANES * sizeof(float))
    # One chunk's shares are worked out while the chunk before it is added up.
    if n_chunks:
        share_out(chunks, mixture, n_lines)
    for i in range(n_chunks):
        if i + 1 < n_chunks:
            share_out(chunks + i + 1, mixture, n_lines)
        for part in range(n_lines * PARTS):
            k = part * WIDTH
            store(expected + k, load(expected + k) + (
                (demand_of_four(chunks + i, 0, k) + demand_of_four(chunks + i, 4, k))
                + (demand_of_four(chunks + i, 8, k) + demand_of_four(chunks + i, 12, k))
            ))
    for k in range(n_lines * LANES):
        expected[k] *= mixture[k]


cdef void refine(
    Chunk* chunks, const Py_ssize_t* edges, Py_ssize_t n_texts, float alpha, Py_ssize_t n_steps,
    float* mixture, float* expected, Py_ssize_t stride,
) noexcept nogil:
    cdef Py_ssize_t text, k, n_chunks
    for _ in range(n_steps):
        for k in range(stride):
            mixture[k] = alpha
        for text in range(n_texts):
            for k in range(stride):
                mixture[k] += expected[text * stride + k]
        for text in range(n_texts):
            k, n_chunks = edges[text], edges[text + 1] - edges[text]
            # Constant arguments give each case code of its own.
            if stride == 2 * LANES:
                expect_counts(chunks + k, n_chunks, mixture, expected + text * stride, 2)
            elif stride == 4 * LANES:
                expect_counts(chunks + k, n_chunks, mixture, expected + text * stride, 4)
            else:
                expect_counts(
                    chunks + k, n_chunks, mixture, expected + text * stride, stride // LANES
                )


def infer(
    const float[:, ::1] word_weights,
    const int64_t[::1] starts,
    const int32_t[::1] words,
    const int32_t[::1] counts,
    const int64_t[:, ::1] groups,
    float alpha,
    Py_ssize_t n_steps,
    float[:, :, ::1] expected,
):
    """Refine `expected` (groups x texts x stride). A group's one or two texts share a mixture."""
    cdef Py_ssize_t stride = word_weights.shape[1], n_texts = groups.shape[1]
    cdef Py_ssize_t edges[3]
    cdef Py_ssize_t group, text, row, i, entry, longest = 0
    cdef Chunk* chunk
    for group in range(groups.shape[0]):
        for text in range(n_texts):
            row = groups[group, text]
            longest = max(longest, starts[row + 1] - starts[row])
    cdef Py_ssize_t capacity = n_texts * (longest // LANES + 1)
    cdef Chunk* chunks
    if posix_memalign(<void**>&chunks, 64, capacity * sizeof(Chunk) + stride * sizeof(float)):
        raise MemoryError
    with nogil:
        edges[0] = 0
        for group in range(groups.shape[0]):
            for text in range(n_texts):
                within(text + 1, 3)
                row = groups[group, text]
                edges[text + 1] = edges[text] + (starts[row + 1] - starts[row] + LANES - 1) // LANES
                within(edges[text + 1], capacity + 1)
                for i in range((edges[text + 1] - edges[text]) * LANES):
                    entry = min(starts[row] + i, starts[row + 1] - 1)
                    chunk = chunks + edges[text] + i // LANES
                    chunk.weights[i % LANES] = &word_weights[words[entry], 0]
                    chunk.counts[i % LANES] = counts[entry] if entry == starts[row] + i else 0
            refine(
                chunks, edges, n_texts, alpha, n_steps,
                <float*>(chunks + capacity), &expected[group, 0, 0], stride,
            )
    free(chunks)
