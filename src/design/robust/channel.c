#include "design/robust/channel.h"

#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

/* What a squared shift of the mean, in posterior standard deviations, adds to the drift. */
static const double SHIFT_WEIGHT = 0.1;
/* Exposure is measured from a fair binary response's, whose variance is a quarter. */
static const double BINARY_EXPOSURE = 4;
static const double GREATEST_EXPOSURE = 100;

static Offer offer_make(size_t waves, size_t sites, Arena *arena) {
    return (Offer){matrix_make(arena, MAX_RANK, sites), matrix_make(arena, MAX_RANK, sites),
                   matrix_make(arena, waves, sites),    matrix_make(arena, MAX_RANK, sites),
                   matrix_make(arena, MAX_RANK, sites), ARENA_NEW(arena, double, sites),
                   ARENA_NEW(arena, Expectation, sites)};
}

Channel channel_make(const Reader *reader, int index, const Waves *waves, size_t list_limit, Arena *arena) {
    return (Channel){.kind = reader_kind(reader, index),
                     .index = index,
                     .tangent.directions = matrix_make(arena, MAX_RANK, reader->column_limit),
                     .variance = coefficients_make(arena),
                     .bias = coefficients_make(arena),
                     .projection = matrix_make(arena, waves->count, MAX_RANK),
                     .evidence.gram = matrix_make(arena, MAX_TERMS, MAX_TERMS),
                     .nugget = nugget_make(arena),
                     .couplings = matrix_make(arena, MAX_RANK, waves->count),
                     .imbalance = matrix_make(arena, MAX_RANK, MAX_RANK),
                     .listed = offer_make(waves->count, list_limit, arena),
                     .probed = offer_make(waves->count, 1, arena)};
}

/* The ridge allows for features that the target cannot tell apart. */
static bool invert_metric(const Matrix *metric, double *inverse) {
    size_t rank = metric->rows;
    if (rank == 0 || !matrix_finite(metric))
        return false;
    memcpy(inverse, metric->values, rank * rank * sizeof(double));
    for (size_t i = 0; i < rank; i++)
        inverse[i * rank + i] = inverse[i * rank + i] * (1 + 1e-9) + 1e-100;
    gsl_matrix_view view = gsl_matrix_view_array(inverse, rank, rank);
    return gsl_linalg_cholesky_decomp1(&view.matrix) == GSL_SUCCESS &&
           gsl_linalg_cholesky_invert(&view.matrix) == GSL_SUCCESS;
}

/* Sets the bias's metric and rank from its features at the nodes, which lie in the bench's first matrix. */
static void project_waves(Channel *channel, Bench *bench, const double *weights, const Matrix *waves) {
    const Kernels *kernels = bench->kernels;
    Matrix *features = &bench->matrices[0], *weighted = &bench->matrices[1], *overlaps = &bench->matrices[2];
    Matrix *inverse = &channel->nugget.inverse_metric;
    inverse->rows = inverse->columns = features->rows;
    matrix_scale_columns(kernels, features, weights, weighted);
    matrix_row_products(kernels, features, weighted, &channel->bias.metric);
    size_t rank = channel->rank = invert_metric(&channel->bias.metric, inverse->values) ? features->rows : 0;
    if (rank == 0)
        return;
    Matrix *fits = features;
    matrix_row_products(kernels, weighted, waves, overlaps);
    matrix_product(kernels, inverse, overlaps, fits);
    matrix_transpose(fits, &channel->projection);
    matrix_scale(kernels, -1, &channel->projection);

    Evidence *evidence = &channel->evidence;
    *evidence = (Evidence){.rank = rank, .gram = evidence->gram};
    matrix_zero(&evidence->gram, rank + waves->rows + 1, rank + waves->rows + 1);
    matrix_column_products(kernels, overlaps, fits, evidence->powers);
    for (size_t w = 0; w < waves->rows; w++) {
        const double *wave = matrix_row(waves, w);
        evidence->powers[w] = kernels->co_deviation(waves->columns, weights, wave, 0, wave, 0) - evidence->powers[w];
    }
}

/* A surprising answer pulls on the fit in proportion to the doubt about the natural parameter, while the information
 * that resists it is that doubt times the variance of y. This is their ratio over the target. */
