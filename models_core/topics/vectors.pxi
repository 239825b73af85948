# Vectors of the widest kind that the compiler's flags allow. Cython takes them for scalars and
# passes their arithmetic through to C.

cdef extern from *:
    """
    #if defined(__clang__)
      #define SHUFFLE __builtin_shufflevector
    #else
      #define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (ints){__VA_ARGS__})
    #endif
    #if defined(__AVX512F__)
      #define WIDTH 16
      #define zip_low(a, b, n) SHUFFLE(a, b, 0,16,1,17,2,18,3,19,4,20,5,21,6,22,7,23)
      #define zip_high(a, b, n) SHUFFLE(a, b, 8,24,9,25,10,26,11,27,12,28,13,29,14,30,15,31)
    #elif defined(__AVX2__)  /* crossing halves is slow, so only round 0 does */
      #define WIDTH 8
      #define zip_low(a, b, n) (n ? SHUFFLE(a, b, 0,8,1,9,4,12,5,13) : SHUFFLE(a, b, 0,1,2,3,8,9,10,11))
      #define zip_high(a, b, n) (n ? SHUFFLE(a, b, 2,10,3,11,6,14,7,15) : SHUFFLE(a, b, 4,5,6,7,12,13,14,15))
    #else
      #define WIDTH 4
      #define zip_low(a, b, n) SHUFFLE(a, b, 0,4,1,5)
      #define zip_high(a, b, n) SHUFFLE(a, b, 2,6,3,7)
    #endif
    typedef float floats __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
    typedef int ints __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
    typedef unsigned bits __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
    #define splat(x) ((float)(x) - (floats){0})
    #define to_floats(v) __builtin_convertvector(v, floats)
    #define at_most(a, b) ((a) <= (b))
    """
    ctypedef float floats
    ctypedef int ints
    ctypedef unsigned int bits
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


cdef inline void transpose(floats* square) noexcept nogil:
    cdef floats zipped[WIDTH]
    cdef int round, i
    for round in range(ROUNDS):
        for i in range(WIDTH // 2):
            zipped[2 * i] = zip_low(square[i], square[i + WIDTH // 2], round)
            zipped[2 * i + 1] = zip_high(square[i], square[i + WIDTH // 2], round)
        for i in range(WIDTH):
            square[i] = zipped[i]
