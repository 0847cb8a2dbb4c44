/* As much of cmocka as test_kernels.c uses, so that it can be cross-compiled with no libraries. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

struct CMUnitTest {
    void (*run)(void **state);
};

#define cmocka_unit_test(test)                                                                                         \
    { test }
#define print_error(...) fprintf(stderr, __VA_ARGS__)
#define _fail(file, line) exit(EXIT_FAILURE)
#define assert_true(condition) ((condition) ? (void)0 : exit(EXIT_FAILURE))
/* A level that is missing must not pass. */
#define skip() exit(EXIT_FAILURE)
#define cmocka_run_group_tests(tests, setup, teardown) run_tests((tests), sizeof(tests) / sizeof((tests)[0]))

static inline int run_tests(const struct CMUnitTest *tests, size_t count) {
    for (size_t t = 0; t < count; t++)
        tests[t].run(NULL);
    printf("%zu tests passed\n", count);
    return EXIT_SUCCESS;
}