static double find_exposure(const Reading *reading, const double *weights) {
    double pull = 0, information = 1e-100;
    for (size_t s = 0; s < reading->means.rows; s++) {
        pull += weights[s] * reading->natural_variances[s];
        information += weights[s] * reading->natural_variances[s] * reading->expectations[s].noise;
    }
    return fmin(fmax(pull / information - BINARY_EXPOSURE, 0), GREATEST_EXPOSURE);
}

/* Turns the tangent's features, in place, into the bias's. */
static void gear(const Channel *channel, Bench *bench, const Reading *reading, Matrix *features) {
    double *gearings = bench->rows[0];
    for (size_t s = 0; s < features->columns; s++)
        gearings[s] = reading->expectations[s].gearing;
    features->rows = channel->tangent.leading;
    matrix_scale_columns(bench->kernels, features, gearings, features);
}

void channel_fit(Channel *channel, Bench *bench, const Reader *reader, const double *weights, const Matrix *waves) {
    const Reading *reading = &reader->reading;
    Matrix *features = &bench->matrices[0], *weighted = &bench->matrices[1];
    /* An error in the mean costs its square over the predictive's variance. */
    double *costs = bench->rows[2];
    matrix_row_squares(bench->kernels, &reading->means, costs);
    channel->doubt = 0;
    for (size_t s = 0; s < reading->means.rows; s++) {
        const Expectation *expectation = &reading->expectations[s];
        channel->doubt += weights[s] * costs[s] * expectation->gearing * expectation->gearing;
        costs[s] = weights[s] / (expectation->noise + costs[s]);
    }
    channel->exposure = reader->discrete ? find_exposure(reading, weights) : 0;
    tangent_fit(&channel->tangent, bench, &reading->means, costs, reader->parameter_count, features);
    matrix_scale_columns(bench->kernels, features, costs, weighted);
    matrix_row_products(bench->kernels, features, weighted, &channel->variance.metric);
    gear(channel, bench, reading, features);
    project_waves(channel, bench, weights, waves);
}

static void fill_constant(Matrix *features, size_t count) {
    *features = (Matrix){1, count, features->values};
    for (size_t s = 0; s < count; s++)
        features->values[s] = 1;
}

void channel_flatten(Channel *channel, Bench *bench, const double *weights, const Matrix *waves) {
    channel->tangent = (Tangent){.directions = matrix_rows(&channel->tangent.directions, 0, 0)};
    channel->doubt = 0;
    matrix_zero(&channel->variance.metric, 0, 0);
    fill_constant(&bench->matrices[0], waves->columns);
    project_waves(channel, bench, weights, waves);
}

/* `features` holds the tangent's on entry, and the bias's on return. */
static void place_bias(const Channel *channel, Bench *bench, const Reading *reading, const Matrix *waves,
                       Matrix *features, Matrix *unfitted) {
    if (channel->tangent.rank == 0)
        fill_constant(features, waves->columns);
    else
        gear(channel, bench, reading, features);
    *unfitted = (Matrix){waves->rows, waves->columns, unfitted->values};
    memcpy(unfitted->values, waves->values, waves->rows * waves->columns * sizeof(double));
    matrix_add_product(bench->kernels, &channel->projection, features, unfitted);
}

static void place_offer(const Channel *channel, Bench *bench, const Reading *reading, const Matrix *waves,
                        Offer *offer) {
    const Kernels *kernels = bench->kernels;
    size_t count = waves->columns;
    memcpy(offer->expectations, reading->expectations, count * sizeof(Expectation));
    tangent_features(&channel->tangent, kernels, &reading->means, &offer->features);

    /* What the features leave out of the posterior's variance counts as noise. */
    double *scales = bench->rows[0], *held = bench->rows[1];
    matrix_row_squares(kernels, &reading->means, scales);
    matrix_column_products(kernels, &offer->features, &offer->features, held);
    for (size_t s = 0; s < count; s++)
        scales[s] = 1 / (reading->expectations[s].noise + (scales[s] > held[s] ? scales[s] - held[s] : 0));
    kernels->sqrt(count, scales, scales);
    matrix_scale_columns(kernels, &offer->features, scales, &offer->variance_features);
    place_bias(channel, bench, reading, waves, &offer->features, &offer->waves);
}

