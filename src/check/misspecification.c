#include "check/misspecification.h"

#include <math.h>

#include "check/guessing.h"

enum { MOST_ANSWERS = 100, LAPSE_NODES = 200 };

/* The sizes are evenly spaced in their logarithms, and equally likely. */
static const Range SIZES = {1e-4, 4}, SPREAD_SIZES = {1e-4, 1}, SHARES = {3e-5, 0.95};

static double size_at(Range range, int size) {
    return range.least * pow(range.greatest / range.least, size / (SIZE_COUNT - 1.0));
}

/* To second order, a shape with coefficients c that the parameters cannot take up has a misspecification c'Qc. */
static Matrix divergence_form(const Sketch *sketch, const TangentFilter *tangent, bool of_spread,
                              const Kernels *kernels, Arena *arena) {
    const ShapeBasis *features = sketch->features;
    size_t count = features->count, points = features->seen.count, rank = tangent->rank;
    double *weights = ARENA_NEW(arena, double, points);
    for (size_t s = 0; s < points; s++)
        weights[s] = features->target.weights[s] * (sketch->valid ? sketch->resolutions[s] : 1) * (of_spread ? 1 : 0.5);
    Matrix weighted = matrix_make(arena, count, points), form = matrix_make(arena, count, count);
    matrix_scale_columns(kernels, &features->values, weights, &weighted);
    matrix_row_products(kernels, &weighted, &features->values, &form);
    for (size_t r = 0; r < rank; r++) {
        double image[MAX_FEATURES];
        for (size_t j = 0; j < count; j++)
            image[j] = short_dot(count, matrix_row(&form, j), tangent->shapes[r]);
        double length = short_dot(count, image, tangent->shapes[r]);
        for (size_t j = 0; length > 1e-12 * short_dot(count, tangent->shapes[r], tangent->shapes[r]) && j < count; j++)
            short_add(count, image, -image[j] / length, matrix_row(&form, j));
    }
    return form;
}

/* The residuals' log likelihood in a shape's coefficients, to second order. */
typedef struct {
    double score[MAX_FEATURES];
    Matrix information, form;
    bool of_spread, is_absorbed; /* the second, if the parameters take up any shape */
} Quadratic;

static Quadratic expand(CheckedTrials trials, Sketch *sketch, bool of_spread, Arena *arena) {
    TangentFilter *tangent = ARENA_NEW(arena, TangentFilter, 1);
    tangent_find(tangent, sketch, of_spread, trials.information);
    tangent_rewind(tangent);
    size_t count = tangent->count;
    Quadratic quadratic = {.information = matrix_make(arena, count, count),
                           .form = divergence_form(sketch, tangent, of_spread, trials.kernels, arena)};
    quadratic.of_spread = of_spread;
    quadratic.is_absorbed = tangent->rank > 0;
    for (const CheckedTrial *trial = trials.trials; trial < trials.trials + trials.count; trial++) {
        double left[MAX_FEATURES], resolution = 1 - trial->moments.variance;
        tangent_remove(tangent, trial->features, resolution, resolution, left);
        Gradient gradient = gradient_of(trial->moments, of_spread);
        short_add(count, left, gradient.score, quadratic.score);
        for (size_t j = 0; j < count; j++)
            short_add(count, left, gradient.information * left[j], matrix_row(&quadratic.information, j));
    }
    return quadratic;
}

/* rows × inner × rows' */
static Matrix sandwich(const Matrix *rows, const Matrix *inner, const Kernels *kernels, Arena *arena) {
    Matrix half = matrix_make(arena, rows->rows, inner->columns), whole = matrix_make(arena, rows->rows, rows->rows);
    matrix_product(kernels, rows, inner, &half);
    matrix_row_products(kernels, &half, rows, &whole);
    return whole;
}

