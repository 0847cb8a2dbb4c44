#include "design/robust_misfit.h"

#include <gsl/gsl_linalg.h>
#include <gsl/gsl_math.h>
#include <string.h>

enum { LINE_WAVES = 20, SIZE_COUNT = 3, DISPERSION_COUNT = 16, MAX_TERMS = MAX_RANK + MAX_WAVES + 1 };

/* The prior. The model is right, or the misfit has one of the textures and one of the sizes. A size is the root mean
 * square over the target of what the model cannot fit, in standard deviations of the noise. */
static const double CHANCE_RIGHT = 0.6;
static const double LEAST_SIZE = 0.3;
static const double SIZE_RATIO = 3.2;
/* A coefficient's variance falls as its frequency to the minus this power. */
static const double SMOOTH_DECAY = 3;
static const double ROUGH_DECAY = 1;
static const double CHANCE_ROUGH = 0.3;
static const double CHANCE_NOISE_WRONG = 0.1;
static const double NUGGET = 1;
static const double GAIN = 1;
/* The precision of the prior on the model's own features, against the posterior's. It is all but flat, so that a bad
 * prior is not taken for a bad fit. */
static const double FEATURE_PRECISION = 1e-3;

static int squared_frequency(const Waves *waves, const int *orders) {
    int sum = 0;
    for (int input = 0; input < waves->dimension; input++)
        sum += orders[input] * orders[input];
    return sum;
}

static bool listed(const Waves *waves, const int *orders) {
    for (size_t w = 0; w < waves->count; w++)
        if (memcmp(waves->orders[w], orders, sizeof waves->orders[w]) == 0)
            return true;
    return false;
}

/* The slowest wave not yet listed is one order above a listed one. */
static void add_slowest(Waves *waves) {
    int least = 0, trial[MAX_INPUTS];
    for (size_t w = 0; w < waves->count; w++) {
        for (int input = 0; input < waves->dimension; input++) {
            memcpy(trial, waves->orders[w], sizeof trial);
            trial[input]++;
            int frequency = squared_frequency(waves, trial);
            if ((least == 0 || frequency < least) && !listed(waves, trial)) {
                least = frequency;
                memcpy(waves->orders[waves->count], trial, sizeof trial);
            }
        }
    }
    waves->count++;
}

Waves waves_make(const Kernels *kernels, int dimension, size_t site_limit, Arena *arena) {
    Waves waves = {.kernels = kernels, .count = 1, .dimension = dimension, .highest = 1};
    while (waves.count < (dimension == 1 ? LINE_WAVES : MAX_WAVES))
        add_slowest(&waves);
    for (size_t w = 0; w < waves.count; w++) {
        double frequency = sqrt(fmax(squared_frequency(&waves, waves.orders[w]), 1)), normaliser = 1;
        for (int input = 0; input < dimension; input++) {
            normaliser *= waves.orders[w][input] ? 2 : 1;
            waves.highest = GSL_MAX(waves.highest, waves.orders[w][input]);
        }
        for (int t = 0; t < TEXTURE_COUNT; t++)
            waves.textures[t][w] = normaliser * pow(frequency, t ? -ROUGH_DECAY : -SMOOTH_DECAY);
    }
    waves.cosines = matrix_make(arena, waves.highest, site_limit);
    return waves;
}

/* Row k - 1 is cos(k π u), by Chebyshev's recurrence. */
static void fill_cosines(Waves *waves, const Points *located, int input) {
    const Kernels *kernels = waves->kernels;
    size_t count = waves->cosines.columns = located->count;
    double *first = waves->cosines.values;
    for (size_t i = 0; i < count; i++)
        first[i] = M_PI * points_row(located, i)[input];
    kernels->cos(count, first, first);
    for (int k = 1; k < waves->highest; k++) {
        double *row = matrix_row(&waves->cosines, k);
        const double *previous = row - count, *before = k > 1 ? previous - count : NULL;
        for (size_t i = 0; i < count; i++)
            row[i] = 2 * first[i] * previous[i] - (before ? before[i] : 1);
    }
}

void waves_at(Waves *waves, const Points *located, Matrix *out) {
    *out = (Matrix){waves->count, located->count, out->values};
    for (size_t i = 0; i < out->rows * out->columns; i++)
        out->values[i] = 1;
    for (int input = 0; input < waves->dimension; input++) {
        fill_cosines(waves, located, input);
        for (size_t w = 0; w < waves->count; w++)
            if (waves->orders[w][input])
                waves->kernels->multiply(out->columns, matrix_row(&waves->cosines, waves->orders[w][input] - 1),
                                         matrix_row(out, w), matrix_row(out, w));
    }
}

/* The parts of a Gaussian marginal likelihood: -log_root - (freedom × log dispersion + squares / dispersion) / 2. */
typedef struct {
    double log_root, squares, freedom;
} Fit;

