# New topics for one batch of tokens.
#
# A token's topic k has the weight (n_dk + alpha) g_dk (n_kw + beta) / (n_k + V beta), counted
# without the token. Drawn one by one, each token would wait for the one before. So a whole batch
# is taken out of the counts and drawn at once, from weights that are too high if anything: the
# totals n_k lack the other tokens, and tokens that share a document or a word are counted as if
# they had every topic. Each draw is then kept with probability true weight / weight used, and
# otherwise made again from the true weights. That is rejection sampling, so the chain is exact.

cdef struct Chain:
    int32_t* document_counts
    int32_t* word_counts
    const float* pull  # g, laid out like document_counts; NULL for LDA
    int32_t* totals
    const float* is_topic  # 1, and 0 in the padding of a row
    float* scale  # 1 / (n_k + V beta) without the batch
    float* running  # [line][token][lane]: weights summed over the lines so far
    uint32_t* random  # four words of state for each lane
    Py_ssize_t n_documents, n_words, n_topics, stride
    float alpha, beta, beta_sum

cdef struct Draws:
    int32_t* document[LANES]
    int32_t* word[LANES]
    const float* pull[LANES]
    float alpha[LANES]
    float beta[LANES]
    float remainder[LANES]  # of the random weight, within the chosen lane
    float luck[LANES]  # decides whether the draw is kept
    int32_t topic[LANES]


cdef inline void fill_uniform(uint32_t* state, float* target) noexcept nogil:
    """A number in [0, 1) for each lane, by xoshiro128+."""
    cdef bits* s
    cdef bits shifted
    cdef int part
    for part in range(PARTS):
        s = <bits*>state + part
        store(target + part * WIDTH, to_floats(<ints>((s[0] + s[3 * PARTS]) >> 8)) * splat(2.0**-24))
        shifted = s[PARTS] << 9
        s[2 * PARTS] ^= s[0]
        s[3 * PARTS] ^= s[PARTS]
        s[PARTS] ^= s[2 * PARTS]
        s[0] ^= s[3 * PARTS]
        s[2 * PARTS] ^= shifted
        s[3 * PARTS] = (s[3 * PARTS] << 11) | (s[3 * PARTS] >> 21)


cdef inline void count(
    const Chain* chain, const Draws* draws, Py_ssize_t token, Py_ssize_t topic, int32_t change
) noexcept nogil:
    within(topic, chain.n_topics)
    draws.document[token][topic] += change
    draws.word[token][topic] += change
    chain.totals[topic] += change


cdef inline floats scale_at(const Chain* chain, Py_ssize_t k) noexcept nogil:
    return load(chain.is_topic + k) / (load_counts(chain.totals + k) + splat(chain.beta_sum))


cdef inline floats weights_at(
    const Draws* draws, Py_ssize_t token, Py_ssize_t k,
    float alpha, float beta, floats scale, bint pulled,
) noexcept nogil:
    cdef floats weights = load_counts(draws.document[token] + k) + splat(alpha)
    if pulled:
        weights = weights * load(draws.pull[token] + k)
    return weights * ((load_counts(draws.word[token] + k) + splat(beta)) * scale)


