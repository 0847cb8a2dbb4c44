#include "design/robust/evidence.h"

#include <gsl/gsl_math.h>
#include <string.h>

enum { SIZE_COUNT = 3, DISPERSION_COUNT = 16, HYPOTHESES = TEXTURE_COUNT * SIZE_COUNT };

/* The prior. With the chance `doubt` the model is wrong, and its misfit has one of the textures and one of the sizes. A
 * size is the root mean square over the target of what the model cannot fit, in standard deviations of the noise. */
static const double LEAST_SIZE = 0.3;
static const double SIZE_RATIO = 3.2;
static const double SIZE_ODDS = 0.5; /* of each size against the one below */
static const double CHANCE_ROUGH = 0.2;
static const double CHANCE_NOISE_WRONG = 0.1;
/* The misfit counts this many times over. A design that looks one step ahead does not see that an input which checks
 * the fit also improves every later choice. */
static const double GAIN = 3;
/* The precision of the prior on the model's own features, against the posterior's. It is all but flat, so that a bad
 * prior is not taken for a bad fit. */
static const double FEATURE_PRECISION = 1e-3;

/* The parts of a Gaussian marginal likelihood: -log_root - (freedom × log dispersion + squares / dispersion) / 2. */
typedef struct {
    double log_root, squares, freedom;
} Fit;

/* One number for each hypothesis about the misfit. */
typedef struct {
    double of[HYPOTHESES];
} PerHypothesis;

/* Factors the Gram matrix plus a diagonal as L D L', for all hypotheses side by side: GSL, taking them in turn, costs
 * more than all the rest of the design. On return `pivots` holds D in place of the diagonal, and `last` L's last row.
 */
static void factor_each(const Matrix *gram, PerHypothesis *pivots, PerHypothesis *last) {
    PerHypothesis lower[MAX_TERMS * (MAX_TERMS - 1) / 2], scaled[MAX_TERMS], inverses[MAX_TERMS], *row = lower;
    for (size_t i = 0; i < gram->rows; row += i++) {
        const PerHypothesis *above = lower;
        for (size_t j = 0; j <= i; above += j++) {
            double sums[HYPOTHESES];
            for (int h = 0; h < HYPOTHESES; h++)
                sums[h] = matrix_row(gram, i)[j];
            for (size_t k = 0; k < j; k++)
                for (int h = 0; h < HYPOTHESES; h++)
                    sums[h] -= scaled[k].of[h] * above[k].of[h];
            for (int h = 0; h < HYPOTHESES; h++)
                scaled[j].of[h] = sums[h];
            for (int h = 0; j < i && h < HYPOTHESES; h++)
                row[j].of[h] = sums[h] * inverses[j].of[h];
        }
        for (int h = 0; h < HYPOTHESES; h++) {
            pivots[i].of[h] += scaled[i].of[h] > 0 ? scaled[i].of[h] : 0; /* rounding can take it below */
            inverses[i].of[h] = 1 / pivots[i].of[h];
        }
    }
    memcpy(last, row - (gram->rows - 1), (gram->rows - 1) * sizeof(PerHypothesis));
}

static double size_chance(int hypothesis) {
    return gsl_pow_int(SIZE_ODDS, hypothesis % SIZE_COUNT) * (1 - SIZE_ODDS) / (1 - gsl_pow_int(SIZE_ODDS, SIZE_COUNT));
}

static double squared_size(int hypothesis) {
    return gsl_pow_2(LEAST_SIZE * gsl_pow_int(SIZE_RATIO, hypothesis % SIZE_COUNT));
}

/* Fills the fit under each hypothesis, and returns that with no misfit. */
static Fit fit_waves(const Evidence *evidence, const MisfitKernel *units, Fit *fits) {
    size_t rank = evidence->rank, residual = evidence->gram.rows - 1;
    PerHypothesis precisions[MAX_TERMS], pivots[MAX_TERMS], last[MAX_TERMS];
    for (int h = 0; h < HYPOTHESES; h++) {
        double size = squared_size(h);
        for (size_t i = 0; i < residual; i++)
            precisions[i].of[h] = i < rank ? FEATURE_PRECISION : 1 / (size * units[h / SIZE_COUNT].variances[i - rank]);
        precisions[residual].of[h] = 1e-12;
    }
    memcpy(pivots, precisions, (residual + 1) * sizeof(PerHypothesis));
    factor_each(&evidence->gram, pivots, last);

    Fit plain = {0, pivots[residual].of[0], evidence->observations};
    for (size_t i = 0; i < rank; i++)
        plain.freedom = fmax(plain.freedom - 1 + FEATURE_PRECISION / pivots[i].of[0], 0);
    for (size_t i = rank; i < residual; i++)
        plain.squares += gsl_pow_2(last[i].of[0]) * pivots[i].of[0];
    for (int h = 0; h < HYPOTHESES; h++) {
        double determinant = 1;
        for (size_t i = rank; i < residual; i++)
            determinant *= pivots[i].of[h] / precisions[i].of[h];
        fits[h] = (Fit){log(determinant) / 2, pivots[residual].of[h], plain.freedom};
    }
    return plain;
}

