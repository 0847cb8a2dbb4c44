#include "design/predictive/outcomes.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* In standard deviations. At this spacing the trapezoid rule integrates a normal density to a few parts in a million.
 */
static const double REACH = 3.6, SPACING = 1.2;
/* Rarer outcomes add nothing that the draws could resolve. */
static const double LEAST_CHANCE = 1e-12;

typedef struct {
    size_t count;
    double first, step;
    bool of_log; /* the steps are in log y */
    Range ends;  /* of a censored response, where they are outcomes beside the grid's; else infinite */
} OutcomeGrid;

static const Range NO_ENDS = {-INFINITY, INFINITY};

/* On the grid's scale. Student's moments may not exist, so its location and a widened scale stand in for them. A
 * censored response is located as it would be without its ends. */
static void locate(Response response, bool of_log, double *centre, double *variance) {
    const Family *family = response.family;
    bool by_moments = family->discrete || family->positive != of_log;
    if (by_moments || (family->parts && !family->censored && !of_log)) {
        family->moments(response, centre, variance);
        if (by_moments || isfinite(*variance))
            return;
    }
    double information = 0, scale = family->scale(response);
    family->location(response, centre, &information);
    *variance = scale * scale * (1 + 3 * response_heaviness(response));
}

/* The middles of equal cells, which cover as much of `wanted` as is not censored. */
static OutcomeGrid grid_between_ends(Range ends, Range wanted, double step, size_t limit, bool of_log) {
    double lower = fmax(wanted.least, of_log ? log(ends.least) : ends.least);
    double width = fmin(wanted.greatest, of_log ? log(ends.greatest) : ends.greatest) - lower;
    if (ends.least == DBL_TRUE_MIN)
        ends.least = -INFINITY;
    if (!(width > 0))
        return (OutcomeGrid){.ends = ends};
    size_t count = (size_t)fmin(ceil(width / step) + 1, limit);
    return (OutcomeGrid){count, lower + width / count / 2, width / count, of_log, ends};
}

static OutcomeGrid spread_grid(const Ensemble *ensemble, size_t site, size_t limit, double greatest, bool of_log) {
    double centre = 0, squares = 0, noise = 0, least_noise = INFINITY, lowest = INFINITY, highest = -INFINITY;
    for (size_t d = 0; d < ensemble->count; d++) {
        double mean, variance;
        locate(ensemble_response(ensemble, site, d), of_log, &mean, &variance);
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
        return (OutcomeGrid){(size_t)fmin(floor((upper - lower) / step) + 1, limit), lower, step, false, NO_ENDS};
    }
    Response any = ensemble_response(ensemble, site, 0);
    if (any.family->censored)
        return grid_between_ends(response_range(any), (Range){lower, upper}, step, limit - 2, of_log);
    size_t count = (size_t)fmax(fmin(ceil((upper - lower) / step) + 1, limit), 2);
    return (OutcomeGrid){count, lower, (upper - lower) / (count - 1), of_log, NO_ENDS};
}

static OutcomeGrid choose_grid(const Ensemble *ensemble, size_t site, size_t limit) {
    double greatest = 0;
    bool ordered = true, positive = true;
    for (size_t d = 0; d < ensemble->count; d++) {
        Response response = ensemble_response(ensemble, site, d);
        if (response.family->circular)
            return (OutcomeGrid){limit, M_PI / limit - M_PI, 2 * M_PI / limit, false, NO_ENDS};
        double top = response.family->greatest ? response.family->greatest(response) : INFINITY;
        greatest = top > greatest ? top : greatest;
        ordered = ordered && !response.family->unordered;
        positive = positive && response.family->positive;
    }
    if (ensemble->families[0]->discrete && greatest < (ordered ? smaller(limit, 12) : MAX_TABLE_OUTCOMES))
        return (OutcomeGrid){(size_t)greatest + 1, 0, 1, false, NO_ENDS};
    return spread_grid(ensemble, site, limit, greatest, positive);
}

/* The outcomes of a grid. A density times the outcome's width is its chance, up to a factor that all share. */
typedef struct {
    size_t count;
    double values[MAX_TABLE_OUTCOMES], log_widths[MAX_TABLE_OUTCOMES];
} OutcomeList;

/* The density at a censored end is a chance already, so against a cell's it has a width of 1 / step. */
static void add_end(OutcomeList *list, OutcomeGrid grid, double end) {
    if (!isfinite(end))
        return;
    list->values[list->count] = end;
    list->log_widths[list->count++] = grid.count > 0 ? -log(grid.step) : 0;
}

static void list_outcomes(OutcomeGrid grid, OutcomeList *list) {
    list->count = grid.count;
    for (size_t k = 0; k < grid.count; k++) {
        double node = grid.first + k * grid.step;
        list->values[k] = grid.of_log ? exp(node) : node;
        list->log_widths[k] = grid.of_log ? node : 0;
    }
    add_end(list, grid, grid.ends.least);
    add_end(list, grid, grid.ends.greatest);
}

/* A row of `logs` for each outcome. `room` holds a column for each argument. */
static void fill_log_chances(const Kernels *kernels, const Ensemble *ensemble, size_t site, const OutcomeList *outcomes,
                             double *room, double *logs) {
    Column columns[MAX_ARGUMENTS];
    for (size_t first = 0, count; first < ensemble->count; first += count) {
        count = ensemble_run(ensemble, first);
        ResponseBlock block = {kernels, count, ensemble->argument_counts[first], columns, ensemble->families[first]};
        for (int a = 0; a < block.argument_count; a++) {
            double *values = room + a * count;
            columns[a] = (Column){values, .uniform = true};
            for (size_t d = 0; d < count; d++) {
                values[d] = ensemble_response(ensemble, site, first + d).arguments[a];
                columns[a].uniform &= values[d] == values[0];
            }
        }
        for (size_t k = 0; k < outcomes->count; k++) {
            double *row = logs + k * ensemble->count + first;
            block.family->block_log_density(&block, outcomes->values[k], row);
            if (outcomes->log_widths[k] != 0)
                kernels->scale_shift(count, row, 1, outcomes->log_widths[k], row);
        }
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
        OutcomeList outcomes;
        list_outcomes(choose_grid(ensemble, site, grid_limit), &outcomes);
        fill_log_chances(kernels, ensemble, site, &outcomes, table->work + MAX_TABLE_OUTCOMES * draws, table->work);
        normalise(kernels, outcomes.count, draws, table->work);
        for (size_t k = 0; k < outcomes.count; k++)
            add_row(table, kernels, table->work + k * draws);
        table->starts[site + 1] = table->rows;
    }
}

void outcome_table_free(OutcomeTable *table) {
    deallocate(table->starts);
    deallocate(table->chances);
    deallocate(table->lifts);
    deallocate(table->work);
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
