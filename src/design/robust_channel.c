#include "design/robust_channel.h"

#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

/* The shares of the posterior's variance that the tangents may leave out. */
static const double VARIANCE_TOLERANCE = 0.02;
static const double BIAS_TOLERANCE = 1e-6;
/* What a squared shift of the mean, in posterior standard deviations, adds to the drift. */
static const double SHIFT_WEIGHT = 0.1;

static Offer offer_make(size_t waves, size_t sites, Arena *arena) {
    return (Offer){matrix_make(arena, MAX_RANK, sites), matrix_make(arena, MAX_RANK, sites),
                   matrix_make(arena, waves, sites),    matrix_make(arena, MAX_RANK, sites),
                   ARENA_NEW(arena, double, sites),     ARENA_NEW(arena, Expectation, sites)};
}

Channel channel_make(const Reader *reader, int index, const Waves *waves, size_t list_limit, Arena *arena) {
    size_t terms = MAX_RANK + waves->count + 1;
    return (Channel){.kind = reader_kind(reader, index),
                     .index = index,
                     .variance = tangent_make(reader->column_limit, arena),
                     .bias = tangent_make(reader->column_limit, arena),
                     .projection = matrix_make(arena, waves->count, MAX_RANK),
                     .evidence.gram = matrix_make(arena, terms, terms),
                     .couplings = matrix_make(arena, MAX_RANK, waves->count),
                     .imbalance = matrix_make(arena, MAX_RANK, MAX_RANK),
                     .listed = offer_make(waves->count, list_limit, arena),
                     .probed = offer_make(waves->count, 1, arena)};
}

static bool all_finite(const Matrix *matrix) {
    for (size_t i = 0; i < matrix->rows * matrix->columns; i++)
        if (!isfinite(matrix->values[i]))
            return false;
    return true;
}

/* The ridge allows for features that the target cannot tell apart. */
static bool invert_metric(const Matrix *metric, double *inverse) {
    memcpy(inverse, metric->values, metric->rows * metric->rows * sizeof(double));
    for (size_t i = 0; i < metric->rows; i++)
        inverse[i * metric->rows + i] = inverse[i * metric->rows + i] * (1 + 1e-9) + 1e-100;
    gsl_matrix_view view = gsl_matrix_view_array(inverse, metric->rows, metric->rows);
    return metric->rows > 0 && all_finite(metric) && gsl_linalg_cholesky_decomp1(&view.matrix) == GSL_SUCCESS &&
           gsl_linalg_cholesky_invert(&view.matrix) == GSL_SUCCESS;
}

/* `weighted` holds the features at the nodes, times the nodes' weights. */
static void project_waves(Channel *channel, Bench *bench, const Matrix *weighted, const double *weights,
                          const Matrix *waves) {
    const Kernels *kernels = bench->kernels;
    size_t rank = channel->bias.rank;
    double inverse[MAX_RANK * MAX_RANK];
    if (!invert_metric(&channel->bias.metric, inverse)) {
        channel->bias.rank = 0;
        return;
    }
    Matrix *overlaps = &bench->matrices[2], *fits = &bench->matrices[3];
    matrix_row_products(kernels, weighted, waves, overlaps);
    matrix_product(kernels, &(Matrix){rank, rank, inverse}, overlaps, fits);
    matrix_transpose(fits, &channel->projection);

    Evidence *evidence = &channel->evidence;
    *evidence = (Evidence){.rank = rank, .gram = evidence->gram};
    matrix_zero(&evidence->gram, rank + waves->rows + 1, rank + waves->rows + 1);
    matrix_column_products(kernels, overlaps, fits, evidence->powers);
    for (size_t w = 0; w < waves->rows; w++) {
        const double *wave = matrix_row(waves, w);
        evidence->powers[w] = kernels->co_deviation(waves->columns, weights, wave, 0, wave, 0) - evidence->powers[w];
    }
}

static double row_square(const Kernels *kernels, const Matrix *matrix, size_t row) {
    const double *values = matrix_row(matrix, row);
    if (matrix->columns > 8)
        return kernels->dot(matrix->columns, values, values);
    double sum = 0;
    for (size_t j = 0; j < matrix->columns; j++)
        sum += values[j] * values[j];
    return sum;
}