cdef inline void choose_lanes(
    const Chain* chain, Draws* draws, Py_ssize_t first, bint crowded, bint pulled
) noexcept nogil:
    """For WIDTH tokens, choose among the LANES classes of topics that are equal modulo LANES."""
    cdef floats sums[WIDTH]
    cdef floats below[LANES]
    cdef floats scale, target, passed, total = splat(0)
    cdef ints lane, is_past
    cdef Py_ssize_t part, line, k, i, token
    for part in range(PARTS):
        for i in range(WIDTH):
            sums[i] = splat(0)
        for line in range(chain.stride // LANES):
            k = line * LANES + part * WIDTH
            scale = load(chain.scale + k)
            for i in range(WIDTH):
                token = first + i
                sums[i] = sums[i] + weights_at(
                    draws, token, k,
                    draws.alpha[token] if crowded else chain.alpha,
                    draws.beta[token] if crowded else chain.beta,
                    scale, pulled,
                )
                store(chain.running + (line * LANES + token) * LANES + part * WIDTH, sums[i])
        # From here on a vector holds one number of each token.
        transpose(sums)
        for i in range(WIDTH):
            below[part * WIDTH + i] = total
            total = total + sums[i]

    target = load(draws.remainder + first) * total
    passed = splat(0)
    lane = <ints>passed
    for i in range(1, LANES):
        is_past = at_most(below[i], target)
        lane = lane - is_past
        passed = <floats>((<ints>below[i] & is_past) | (<ints>passed & ~is_past))
    store(draws.remainder + first, target - passed)
    (<ints*>(draws.topic + first))[0] = lane


cdef inline void choose_lines(const Chain* chain, Draws* draws) noexcept nogil:
    """Bisect each token's lane. Positive floats compare as their bits do, which is cheaper."""
    cdef const int32_t* running = <const int32_t*>chain.running
    cdef const int32_t* remainder = <const int32_t*>draws.remainder
    cdef Py_ssize_t place[LANES]
    cdef Py_ssize_t token, half, probe, left = chain.stride // LANES
    for token in range(LANES):
        place[token] = token * LANES + draws.topic[token]
    while left > 1:
        half = left // 2
        for token in range(LANES):
            probe = place[token] + (half - 1) * LANES * LANES
            within(probe, chain.stride * LANES)
            place[token] += -<Py_ssize_t>(running[probe] <= remainder[token]) & half * LANES * LANES
        left -= half
    for token in range(LANES):
        # Rounding can overshoot into the padding.
        draws.topic[token] = min(
            draws.topic[token] + (place[token] >> 8) * LANES, chain.n_topics - 1
        )


cdef Py_ssize_t draw_exactly(const Chain* chain, const Draws* draws, Py_ssize_t token) noexcept nogil:
    cdef float uniform[LANES]
    cdef float lane_sums[LANES]
    cdef floats weights, sums
    cdef float target = 0
    cdef Py_ssize_t part, line, k, lane
    for part in range(PARTS):
        sums = splat(0)
        for line in range(chain.stride // LANES):
            k = line * LANES + part * WIDTH
            weights = weights_at(
                draws, token, k, chain.alpha, chain.beta, scale_at(chain, k), chain.pull != NULL
            )
            sums = sums + weights
            store(chain.running + k, sums)
        store(lane_sums + part * WIDTH, sums)
    for lane in range(LANES):
        target += lane_sums[lane]
    fill_uniform(chain.random, uniform)
    target *= uniform[0]
    k = 0
    while k < LANES - 1 and lane_sums[k] <= target:
        target -= lane_sums[k]
        k += 1
    while k + LANES < chain.n_topics and chain.running[k] <= target:
        k += LANES
    return min(k, chain.n_topics - 1)


cdef void commit_in_turn(const Chain* chain, Batch* batch, const Draws* draws) noexcept nogil:
    """Put the batch back as it was, then move one token at a time, testing each draw."""
    cdef float needed[LANES]
    cdef Py_ssize_t token, k
    for token in range(batch.size):
        k = draws.topic[token]
        needed[token] = (
            (<float>draws.document[token][k] + (chain.alpha + batch.document_mates[token]))
            * (<float>draws.word[token][k] + (chain.beta + batch.word_mates[token]))
            * chain.scale[k] * draws.luck[token]
        )
    for token in range(batch.size):
        count(chain, draws, token, batch.topic[token], 1)
    for token in range(batch.size):
        count(chain, draws, token, batch.topic[token], -1)
        k = draws.topic[token]
        if needed[token] * (<float>chain.totals[k] + chain.beta_sum) > (
            (<float>draws.document[token][k] + chain.alpha)
            * (<float>draws.word[token][k] + chain.beta)
        ):
            k = draw_exactly(chain, draws, token)
        count(chain, draws, token, k, 1)
        batch.topic[token] = k


cdef inline void resample(
    const Chain* chain, Batch* batch, bint crowded, bint pulled
) noexcept nogil:
    cdef Draws draws
    cdef Py_ssize_t token, part, size = batch.size if crowded else LANES
    cdef bint in_doubt = crowded
    for token in range(LANES):
        within(batch.document[token], chain.n_documents)
        within(batch.word[token], chain.n_words)
        draws.document[token] = chain.document_counts + batch.document[token] * chain.stride
        draws.word[token] = chain.word_counts + batch.word[token] * chain.stride
        if pulled:
            draws.pull[token] = chain.pull + batch.document[token] * chain.stride
        if crowded:
            draws.alpha[token] = chain.alpha + batch.document_mates[token]
            draws.beta[token] = chain.beta + batch.word_mates[token]
        if token < size:
            count(chain, &draws, token, batch.topic[token], -1)
    fill_uniform(chain.random, draws.remainder)
    fill_uniform(chain.random, draws.luck)
    for part in range(chain.stride // WIDTH):
        store(chain.scale + part * WIDTH, scale_at(chain, part * WIDTH))

    for part in range(PARTS):
        choose_lanes(chain, &draws, part * WIDTH, crowded, pulled)
    choose_lines(chain, &draws)

    # Without mates only a total can be off, by LANES at most: nearly always too little to matter.
    for token in range(LANES):
        in_doubt |= draws.luck[token] + <float>LANES * chain.scale[draws.topic[token]] > 1
    if in_doubt:
        commit_in_turn(chain, batch, &draws)
        return
    for token in range(LANES):
        count(chain, &draws, token, draws.topic[token], 1)
        batch.topic[token] = draws.topic[token]
