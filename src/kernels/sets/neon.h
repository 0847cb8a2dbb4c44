/* NEON: the few things that C's vector types cannot say. vector/lanes.h tells what each must do. */
#pragma once

#include <arm_neon.h>
#include <string.h>

#define VECTOR_BYTES 16
#include "kernels/vector/types.h"

INLINE Singles load_words(const void *from, size_t count) {
    Singles words = {0};
    for (size_t k = 0; k < 3 && k < count; k++)
        memcpy((char *)&words + 4 * k, (const char *)from + 4 * k, 4);
    return words;
}

INLINE void store_words(void *to, size_t count, Singles words) {
    for (size_t k = 0; k < 3 && k < count; k++)
        memcpy((char *)to + 4 * k, (char *)&words + 4 * k, 4);
}

INLINE bool any(SingleMask mask) {
    return vmaxvq_u32((uint32x4_t)mask) != 0;
}

INLINE Singles narrowed(Wide wide) {
    return vcvt_high_f32_f64(vcvt_f32_f64(wide.low), wide.high);
}

INLINE Wide widened(Singles a) {
    return (Wide){vcvt_f64_f32(vget_low_f32(a)), vcvt_high_f64_f32(a)};
}

#define min_singles vminq_f32
#define max_singles vmaxq_f32
#define min_doubles vminq_f64
#define max_doubles vmaxq_f64
#define sqrt_singles vsqrtq_f32
#define sqrt_doubles vsqrtq_f64

/* Subnormal numbers cost no more than others here. */
INLINE unsigned flush_subnormals(void) {
    return 0;
}

INLINE void restore_subnormals(unsigned mode) {
    (void)mode;
}