typedef struct {
    double log_weight, dispersion;
} Marginal;

/* The noise is as the model says, or any power of 3 times that, from 3^-6 up. A model that overstates its noise would
 * otherwise hide a misfit that the data show plainly. */
static Marginal marginalise_noise(const Kernels *kernels, Fit fit, double chance, double stated) {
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
    /* Until the residuals can speak, the largest dispersions would rule the mean. */
    double ceiling = fmax(stated, fit.squares / fmax(fit.freedom, 1)), total = 0, mean = 0;
    for (int i = 0; i < DISPERSION_COUNT; i++) {
        total += logs[i];
        mean += logs[i] * (dispersions[i] < ceiling ? dispersions[i] : ceiling);
    }
    return (Marginal){log(chance * total) + peak - fit.log_root, mean / total};
}

MisfitKernel unit_misfit_kernel(const Waves *waves, const double *powers, Texture texture) {
    const double *shape = waves->textures[texture];
    double power = 0, whole = 0;
    for (size_t w = 0; w < waves->count; w++) {
        power += shape[w] * powers[w];
        whole += shape[w] / 2;
    }
    power = fmax(power, whole / 100);
    MisfitKernel misfit = {
        .size = 1, .nugget = shape[waves->count - 1] * waves->count / (1 << GSL_MIN(waves->dimension, 3)) / power};
    for (size_t w = 0; w < waves->count; w++)
        misfit.variances[w] = shape[w] / power;
    return misfit;
}

MisfitKernel estimate_misfit_kernel(const Waves *waves, const Evidence *evidence, double doubt) {
    MisfitKernel units[TEXTURE_COUNT], misfit = {0};
    for (Texture t = 0; t < TEXTURE_COUNT; t++)
        units[t] = unit_misfit_kernel(waves, evidence->powers, t);
    /* So long as the features can fit any residuals, all hypotheses fit them alike. */
    Fit fits[HYPOTHESES] = {0};
    Fit plain = evidence->observations > evidence->rank ? fit_waves(evidence, units, fits) : fits[0];
    Marginal marginals[HYPOTHESES];
    double stated = (evidence->dispersion + 1) / (evidence->observations + 1);
    double right = marginalise_noise(waves->kernels, plain, 1 - doubt, stated).log_weight, peak = right;
    for (int h = 0; h < HYPOTHESES; h++) {
        double chance = (h / SIZE_COUNT == TEXTURE_ROUGH ? CHANCE_ROUGH : 1 - CHANCE_ROUGH) * size_chance(h);
        marginals[h] = marginalise_noise(waves->kernels, fits[h], doubt * chance, stated);
        peak = fmax(peak, marginals[h].log_weight);
    }
    double total = exp(right - peak), sizes[TEXTURE_COUNT] = {0};
    for (int h = 0; h < HYPOTHESES; h++) {
        double weight = exp(marginals[h].log_weight - peak);
        total += weight;
        /* If the noise is less than stated, a misfit in proportion to it would never seem worth looking for. */
        double dispersion = fmax(marginals[h].dispersion, sqrt(marginals[h].dispersion * stated));
        sizes[h / SIZE_COUNT] += GAIN * weight * dispersion * squared_size(h);
    }
    for (Texture t = 0; t < TEXTURE_COUNT; t++) {
        waves->kernels->accumulate(waves->count, units[t].variances, sizes[t] / total, misfit.variances);
        misfit.nugget += units[t].nugget * sizes[t] / total;
        misfit.size += sizes[t] / total;
    }
    /* Residuals that overflow are as bad a fit as there is. */
    return isfinite(misfit.size) ? misfit : units[TEXTURE_ROUGH];
}