void channel_list(Channel *channel, Bench *bench, const Reading *reading, const Matrix *waves, const double *shares) {
    Offer *offer = &channel->listed;
    place_offer(channel, bench, reading, waves, offer);
    nugget_fit(&channel->nugget, bench, &offer->features, shares);
    nugget_tilts(&channel->nugget, bench, &offer->features, shares, &offer->tilts);
}

static double count_residual(Channel *channel, const Expectation *expectation, double y) {
    channel->evidence.observations++;
    channel->evidence.dispersion += channel_residual_variance(channel->kind, expectation);
    return channel_residual(channel->kind, channel->index, expectation, y);
}

void channel_absorb(Channel *channel, Bench *bench, const Reading *reading, const Matrix *waves,
                    const double *responses, Matrix *terms) {
    Matrix *gram = &channel->evidence.gram;
    *terms = (Matrix){gram->rows, waves->columns, terms->values};
    Matrix features = {.values = terms->values}, unfitted = matrix_rows(terms, channel->rank, waves->rows);
    tangent_features(&channel->tangent, bench->kernels, &reading->means, &features);
    place_bias(channel, bench, reading, waves, &features, &unfitted);
    for (size_t s = 0; s < terms->columns; s++)
        matrix_row(terms, gram->rows - 1)[s] = count_residual(channel, &reading->expectations[s], responses[s]);
    double values[MAX_TERMS * MAX_TERMS];
    matrix_row_products(bench->kernels, terms, terms, &(Matrix){.values = values});
    bench->kernels->add(gram->rows * gram->rows, gram->values, values, gram->values);
}

/* A learning rate multiplies each observation's pull, so it is folded into the covariances. Draws may understate the
 * precision that the data give, and the bias would be overstated by as much. */
void channel_conclude(Channel *channel, double rate) {
    matrix_identity(&channel->variance.covariance, channel->tangent.rank, rate);
    if (channel->tangent.whole)
        matrix_identity(&channel->bias.covariance, channel->rank, rate);
    else
        coefficients_start(&channel->bias, &channel->evidence.gram, 1 / rate);
    channel->information = 0;
    memset(channel->shift, 0, sizeof channel->shift);
}

static void couple(const Channel *channel, Bench *bench, const double *visits, Offer *offer) {
    const Kernels *kernels = bench->kernels;
    size_t count = offer->waves.columns;
    nugget_couple(&channel->nugget, bench, channel->misfit.nugget, (Tilted){&offer->features, &offer->tilts, visits},
                  &offer->echoes, offer->misfit_variances);
    matrix_add_product(kernels, &channel->couplings, &offer->waves, &offer->echoes);
    for (size_t w = 0; w < offer->waves.rows; w++)
        kernels->add_parabola(count, matrix_row(&offer->waves, w), 0, channel->misfit.variances[w], 0,
                              offer->misfit_variances);
}

void channel_weigh(Channel *channel, Bench *bench, const Waves *waves, const double *visits) {
    const Kernels *kernels = bench->kernels;
    size_t rank = channel->rank;
    channel->misfit = misfit_estimate(waves, &channel->evidence);
    Matrix *sums = &bench->matrices[0];
    Offer *listed = &channel->listed;
    *sums = (Matrix){rank, waves->count, sums->values};
    for (size_t w = 0; w < waves->count; w++)
        for (size_t i = 0; i < rank; i++)
            matrix_row(sums, i)[w] = matrix_row(&channel->evidence.gram, rank + w)[i];
    matrix_scale_columns(kernels, sums, channel->misfit.variances, &channel->couplings);
    matrix_row_products(kernels, &channel->couplings, sums, &channel->imbalance);
    nugget_weigh(&channel->nugget, bench, channel->misfit.nugget, (Tilted){&listed->features, &listed->tilts, visits},
                 &channel->imbalance);
    couple(channel, bench, visits, listed);
}

void channel_probe(Channel *channel, Bench *bench, const Reading *reading, const Matrix *waves, double share,
                   double visits) {
    Offer *offer = &channel->probed;
    place_offer(channel, bench, reading, waves, offer);
    nugget_tilts(&channel->nugget, bench, &offer->features, &share, &offer->tilts);
    couple(channel, bench, &visits, offer);
}

