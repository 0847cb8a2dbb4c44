#include "design/robust/channel.h"

#include <math.h>
#include <string.h>

/* Exposure is measured from a fair binary response's, whose variance is a quarter. */
static const double BINARY_EXPOSURE = 4;
static const double GREATEST_EXPOSURE = 100;

static SiteTerms site_terms_make(size_t waves, size_t sites, Arena *arena) {
    return (SiteTerms){matrix_make(arena, MAX_RANK, sites), matrix_make(arena, MAX_RANK, sites),
                       matrix_make(arena, waves, sites),    matrix_make(arena, MAX_RANK, sites),
                       matrix_make(arena, MAX_RANK, sites), ARENA_NEW(arena, double, sites),
                       ARENA_NEW(arena, Expectation, sites)};
}

Channel channel_make(const Predictor *predictor, int index, const Waves *waves, size_t list_limit, Arena *arena) {
    return (Channel){.kind = predictor_kind(predictor, index),
                     .index = index,
                     .tangent.directions = matrix_make(arena, MAX_RANK, predictor->column_limit),
                     .variance = coefficients_make(arena),
                     .bias = coefficients_make(arena),
                     .projection = matrix_make(arena, waves->count, MAX_RANK),
                     .evidence.gram = matrix_make(arena, MAX_TERMS, MAX_TERMS),
                     .nugget = nugget_make(arena),
                     .couplings = matrix_make(arena, MAX_RANK, waves->count),
                     .imbalance = matrix_make(arena, MAX_RANK, MAX_RANK),
                     .listed = site_terms_make(waves->count, list_limit, arena),
                     .probed = site_terms_make(waves->count, 1, arena)};
}

/* The ridge allows for features that the target cannot tell apart. */
static bool invert_metric(const Matrix *metric, double *inverse) {
    size_t rank = metric->rows;
    if (rank == 0 || !matrix_finite(metric))
        return false;
    memcpy(inverse, metric->values, rank * rank * sizeof(double));
    for (size_t i = 0; i < rank; i++)
        inverse[i * rank + i] = inverse[i * rank + i] * (1 + 1e-9) + 1e-100;
    return matrix_invert(&(Matrix){rank, rank, inverse});
}

