/* The candidate whose y holds the most information about y at an input drawn from the target (EPIG):
 * Bickford Smith et al. (2023), Prediction-oriented Bayesian active learning, AISTATS.
 *
 * A conjugate posterior gives that in closed form. Any other gives it through draws, in two rounds: a rough one over
 * all the listed candidates, and a fine one over the best of them. */
#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

#include "design/candidates/shortlist.h"
#include "design/predictive/outcomes.h"
#include "stats/matrix.h"

enum { LIST_LIMIT = 2048, SITE_BLOCK = 128, FINALISTS = 12 };

typedef struct {
    Rule rule;
    size_t grid_limit;
    Sampler sampler;
    OutcomeTable nodes, sites;
} Round;

/* Rows are loadings: a site's factor of the covariance, over its predictive standard deviation. */
typedef struct {
    Rule rule;
    Matrix nodes, sites, transposed, correlations;
    double *noises;
} ClosedForm;

typedef struct {
    bool conjugate;
    Shortlist shortlist;
    ClosedForm closed;
    Round rough, fine;
    double *scores;
} Predictive;

static ClosedForm closed_form_make(const Setup *setup, const UnitCube *cube, Arena *arena) {
    Rule rule = unit_cube_rule(cube, 256, cube->dimension == 1 ? 128 : 256, arena);
    size_t rank = model_rank_limit(setup->condition->model), nodes = rule.points.count;
    return (ClosedForm){rule,
                        matrix_make(arena, nodes, rank),
                        matrix_make(arena, SITE_BLOCK, rank),
                        matrix_make(arena, rank, nodes),
                        matrix_make(arena, 1, nodes),
                        ARENA_NEW(arena, double, larger(nodes, SITE_BLOCK))};
}

static void find_loadings(ClosedForm *closed, const Knowledge *knowledge, const Points *points, Matrix *loadings) {
    const Kernels *kernels = knowledge->setup->kernels;
    Posterior *posterior = knowledge->posterior;
    loadings->rows = points->count;
    loadings->columns = posterior->information->mean_factor(posterior, points, loadings->values, closed->noises);
    for (size_t s = 0; s < points->count; s++) {
        double *row = matrix_row(loadings, s), variance = closed->noises[s] + kernels->dot(loadings->columns, row, row);
        kernels->scale_shift(loadings->columns, row, 1 / sqrt(variance), 0, row);
    }
}

/* Two normal responses with correlation r share -log(1 - r²) / 2. */
static void closed_form_scores(ClosedForm *closed, const Knowledge *knowledge, const Points *points, double *scores) {
    const Kernels *kernels = knowledge->setup->kernels;
    size_t nodes = closed->rule.points.count;
    double *values = closed->correlations.values;
    find_loadings(closed, knowledge, points, &closed->sites);
    for (size_t s = 0; s < points->count; s++) {
        Matrix site = matrix_rows(&closed->sites, s, 1);
        matrix_product(kernels, &site, &closed->transposed, &closed->correlations);
        kernels->parabola(nodes, values, 0, 1e-14 - 1, 0, values);
        kernels->log1p(nodes, values, values);
        scores[s] = -kernels->dot(nodes, closed->rule.weights, values) / 2;
    }
}

static bool round_start(Round *round, const Knowledge *knowledge) {
    sampler_start(&round->sampler, knowledge);
    if (!sampler_draw(&round->sampler, knowledge, &round->rule.points))
        return false;
    outcome_table_fill(&round->nodes, knowledge->setup->kernels, &round->sampler.ensemble, round->rule.points.count,
                       round->grid_limit);
    return true;
}

static void round_scores(Round *round, const Knowledge *knowledge, const Points *points, double *scores) {
    const Kernels *kernels = knowledge->setup->kernels;
    memset(scores, 0, points->count * sizeof(double));
    if (!sampler_draw(&round->sampler, knowledge, points))
        return;
    outcome_table_fill(&round->sites, kernels, &round->sampler.ensemble, points->count, round->grid_limit);
    for (size_t s = 0; s < points->count; s++)
        scores[s] = outcome_table_information(&round->sites, kernels, s, &round->nodes, round->rule.points.count,
                                              round->rule.weights);
}

