"""The kernel for any processor, and the test of which others this one can run."""

include "kernel.pxi"

cdef extern from *:
    """
    #if defined(__x86_64__)
      #define cpu_has(feature) __builtin_cpu_supports(feature)
    #else
      #define cpu_has(feature) 0
    #endif
    #define HAS_AVX2 cpu_has("avx2")
    #define HAS_AVX512 (cpu_has("avx512vl") && cpu_has("avx512bw") && cpu_has("avx512dq"))
    """
    bint HAS_AVX2, HAS_AVX512

SUPPORTED = {"avx512": HAS_AVX512, "avx2": HAS_AVX2, "portable": True}
