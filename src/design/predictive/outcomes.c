#include "design/predictive/outcomes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In standard deviations. At this spacing the trapezoid rule integrates a normal density to a few parts in a million.
 */
static const double REACH = 3.6, SPACING = 1.2;
/* Rarer outcomes add nothing that the draws could resolve. */
static const double LEAST_CHANCE = 1e-12;

typedef struct {
    size_t count;
    double first, step;
} OutcomeGrid;

static double greatest_outcome(Response response) {
    if (response.family->binary)
        return 1;
    if (response.family == &binomial_family)
        return response.arguments[0];
    return response.family == &categorical_logit_family ? response.argument_count - 1 : INFINITY;
}

/* Student's moments may not exist, so its location and a widened scale stand in for them. */
static void locate(Response response, double *centre, double *variance) {
    if (response.family != &student_t_family) {
        response.family->moments(response, centre, variance);
        return;
    }
    *centre = response.arguments[1];
    *variance = response.arguments[2] * response.arguments[2] * (1 + 3 / response.arguments[0]);
}

static OutcomeGrid spread_grid(const Ensemble *ensemble, size_t site, size_t limit, double greatest) {
    double centre = 0, squares = 0, noise = 0, least_noise = INFINITY, lowest = INFINITY, highest = -INFINITY;
    for (size_t d = 0; d < ensemble->count; d++) {
        double mean, variance;
        locate(ensemble_response(ensemble, site, d), &mean, &variance);
        double offset = mean - centre;
        centre += offset / (d + 1);
        squares += offset * (mean - centre);
        noise += variance / ensemble->count;
        least_noise = variance < least_noise ? variance : least_noise;
        lowest = mean < lowest ? mean : lowest;
        highest = mean > highest ? mean : highest;
    }
    double reach = REACH * sqrt(noise + squares / ensemble->count), margin = REACH * sqrt(noise);
    double lower = fmax(centre - reach, lowest - margin), upper = fmin(centre + reach, highest + margin);
    double step = SPACING * pow(noise, 0.25) * pow(least_noise, 0.25);
    if (ensemble->families[0]->discrete) {
        lower = fmax(floor(lower), 0);
        upper = fmin(ceil(upper) + 1, greatest);
        step = fmax(fmax(floor(step), 1), ceil((upper - lower) / (limit - 1)));
        return (OutcomeGrid){(size_t)fmin(floor((upper - lower) / step) + 1, limit), lower, step};
    }
    size_t count = (size_t)fmax(fmin(ceil((upper - lower) / step) + 1, limit), 2);
    return (OutcomeGrid){count, lower, (upper - lower) / (count - 1)};
}

static OutcomeGrid choose_grid(const Ensemble *ensemble, size_t site, size_t limit) {
    double greatest = 0;
    bool ordered = true;
    for (size_t d = 0; d < ensemble->count; d++) {
        double top = greatest_outcome(ensemble_response(ensemble, site, d));
        greatest = top > greatest ? top : greatest;
        ordered = ordered && ensemble->families[d] != &categorical_logit_family;
    }
    if (greatest < (ordered ? smaller(limit, 12) : MAX_TABLE_OUTCOMES))
        return (OutcomeGrid){(size_t)greatest + 1, 0, 1};
    return spread_grid(ensemble, site, limit, greatest);
}

/* A row of `logs` for each outcome. `room` holds a column for each argument. */
static void fill_log_densities(const Kernels *kernels, const Ensemble *ensemble, size_t site, OutcomeGrid grid,
                               double *room, double *logs) {
    Column columns[MAX_ARGUMENTS];
    for (size_t first = 0, count; first < ensemble->count; first += count) {
        count = ensemble_run(ensemble, first);
        ResponseBlock block = {kernels, count, ensemble->argument_counts[first], columns, ensemble->families[first]};
        for (int a = 0; a < block.argument_count; a++) {
            double *values = room + a * count;
            columns[a] = (Column){values, true};
            for (size_t d = 0; d < count; d++) {
                values[d] = ensemble_response(ensemble, site, first + d).arguments[a];
                columns[a].uniform &= values[d] == values[0];
            }
        }
        for (size_t k = 0; k < grid.count; k++)
            ensemble->families[first]->block_log_density(&block, grid.first + k * grid.step,
                                                         logs + k * ensemble->count + first);
    }
}

