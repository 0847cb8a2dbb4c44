#include "store/checksum.h"

#include <endian.h>
#include <math.h>
#include <sodium.h>
#include <string.h>

static const uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15, QUIET_NAN = 0x7FF8000000000000;

static uint64_t key_of(const char *name) {
    uint64_t digest[2];
    crypto_generichash((unsigned char *)digest, sizeof digest, (const unsigned char *)name, strlen(name), NULL, 0);
    return le64toh(digest[0]) | 1;
}

static const uint64_t *variable_weights(const Catalog *catalog, Variable variable, Arena *arena) {
    const VariableInfo *info = &variables[variable];
    const Names *labels = &(Names){.count = 1, .items = (const char *[]){""}};
    if (info->axis == AXIS_INPUT)
        labels = &catalog->inputs;
    else if (info->axis == AXIS_PARAMETER)
        labels = &catalog->parameters;

    size_t length = catalog_row_length(catalog, variable);
    uint64_t *weights = ARENA_NEW(arena, uint64_t, length);
    for (size_t i = 0; i < labels->count; i++)
        weights[i] = key_of(arena_format(arena, "%s/%s", info->name, labels->items[i]));
    for (size_t i = labels->count; i < length; i++)
        weights[i] = weights[i - labels->count] * GOLDEN_RATIO;
    return weights;
}

ChecksumWeights checksum_weights(const Catalog *catalog, Arena *arena) {
    ChecksumWeights weights = {0};
    for (int variable = 0; variable < VARIABLE_COUNT; variable++) {
        if (!catalog->recorded[variable])
            continue;
        weights.weights[variable] = variable_weights(catalog, variable, arena);
        weights.length[variable] = catalog_row_length(catalog, variable);
    }
    return weights;
}

void checksums_start(const char *condition, Span experiments, const uint8_t *status, uint64_t *sums) {
    uint64_t key = key_of(condition);
    for (size_t i = 0; i < experiments.count; i++)
        sums[i] = key * (span_at(experiments, i) << 8 | status[i]);
}

/* Never 0 for a number. Folding the high half in keeps two flipped signs from cancelling. */
static inline uint64_t term_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits ^= QUIET_NAN;
    return bits ^ bits >> 32;
}

static inline uint64_t row_sum(const uint64_t *weights, const double *row, size_t length, bool is_index) {
    uint64_t sum = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < length; i++)
        if (is_index ? row[i] != -1 : !isnan(row[i]))
            sum += weights[i] * term_of(row[i]);
    return sum;
}

void checksums_add(const ChecksumWeights *weights, Variable variable, const double *rows, size_t count,
                   uint64_t *sums) {
    size_t length = weights->length[variable];
    for (size_t i = 0; i < count; i++)
        sums[i] += row_sum(weights->weights[variable], rows + i * length, length, variables[variable].index);
}
