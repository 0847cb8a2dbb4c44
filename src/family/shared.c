#include "family/shared.h"

#include <string.h>

bool argument_within(const ResponseBlock *block, int argument, double least, double greatest) {
    const Column *column = &block->arguments[argument];
    Range range = block->kernels->range(column->uniform ? 1 : block->count, column->values);
    return range.least >= least && range.greatest <= greatest;
}

void spoil_invalid(const ResponseBlock *block, double *sums) {
    if (block->family->block_valid(block))
        return;
    double arguments[MAX_ARGUMENTS];
    for (size_t i = 0; i < block->count; i++)
        if (block->family->objection(block_item(block, i, arguments), false))
            sums[i] = NAN;
}

void add_each_item(const ResponseBlock *block, const Outcomes *outcomes, double *sums) {
    double arguments[MAX_ARGUMENTS];
    for (size_t i = 0; i < block->count; i++) {
        Response response = block_item(block, i, arguments);
        sums[i] += block->family->objection(response, false) ? NAN : response_log_likelihood(response, outcomes);
    }
}

void log_density_as_likelihood(const ResponseBlock *block, double y, double *out) {
    double one = 1;
    fill_block(block, 0, out);
    block->family->block_add_log_likelihood(block, &(Outcomes){1, &y, &one, 1, y, 0}, out);
}

void add_each_outcome(const ResponseBlock *block, const Outcomes *outcomes, double *sums) {
    double densities[BLOCK];
    for (size_t k = 0; k < outcomes->count; k++) {
        block->family->block_log_density(block, outcomes->values[k], densities);
        block->kernels->accumulate(block->count, densities, outcomes->weights[k], sums);
    }
    spoil_invalid(block, sums);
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

void add_log_logistics(const ResponseBlock *block, const double *z, double yes, double no, double *sums) {
    double tails[BLOCK];
    for (size_t i = 0; i < block->count; i++) {
        double against = z[i] < 0 ? yes : no, size = fabs(z[i]);
        sums[i] -= against > 0 ? against * size : 0;
        tails[i] = size > 40 ? -40 : -size;
    }
    block->kernels->exp(block->count, tails, tails);
    block->kernels->log1p(block->count, tails, tails);
    block->kernels->accumulate(block->count, tails, -(yes + no), sums);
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

double *copy_arguments(Response response, double *arguments) {
    return memmove(arguments, response.arguments, (size_t)response.argument_count * sizeof *arguments);
}

int first_argument_node(const Family *family, Builder *builder, const int *arguments, int count) {
    (void)family, (void)builder, (void)count;
    return arguments[0];
}

double shifted_chance(double chance, double by) {
    chance = clamp_chance(chance);
    return by == 0 ? chance : logistic(log(chance) - log1p(-chance) + by);
}

void shift_location(Response response, const double *by, double *arguments) {
    copy_arguments(response, arguments)[response.family->mixing->location] += *by;
}

double scale_argument(Response response) {
    return response.arguments[response.family->mixing->scale];
}

void widen_scale(Response response, double factor, double *arguments) {
    copy_arguments(response, arguments)[response.family->mixing->scale] *= factor;
}