/* One factorisation of the Gram matrix plus the prior precisions gives the fit with the waves, and that without. */
static bool fit_waves(const Evidence *evidence, const double *variances, Fit *with, Fit *without) {
    size_t size = evidence->gram.rows, rank = evidence->rank, last = size - 1;
    double values[MAX_TERMS * MAX_TERMS];
    Matrix factor = {size, size, memcpy(values, evidence->gram.values, size * size * sizeof(double))};
    for (size_t i = 0; i < size; i++) {
        double *diagonal = matrix_row(&factor, i) + i;
        *diagonal = *diagonal * (1 + 1e-9) + (i < rank   ? FEATURE_PRECISION
                                              : i < last ? 1 / variances[i - rank]
                                                         : 1e-12);
    }
    gsl_matrix_view view = gsl_matrix_view_array(values, size, size);
    if (gsl_linalg_cholesky_decomp1(&view.matrix) != GSL_SUCCESS)
        return false;
    const double *fitted = matrix_row(&factor, last);
    *without = (Fit){0, gsl_pow_2(fitted[last]), evidence->observations};
    double determinant = 1;
    for (size_t i = 0; i < last; i++) {
        double pivot = gsl_pow_2(matrix_row(&factor, i)[i]);
        if (i < rank) {
            without->freedom -= 1 - FEATURE_PRECISION / pivot;
        } else {
            without->squares += gsl_pow_2(fitted[i]);
            determinant *= pivot * variances[i - rank];
        }
    }
    without->freedom = fmax(without->freedom, 0);
    *with = (Fit){log(determinant) / 2, gsl_pow_2(fitted[last]), without->freedom};
    return true;
}

typedef struct {
    double log_weight, dispersion;
} Verdict;

/* The noise is as the model says, or any power of 3 times that, from 3^-6 up. A model that overstates its noise would
 * otherwise hide a misfit that the data show plainly. */
static Verdict judge(const Kernels *kernels, Fit fit, double chance, double stated) {
    double logs[DISPERSION_COUNT], dispersions[DISPERSION_COUNT], peak = -INFINITY;
    double log_stated = log(stated), log_odds = log((1 - CHANCE_NOISE_WRONG) / CHANCE_NOISE_WRONG * DISPERSION_COUNT);
    for (int i = 0; i < DISPERSION_COUNT; i++) {
        dispersions[i] = i ? 3 * dispersions[i - 1] : stated / 729;
        logs[i] = (i == 6 ? log_odds : 0) -
                  (fit.freedom * (log_stated + (i - 6) * log(3)) + fit.squares / dispersions[i]) / 2;
        peak = logs[i] > peak ? logs[i] : peak;
    }
    kernels->scale_shift(DISPERSION_COUNT, logs, 1, -peak, logs);
    kernels->exp(DISPERSION_COUNT, logs, logs);
    double total = 0, mean = 0;
    for (int i = 0; i < DISPERSION_COUNT; i++) {
        total += logs[i];
        mean += logs[i] * fmin(dispersions[i], fmax(stated, fit.squares / fmax(fit.freedom, 1)));
    }
    return (Verdict){log(chance * total) + peak - fit.log_root, mean / total};
}

/* Scales a texture so that the part of the misfit which the model cannot fit has a mean square of 1. */
static Misfit unit_misfit(const Waves *waves, const Evidence *evidence, int texture) {
    const double *shape = waves->textures[texture];
    double power = 0, whole = 0;
    for (size_t w = 0; w < waves->count; w++) {
        power += shape[w] * evidence->powers[w];
        whole += shape[w] / 2;
    }
    power = fmax(power, whole / 100);
    Misfit misfit = {.nugget =
                         NUGGET * shape[waves->count - 1] * waves->count / (1 << GSL_MIN(waves->dimension, 3)) / power};
    for (size_t w = 0; w < waves->count; w++)
        misfit.variances[w] = shape[w] / power;
    return misfit;
}

static double squared_size(int size) {
    return gsl_pow_2(LEAST_SIZE * gsl_pow_int(SIZE_RATIO, size));
}

Misfit misfit_estimate(const Waves *waves, const Evidence *evidence) {
    double stated = (evidence->dispersion + 1) / (evidence->observations + 1), variances[MAX_WAVES];
    Misfit units[TEXTURE_COUNT], misfit = {0};
    Verdict verdicts[TEXTURE_COUNT][SIZE_COUNT];
    Fit with, without;
    double peak = -INFINITY;
    for (int t = 0; t < TEXTURE_COUNT; t++) {
        units[t] = unit_misfit(waves, evidence, t);
        for (int s = 0; s < SIZE_COUNT; s++) {
            waves->kernels->scale_shift(waves->count, units[t].variances, squared_size(s), 0, variances);
            if (!fit_waves(evidence, variances, &with, &without))
                return units[t];
            double chance = (1 - CHANCE_RIGHT) * (t ? CHANCE_ROUGH : 1 - CHANCE_ROUGH) / SIZE_COUNT;
            verdicts[t][s] = judge(waves->kernels, with, chance, stated);
            peak = fmax(peak, verdicts[t][s].log_weight);
        }
    }
    double right = judge(waves->kernels, without, CHANCE_RIGHT, stated).log_weight;
    peak = fmax(peak, right);
    double total = exp(right - peak), squares[TEXTURE_COUNT] = {0};
    for (int t = 0; t < TEXTURE_COUNT; t++) {
        for (int s = 0; s < SIZE_COUNT; s++) {
            double weight = exp(verdicts[t][s].log_weight - peak);
            total += weight;
            squares[t] += GAIN * weight * verdicts[t][s].dispersion * squared_size(s);
        }
    }
    for (int t = 0; t < TEXTURE_COUNT; t++) {
        waves->kernels->accumulate(waves->count, units[t].variances, squares[t] / total, misfit.variances);
        misfit.nugget += units[t].nugget * squares[t] / total;
    }
    return misfit;
}
