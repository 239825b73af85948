# Vectors of the widest kind that the compiler's flags allow. Cython takes them for scalars and
# passes their arithmetic through to C.

cdef extern from *:
    r"""
    #if defined(__clang__)
      #define SHUFFLE __builtin_shufflevector
    #else
      #define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (ints){__VA_ARGS__})
    #endif
    /* The rounds of a transposition. Shuffles within 128 bits are the cheapest. */
    #if defined(__AVX512F__)
      #define WIDTH 16
      #define zip_low(a, b, n) ( \
          n == 0 ? SHUFFLE(a, b, 0,1,2,3, 4,5,6,7, 16,17,18,19, 20,21,22,23) : \
          n == 1 ? SHUFFLE(a, b, 0,1,2,3, 16,17,18,19, 8,9,10,11, 24,25,26,27) : \
                   SHUFFLE(a, b, 0,16,1,17, 4,20,5,21, 8,24,9,25, 12,28,13,29))
      #define zip_high(a, b, n) ( \
          n == 0 ? SHUFFLE(a, b, 8,9,10,11, 12,13,14,15, 24,25,26,27, 28,29,30,31) : \
          n == 1 ? SHUFFLE(a, b, 4,5,6,7, 20,21,22,23, 12,13,14,15, 28,29,30,31) : \
                   SHUFFLE(a, b, 2,18,3,19, 6,22,7,23, 10,26,11,27, 14,30,15,31))
    #elif defined(__AVX2__)
      #define WIDTH 8
      #define zip_low(a, b, n) \
          (n == 0 ? SHUFFLE(a, b, 0,1,2,3, 8,9,10,11) : SHUFFLE(a, b, 0,8,1,9, 4,12,5,13))
      #define zip_high(a, b, n) \
          (n == 0 ? SHUFFLE(a, b, 4,5,6,7, 12,13,14,15) : SHUFFLE(a, b, 2,10,3,11, 6,14,7,15))
    #else
      #define WIDTH 4
      #define zip_low(a, b, n) ((void)n, SHUFFLE(a, b, 0,4,1,5))
      #define zip_high(a, b, n) SHUFFLE(a, b, 2,6,3,7)
    #endif
    typedef float floats __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
    typedef int ints __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
    typedef unsigned bits __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
    typedef unsigned aliasing_uint32 __attribute__((may_alias));
    #define splat(x) ((float)(x) - (floats){0})
    #define to_floats(v) __builtin_convertvector(v, floats)
    #define at_most(a, b) ((a) <= (b))
    """
    ctypedef float floats
    ctypedef int ints
    ctypedef unsigned int bits
    ctypedef unsigned int aliasing_uint32
    enum: WIDTH
    floats splat(float value) noexcept nogil
    floats to_floats(ints values) noexcept nogil
    ints at_most(floats left, floats right) noexcept nogil  # -1 where true, else 0
    floats zip_low(floats left, floats right, int round) noexcept nogil
    floats zip_high(floats left, floats right, int round) noexcept nogil
    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil

cdef enum:
    PARTS = LANES // WIDTH  # vectors in a line
    ROUNDS = 2 + WIDTH // 8  # log2(WIDTH)


cdef inline floats load(const float* source) noexcept nogil:
    return (<const floats*>source)[0]


cdef inline floats load_counts(const int32_t* source) noexcept nogil:
    return to_floats((<const ints*>source)[0])


cdef inline void store(float* target, floats values) noexcept nogil:
    (<floats*>target)[0] = values


cdef inline floats pick(ints mask, floats if_set, floats if_clear) noexcept nogil:
    return <floats>((<ints>if_set & mask) | (<ints>if_clear & ~mask))


cdef inline const aliasing_uint32* bits_of(const float* values) noexcept nogil:
    """Positive floats compare as their bits do, and that is quicker."""
    return <const aliasing_uint32*>values


cdef inline void transpose(floats* square) noexcept nogil:
    cdef floats zipped[WIDTH]
    cdef int round, i
    for round in range(ROUNDS):
        for i in range(WIDTH // 2):
            zipped[2 * i] = zip_low(square[i], square[i + WIDTH // 2], round)
            zipped[2 * i + 1] = zip_high(square[i], square[i + WIDTH // 2], round)
        for i in range(WIDTH):
            square[i] = zipped[i]


cdef inline void add_halves(floats* vectors, int round) noexcept nogil:
    cdef int i, half = WIDTH >> (round + 1)
    for i in range(half):
        vectors[i] = (
            zip_low(vectors[i], vectors[i + half], round)
            + zip_high(vectors[i], vectors[i + half], round)
        )


cdef inline floats sum_each(floats* square) noexcept nogil:
    """The sum of each of WIDTH vectors, which are overwritten."""
    add_halves(square, 0)
    add_halves(square, 1)
    add_halves(square, 2)
    add_halves(square, 3)
    return square[0]


cdef inline void fill_uniform(uint32_t* state, float* target, float limit) noexcept nogil:
    """A number in [0, limit) for each lane, by xoshiro128+."""
    cdef bits* s
    cdef bits shifted
    cdef int part
    for part in range(PARTS):
        s = <bits*>state + part
        shifted = (s[0] + s[3 * PARTS]) >> 8
        store(target + part * WIDTH, to_floats(<ints>shifted) * splat(limit / (1 << 24)))
        shifted = s[PARTS] << 9
        s[2 * PARTS] ^= s[0]
        s[3 * PARTS] ^= s[PARTS]
        s[PARTS] ^= s[2 * PARTS]
        s[0] ^= s[3 * PARTS]
        s[2 * PARTS] ^= shifted
        s[3 * PARTS] = (s[3 * PARTS] << 11) | (s[3 * PARTS] >> 21)
