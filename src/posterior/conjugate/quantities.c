#include "posterior/conjugate/quantities.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_qrng.h>
#include <math.h>
#include <string.h>

#include "stats/weighted.h"

/* GSL's Sobol sequence leaves out the origin, so this many points are symmetric about the centre. */
enum { NODES = 4095 };

static const double no_inputs[MAX_INPUTS];

typedef struct {
    double *slopes, centre; /* of an affine formula; the centre is its value at the prior means */

    Program *program; /* of any other */
    Terms terms;
    int used_count, used[MAX_PARAMETERS];
    double *nodes, *weights; /* a rule for used_count standard normals, one coordinate after another */
} QuantityFormula;

struct Quantities {
    const Process *process;
    const Kernels *kernels;
    QuantityFormula *formulas; /* by quantity; a parameter has only a centre */
    double *values, *parameter_block;
    double (*rows)[MAX_PARAMETERS];
    Arena arena;
};

static void find_used_parameters(QuantityFormula *formula, const Graph *graph, int root) {
    bool *needed = graph_needed(graph, &root, 1);
    for (int n = root; n >= 0; n--)
        if (needed[n] && graph->nodes[n].operation == OP_PARAMETER)
            formula->used[formula->used_count++] = graph->nodes[n].index;
    deallocate(needed);
}

/* The nodes come from a wider normal and are weighted back, since a formula such as 10^t has its mean in the tail. */
static void build_rule(QuantityFormula *formula, Arena *arena) {
    unsigned dimension = (unsigned)formula->used_count;
    double widening = 1 + 1.5 / dimension, total = 0, point[MAX_PARAMETERS];
    formula->nodes = ARENA_NEW(arena, double, (size_t)NODES *dimension);
    formula->weights = ARENA_NEW(arena, double, NODES);
    bool sobol_reaches = dimension <= gsl_qrng_sobol->max_dimension;
    gsl_qrng *sequence = gsl_qrng_alloc(sobol_reaches ? gsl_qrng_sobol : gsl_qrng_reversehalton, dimension);
    for (size_t i = 0; i < NODES; i++) {
        gsl_qrng_get(sequence, point);
        double squares = 0;
        for (size_t k = 0; k < dimension; k++) {
            double z = gsl_cdf_ugaussian_Pinv(point[k]);
            formula->nodes[k * NODES + i] = widening * z;
            squares += z * z;
        }
        formula->weights[i] = exp(-0.5 * (widening * widening - 1) * squares);
        total += formula->weights[i];
    }
    gsl_qrng_free(sequence);
    for (size_t i = 0; i < NODES; i++)
        formula->weights[i] /= total;
}

static void prepare_formula(Quantities *quantities, int quantity) {
    const Process *process = quantities->process;
    Arena *arena = &quantities->arena;
    QuantityFormula *formula = &quantities->formulas[quantity];
    int root = process->quantity_nodes[quantity], count = process->parameter_count;
    if (graph_is_affine(&process->graph, root)) {
        formula->slopes = ARENA_NEW(arena, double, count);
        double *scratch = NEW(double, 2 * process->graph.count);
        formula->centre = graph_affine_terms(&process->graph, root, no_inputs, count, formula->slopes, scratch);
        deallocate(scratch);
        for (int k = 0; k < count; k++)
            formula->centre += formula->slopes[k] * quantities->formulas[k].centre;
        return;
    }
    find_used_parameters(formula, &process->graph, root);
    build_rule(formula, arena);
    formula->program = program_new(&process->graph, &root, 1, USES_PARAMETERS, quantities->kernels);
    formula->terms = program_new_terms(formula->program, BLOCK);
    arena_adopt(arena, formula->terms.values);
    program_fix(formula->program, no_inputs);
    if (!quantities->values) {
        quantities->values = ARENA_NEW(arena, double, NODES);
        quantities->parameter_block = ARENA_NEW(arena, double, (size_t)BLOCK *count);
        quantities->rows = arena_allocate(arena, count, sizeof *quantities->rows);
    }
}

Quantities *quantities_new(const Process *process, const Kernels *kernels) {
    Quantities *quantities = NEW(Quantities, 1);
    quantities->process = process;
    quantities->kernels = kernels;
    quantities->formulas = ARENA_NEW(&quantities->arena, QuantityFormula, process->quantity_count);
    for (int k = 0; k < process->parameter_count; k++)
        quantities->formulas[k].centre = process->parameters[k].prior.arguments[0];
    for (int q = process->parameter_count; q < process->quantity_count; q++)
        prepare_formula(quantities, q);
    return quantities;
}

void quantities_free(Quantities *quantities) {
    for (int q = 0; q < quantities->process->quantity_count; q++)
        if (quantities->formulas[q].program)
            program_free(quantities->formulas[q].program);
    arena_free(&quantities->arena);
    deallocate(quantities);
}

typedef struct {
    double mean, deviation;
} Normal;