void channel_fit(Channel *channel, Bench *bench, const Reader *reader, const double *weights, const Matrix *waves) {
    const Reading *reading = &reader->reading;
    size_t nodes = reading->means.rows, limit = smaller(reader->parameter_count, MAX_RANK);
    double *scaled = bench->rows[2];
    for (size_t s = 0; s < nodes; s++)
        scaled[s] = weights[s] / (reading->expectations[s].noise + row_square(bench->kernels, &reading->means, s));
    tangent_fit(&channel->variance, bench, &reading->means, scaled, smaller(limit + 2, MAX_RANK), VARIANCE_TOLERANCE);
    if (!all_finite(&channel->variance.metric))
        matrix_zero(&channel->variance.metric, channel->variance.rank, channel->variance.rank);

    for (size_t s = 0; s < nodes; s++)
        scaled[s] = weights[s] * reading->expectations[s].gearing * reading->expectations[s].gearing;
    tangent_fit(&channel->bias, bench, &reading->naturals, scaled, limit, BIAS_TOLERANCE);
    for (size_t s = 0; s < nodes; s++)
        scaled[s] = weights[s] * reading->expectations[s].gearing;
    matrix_scale_columns(bench->kernels, &bench->matrices[0], scaled, &bench->matrices[1]);
    channel->flat = false;
    project_waves(channel, bench, &bench->matrices[1], weights, waves);
}

void channel_flatten(Channel *channel, Bench *bench, const double *weights, const Matrix *waves) {
    channel->flat = true;
    channel->variance.rank = 0;
    channel->bias.rank = 1;
    channel->bias.whole = false;
    matrix_identity(&channel->bias.metric, 1, 1);
    Matrix weighted = {1, waves->columns, memcpy(bench->rows[2], weights, waves->columns * sizeof(double))};
    project_waves(channel, bench, &weighted, weights, waves);
}

static void place_bias(const Channel *channel, Bench *bench, const Reading *reading, const Matrix *waves,
                       Matrix *features, Matrix *unfitted) {
    size_t count = waves->columns;
    double *gearings = channel->flat ? features->values : bench->rows[0];
    for (size_t s = 0; s < count; s++)
        gearings[s] = channel->flat ? 1 : reading->expectations[s].gearing;
    if (channel->flat) {
        *features = (Matrix){1, count, gearings};
    } else {
        tangent_features(&channel->bias, bench->kernels, &reading->naturals, features);
        matrix_scale_columns(bench->kernels, features, gearings, features);
    }
    *unfitted = (Matrix){waves->rows, count, unfitted->values};
    memcpy(unfitted->values, waves->values, waves->rows * count * sizeof(double));
    matrix_add_product(bench->kernels, -1, &channel->projection, features, unfitted);
}

void channel_place(const Channel *channel, Bench *bench, const Reading *reading, const Matrix *waves, Offer *offer) {
    const Kernels *kernels = bench->kernels;
    size_t count = waves->columns;
    memcpy(offer->expectations, reading->expectations, count * sizeof(Expectation));
    place_bias(channel, bench, reading, waves, &offer->features, &offer->waves);
    if (channel->variance.rank == 0) {
        matrix_zero(&offer->mean_features, 0, count);
        return;
    }
    /* What the features leave out of the posterior's variance counts as noise. */
    double *scales = bench->rows[0];
    tangent_features(&channel->variance, kernels, &reading->means, &offer->mean_features);
    matrix_column_products(kernels, &offer->mean_features, &offer->mean_features, scales);
    for (size_t s = 0; s < count; s++) {
        double left = channel->variance.whole ? 0 : row_square(kernels, &reading->means, s) - scales[s];
        scales[s] = 1 / (reading->expectations[s].noise + (left > 0 ? left : 0));
    }
    kernels->sqrt(count, scales, scales);
    matrix_scale_columns(kernels, &offer->mean_features, scales, &offer->mean_features);
}

void channel_absorb(Channel *channel, Bench *bench, const Reading *reading, const Matrix *waves,
                    const double *responses, Matrix *terms) {
    Evidence *evidence = &channel->evidence;
    size_t size = evidence->gram.rows;
    *terms = (Matrix){size, waves->columns, terms->values};
    Matrix features = matrix_rows(terms, 0, evidence->rank), unfitted = matrix_rows(terms, evidence->rank, waves->rows);
    place_bias(channel, bench, reading, waves, &features, &unfitted);
    for (size_t s = 0; s < terms->columns; s++) {
        const Expectation *expectation = &reading->expectations[s];
        matrix_row(terms, size - 1)[s] = channel_residual(channel->kind, channel->index, expectation, responses[s]);
        evidence->dispersion += channel_residual_variance(channel->kind, expectation);
    }
    evidence->observations += terms->columns;
    double values[(MAX_RANK + MAX_WAVES + 1) * (MAX_RANK + MAX_WAVES + 1)];
    matrix_row_products(bench->kernels, terms, terms, &(Matrix){.values = values});
    bench->kernels->add(size * size, evidence->gram.values, values, evidence->gram.values);
}

