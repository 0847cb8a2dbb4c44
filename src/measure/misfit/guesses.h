/* A guess at a discrete answer: the truth's response at an input drawn from the target. It is held as a histogram, in
 * which each count up to 1,023 has its own bin, and larger ones share bins that are 0.1% wide. */
#pragma once

#include <math.h>

#include "study/target.h"

typedef struct {
    size_t bin_count;
    double *chances;
    /* A rule for it, in rising order: its occupied bins, merged if they are too many. */
    size_t count;
    double *values, *weights;
} Guesses;

Guesses guesses_make(Arena *arena);
/* `responses` are the truth's at the points of the rule. */
void guesses_fill(Guesses *guesses, Rule target, const Response *responses);

double guesses_chance(const Guesses *guesses, double y);
/* The draw that a uniform number stands for, among the answers that the response could give. */
double guesses_transform(const Guesses *guesses, Response response, double uniform);

static inline bool is_possible(Response response, double y) {
    return response.family->log_density(response, y) > -INFINITY;
}

/* If there are more nodes than the limit, replaces each run of neighbours by two with its mean and about its variance.
 * The nodes rise, and stay whole numbers. Returns how many are left. */
size_t merge_neighbours(size_t count, size_t limit, double *values, double *weights);