/* `features` and `waves` are those at the place. */
static void add_imbalance(Channel *channel, Bench *bench, size_t place, double *features, const double *waves) {
    const Kernels *kernels = bench->kernels;
    Offer *offer = &channel->listed;
    double echo[MAX_RANK], scaled[MAX_WAVES];
    matrix_column(&offer->echoes, place, echo);
    for (size_t i = 0; i < channel->rank; i++)
        for (size_t j = 0; j < channel->rank; j++)
            matrix_row(&channel->imbalance, i)[j] +=
                features[i] * (echo[j] + offer->misfit_variances[place] * features[j]) + echo[i] * features[j];
    Matrix covariances = {.values = bench->rows[0]};
    kernels->multiply(offer->waves.rows, waves, channel->misfit.variances, scaled);
    matrix_product(kernels, &(Matrix){1, offer->waves.rows, scaled}, &offer->waves, &covariances);
    nugget_add_covariances(kernels, channel->misfit.nugget, &offer->features, &offer->tilts, place, &covariances);
    matrix_add_product(kernels, &(Matrix){channel->rank, 1, features}, &covariances, &offer->echoes);
}

void channel_observe(Channel *channel, Bench *bench, size_t place, double y) {
    const Offer *offer = &channel->listed;
    Matrix *gram = &channel->evidence.gram;
    double terms[MAX_TERMS], *features = terms, *waves = terms + channel->rank;
    matrix_column(&offer->variance_features, place, features);
    channel->information += coefficients_observe(&channel->variance, features);

    matrix_column(&offer->features, place, features);
    matrix_column(&offer->waves, place, waves);
    double residual = terms[gram->rows - 1] = count_residual(channel, &offer->expectations[place], y);
    coefficients_observe(&channel->bias, features);
    add_imbalance(channel, bench, place, features, waves);
    matrix_add_product(bench->kernels, &(Matrix){gram->rows, 1, terms}, &(Matrix){1, gram->rows, terms}, gram);
    for (size_t i = 0; i < channel->rank; i++)
        channel->shift[i] += features[i] * residual;
    /* Where y was all but certain the features vanish, and would not show that it went the other way. */
    if (channel->exposure > 0 && residual * residual > 4)
        channel->information += residual * residual / 2;
}

double channel_drift(const Channel *channel) {
    double drift = channel->information;
    for (size_t i = 0; i < channel->rank; i++)
        drift += SHIFT_WEIGHT * channel->shift[i] * channel->shift[i];
    return drift;
}

/* An observation moves the fit by u = P φ / (1 + φ' P φ) times the misfit there less what the present bias predicts.
 * With e the echo and d = e - N P φ, the squared bias grows by 2 u' H P d + u' H u (k - φ' P (e + d)). Like any error
 * in the mean, it costs less while the predictive is wide. */
static void score_bias(const Channel *channel, Bench *bench, const Offer *offer, double *scores) {
    const Kernels *kernels = bench->kernels;
    size_t count = offer->features.columns, size = channel->rank * count;
    Steps steps = coefficients_steps(&channel->bias, bench, &offer->features);
    Matrix *surplus = &bench->matrices[2];
    double *growths = bench->rows[2], *unexplained = bench->rows[3];
    matrix_product(kernels, &channel->imbalance, steps.gains, surplus);
    kernels->subtract(size, offer->echoes.values, surplus->values, surplus->values);
    matrix_column_products(kernels, steps.weighted_gains, surplus, growths);
    kernels->add(size, offer->echoes.values, surplus->values, surplus->values);
    matrix_column_products(kernels, steps.gains, surplus, unexplained);
    kernels->subtract(count, offer->misfit_variances, unexplained, unexplained);
    kernels->multiply(count, steps.sizes, unexplained, unexplained);
    kernels->divide(count, unexplained, steps.totals, unexplained);
    kernels->scale_add(count, growths, 2, unexplained, growths);
    kernels->divide(count, growths, steps.totals, growths);
    kernels->accumulate(count, growths, -1 / (1 + channel->doubt), scores);
}

void channel_score(const Channel *channel, Bench *bench, const Offer *offer, double *scores) {
    size_t count = offer->features.columns;
    Steps steps = coefficients_steps(&channel->variance, bench, &offer->variance_features);
    bench->kernels->divide(count, steps.sizes, steps.totals, bench->rows[2]);
    bench->kernels->add(count, scores, bench->rows[2], scores);
    score_bias(channel, bench, offer, scores);
}
