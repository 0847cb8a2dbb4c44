#include "design/robust_guard.h"

#include <string.h>

Guard guard_make(const Waves *waves, const Matrix *at_nodes, const double *weights) {
    Guard guard = {.kernels = waves->kernels};
    double powers[MAX_WAVES];
    for (size_t w = 0; w < waves->count; w++) {
        const double *wave = matrix_row(at_nodes, w);
        double mean = guard.means[w] = guard.kernels->dot(at_nodes->columns, weights, wave);
        powers[w] = guard.kernels->co_deviation(at_nodes->columns, weights, wave, mean, wave, mean);
    }
    guard.kernel = misfit_of_unit_size(waves, powers, TEXTURE_ROUGH);
    return guard;
}

void guard_reset(Guard *guard) {
    memset(guard->sums, 0, sizeof guard->sums);
    guard->observations = 0;
}

void guard_observe(Guard *guard, const double *waves) {
    for (size_t w = 0; w < MAX_WAVES; w++)
        guard->sums[w] += waves[w] - guard->means[w];
    guard->observations++;
}

void guard_score(const Guard *guard, const Matrix *waves, const double *visits, const double *shares, double weight,
                 double *scores) {
    double count = guard->observations + 1, scale = -weight / (count * count);
    for (size_t w = 0; w < waves->rows; w++)
        guard->kernels->add_parabola(waves->columns, matrix_row(waves, w), guard->means[w] - guard->sums[w],
                                     scale * guard->kernel.variances[w], 0, scores);
    guard->kernels->accumulate(waves->columns, visits, 2 * scale * guard->kernel.nugget, scores);
    guard->kernels->accumulate(waves->columns, shares, -2 * scale * guard->kernel.nugget * count, scores);
}