/* Turns the prior's rows so that the trials inform on each apart from the others, and fills how much. */
static Matrix decouple(const Matrix *prior, const Matrix *information, double *informations, const Kernels *kernels,
                       Arena *arena) {
    size_t rank = prior->rows;
    Matrix inner = sandwich(prior, information, kernels, arena), vectors = matrix_make(arena, rank, rank);
    Matrix turn = matrix_make(arena, rank, rank), turned = matrix_make(arena, rank, prior->columns);
    matrix_eigen(&inner, informations, &vectors);
    matrix_transpose(&vectors, &turn);
    matrix_product(kernels, &turn, prior, &turned);
    return turned;
}

static void weigh_shapes(const Quadratic *quadratic, const Matrix *prior, const Kernels *kernels, Arena *arena,
                         Hypothesis *sizes) {
    size_t rank = prior->rows;
    double informations[MAX_FEATURES], scores[MAX_FEATURES], expected = 0;
    Matrix rows = decouple(prior, &quadratic->information, informations, kernels, arena),
           form = sandwich(&rows, &quadratic->form, kernels, arena);
    for (size_t j = 0; j < rank; j++) {
        scores[j] = short_dot(rows.columns, matrix_row(&rows, j), quadratic->score);
        expected += matrix_row(&form, j)[j];
    }
    /* Nothing is expected where the parameters can take up every shape. */
    for (int size = 0; expected > 1e-9 && size < SIZE_COUNT; size++) {
        double amplitude = size_at(quadratic->of_spread ? SPREAD_SIZES : SIZES, size) / expected, means[MAX_FEATURES],
               variances[MAX_FEATURES];
        Hypothesis *sum = &sizes[size];
        *sum = (Hypothesis){0};
        for (size_t j = 0; j < rank; j++) {
            variances[j] = amplitude / (1 + amplitude * fmax(informations[j], 0));
            means[j] = variances[j] * scores[j];
            sum->log_likelihood += (means[j] * scores[j] + log(variances[j] / amplitude)) / 2;
        }
        for (size_t j = 0; j < rank; j++) {
            const double *row = matrix_row(&form, j);
            double image = short_dot(rank, row, means);
            sum->mean += image * means[j] + row[j] * variances[j];
            sum->variance += 4 * variances[j] * image * image;
            for (size_t k = 0; k < rank; k++)
                sum->variance += 2 * row[k] * row[k] * variances[j] * variances[k];
        }
        /* A log spread that is normal over the target has this divergence, which soon outgrows the quadratic. */
        double growth = quadratic->of_spread ? expm1(2 * fmin(sum->mean, 2)) / (2 * fmin(sum->mean, 2)) : 1;
        *sum = (Hypothesis){sum->log_likelihood, growth * sum->mean, growth * growth * sum->variance};
    }
}

/* One answer's part in KL(with lapses ‖ without), from its log chances under the model and as a guess. */
static double lapse_term(double share, double log_chance, double log_guess) {
    double mixed = (1 - share) * exp(log_chance) + share * exp(log_guess);
    return mixed > 0 && isfinite(log_chance) ? mixed * (log(mixed) - log_chance) - mixed + exp(log_chance) : 0;
}

/* Each point of the target is judged at another of the posterior's draws. */
static void add_guesses(const Sketch *sketch, Hypothesis *sizes) {
    const Rule *target = &sketch->features->target;
    for (size_t s = 0; s < target->points.count; s++) {
        Response response = ensemble_response(sketch->ensemble, s, s % TANGENT_DRAWS);
        double answers = response_range(response).greatest + 1, stride = ceil(answers / MOST_ANSWERS);
        for (int n = 0; n < MOST_ANSWERS && n * stride < answers; n++) {
            double log_chance = response.family->log_density(response, n * stride),
                   log_guess = guess_log_chance(response, n * stride);
            for (int size = 0; size < SIZE_COUNT; size++)
                sizes[size].mean +=
                    target->weights[s] * stride * lapse_term(size_at(SHARES, size), log_chance, log_guess);
        }
    }
}

