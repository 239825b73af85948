# One thread's share of the sweeps.
#
# Documents and words are each split into as many groups as there are threads. A thread keeps its
# words and takes the groups of documents in turn, so no two threads ever write the same row.
# Between turns they meet and tell each other how the topics' totals have changed.

cdef extern from *:
    """
    #define read_signal(signal) __atomic_load_n(signal, __ATOMIC_ACQUIRE)
    #define raise_signal(signal) __atomic_add_fetch(signal, 1, __ATOMIC_ACQ_REL)
    """
    int64_t read_signal(const int64_t* signal) noexcept nogil
    void raise_signal(int64_t* signal) noexcept nogil

cdef enum:
    # About 0.1 ms. Yielding instead would give a busy machine's other programs a whole time slice.
    SPINS_BEFORE_SLEEP = 200_000


cdef inline void resample_run(
    Chain chain, Py_ssize_t n_lines, Batch* batches, Py_ssize_t n_batches, const int64_t* stop
) noexcept nogil:
    cdef Py_ssize_t i
    chain.n_lines = n_lines
    for i in range(n_batches):
        if read_signal(stop):
            return
        if batches[i].crowded and chain.pull:
            resample(&chain, batches + i, True, True)
        elif batches[i].crowded:
            resample(&chain, batches + i, True, False)
        elif chain.pull:
            resample(&chain, batches + i, False, True)
        else:
            resample(&chain, batches + i, False, False)


cdef void resample_block(
    Chain chain, Batch* batches, Py_ssize_t n_batches, const int64_t* stop
) noexcept nogil:
    # Constant arguments give each case code of its own.
    if chain.n_lines == 2:
        resample_run(chain, 2, batches, n_batches, stop)
    elif chain.n_lines == 4:
        resample_run(chain, 4, batches, n_batches, stop)
    else:
        resample_run(chain, chain.n_lines, batches, n_batches, stop)


cdef void meet(int64_t* arrivals, int64_t expected, const int64_t* stop) noexcept nogil:
    cdef int64_t waits = 0
    raise_signal(arrivals)
    while read_signal(arrivals) < expected and not read_signal(stop):
        waits += 1
        if waits > SPINS_BEFORE_SLEEP:
            usleep(20)


def sweep(state, Py_ssize_t thread, Py_ssize_t first_sweep, Py_ssize_t n_sweeps):
    """Advance `state`, a `Sampler`. All its threads must make this call at the same time."""
    cdef uint8_t[:, ::1] batches = state.corpus.batches
    cdef const int64_t[:, :, ::1] blocks = state.corpus.blocks
    cdef int32_t[:, ::1] document_counts = state.document_counts
    cdef int32_t[:, ::1] word_counts = state.word_counts
    cdef const float[:, ::1] pull = state.pull
    cdef float[:, ::1] pulled_counts = state.pulled_counts
    cdef int32_t[:, :, ::1] changes = state.changes
    cdef int64_t[::1] arrivals = state.arrivals
    cdef int64_t[::1] stop = state.stop
    cdef uint32_t[::1] random = state.random[thread]
    cdef int32_t[::1] agreed = state.totals[thread]
    cdef Py_ssize_t stride = word_counts.shape[1], n_threads = blocks.shape[0]
    cdef int32_t[:, ::1] totals = aligned_rows(1, stride, "int32")
    cdef float[:, ::1] scratch = aligned_rows(2, stride, "float32")
    cdef Py_ssize_t search_lines = 4
    while search_lines * LANES < stride:
        search_lines *= 4
    cdef float[:, ::1] running = aligned_rows(search_lines, LANES * LANES, "float32")
    cdef Chain chain = Chain(
        document_counts=&document_counts[0, 0], word_counts=&word_counts[0, 0],
        pull=NULL, pulled_counts=NULL, totals=&totals[0, 0],
        is_topic=&scratch[0, 0], scale=&scratch[1, 0], running=&running[0, 0], random=&random[0],
        document_cells=document_counts.shape[0] * stride, word_cells=word_counts.shape[0] * stride,
        n_topics=state.n_topics, n_lines=stride // LANES, search_lines=search_lines,
        alpha=state.alpha, beta=state.beta, beta_sum=state.beta_sum,
    )
    cdef Py_ssize_t turn, other, k, start, end
    if pull is not None:
        chain.pull, chain.pulled_counts = &pull[0, 0], &pulled_counts[0, 0]
    scratch[0, :chain.n_topics] = 1
    running[:] = float("inf")

    with nogil:
        for turn in range(first_sweep * n_threads, (first_sweep + n_sweeps) * n_threads):
            start = blocks[(thread + turn) % n_threads, thread, 0]
            end = blocks[(thread + turn) % n_threads, thread, 1]
            for k in range(stride):
                totals[0, k] = agreed[k]
            within(end, batches.shape[0] + 1)
            resample_block(chain, <Batch*>&batches[0, 0] + start, end - start, &stop[0])
            # Two sets of changes alternate, since a quick thread writes while a slow one reads.
            for k in range(stride):
                changes[turn % 2, thread, k] = totals[0, k] - agreed[k]
            meet(&arrivals[0], (turn + 1) * n_threads, &stop[0])
            if read_signal(&stop[0]):
                break
            for other in range(n_threads):
                for k in range(stride):
                    agreed[k] += changes[turn % 2, other, k]
