#include "trial/input_sums.h"

#include <string.h>

#include "study/axis.h"

InputSums input_sums_make(const Condition *condition, size_t width) {
    const InputSpace *target = condition->target;
    InputSums sums = {.dimension = target->dimension, .width = width};
    for (int i = 0; i < target->dimension; i++) {
        bool continuous = target->marginals && has_continuous_part(&target->marginals[i]);
        sums.compared[i] = condition->roles[i] != INPUT_HIDDEN && !input_is_response(condition->roles[i]) &&
                           !(condition->roles[i] == INPUT_GIVEN && continuous);
    }
    return sums;
}

void input_sums_clear(InputSums *sums) {
    index_free(&sums->inputs);
    deallocate(sums->sums);
    sums->sums = NULL;
    sums->capacity = 0;
}

/* Adding 0 makes -0 into 0. Returns the key's length in bytes. */
static size_t key_of(const InputSums *sums, const double *x, double *key) {
    for (int i = 0; i < sums->dimension; i++)
        key[i] = sums->compared[i] ? x[i] + 0.0 : 0;
    return (size_t)sums->dimension * sizeof *key;
}

double input_sums_get(const InputSums *sums, const double *x, size_t which) {
    double key[MAX_INPUTS];
    size_t length = key_of(sums, x, key), row = index_find(&sums->inputs, key, length);
    return row == NOT_FOUND ? 0 : sums->sums[row * sums->width + which];
}

void input_sums_add(InputSums *sums, const double *x, size_t which, double value) {
    double key[MAX_INPUTS];
    size_t length = key_of(sums, x, key), known = sums->inputs.count, row = index_add(&sums->inputs, key, length);
    if (row == known) {
        sums->sums = reserve(sums->sums, &sums->capacity, (row + 1) * sums->width, sizeof value);
        memset(sums->sums + row * sums->width, 0, sums->width * sizeof value);
    }
    sums->sums[row * sums->width + which] += value;
}
