#include <math.h>
#include <string.h>

#include "family/families.h"

const Family *const families[] = {
    &normal_family,   &student_t_family, &bernoulli_family,         &bernoulli_logit_family,
    &binomial_family, &poisson_family,   &categorical_logit_family, NULL,
};

double response_log_likelihood(Response response, const Outcomes *outcomes) {
    const Family *family = response.family;
    if (family == &normal_family) {
        double sd = response.arguments[1];
        return outcomes->total * (family->log_density(response, outcomes->mean) - outcomes->variance / (2 * sd * sd));
    }
    double sum = 0;
    for (size_t k = 0; k < outcomes->count; k++)
        sum += outcomes->weights[k] * family->log_density(response, outcomes->values[k]);
    return sum;
}

bool argument_within(const ResponseBlock *block, int argument, double least, double greatest) {
    const Column *column = &block->arguments[argument];
    Range range = block->kernels->range(column->uniform ? 1 : block->count, column->values);
    return range.least >= least && range.greatest <= greatest;
}

void spoil_invalid(const Family *family, const ResponseBlock *block, double *sums) {
    if (family->block_valid(block))
        return;
    double arguments[MAX_ARGUMENTS];
    for (size_t i = 0; i < block->count; i++) {
        for (int a = 0; a < block->argument_count; a++)
            arguments[a] = block->arguments[a].values[i];
        if (family->objection((Response){family, block->argument_count, arguments}, false))
            sums[i] = NAN;
    }
}

void add_each_outcome(const Family *family, const ResponseBlock *block, const Outcomes *outcomes, double *sums) {
    double densities[BLOCK];
    for (size_t k = 0; k < outcomes->count; k++) {
        family->block_log_density(block, outcomes->values[k], densities);
        block->kernels->accumulate(block->count, densities, outcomes->weights[k], sums);
    }
    spoil_invalid(family, block, sums);
}

void add_log_chance(const ResponseBlock *block, const double *chances, bool complement, double count, double *out) {
    if (count == 0)
        return;
    double logs[BLOCK];
    for (size_t i = 0; i < block->count; i++) {
        double chance = complement ? 1 - chances[i] : chances[i];
        logs[i] = chance < 0 ? 0 : chance;
    }
    block->kernels->log(block->count, logs, logs);
    block->kernels->accumulate(block->count, logs, count, out);
}

void copy_first_argument(const ResponseBlock *block, double *out) {
    memcpy(out, block->arguments[0].values, block->count * sizeof *out);
}

const char *chance_objection(double chance) {
    return chance >= -CHANCE_ROUNDING && chance <= 1 + CHANCE_ROUNDING ? NULL : "p must be between 0 and 1";
}

bool is_count(double y) {
    return y >= 0 && y == floor(y) && isfinite(y);
}

void fill_block(const ResponseBlock *block, double value, double *out) {
    for (size_t i = 0; i < block->count; i++)
        out[i] = value;
}
