"""The kernel for x86-64 processors with AVX2."""

include "kernel.pxi"
