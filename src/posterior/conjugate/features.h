/* The features of a conjugate model at the inputs that come up again and again. They are worked in blocks, and kept
 * for as many sites as a fixed amount of memory holds. What is kept never changes a result. */
#pragma once

#include "posterior/posterior.h"

enum { FEATURE_BLOCK = 256 };

/* Fills the features at x, or raises the setup's failure and returns false. */
typedef bool FeatureFunction(void *context, const double *x, double *row);

typedef struct Features Features;
typedef struct FeatureTable FeatureTable;

/* Sites first to first + count - 1. Starts zeroed, for feature_table_next. */
typedef struct {
    size_t first, count, stride;
    const double *values;
} FeatureBlock;

static inline const double *feature_column(const FeatureBlock *block, int feature) {
    return block->values + (size_t)feature * block->stride;
}

Features *features_new(const Setup *setup, int width, FeatureFunction *function, void *context);
void features_free(Features *features);
/* The memory of one table. */
double features_bytes(double sites, double width);

/* One site's features, which last until the next call; NULL after a failure. */
const double *features_at(Features *features, Site site);

FeatureTable *features_of_test_set(Features *features, const TestSet *test_set);
/* For the setup's candidates, or for any other sites until the next such call. */
FeatureTable *features_of(Features *features, const Points *sites);

/* Moves on to the next block. False at the end, or after a failure. */
bool feature_table_next(FeatureTable *table, FeatureBlock *block);

/* out = Σ weights[j] × feature j, over the first `count` features. */
void feature_block_combine(const FeatureBlock *block, const Kernels *kernels, const double *weights, int count,
                           double *out);
