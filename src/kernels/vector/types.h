/* Vectors of VECTOR_BYTES. A comparison gives a mask, whose lanes have all their bits set or none. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

typedef float Singles __attribute__((vector_size(VECTOR_BYTES)));
typedef double Doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t SingleMask __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t DoubleMask __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t SingleBits __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t DoubleBits __attribute__((vector_size(VECTOR_BYTES)));

#define SINGLES ((size_t)VECTOR_BYTES / 4)
#define DOUBLES ((size_t)VECTOR_BYTES / 8)

/* As many doubles as a vector has singles. */
typedef struct {
    Doubles low, high;
} Wide;