static void *create(const Setup *setup, Arena *arena) {
    Predictive *predictive = ARENA_NEW(arena, Predictive, 1);
    UnitCube cube = unit_cube_make(setup, arena);
    predictive->conjugate = setup_conjugate(setup);
    predictive->shortlist = shortlist_make(setup, &cube, LIST_LIMIT, arena);
    predictive->scores = ARENA_NEW(arena, double, predictive->shortlist.limit);
    if (predictive->conjugate) {
        predictive->closed = closed_form_make(setup, &cube, arena);
        return predictive;
    }
    size_t nodes = cube.dimension == 1 ? 16 : 32;
    predictive->rough =
        (Round){unit_cube_rule(&cube, nodes, nodes, arena), 8, sampler_make(setup, 64, arena), {0}, {0}};
    predictive->fine =
        (Round){unit_cube_rule(&cube, 64, 2 * nodes, arena), 32, sampler_make(setup, BLOCK, arena), {0}, {0}};
    return predictive;
}

static void round_free(Round *round) {
    sampler_free(&round->sampler);
    outcome_table_free(&round->nodes);
    outcome_table_free(&round->sites);
}

static void release(void *state) {
    round_free(&((Predictive *)state)->rough);
    round_free(&((Predictive *)state)->fine);
}

static void score_list(Predictive *predictive, const Knowledge *knowledge) {
    const Points *listed = &predictive->shortlist.points;
    for (size_t first = 0; first < listed->count; first += SITE_BLOCK) {
        Points block = {smaller(SITE_BLOCK, listed->count - first), listed->dimension, points_row(listed, first)};
        if (predictive->conjugate)
            closed_form_scores(&predictive->closed, knowledge, &block, predictive->scores + first);
        else
            round_scores(&predictive->rough, knowledge, &block, predictive->scores + first);
    }
}

/* Replaces the best rough scores by fine ones, and rules out the rest. */
static void hold_final(Predictive *predictive, const Knowledge *knowledge) {
    const Shortlist *shortlist = &predictive->shortlist;
    size_t places[FINALISTS], dimension = shortlist->points.dimension;
    size_t count = smaller(FINALISTS, shortlist_unspent(shortlist, knowledge));
    double values[FINALISTS * MAX_INPUTS], scores[FINALISTS];
    for (size_t i = 0; i < shortlist->points.count; i++)
        if (is_spent(knowledge, shortlist->candidates[i]))
            predictive->scores[i] = -INFINITY;
    gsl_sort_largest_index(places, count, predictive->scores, 1, shortlist->points.count);
    for (size_t f = 0; f < count; f++)
        memcpy(values + f * dimension, points_row(&shortlist->points, places[f]), dimension * sizeof(double));
    round_scores(&predictive->fine, knowledge, &(Points){count, (int)dimension, values}, scores);
    for (size_t i = 0; i < shortlist->points.count; i++)
        predictive->scores[i] = -INFINITY;
    for (size_t f = 0; f < count; f++)
        predictive->scores[places[f]] = scores[f];
}

static size_t choose(void *state, const Knowledge *knowledge) {
    Predictive *predictive = state;
    ClosedForm *closed = &predictive->closed;
    shortlist_renew(&predictive->shortlist, knowledge);
    if (predictive->conjugate) {
        find_loadings(closed, knowledge, &closed->rule.points, &closed->nodes);
        matrix_transpose(&closed->nodes, &closed->transposed);
        score_list(predictive, knowledge);
    } else if (round_start(&predictive->rough, knowledge) && round_start(&predictive->fine, knowledge)) {
        score_list(predictive, knowledge);
        hold_final(predictive, knowledge);
    }
    return predictive->shortlist.candidates[shortlist_best(&predictive->shortlist, knowledge, predictive->scores)];
}

static double score(void *state, const Knowledge *knowledge, const double *x) {
    Predictive *predictive = state;
    Points point = {1, predictive->shortlist.points.dimension, x};
    double value = 0;
    if (failed(knowledge->setup->failure))
        return value;
    if (predictive->conjugate)
        closed_form_scores(&predictive->closed, knowledge, &point, &value);
    else
        round_scores(&predictive->fine, knowledge, &point, &value);
    return value;
}

const Design predictive_design = {.create = create, .free = release, .choose = choose, .score = score};
