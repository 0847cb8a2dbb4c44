#include "posterior/conjugate/features.h"

#include <math.h>
#include <string.h>

enum { KEPT_BYTES = 64 << 20, VECTOR_WIDTH = 8 };

struct FeatureTable {
    Features *owner;
    Points sites;
    size_t stride;
    size_t kept_blocks, filled_blocks;
    double *values; /* the kept blocks, then room for one more */
    size_t capacity;
};

struct Features {
    const Setup *setup;
    int width;
    FeatureFunction *function;
    void *context;
    FeatureTable candidates, test_set, other;
    CacheKey test_set_key;
    double *other_sites; /* a copy, to tell when the same ones come again */
    size_t other_capacity;

    double *row, *filling_row;
    bool row_known;
    double row_x[MAX_INPUTS];
};

static size_t block_size(const FeatureTable *table) {
    return table->stride * (size_t)table->owner->width;
}

static void aim(FeatureTable *table, Features *owner, Points sites) {
    table->owner = owner;
    table->sites = sites;
    table->stride = smaller((sites.count / VECTOR_WIDTH + 1) * VECTOR_WIDTH, FEATURE_BLOCK);
    size_t blocks = (sites.count + FEATURE_BLOCK - 1) / FEATURE_BLOCK;
    table->kept_blocks = smaller(blocks, KEPT_BYTES / sizeof(double) / block_size(table));
    table->filled_blocks = 0;
}

Features *features_new(const Setup *setup, int width, FeatureFunction *function, void *context) {
    Features *features = NEW(Features, 1);
    *features = (Features){.setup = setup, .width = width, .function = function, .context = context};
    features->row = NEW(double, width);
    features->filling_row = NEW(double, width);
    aim(&features->candidates, features, setup->candidates);
    return features;
}

void features_free(Features *features) {
    deallocate(features->candidates.values);
    deallocate(features->test_set.values);
    deallocate(features->other.values);
    deallocate(features->other_sites);
    deallocate(features->row);
    deallocate(features->filling_row);
    deallocate(features);
}

const double *features_at(Features *features, Site site) {
    size_t bytes = (size_t)features->setup->condition->target->dimension * sizeof(double);
    if (features->row_known && memcmp(features->row_x, site.x, bytes) == 0)
        return features->row;
    memcpy(features->row_x, site.x, bytes);

    const FeatureTable *table = &features->candidates;
    size_t block = site.candidate / FEATURE_BLOCK;
    if (site.candidate != NO_CANDIDATE && block < table->filled_blocks) {
        const double *values = table->values + block * block_size(table) + site.candidate % FEATURE_BLOCK;
        for (int j = 0; j < features->width; j++)
            features->row[j] = values[j * table->stride];
        features->row_known = true;
    } else {
        features->row_known = features->function(features->context, site.x, features->row);
    }
    return features->row_known ? features->row : NULL;
}

FeatureTable *features_of_test_set(Features *features, const TestSet *test_set) {
    if (features->test_set_key != test_set->key && !(test_set->sites_last && features->test_set.owner))
        aim(&features->test_set, features, test_set->sites);
    features->test_set.sites = test_set->sites;
    features->test_set_key = test_set->key;
    return &features->test_set;
}

FeatureTable *features_of(Features *features, const Points *sites) {
    const Points *candidates = &features->setup->candidates;
    if (sites->values == candidates->values && sites->count == candidates->count)
        return &features->candidates;

    FeatureTable *table = &features->other;
    size_t length = sites->count * (size_t)sites->dimension;
    if (table->owner && table->sites.count == sites->count &&
        memcmp(features->other_sites, sites->values, length * sizeof(double)) == 0)
        return table;
    features->other_sites = reserve(features->other_sites, &features->other_capacity, length + 1, sizeof(double));
    memcpy(features->other_sites, sites->values, length * sizeof(double));
    aim(table, features, (Points){sites->count, sites->dimension, features->other_sites});
    return table;
}

static bool fill(FeatureTable *table, size_t first, size_t count, double *values) {
    Features *features = table->owner;
    for (size_t i = 0; i < count; i++) {
        if (!features->function(features->context, points_row(&table->sites, first + i), features->filling_row))
            return false;
        for (int j = 0; j < features->width; j++)
            values[j * table->stride + i] = features->filling_row[j];
    }
    return true;
}

bool feature_table_next(FeatureTable *table, FeatureBlock *block) {
    size_t first = block->first + block->count, number = first / FEATURE_BLOCK;
    if (first >= table->sites.count)
        return false;
    size_t needed = (table->kept_blocks + 1) * block_size(table);
    if (needed > table->capacity) {
        deallocate(table->values);
        table->values = NEW(double, needed);
        table->capacity = needed;
    }
    double *values = table->values + smaller(number, table->kept_blocks) * block_size(table);
    *block = (FeatureBlock){first, smaller(table->sites.count - first, FEATURE_BLOCK), table->stride, values};
    if (number < table->filled_blocks)
        return true;
    if (!fill(table, first, block->count, values))
        return false;
    table->filled_blocks = smaller(number + 1, table->kept_blocks);
    return true;
}

void feature_block_combine(const FeatureBlock *block, const Kernels *kernels, const double *weights, int count,
                           double *out) {
    if (count == 0)
        memset(out, 0, block->count * sizeof *out);
    else
        kernels->scale_shift(block->count, block->values, weights[0], 0, out);
    for (int j = 1; j < count; j++)
        kernels->accumulate(block->count, feature_column(block, j), weights[j], out);
}

double features_bytes(double sites, double width) {
    return fmin(sizeof(double) * sites * width, KEPT_BYTES);
}
