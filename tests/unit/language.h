/* What the tests of the study language share. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* Within a relative tolerance. */
#define assert_near(got, expected, tolerance)                                                                          \
    do {                                                                                                               \
        double got_ = (got), expected_ = (expected);                                                                   \
        if (got_ != expected_ && !(fabs(got_ - expected_) <= (tolerance)*fabs(expected_)))                             \
            fail_msg("%s is %.17g, not %.17g", #got, got_, expected_);                                                 \
    } while (0)

#define assert_mentions(message, part)                                                                                 \
    do {                                                                                                               \
        if (!strstr((message), (part)))                                                                                \
            fail_msg("\"%s\" lacks \"%s\"", (message), (part));                                                        \
    } while (0)

/* base/error.h has a function of this name. */
#undef fail
#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__))
