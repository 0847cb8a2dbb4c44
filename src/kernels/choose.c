#include <stdlib.h>
#include <strings.h>

#include "kernels/tables.h"

static const char *const level_names[KERNEL_LEVEL_COUNT] = {"scalar", "avx2"};

static KernelLevel best_level(void) {
#ifdef HAVE_AVX2_KERNELS
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return KERNEL_AVX2;
#endif
    return KERNEL_SCALAR;
}

bool kernel_level_available(KernelLevel *level, Error *error) {
    *level = best_level();
    const char *cap = getenv("ALBATROSS_KERNEL");
    if (!cap || !*cap)
        return true;
    for (KernelLevel named = 0; named < KERNEL_LEVEL_COUNT; named++) {
        if (strcasecmp(cap, level_names[named]) == 0) {
            *level = named < *level ? named : *level;
            return true;
        }
    }
    return fail(error, ERROR_INPUT, "ALBATROSS_KERNEL: unknown kernel '%s'; the kernels are scalar and avx2", cap);
}

const Kernels *kernels_for(KernelLevel level) {
#ifdef HAVE_AVX2_KERNELS
    if (level == KERNEL_AVX2)
        return &avx2_kernels;
#endif
    (void)level;
    return &scalar_kernels;
}