/* The posterior's precision is 1 in every direction, unless the data, read with the floor on their variance, say that
 * it is more. A learning rate multiplies each observation's pull, so it is folded into the covariance. */
static void start_bias_covariance(Channel *channel, double rate) {
    size_t rank = channel->bias.rank;
    double precision[MAX_RANK * MAX_RANK], vectors[MAX_RANK * MAX_RANK], values[MAX_RANK];
    for (size_t i = 0; i < rank; i++)
        memcpy(precision + i * rank, matrix_row(&channel->evidence.gram, i), rank * sizeof(double));
    Matrix *covariance = &channel->bias.covariance;
    matrix_identity(covariance, rank, rate);
    if (channel->bias.whole || !all_finite(&(Matrix){rank, rank, precision}))
        return;
    gsl_matrix_view matrix = gsl_matrix_view_array(precision, rank, rank);
    gsl_matrix_view eigenvectors = gsl_matrix_view_array(vectors, rank, rank);
    gsl_vector_view eigenvalues = gsl_vector_view_array(values, rank);
    gsl_eigen_symmv_workspace *workspace = gsl_eigen_symmv_alloc(rank);
    gsl_eigen_symmv(&matrix.matrix, &eigenvalues.vector, &eigenvectors.matrix, workspace);
    gsl_eigen_symmv_free(workspace);
    matrix_zero(covariance, rank, rank);
    for (size_t k = 0; k < rank; k++)
        for (size_t i = 0; i < rank; i++)
            for (size_t j = 0; j < rank; j++)
                matrix_row(covariance, i)[j] +=
                    vectors[i * rank + k] * vectors[j * rank + k] / fmax(values[k], 1 / rate);
}

void channel_couple(const Channel *channel, Bench *bench, const double *visits, Offer *offer) {
    const Kernels *kernels = bench->kernels;
    size_t count = offer->waves.columns;
    double *work = bench->rows[0];
    kernels->scale_shift(count, visits, channel->misfit.nugget, 0, work);
    matrix_scale_columns(kernels, &offer->features, work, &offer->echoes);
    matrix_add_product(kernels, 1, &channel->couplings, &offer->waves, &offer->echoes);
    for (size_t s = 0; s < count; s++)
        offer->misfit_variances[s] = channel->misfit.nugget;
    for (size_t w = 0; w < offer->waves.rows; w++)
        kernels->add_parabola(count, matrix_row(&offer->waves, w), 0, channel->misfit.variances[w], 0,
                              offer->misfit_variances);
}

void channel_conclude(Channel *channel, Bench *bench, const Waves *waves, const double *visits, double rate) {
    const Kernels *kernels = bench->kernels;
    size_t rank = channel->bias.rank;
    channel->misfit = misfit_estimate(waves, &channel->evidence);
    matrix_identity(&channel->variance.covariance, channel->variance.rank, rate);
    start_bias_covariance(channel, rate);
    channel->information = 0;
    memset(channel->shift, 0, sizeof channel->shift);

    Matrix *sums = &bench->matrices[0], *repeated = &bench->matrices[1], *nuggets = &bench->matrices[2];
    *sums = (Matrix){rank, waves->count, sums->values};
    for (size_t i = 0; i < rank; i++)
        memcpy(matrix_row(sums, i), matrix_row(&channel->evidence.gram, i) + rank, waves->count * sizeof(double));
    matrix_scale_columns(kernels, sums, channel->misfit.variances, &channel->couplings);
    matrix_row_products(kernels, &channel->couplings, sums, &channel->imbalance);
    matrix_scale_columns(kernels, &channel->listed.features, visits, repeated);
    matrix_row_products(kernels, repeated, repeated, nuggets);
    kernels->accumulate(rank * rank, nuggets->values, channel->misfit.nugget, channel->imbalance.values);
    channel_couple(channel, bench, visits, &channel->listed);
}

