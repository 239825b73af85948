# New topics for one batch of tokens.
#
# A token's topic k has the weight (n_dk + alpha) g_dk (n_kw + beta) / (n_k + V beta), counted
# without the token. Drawn one by one, each token would wait for the one before. So a whole batch
# is taken out of the counts and drawn at once, from weights that are too high if anything: the
# totals n_k lack the other tokens, and tokens that share a document or a word are counted as if
# they had every topic. Each draw is then kept with probability true weight / weight used, and
# otherwise made again from the true weights. That is rejection sampling, so the chain is exact.


cdef Py_ssize_t draw_exactly(
    const Chain* chain, const Batch* batch, Py_ssize_t token
) noexcept nogil:
    cdef float uniform[LANES]
    cdef float lane_sums[LANES]
    cdef floats sums
    cdef float target = 0
    cdef Py_ssize_t part, line, k, lane
    for part in range(PARTS):
        sums = splat(0)
        for line in range(chain.n_lines):
            k = line * LANES + part * WIDTH
            sums = sums + weights_at(
                chain, batch, token, k, chain.alpha, chain.beta, scale_at(chain, k),
                False, chain.pull != NULL,
            )
            store(chain.running + k, sums)
        store(lane_sums + part * WIDTH, sums)
    for lane in range(LANES):
        target += lane_sums[lane]
    fill_uniform(chain.random, uniform, target)
    target = uniform[0]
    k = 0
    while k < LANES - 1 and lane_sums[k] <= target:
        target -= lane_sums[k]
        k += 1
    while k + LANES < chain.n_topics and chain.running[k] <= target:
        k += LANES
    return min(k, chain.n_topics - 1)


cdef inline float count_weight(
    const Chain* chain, const Batch* batch, Py_ssize_t token, Py_ssize_t k, float alpha, float beta
) noexcept nogil:
    return (
        (<float>chain.document_counts[batch.document[token] + k] + alpha)
        * (<float>chain.word_counts[batch.word[token] + k] + beta)
    )


cdef void commit_in_turn(Chain chain, Batch* batch, const Draws* draws) noexcept nogil:
    """Put the batch back as it was, then move one token at a time, testing each draw."""
    cdef float needed[LANES]
    cdef bint pulled = chain.pull != NULL
    cdef Py_ssize_t token, k
    for token in range(batch.size):
        k = draws.topic[token]
        needed[token] = (1 - LANES * draws.leeway[token]) * chain.scale[k] * count_weight(
            &chain, batch, token, k,
            chain.alpha + batch.document_mates[token], chain.beta + batch.word_mates[token],
        )
    for token in range(batch.size):
        count(&chain, batch, token, batch.topic[token], 1, pulled)
    for token in range(batch.size):
        count(&chain, batch, token, batch.topic[token], -1, pulled)
        k = draws.topic[token]
        if needed[token] * (<float>chain.totals[k] + chain.beta_sum) > count_weight(
            &chain, batch, token, k, chain.alpha, chain.beta
        ):
            k = draw_exactly(&chain, batch, token)
        count(&chain, batch, token, k, 1, pulled)
        batch.topic[token] = k


cdef inline bint is_in_doubt(
    const Chain* chain, const Batch* batch, const Draws* draws, bint crowded
) noexcept nogil:
    """Whether some draw could fail its test. The weights are seldom off by enough for that."""
    cdef Py_ssize_t token, k
    cdef float excess  # of the weight used over the true one, at most, as a share / LANES
    for token in range(batch.size if crowded else LANES):
        k = draws.topic[token]
        excess = chain.scale[k]
        if crowded and batch.document_mates[token]:
            excess += batch.document_mates[token] / (
                LANES * (chain.document_counts[batch.document[token] + k] + draws.alpha[token])
            )
        if crowded and batch.word_mates[token]:
            excess += batch.word_mates[token] / (
                LANES * (chain.word_counts[batch.word[token] + k] + draws.beta[token])
            )
        if bits_of(&excess)[0] > bits_of(draws.leeway)[token]:
            return True
    return False


cdef inline void resample(
    const Chain* chain, Batch* batch, bint crowded, bint pulled
) noexcept nogil:
    cdef Draws draws
    cdef Py_ssize_t token, part
    fill_uniform(chain.random, draws.remainder, 1)
    fill_uniform(chain.random, draws.leeway, 1.0 / LANES)
    if crowded:
        for token in range(LANES):
            draws.alpha[token] = chain.alpha + batch.document_mates[token]
            draws.beta[token] = chain.beta + batch.word_mates[token]
    for token in range(batch.size if crowded else LANES):
        count(chain, batch, token, batch.topic[token], -1, pulled)
    for part in range(chain.n_lines * PARTS):
        store(chain.scale + part * WIDTH, scale_at(chain, part * WIDTH))

    for part in range(PARTS):
        choose_lanes(chain, batch, &draws, part * WIDTH, crowded, pulled)
    choose_lines(chain, &draws)

    if is_in_doubt(chain, batch, &draws, crowded):
        commit_in_turn(chain[0], batch, &draws)
        return
    for token in range(batch.size if crowded else LANES):
        batch.topic[token] = draws.topic[token]
        count(chain, batch, token, draws.topic[token], 1, pulled)
