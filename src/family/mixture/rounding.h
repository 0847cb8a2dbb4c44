/* Quick ways to sort numbers into cells. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Adding this rounds a number to a whole one, which the low bits of the sum then hold. */
#define ROUNDER 0x1.8p52

static inline uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
