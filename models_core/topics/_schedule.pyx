"""Lays tokens out in batches, once, so that a batch seldom holds a document or a word twice."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t

from models_core.topics.batch cimport LANES, Batch, within

import numpy as np

BATCH_TOKENS = LANES
BATCH_BYTES = sizeof(Batch)

cdef enum:
    SWAP_TRIES = 7


def balance(const int64_t[::1] descending_sizes, Py_ssize_t n_groups):
    """A group for each item, such that the groups' sizes come out nearly equal."""
    groups = np.zeros(descending_sizes.shape[0], np.int32)
    cdef int32_t[::1] group_of = groups
    cdef int64_t[::1] loads = np.zeros(n_groups, np.int64)
    cdef Py_ssize_t item, group
    for item in range(descending_sizes.shape[0]):
        for group in range(n_groups):
            if loads[group] < loads[group_of[item]]:
                group_of[item] = group
        loads[group_of[item]] += descending_sizes[item]
    return groups


cdef class Scheduler:
    """Writes tiles (a few hundred documents, and one group of words) one after the other.

    A tile's tokens are sorted by word and cut into LANES strips, and a batch takes one token from
    each strip. So a word's counts stay in the cache while its strip passes through its tokens.
    """

    cdef const int64_t[::1] starts
    cdef const int32_t[::1] words
    cdef const int32_t[::1] counts
    cdef const int64_t[::1] documents
    cdef const int32_t[::1] word_rows
    cdef uint8_t[:, ::1] storage
    cdef int32_t[::1] cursors  # by word: its tokens in the tile, then where the next one goes
    cdef int32_t[::1] tile_words
    cdef uint8_t[::1] document_uses  # in the batch being settled
    cdef uint8_t[::1] word_uses
    cdef readonly Py_ssize_t n_batches

    def __init__(self, matrix, documents, word_rows, storage):
        self.starts, self.words, self.counts = matrix.starts, matrix.words, matrix.counts
        self.documents, self.word_rows, self.storage = documents, word_rows, storage
        self.cursors = np.zeros(len(word_rows), np.int32)
        self.tile_words = np.zeros(len(word_rows) + 1, np.int32)
        self.document_uses = np.zeros(len(documents), np.uint8)
        self.word_uses = np.zeros(len(word_rows), np.uint8)

    def add_tile(self, Py_ssize_t first, Py_ssize_t last, int32_t first_word, int32_t last_word):
        """Schedule the tokens in these ranges of the count tables' rows."""
        cdef Batch* batches = <Batch*>&self.storage[0, 0] + self.n_batches
        cdef Py_ssize_t document, entry, i, n_seen = 0
        cdef int32_t word, n_tokens = 0, length, lane, place
        with nogil:
            for document in range(first, last):
                i = self.documents[document]
                for entry in range(self.starts[i], self.starts[i + 1]):
                    word = self.word_rows[self.words[entry]]
                    if first_word <= word < last_word:
                        self.tile_words[n_seen] = word
                        n_seen += self.cursors[word] == 0
                        self.cursors[word] += self.counts[entry]
            for i in range(n_seen):
                word = self.tile_words[i]
                self.cursors[word], n_tokens = n_tokens, n_tokens + self.cursors[word]
            length = (n_tokens + LANES - 1) // LANES
            self.n_batches += length
            within(self.n_batches, self.storage.shape[0] + 1)

            for document in range(first, last):
                i = self.documents[document]
                for entry in range(self.starts[i], self.starts[i + 1]):
                    word = self.word_rows[self.words[entry]]
                    if first_word <= word < last_word:
                        lane, place = self.cursors[word] // length, self.cursors[word] % length
                        self.cursors[word] += self.counts[entry]
                        for _ in range(self.counts[entry]):
                            within(lane, LANES)
                            batches[place].document[lane] = document
                            batches[place].word[lane] = word
                            place += 1
                            if place == length:
                                lane, place = lane + 1, 0
            for i in range(n_seen):
                self.cursors[self.tile_words[i]] = 0
            for place in range(length):
                batches[place].size = (
                    LANES if place + (LANES - 1) * length < n_tokens
                    else (n_tokens - place + length - 1) // length
                )
            for place in range(length):
                self.settle(batches + place, length - place)

    cdef inline bint is_taken(self, const Batch* batch, Py_ssize_t lane) noexcept nogil:
        return self.document_uses[batch.document[lane]] | self.word_uses[batch.word[lane]]

    cdef void settle(self, Batch* batch, Py_ssize_t n_left) noexcept nogil:
        """Swap clashing tokens for later ones of their strips, and note the clashes that stay."""
        cdef Py_ssize_t lane, attempt
        cdef Batch* later
        batch.crowded = batch.size < LANES
        for lane in range(batch.size):
            if self.is_taken(batch, lane):
                for attempt in range(SWAP_TRIES):
                    later = batch + min(<Py_ssize_t>1 << attempt, n_left - 1)
                    if lane < later.size and not self.is_taken(later, lane):
                        batch.word[lane], later.word[lane] = later.word[lane], batch.word[lane]
                        batch.document[lane], later.document[lane] = (
                            later.document[lane], batch.document[lane]
                        )
                        break
                else:
                    batch.crowded = True
            self.document_uses[batch.document[lane]] += 1
            self.word_uses[batch.word[lane]] += 1
        if batch.crowded:
            for lane in range(batch.size):
                batch.document_mates[lane] = self.document_uses[batch.document[lane]] - 1
                batch.word_mates[lane] = self.word_uses[batch.word[lane]] - 1
            # Empty lanes are weighed like the rest, so they need rows that this thread may read.
            for lane in range(batch.size, LANES):
                batch.document[lane], batch.word[lane] = batch.document[0], batch.word[0]
        for lane in range(batch.size):
            self.document_uses[batch.document[lane]] = 0
            self.word_uses[batch.word[lane]] = 0


def assign(
    uint8_t[:, ::1] storage,
    const uint16_t[:, ::1] topics,
    int32_t[:, ::1] document_counts,
    int32_t[:, ::1] word_counts,
):
    """Give the tokens their first topics, count them, and turn row numbers into offsets."""
    cdef Batch* batch
    cdef Py_ssize_t i, lane, stride = word_counts.shape[1]
    with nogil:
        for i in range(topics.shape[0]):
            batch = <Batch*>&storage[i, 0]
            for lane in range(batch.size):
                batch.topic[lane] = topics[i, lane]
                document_counts[batch.document[lane], topics[i, lane]] += 1
                word_counts[batch.word[lane], topics[i, lane]] += 1
            for lane in range(LANES):
                batch.document[lane] *= stride
                batch.word[lane] *= stride
