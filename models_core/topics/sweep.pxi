# One thread's share of the sweeps.
#
# Documents and words are each split into as many groups as there are threads. A thread keeps its
# words and takes the groups of documents in turn, so no two threads ever write the same row.
# Between turns they meet and tell each other how the topics' totals have changed.

cdef extern from "<sched.h>" nogil:
    int sched_yield()

cdef extern from *:
    """
    #define read_signal(signal) __atomic_load_n(signal, __ATOMIC_ACQUIRE)
    #define raise_signal(signal) __atomic_add_fetch(signal, 1, __ATOMIC_ACQ_REL)
    """
    int64_t read_signal(const int64_t* signal) noexcept nogil
    void raise_signal(int64_t* signal) noexcept nogil

cdef enum:
    YIELDS_BEFORE_SLEEP = 500


cdef inline void prefetch_words(const Chain* chain, const Batch* batch) noexcept nogil:
    cdef Py_ssize_t token
    for token in range(LANES):
        prefetch(chain.word_counts + batch.word[token] * chain.stride + batch.topic[token])


cdef void resample_block(
    Chain chain, Batch* batches, Py_ssize_t n_batches, const int64_t* stop
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n_batches):
        if read_signal(stop):
            return
        prefetch_words(&chain, batches + min(i + 2, n_batches - 1))
        # Constant arguments give each case a loop of its own.
        if batches[i].crowded:
            if chain.pull:
                resample(&chain, batches + i, True, True)
            else:
                resample(&chain, batches + i, True, False)
        elif chain.pull:
            resample(&chain, batches + i, False, True)
        else:
            resample(&chain, batches + i, False, False)


cdef void meet(int64_t* arrivals, int64_t expected, const int64_t* stop) noexcept nogil:
    cdef int64_t waits = 0
    raise_signal(arrivals)
    while read_signal(arrivals) < expected and not read_signal(stop):
        waits += 1
        if waits < YIELDS_BEFORE_SLEEP:
            sched_yield()
        else:
            usleep(50)


def sweep(state, Py_ssize_t thread, Py_ssize_t first_sweep, Py_ssize_t n_sweeps):
    """Advance `state`, a `Sampler`. All its threads must make this call at the same time."""
    cdef uint8_t[:, ::1] batches = state.corpus.batches
    cdef const int64_t[:, :, ::1] blocks = state.corpus.blocks
    cdef int32_t[:, ::1] document_counts = state.document_counts
    cdef int32_t[:, ::1] word_counts = state.word_counts
    cdef const float[:, ::1] pull = state.pull
    cdef int32_t[:, :, ::1] changes = state.changes
    cdef int64_t[::1] arrivals = state.arrivals
    cdef int64_t[::1] stop = state.stop
    cdef uint32_t[::1] random = state.random[thread]
    cdef int32_t[::1] agreed = state.totals[thread]
    cdef Py_ssize_t stride = word_counts.shape[1], n_threads = blocks.shape[0]
    cdef int32_t[:, ::1] totals = aligned_rows(1, stride, "int32")
    cdef float[:, ::1] scratch = aligned_rows(2 + LANES, stride, "float32")
    cdef Chain chain = Chain(
        document_counts=&document_counts[0, 0], word_counts=&word_counts[0, 0],
        pull=NULL, totals=&totals[0, 0],
        is_topic=&scratch[0, 0], scale=&scratch[1, 0], running=&scratch[2, 0], random=&random[0],
        n_documents=document_counts.shape[0], n_words=word_counts.shape[0],
        n_topics=state.n_topics, stride=stride,
        alpha=state.alpha, beta=state.beta, beta_sum=state.beta_sum,
    )
    cdef Py_ssize_t turn, other, k, start, end
    if pull is not None:
        chain.pull = &pull[0, 0]
    scratch[0, :chain.n_topics] = 1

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