static Normal affine_posterior(const Quantities *quantities, const Regression *regression, int quantity) {
    const QuantityFormula *formula = &quantities->formulas[quantity];
    if (formula->slopes) {
        double decorrelated[MAX_PARAMETERS];
        regression_decorrelate(regression, formula->slopes, decorrelated);
        return (Normal){formula->centre + quantities->kernels->dot(regression->size, decorrelated, regression->means),
                        sqrt(regression_variance(regression, decorrelated))};
    }
    double mean = regression->means[quantity], variance = regression->variances[quantity];
    for (int j = quantity + 1; j < regression->size; j++) {
        double entry = regression_column(regression, j)[quantity];
        mean += entry * regression->means[j];
        variance += entry * entry * regression->variances[j];
    }
    return (Normal){formula->centre + mean, sqrt(variance)};
}

/* Row k of the Cholesky factor of the used parameters' covariance, by Gram-Schmidt on the rows of U √D: the covariance
 * itself may be too ill-conditioned to factor. Rows must be asked for in order. */
static void factor_row(Quantities *quantities, const Regression *regression, int parameter, int k, double *factor) {
    const Kernels *kernels = quantities->kernels;
    size_t size = (size_t)regression->size;
    double *row = quantities->rows[k];
    for (int j = 0; j < regression->size; j++) {
        double entry = j > parameter ? regression_column(regression, j)[parameter] : j == parameter;
        row[j] = entry * sqrt(regression->variances[j]);
    }
    for (int earlier = 0; earlier < k; earlier++) {
        factor[earlier] = kernels->dot(size, row, quantities->rows[earlier]);
        kernels->accumulate(size, quantities->rows[earlier], -factor[earlier], row);
    }
    factor[k] = sqrt(kernels->dot(size, row, row));
    kernels->scale_shift(size, row, factor[k] > 0 ? 1 / factor[k] : 0, 0, row);
}

/* The formula at each node of its rule. */
static double *evaluate(Quantities *quantities, const Regression *regression, QuantityFormula *formula) {
    const Kernels *kernels = quantities->kernels;
    double factor[MAX_PARAMETERS][MAX_PARAMETERS], means[MAX_PARAMETERS];
    int used_count = formula->used_count;
    for (int k = 0; k < used_count; k++) {
        factor_row(quantities, regression, formula->used[k], k, factor[k]);
        means[k] = affine_posterior(quantities, regression, formula->used[k]).mean;
    }
    for (size_t first = 0; first < NODES; first += BLOCK) {
        size_t count = smaller(NODES - first, BLOCK);
        for (int k = 0; k < used_count; k++) {
            double *parameter = quantities->parameter_block + (size_t)formula->used[k] * BLOCK;
            kernels->scale_shift(count, formula->nodes + first, factor[k][0], means[k], parameter);
            for (int j = 1; j <= k; j++)
                kernels->accumulate(count, formula->nodes + (size_t)j * NODES + first, factor[k][j], parameter);
        }
        formula->terms.count = count;
        program_hoist(formula->program, quantities->parameter_block, BLOCK, 1, &formula->terms);
        const Column *column = program_run(formula->program, &formula->terms, 0, count);
        memcpy(quantities->values + first, column->values, count * sizeof(double));
    }
    return quantities->values;
}

static Normal integrated_moments(Quantities *quantities, const Regression *regression, QuantityFormula *formula) {
    const Kernels *kernels = quantities->kernels;
    double *values = evaluate(quantities, regression, formula);
    double mean = kernels->dot(NODES, values, formula->weights);
    kernels->scale_shift(NODES, values, 1, -mean, values);
    kernels->multiply(NODES, values, values, values);
    return (Normal){mean, sqrt(kernels->dot(NODES, values, formula->weights))};
}

void quantities_moments(Quantities *quantities, const Regression *regression, double *means, double *deviations) {
    for (int q = 0; q < quantities->process->quantity_count; q++) {
        QuantityFormula *formula = &quantities->formulas[q];
        Normal moments = formula->program ? integrated_moments(quantities, regression, formula)
                                          : affine_posterior(quantities, regression, q);
        means[q] = moments.mean;
        if (deviations)
            deviations[q] = moments.deviation;
    }
}

static double rank_of(Quantities *quantities, const Regression *regression, int quantity, double value) {
    QuantityFormula *formula = &quantities->formulas[quantity];
    if (!formula->program) {
        Normal normal = affine_posterior(quantities, regression, quantity);
        return value == normal.mean ? 0.5 : 0.5 * erfc((normal.mean - value) * M_SQRT1_2 / normal.deviation);
    }
    const double *values = evaluate(quantities, regression, formula);
    double rank = 0;
    for (size_t i = 0; i < NODES; i++)
        rank += formula->weights[i] * (isnan(values[i]) ? NAN : 0.5 * ((values[i] < value) + (values[i] <= value)));
    return rank > 1 ? 1 : rank;
}

void quantities_ranks(Quantities *quantities, const Regression *regression, const double *values, double *ranks) {
    for (int q = 0; q < quantities->process->quantity_count; q++)
        ranks[q] = isnan(values[q]) ? NAN : rank_of(quantities, regression, q, values[q]);
}

double quantities_quantile(Quantities *quantities, const Regression *regression, int quantity, double probability) {
    QuantityFormula *formula = &quantities->formulas[quantity];
    if (!formula->program) {
        Normal normal = affine_posterior(quantities, regression, quantity);
        return normal.mean + normal.deviation * gsl_cdf_ugaussian_Pinv(probability);
    }
    return weighted_quantile(NODES, evaluate(quantities, regression, formula), formula->weights, probability);
}