/* For a score that is normal with standard deviation `core`, or in a lapse so many times that. */
static double widened_divergence(double share, double core) {
    double sum = 0, step = 2.5 * log(LAPSE_WIDENING * 8 * 10) / LAPSE_NODES;
    for (int n = 0; n < LAPSE_NODES; n++) {
        double z = core * LAPSE_WIDENING * 8 * exp(-step * n), wide = core * LAPSE_WIDENING;
        double density =
            ((1 - share) * exp(-z * z / (2 * core * core)) / core + share * exp(-z * z / (2 * wide * wide)) / wide);
        sum += 2 * z * step * (density * (log(density) + z * z / 2) - density + exp(-z * z / 2));
    }
    return sum / sqrt(2 * M_PI);
}

/* A model that learns its noise takes up the lapses' variance, and then finds the other trials too quiet: `core` is
 * their standard deviation. */
static double lapse_log_likelihood(CheckedTrials trials, double share, double core) {
    double sum = 0;
    for (const CheckedTrial *trial = trials.trials; trial < trials.trials + trials.count; trial++) {
        double kept = 1, lapsed = trial->guess_odds, own = trial->moments.log_chance;
        if (core != 1) {
            kept = exp(residual_moments(trial->residual, 0, core).log_chance - own);
            lapsed = exp(residual_moments(trial->residual, 0, core * LAPSE_WIDENING).log_chance - own);
        }
        sum += log((1 - share) * kept + share * lapsed);
    }
    return sum;
}

/* The guessing model shows, at a few shares, how much evidence the posterior has hidden by taking up the guesses. */
static double hidden_evidence(const double *hidden, double share) {
    double from = 0, before = 0;
    for (int s = 0; s < GUESS_SHARES; from = guess_shares[s], before = hidden[s], s++)
        if (share < guess_shares[s])
            return before + (hidden[s] - before) * (share - from) / (guess_shares[s] - from);
    return before;
}

static void weigh_lapses(CheckedTrials trials, const Sketch *sketch, bool absorbed, Hypothesis *sizes) {
    bool guesses = sketch->valid && !isnan(guess_log_chance(ensemble_response(sketch->ensemble, 0, 0), 0));
    double hidden[GUESS_SHARES] = {0};
    for (int s = 0; s < GUESS_SHARES && !isnan(trials.guessing[s]); s++)
        hidden[s] = fmax(trials.guessing[s] - lapse_log_likelihood(trials, guess_shares[s], 1), 0);
    for (int size = 0; size < SIZE_COUNT; size++) {
        double share = size_at(SHARES, size),
               core = absorbed ? 1 / sqrt(1 + share * (LAPSE_WIDENING * LAPSE_WIDENING - 1)) : 1;
        sizes[size] = (Hypothesis){lapse_log_likelihood(trials, share, core) + hidden_evidence(hidden, share),
                                   .mean = guesses ? 0 : widened_divergence(share, core)};
    }
    if (guesses)
        add_guesses(sketch, sizes);
}

void misspecification_weigh(CheckedTrials trials, Sketch *sketch, CheckResult *result) {
    Hypothesis ways[WAY_COUNT][SIZE_COUNT] = {0};
    const Matrix *priors = sketch->features->priors;
    Arena arena = {0};
    Quadratic location = expand(trials, sketch, false, &arena);
    weigh_shapes(&location, &priors[SHAPE_SMOOTH], trials.kernels, &arena, ways[WAY_SMOOTH]);
    weigh_shapes(&location, &priors[SHAPE_ROUGH], trials.kernels, &arena, ways[WAY_ROUGH]);
    Quadratic spread = trials.has_spread ? expand(trials, sketch, true, &arena) : (Quadratic){0};
    if (trials.has_spread)
        weigh_shapes(&spread, &priors[SHAPE_SMOOTH], trials.kernels, &arena, ways[WAY_SPREAD]);
    weigh_lapses(trials, sketch, spread.is_absorbed, ways[WAY_LAPSES]);
    arena_free(&arena);
    for (int way = 0; way < WAY_COUNT; way++)
        for (int size = 0; size < SIZE_COUNT; size++)
            hypothesis_add(&result->hypotheses[way][size], ways[way][size]);
}
