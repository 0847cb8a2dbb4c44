/* Intel's processors take a hundred cycles over a subnormal result, unless they are told to make it 0. */
#pragma once

#include <xmmintrin.h>

static inline unsigned flush_subnormals(void) {
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON);
    return mode;
}

static inline void restore_subnormals(unsigned mode) {
    _mm_setcsr(mode);
}
