#include "design/robust/guard.h"

#include <string.h>

Guard guard_make(const Waves *waves, const Matrix *at_nodes, const double *weights, size_t list_limit, Arena *arena) {
    Guard guard = {.kernels = waves->kernels, .own_terms = ARENA_NEW(arena, double, list_limit)};
    double powers[MAX_WAVES];
    for (size_t w = 0; w < waves->count; w++) {
        const double *wave = matrix_row(at_nodes, w);
        double mean = guard.means[w] = guard.kernels->dot(at_nodes->columns, weights, wave);
        powers[w] = guard.kernels->co_deviation(at_nodes->columns, weights, wave, mean, wave, mean);
    }
    guard.kernel = unit_misfit_kernel(waves, powers, TEXTURE_ROUGH);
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

void guard_list(Guard *guard, const Matrix *waves) {
    memset(guard->own_terms, 0, waves->columns * sizeof(double));
    for (size_t w = 0; w < waves->rows; w++)
        guard->kernels->add_parabola(waves->columns, matrix_row(waves, w), 0, guard->kernel.variances[w], 0,
                                     guard->own_terms);
}

void guard_score(const Guard *guard, const Matrix *waves, const double *visits, const double *shares, double weight,
                 double *scores) {
    double count = guard->observations + 1, scale = -weight / (count * count), slopes[MAX_WAVES];
    for (size_t w = 0; w < waves->rows; w++)
        slopes[w] = 2 * scale * guard->kernel.variances[w] * (guard->sums[w] - guard->means[w]);
    matrix_add_product(guard->kernels, &(Matrix){1, waves->rows, slopes}, waves, &(Matrix){1, waves->columns, scores});
    guard->kernels->accumulate(waves->columns, guard->own_terms, scale, scores);
    guard->kernels->accumulate(waves->columns, visits, 2 * scale * guard->kernel.nugget, scores);
    guard->kernels->accumulate(waves->columns, shares, -2 * scale * guard->kernel.nugget * count, scores);
}

void guard_score_one(const Guard *guard, const Matrix *waves, double visits, double share, double weight,
                     double *score) {
    Guard alone = *guard;
    alone.own_terms = &(double){0};
    guard_list(&alone, waves);
    guard_score(&alone, waves, &visits, &share, weight, score);
}
