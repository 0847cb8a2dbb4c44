/* JSON has no NaN and no infinity. */
#pragma once

#include <jansson.h>
#include <math.h>

static inline json_t *number_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}