/* Sets the bias's metric and rank from its features at the nodes, which lie in the workspace. */
static void project_waves(Channel *channel, ChannelScratch *work, const double *weights, const Matrix *waves) {
    const Kernels *kernels = work->kernels;
    Matrix *features = &work->node_features, *weighted = &work->weighted_features;
    double overlap_values[MAX_RANK * MAX_WAVES], fit_values[MAX_RANK * MAX_WAVES];
    Matrix *overlaps = &(Matrix){.values = overlap_values}, *fits = &(Matrix){.values = fit_values};
    Matrix *inverse = &channel->nugget.inverse_metric;
    inverse->rows = inverse->columns = features->rows;
    matrix_scale_columns(kernels, features, weights, weighted);
    matrix_row_products(kernels, features, weighted, &channel->bias.metric);
    size_t rank = channel->rank = invert_metric(&channel->bias.metric, inverse->values) ? features->rows : 0;
    if (rank == 0)
        return;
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

/* A surprising answer pulls on the fit in proportion to the uncertainty about the natural parameter, while the
 * information that resists it is that uncertainty times the variance of y. This is their ratio over the target. */
static double find_exposure(const Prediction *prediction, const double *weights) {
    double pull = 0, information = 1e-100;
    for (size_t s = 0; s < prediction->means.rows; s++) {
        pull += weights[s] * prediction->natural_variances[s];
        information += weights[s] * prediction->natural_variances[s] * prediction->expectations[s].noise;
    }
    return fmin(fmax(pull / information - BINARY_EXPOSURE, 0), GREATEST_EXPOSURE);
}

/* Turns the tangent's features, in place, into the bias's. */
static void standardise(const Channel *channel, ChannelScratch *work, const Prediction *prediction, Matrix *features) {
    double *inverse_sds = work->site_scales;
    for (size_t s = 0; s < features->columns; s++)
        inverse_sds[s] = prediction->expectations[s].inverse_sd;
    features->rows = channel->tangent.leading;
    matrix_scale_columns(work->kernels, features, inverse_sds, features);
}

void channel_fit(Channel *channel, ChannelScratch *work, const Predictor *predictor, const double *weights,
                 const Matrix *waves) {
    const Prediction *prediction = &predictor->prediction;
    Matrix *features = &work->node_features, *weighted = &work->weighted_features;
    /* An error in the mean costs its square over the predictive's variance. */
    double *costs = work->error_costs, *variances = work->mean_variances;
    matrix_row_squares(work->kernels, &prediction->means, variances);
    channel->mean_variance = channel->noise = 0;
    for (size_t s = 0; s < prediction->means.rows; s++) {
        const Expectation *expectation = &prediction->expectations[s];
        channel->mean_variance += weights[s] * variances[s] * expectation->inverse_sd * expectation->inverse_sd;
        channel->noise += weights[s] * expectation->noise;
        costs[s] = weights[s] / (expectation->noise + variances[s]);
    }
    channel->exposure = predictor->discrete ? find_exposure(prediction, weights) : 0;
    tangent_fit(&channel->tangent, work, &prediction->means, costs, predictor->parameter_count, features);
    matrix_scale_columns(work->kernels, features, costs, weighted);
    matrix_row_products(work->kernels, features, weighted, &channel->variance.metric);
    standardise(channel, work, prediction, features);
    project_waves(channel, work, weights, waves);
}

static void fill_constant(Matrix *features, size_t count) {
    *features = (Matrix){1, count, features->values};
    for (size_t s = 0; s < count; s++)
        features->values[s] = 1;
}

void channel_flatten(Channel *channel, ChannelScratch *work, const double *weights, const Matrix *waves) {
    channel->tangent = (Tangent){.directions = matrix_rows(&channel->tangent.directions, 0, 0)};
    channel->mean_variance = 0;
    matrix_zero(&channel->variance.metric, 0, 0);
    fill_constant(&work->node_features, waves->columns);
    project_waves(channel, work, weights, waves);
}

/* `features` holds the tangent's on entry, and the bias's on return. */
static void place_bias(const Channel *channel, ChannelScratch *work, const Prediction *prediction, const Matrix *waves,
                       Matrix *features, Matrix *unfitted) {
    if (channel->tangent.rank == 0)
        fill_constant(features, waves->columns);
    else
        standardise(channel, work, prediction, features);
    *unfitted = (Matrix){waves->rows, waves->columns, unfitted->values};
    memcpy(unfitted->values, waves->values, waves->rows * waves->columns * sizeof(double));
    matrix_add_product(work->kernels, &channel->projection, features, unfitted);
}

static void fill_site_terms(const Channel *channel, ChannelScratch *work, const Prediction *prediction,
                            const Matrix *waves, SiteTerms *terms) {
    const Kernels *kernels = work->kernels;
    size_t count = waves->columns;
    memcpy(terms->expectations, prediction->expectations, count * sizeof(Expectation));
    tangent_features(&channel->tangent, kernels, &prediction->means, &terms->features);

    /* What the features leave out of the posterior's variance counts as noise. */
    double *scales = work->site_scales, *variances = work->mean_variances, *held = work->captured_variances;
    matrix_row_squares(kernels, &prediction->means, variances);
    matrix_column_products(kernels, &terms->features, &terms->features, held);
    for (size_t s = 0; s < count; s++)
        scales[s] = 1 / (prediction->expectations[s].noise + (variances[s] > held[s] ? variances[s] - held[s] : 0));
    kernels->sqrt(count, scales, scales);
    matrix_scale_columns(kernels, &terms->features, scales, &terms->variance_features);
    place_bias(channel, work, prediction, waves, &terms->features, &terms->waves);
}

void channel_list(Channel *channel, ChannelScratch *work, const Prediction *prediction, const Matrix *waves,
                  const double *shares) {
    SiteTerms *terms = &channel->listed;
    fill_site_terms(channel, work, prediction, waves, terms);
    nugget_fit(&channel->nugget, work, &terms->features, shares);
    nugget_tilts(&channel->nugget, work, &terms->features, shares, &terms->tilts);
}

static double count_residual(Channel *channel, const Expectation *expectation, double y) {
    channel->evidence.observations++;
    channel->evidence.dispersion += channel_residual_variance(channel->kind, expectation);
    return channel_residual(channel->kind, channel->index, expectation, y);
}

void channel_absorb(Channel *channel, ChannelScratch *work, const Prediction *prediction, const Matrix *waves,
                    const double *responses, Matrix *terms) {
    Matrix *gram = &channel->evidence.gram;
    *terms = (Matrix){gram->rows, waves->columns, terms->values};
    Matrix features = {.values = terms->values}, unfitted = matrix_rows(terms, channel->rank, waves->rows);
    tangent_features(&channel->tangent, work->kernels, &prediction->means, &features);
    place_bias(channel, work, prediction, waves, &features, &unfitted);
    for (size_t s = 0; s < terms->columns; s++)
        matrix_row(terms, gram->rows - 1)[s] = count_residual(channel, &prediction->expectations[s], responses[s]);
    double values[MAX_TERMS * MAX_TERMS];
    matrix_row_products(work->kernels, terms, terms, &(Matrix){.values = values});
    work->kernels->add(gram->rows * gram->rows, gram->values, values, gram->values);
}

/* A learning rate multiplies each observation's pull, so it is folded into the covariances. Draws may understate the
 * precision that the data give, and the bias would be overstated by as much. */
void channel_conclude(Channel *channel, double rate) {
    matrix_identity(&channel->variance.covariance, channel->tangent.rank, rate);
    if (channel->tangent.whole)
        matrix_identity(&channel->bias.covariance, channel->rank, rate);
    else
        coefficients_start(&channel->bias, &channel->evidence.gram, 1 / rate);
}

static void couple(const Channel *channel, ChannelScratch *work, const double *visits, SiteTerms *terms) {
    const Kernels *kernels = work->kernels;
    size_t count = terms->waves.columns;
    nugget_couple(&channel->nugget, work, channel->misfit.nugget, (Tilted){&terms->features, &terms->tilts, visits},
                  &terms->cross_covariances, terms->misfit_variances);
    matrix_add_product(kernels, &channel->couplings, &terms->waves, &terms->cross_covariances);
    for (size_t w = 0; w < terms->waves.rows; w++)
        kernels->add_parabola(count, matrix_row(&terms->waves, w), 0, channel->misfit.variances[w], 0,
                              terms->misfit_variances);
}

void channel_weigh(Channel *channel, ChannelScratch *work, const Waves *waves, double doubt, const double *visits) {
    const Kernels *kernels = work->kernels;
    size_t rank = channel->rank;
    channel->misfit = estimate_misfit_kernel(waves, &channel->evidence, doubt);
    double sum_values[MAX_RANK * MAX_WAVES];
    Matrix *sums = &(Matrix){rank, waves->count, sum_values};
    SiteTerms *listed = &channel->listed;
    for (size_t w = 0; w < waves->count; w++)
        for (size_t i = 0; i < rank; i++)
            matrix_row(sums, i)[w] = matrix_row(&channel->evidence.gram, rank + w)[i];
    matrix_scale_columns(kernels, sums, channel->misfit.variances, &channel->couplings);
    matrix_row_products(kernels, &channel->couplings, sums, &channel->imbalance);
    nugget_weigh(&channel->nugget, work, channel->misfit.nugget, (Tilted){&listed->features, &listed->tilts, visits},
                 &channel->imbalance);
    couple(channel, work, visits, listed);
}

void channel_probe(Channel *channel, ChannelScratch *work, const Prediction *prediction, const Matrix *waves,
                   double share, double visits) {
    SiteTerms *terms = &channel->probed;
    fill_site_terms(channel, work, prediction, waves, terms);
    nugget_tilts(&channel->nugget, work, &terms->features, &share, &terms->tilts);
    couple(channel, work, &visits, terms);
}

/* `features` and `waves` are those at the place. */
static void add_imbalance(Channel *channel, ChannelScratch *work, size_t place, double *features, const double *waves) {
    const Kernels *kernels = work->kernels;
    SiteTerms *terms = &channel->listed;
    double cross[MAX_RANK], scaled[MAX_WAVES];
    matrix_column(&terms->cross_covariances, place, cross);
    for (size_t i = 0; i < channel->rank; i++)
        for (size_t j = 0; j < channel->rank; j++)
            matrix_row(&channel->imbalance, i)[j] +=
                features[i] * (cross[j] + terms->misfit_variances[place] * features[j]) + cross[i] * features[j];
    Matrix covariances = {.values = work->covariances};
    kernels->multiply(terms->waves.rows, waves, channel->misfit.variances, scaled);
    matrix_product(kernels, &(Matrix){1, terms->waves.rows, scaled}, &terms->waves, &covariances);
    nugget_add_covariances(kernels, channel->misfit.nugget, &terms->features, &terms->tilts, place, &covariances);
    matrix_add_product(kernels, &(Matrix){channel->rank, 1, features}, &covariances, &terms->cross_covariances);
}

void channel_observe(Channel *channel, ChannelScratch *work, size_t place, double y) {
    const SiteTerms *listed = &channel->listed;
    Matrix *gram = &channel->evidence.gram;
    double terms[MAX_TERMS], *features = terms, *waves = terms + channel->rank;
    matrix_column(&listed->variance_features, place, features);
    coefficients_observe(&channel->variance, features);

    matrix_column(&listed->features, place, features);
    matrix_column(&listed->waves, place, waves);
    terms[gram->rows - 1] = count_residual(channel, &listed->expectations[place], y);
    coefficients_observe(&channel->bias, features);
    add_imbalance(channel, work, place, features, waves);
    matrix_add_product(work->kernels, &(Matrix){gram->rows, 1, terms}, &(Matrix){1, gram->rows, terms}, gram);
}

/* An observation moves the fit by u = P φ / (1 + φ' P φ) times the misfit there less what the present bias predicts.
 * With e the cross-covariance and d = e - N P φ, the squared bias grows by 2 u' H P d + u' H u (k - φ' P (e + d)). Like
 * any error in the mean, it costs less while the predictive is wide. */
static void score_bias(const Channel *channel, ChannelScratch *work, const SiteTerms *terms, double *scores) {
    const Kernels *kernels = work->kernels;
    size_t count = terms->features.columns, size = channel->rank * count;
    Steps steps = coefficients_steps(&channel->bias, work, &terms->features);
    Matrix *surplus = &work->surplus;
    double *growths = work->bias_growths, *unexplained = work->unexplained;
    matrix_product(kernels, &channel->imbalance, steps.gains, surplus);
    kernels->subtract(size, terms->cross_covariances.values, surplus->values, surplus->values);
    matrix_column_products(kernels, steps.weighted_gains, surplus, growths);
    kernels->add(size, terms->cross_covariances.values, surplus->values, surplus->values);
    matrix_column_products(kernels, steps.gains, surplus, unexplained);
    kernels->subtract(count, terms->misfit_variances, unexplained, unexplained);
    kernels->multiply(count, steps.sizes, unexplained, unexplained);
    kernels->divide(count, unexplained, steps.totals, unexplained);
    kernels->scale_add(count, growths, 2, unexplained, growths);
    kernels->divide(count, growths, steps.totals, growths);
    kernels->accumulate(count, growths, -1 / (1 + channel->mean_variance), scores);
}

void channel_score(const Channel *channel, ChannelScratch *work, const SiteTerms *terms, double *scores) {
    size_t count = terms->features.columns;
    Steps steps = coefficients_steps(&channel->variance, work, &terms->variance_features);
    work->kernels->divide(count, steps.sizes, steps.totals, work->variance_falls);
    work->kernels->add(count, scores, work->variance_falls, scores);
    score_bias(channel, work, terms, scores);
}