/* Each draw's chances sum to 1. One that is narrower than the grid thus goes to its nearest outcome. */
static void normalise(const Kernels *kernels, size_t outcomes, size_t draws, double *values) {
    double peaks[BLOCK], totals[BLOCK] = {0};
    for (size_t d = 0; d < draws; d++)
        peaks[d] = -1e300;
    for (double *row = values; row < values + outcomes * draws; row += draws) {
        for (size_t d = 0; d < draws; d++) {
            row[d] = row[d] > -1e300 ? row[d] : -1e300;
            peaks[d] = row[d] > peaks[d] ? row[d] : peaks[d];
        }
    }
    for (double *row = values; row < values + outcomes * draws; row += draws) {
        for (size_t d = 0; d < draws; d++)
            row[d] = row[d] - peaks[d] > -100 ? row[d] - peaks[d] : -100;
        kernels->exp(draws, row, row);
        kernels->add(draws, totals, row, totals);
    }
    for (double *row = values; row < values + outcomes * draws; row += draws)
        kernels->divide(draws, row, totals, row);
}

static void add_row(OutcomeTable *table, const Kernels *kernels, double *chances) {
    size_t draws = table->draws;
    double sums[4] = {0};
    for (size_t d = 0; d < draws; d += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += chances[d + lane];
    double chance = (sums[0] + sums[1] + sums[2] + sums[3]) / draws;
    if (!(chance > LEAST_CHANCE))
        return;
    table->chances = reserve(table->chances, &table->chance_capacity, table->rows + 1, sizeof(double));
    table->lifts = reserve(table->lifts, &table->lift_capacity, (table->rows + 1) * draws, sizeof(float));
    kernels->scale_shift(draws, chances, 1 / chance, 0, chances);
    kernels->narrow(draws, chances, 1, table->lifts + table->rows * draws);
    table->chances[table->rows++] = chance;
}

void outcome_table_fill(OutcomeTable *table, const Kernels *kernels, const Ensemble *ensemble, size_t sites,
                        size_t grid_limit) {
    size_t draws = table->draws = ensemble->count;
    table->starts = reserve(table->starts, &table->start_capacity, sites + 1, sizeof(size_t));
    table->work =
        reserve(table->work, &table->work_capacity, (MAX_TABLE_OUTCOMES + ensemble->width) * draws, sizeof(double));
    table->rows = table->starts[0] = 0;
    for (size_t site = 0; site < sites; site++) {
        OutcomeGrid grid = choose_grid(ensemble, site, grid_limit);
        fill_log_densities(kernels, ensemble, site, grid, table->work + MAX_TABLE_OUTCOMES * draws, table->work);
        normalise(kernels, grid.count, draws, table->work);
        for (size_t k = 0; k < grid.count; k++)
            add_row(table, kernels, table->work + k * draws);
        table->starts[site + 1] = table->rows;
    }
}

void outcome_table_free(OutcomeTable *table) {
    free(table->starts);
    free(table->chances);
    free(table->lifts);
    free(table->work);
}

/* A pair of outcomes has the chance p q (1 + u), with u the mean product of their lifts. The information is the sum of
 * p q ((1 + u) log(1 + u) - u), whose terms are all positive, so small values keep their precision. */
double outcome_table_information(OutcomeTable *table, const Kernels *kernels, size_t site, const OutcomeTable *nodes,
                                 size_t node_count, const double *weights) {
    size_t draws = table->draws, count = nodes->rows;
    table->work = reserve(table->work, &table->work_capacity, 3 * count, sizeof(double));
    double *masses = table->work, *excesses = masses + count, *terms = excesses + count, information = 0;
    for (size_t node = 0; node < node_count; node++)
        for (size_t row = nodes->starts[node]; row < nodes->starts[node + 1]; row++)
            masses[row] = weights[node] * nodes->chances[row];
    for (size_t own = table->starts[site]; own < table->starts[site + 1]; own++) {
        for (size_t row = 0; row < count; row++) {
            double excess = kernels->dot_single(draws, table->lifts + own * draws, nodes->lifts + row * draws) / draws;
            excesses[row] = excess > 1e-12 - 1 ? excess : 1e-12 - 1;
        }
        kernels->log1p(count, excesses, terms);
        kernels->multiply_add(count, excesses, terms, terms, terms);
        kernels->subtract(count, terms, excesses, terms);
        information += table->chances[own] * kernels->dot(count, masses, terms);
    }
    return information;
}
