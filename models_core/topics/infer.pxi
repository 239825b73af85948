# Topics of new texts, by expectation-maximisation with the topics' words held fixed.

cdef struct Text:
    const float* word_weights  # words x stride; all zero for a word that training never saw
    const int32_t* words
    const int32_t* counts
    Py_ssize_t size, n_words, stride


cdef inline void add_demand(
    const Text* text, Py_ssize_t start, const float* mixture, float* demand
) noexcept nogil:
    """For LANES words, add count * weight_k / sum_j (weight_j * mixture_j) to demand_k."""
    cdef const float* rows[LANES]
    cdef float shares[LANES]
    cdef floats sums[WIDTH]
    cdef floats total, factor
    cdef Py_ssize_t i, group, part, line, k, entry
    for i in range(LANES):
        entry = min(start + i, text.size - 1)
        within(text.words[entry], text.n_words)
        rows[i] = text.word_weights + text.words[entry] * text.stride
        shares[i] = text.counts[entry] if start + i < text.size else 0
    for group in range(PARTS):
        total = splat(1e-20)  # an unseen word adds 0, not 0 / 0
        for part in range(PARTS):
            for i in range(WIDTH):
                sums[i] = splat(0)
            for line in range(text.stride // LANES):
                k = line * LANES + part * WIDTH
                factor = load(mixture + k)
                for i in range(WIDTH):
                    sums[i] = sums[i] + factor * load(rows[group * WIDTH + i] + k)
            transpose(sums)
            for i in range(WIDTH):
                total = total + sums[i]
        store(shares + group * WIDTH, load(shares + group * WIDTH) / total)
    for part in range(text.stride // WIDTH):
        k = part * WIDTH
        total = splat(0)
        for i in range(LANES):
            total = total + splat(shares[i]) * load(rows[i] + k)
        store(demand + k, load(demand + k) + total)


cdef void expect_counts(const Text* text, const float* mixture, float* expected) noexcept nogil:
    """How many of the text's tokens each topic is expected to hold, given the mixture."""
    cdef Py_ssize_t i
    memset(expected, 0, text.stride * sizeof(float))
    for i in range((text.size + LANES - 1) // LANES):
        add_demand(text, i * LANES, mixture, expected)
    for i in range(text.stride):
        expected[i] *= mixture[i]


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
    """Refine `expected` (groups x texts x stride). The texts of a group share one mixture."""
    cdef Py_ssize_t stride = word_weights.shape[1], group, member, row, k
    cdef Text text = Text(&word_weights[0, 0], NULL, NULL, 0, word_weights.shape[0], stride)
    cdef float* mixture = <float*>malloc(stride * sizeof(float))
    if not mixture:
        raise MemoryError
    with nogil:
        for group in range(groups.shape[0]):
            for _ in range(n_steps):
                for k in range(stride):
                    mixture[k] = alpha
                for member in range(groups.shape[1]):
                    for k in range(stride):
                        mixture[k] += expected[group, member, k]
                for member in range(groups.shape[1]):
                    row = groups[group, member]
                    text.size = starts[row + 1] - starts[row]
                    if text.size:
                        text.words = &words[starts[row]]
                        text.counts = &counts[starts[row]]
                        expect_counts(&text, mixture, &expected[group, member, 0])
    free(mixture)
