# A proposed topic for every token of a batch.
#
# A row of topics is read as lines of LANES. A draw chooses a lane, and then a line within it.

cdef enum:
    SHORT_ROW = 4  # lines

# One vector's worth of topics, for the tokens from `first` on.
cdef struct Pass:
    const Chain* chain
    const Batch* batch
    const Draws* draws
    Py_ssize_t first, line, part
    floats scale
    bint crowded, pulled


cdef inline void weigh_one(Pass at, floats* sums, Py_ssize_t i) noexcept nogil:
    cdef Py_ssize_t token = at.first + i, k = at.line * LANES + at.part * WIDTH
    if at.part == 0:  # the same line, for the next batch
        prefetch(at.chain.word_counts + k + at.batch[1].word[token])
    sums[i] = sums[i] + weights_at(
        at.chain, at.batch, token, k,
        at.draws.alpha[token] if at.crowded else at.chain.alpha,
        at.draws.beta[token] if at.crowded else at.chain.beta,
        at.scale, at.crowded, at.pulled,
    )
    store(at.chain.running + (at.line * LANES + token) * LANES + at.part * WIDTH, sums[i])


cdef inline void weigh_four(Pass at, floats* sums, Py_ssize_t i) noexcept nogil:
    # Compilers decline to unroll a loop this long, and then keep the sums in memory.
    if i < WIDTH:
        weigh_one(at, sums, i)
        weigh_one(at, sums, i + 1)
        weigh_one(at, sums, i + 2)
        weigh_one(at, sums, i + 3)


cdef inline void choose_lanes(
    const Chain* chain, const Batch* batch, Draws* draws, Py_ssize_t first,
    bint crowded, bint pulled,
) noexcept nogil:
    """Weigh every topic for WIDTH tokens, and choose each one's lane."""
    cdef floats sums[WIDTH]
    cdef floats tree[2 * LANES]  # tree[n + i]: the weight of the topics that are i modulo n
    cdef Pass at
    cdef Py_ssize_t part, line, i
    for part in range(PARTS):
        for i in range(WIDTH):
            sums[i] = splat(0)
        for line in range(chain.n_lines):
            at = Pass(
                chain, batch, draws, first, line, part,
                load(chain.scale + line * LANES + part * WIDTH), crowded, pulled,
            )
            weigh_four(at, sums, 0)
            weigh_four(at, sums, 4)
            weigh_four(at, sums, 8)
            weigh_four(at, sums, 12)
        # From here on a vector holds one number of each token.
        transpose(sums)
        for i in range(WIDTH):
            tree[LANES + part * WIDTH + i] = sums[i]
    fold(tree, 8)
    fold(tree, 4)
    fold(tree, 2)
    fold(tree, 1)
    descend(tree, draws.remainder + first, draws.topic + first)


cdef inline void fold(floats* tree, int n) noexcept nogil:
    cdef int i
    for i in range(n):
        tree[n + i] = tree[2 * n + i] + tree[3 * n + i]


cdef inline floats one_of_four(const floats* nodes, ints one, ints two) noexcept nogil:
    return pick(two, pick(one, nodes[3], nodes[2]), pick(one, nodes[1], nodes[0]))


cdef inline ints go_past(floats weight, floats* target) noexcept nogil:
    cdef ints is_past = at_most(weight, target[0])
    target[0] = target[0] - <floats>(<ints>weight & is_past)
    return is_past


cdef inline void descend(const floats* tree, float* uniform, uint32_t* lanes) noexcept nogil:
    """Find each lane's number bit by bit. `uniform` becomes the weight left over within it."""
    cdef floats target = load(uniform) * tree[1]
    cdef ints one = go_past(tree[2], &target)
    cdef ints two = go_past(pick(one, tree[5], tree[4]), &target)
    cdef ints four = go_past(one_of_four(tree + 8, one, two), &target)
    cdef ints eight = go_past(
        pick(four, one_of_four(tree + 20, one, two), one_of_four(tree + 16, one, two)), &target
    )
    store(uniform, target)
    (<ints*>lanes)[0] = (one & 1) | (two & 2) | (four & 4) | (eight & 8)


cdef inline Py_ssize_t steps_past(
    const aliasing_uint32* running, uint32_t remainder, Py_ssize_t step, int n_probes
) noexcept nogil:
    """One level of a four-way search: the lines that the remainder carries past."""
    cdef Py_ssize_t probe, n_past = 0
    for probe in range(n_probes):
        n_past += running[((probe + 1) * step - 1) * LANES * LANES] < remainder
    return n_past * step


cdef inline void choose_lines(const Chain* chain, Draws* draws) noexcept nogil:
    cdef const aliasing_uint32* running
    cdef uint32_t remainder
    cdef Py_ssize_t token, line, step
    for token in range(LANES):
        running = bits_of(chain.running) + token * LANES + draws.topic[token]
        remainder = bits_of(draws.remainder)[token]
        line = 0
        if chain.n_lines > SHORT_ROW:
            step = chain.search_lines // 4
            while step > 4:
                line += steps_past(running + line * LANES * LANES, remainder, step, 3)
                step >>= 2
            line += steps_past(running + line * LANES * LANES, remainder, 4, 3)
        line += steps_past(
            running + line * LANES * LANES, remainder, 1, 1 if chain.n_lines == 2 else 3
        )
        # Rounding can overshoot into the padding.
        draws.topic[token] = min(line * LANES + draws.topic[token], chain.n_topics - 1)