void channel_observe(Channel *channel, Bench *bench, size_t place, double y) {
    const Kernels *kernels = bench->kernels;
    Offer *offer = &channel->listed;
    size_t rank = channel->bias.rank;
    double features[MAX_RANK], echo[MAX_RANK], waves[MAX_WAVES];
    matrix_column(&offer->mean_features, place, features);
    channel->information += tangent_observe(&channel->variance, features);
    matrix_column(&offer->features, place, features);
    tangent_observe(&channel->bias, features);

    matrix_column(&offer->echoes, place, echo);
    double residual = channel_residual(channel->kind, channel->index, &offer->expectations[place], y);
    for (size_t i = 0; i < rank; i++) {
        channel->shift[i] += features[i] * residual;
        for (size_t j = 0; j < rank; j++)
            matrix_row(&channel->imbalance, i)[j] +=
                features[i] * (echo[j] + offer->misfit_variances[place] * features[j]) + echo[i] * features[j];
    }
    Matrix covariances = {.values = bench->rows[0]};
    matrix_column(&offer->waves, place, waves);
    kernels->multiply(offer->waves.rows, waves, channel->misfit.variances, waves);
    matrix_product(kernels, &(Matrix){1, offer->waves.rows, waves}, &offer->waves, &covariances);
    covariances.values[place] += channel->misfit.nugget;
    matrix_add_product(kernels, 1, &(Matrix){rank, 1, features}, &covariances, &offer->echoes);
}

double channel_drift(const Channel *channel) {
    double drift = channel->information;
    for (size_t i = 0; i < channel->bias.rank; i++)
        drift += SHIFT_WEIGHT * channel->shift[i] * channel->shift[i];
    return drift;
}

/* For each site: the gains P φ and H P φ, 1 + φ' P φ, and φ' P H P φ. */
typedef struct {
    const Matrix *gains, *weighted_gains;
    const double *totals, *sizes;
} Steps;

static Steps find_steps(const Tangent *tangent, Bench *bench, const Matrix *features) {
    const Kernels *kernels = bench->kernels;
    Matrix *gains = &bench->matrices[0], *weighted = &bench->matrices[1];
    double *totals = bench->rows[0], *sizes = bench->rows[1];
    matrix_product(kernels, &tangent->covariance, features, gains);
    matrix_product(kernels, &tangent->metric, gains, weighted);
    matrix_column_products(kernels, features, gains, totals);
    kernels->scale_shift(features->columns, totals, 1, 1, totals);
    matrix_column_products(kernels, gains, weighted, sizes);
    return (Steps){gains, weighted, totals, sizes};
}

/* An observation moves the fit by u = P φ / (1 + φ' P φ) times the misfit there less what the present bias predicts.
 * With e the echo and d = e - N P φ, the squared bias grows by 2 u' H P d + u' H u (k - φ' P (e + d)). */
static void score_bias(const Channel *channel, Bench *bench, const Offer *offer, double *scores) {
    const Kernels *kernels = bench->kernels;
    size_t count = offer->features.columns, size = channel->bias.rank * count;
    Steps steps = find_steps(&channel->bias, bench, &offer->features);
    Matrix *surplus = &bench->matrices[2], *pulled = &bench->matrices[3];
    double *crosses = bench->rows[2], *explained = bench->rows[3];
    matrix_product(kernels, &channel->imbalance, steps.gains, surplus);
    kernels->subtract(size, offer->echoes.values, surplus->values, surplus->values);
    matrix_product(kernels, &channel->bias.covariance, surplus, pulled);
    matrix_column_products(kernels, steps.weighted_gains, pulled, crosses);
    kernels->add(size, offer->echoes.values, surplus->values, surplus->values);
    matrix_column_products(kernels, steps.gains, surplus, explained);
    for (size_t s = 0; s < count; s++) {
        double share = 1 / steps.totals[s];
        scores[s] -= share * (2 * crosses[s] + share * steps.sizes[s] * (offer->misfit_variances[s] - explained[s]));
    }
}

void channel_score(const Channel *channel, Bench *bench, const Offer *offer, double *scores) {
    if (channel->variance.rank > 0) {
        Steps steps = find_steps(&channel->variance, bench, &offer->mean_features);
        for (size_t s = 0; s < offer->features.columns; s++)
            scores[s] += steps.sizes[s] / steps.totals[s];
    }
    score_bias(channel, bench, offer, scores);
}
