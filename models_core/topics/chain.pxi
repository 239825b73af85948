# One thread's view of the counts, and the weight that they give each topic.

cdef struct Chain:
    int32_t* document_counts
    int32_t* word_counts
    const float* pull  # g, laid out like document_counts; NULL for LDA
    float* pulled_counts  # (n_dk + alpha) g_dk, kept up to date to save reading a row
    int32_t* totals
    const float* is_topic  # 1, and 0 in the padding of a row
    float* scale  # 1 / (n_k + V beta) without the batch
    float* running  # [line][token][lane]: weights summed over the lines so far, then infinity
    uint32_t* random  # four words of state for each lane
    Py_ssize_t document_cells, word_cells, n_topics, n_lines
    Py_ssize_t search_lines  # in `running`: a power of 4
    float alpha, beta, beta_sum

cdef struct Draws:
    float alpha[LANES]  # with the token's mates added
    float beta[LANES]
    float remainder[LANES]  # of the random weight, within the chosen lane
    float leeway[LANES]  # uniform below 1 / LANES; decides whether the draw is kept
    uint32_t topic[LANES]  # at first only its lane


cdef inline void count(
    const Chain* chain, const Batch* batch, Py_ssize_t token, Py_ssize_t topic, int32_t change,
    bint pulled,
) noexcept nogil:
    cdef Py_ssize_t document = batch.document[token] + topic, word = batch.word[token] + topic
    within(topic, chain.n_topics)
    within(document, chain.document_cells)
    within(word, chain.word_cells)
    chain.document_counts[document] += change
    chain.word_counts[word] += change
    chain.totals[topic] += change
    if pulled:
        chain.pulled_counts[document] = (
            (<float>chain.document_counts[document] + chain.alpha) * chain.pull[document]
        )


cdef inline floats scale_at(const Chain* chain, Py_ssize_t k) noexcept nogil:
    return load(chain.is_topic + k) / (load_counts(chain.totals + k) + splat(chain.beta_sum))


cdef inline floats weights_at(
    const Chain* chain, const Batch* batch, Py_ssize_t token, Py_ssize_t k,
    float alpha, float beta, floats scale, bint crowded, bint pulled,
) noexcept nogil:
    cdef Py_ssize_t document = batch.document[token], word = batch.word[token]
    within(document + k + WIDTH - 1, chain.document_cells)
    within(word + k + WIDTH - 1, chain.word_cells)
    cdef floats weights = load_counts(chain.document_counts + k + document) + splat(alpha)
    if pulled and crowded:
        weights = weights * load(chain.pull + k + document)
    elif pulled:
        weights = load(chain.pulled_counts + k + document)
    return weights * ((load_counts(chain.word_counts + k + word) + splat(beta)) * scale)
