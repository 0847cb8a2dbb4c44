/* The R-I rule of Tang, Sloman and Kaski (2026): information gain × (1 - λ M(past ∪ x) / M(past)), where M is the
 * squared maximum mean discrepancy from the target. The kernel is Gaussian, with each input's standard deviation under
 * the target as its length. With no past, the rule is the information gain alone. */
#include <math.h>
#include <string.h>

#include "design/candidates/unit_cube.h"
#include "design/design.h"
#include "stats/matrix.h"

enum { NODE_LIMIT = 1024 };

/* Points in units of the kernel's length, with a row for each input. */
typedef struct {
    Matrix coordinates;
    double *similarities;
} Standardised;

typedef struct {
    const Kernels *kernels;
    double origins[MAX_INPUTS], lengths[MAX_INPUTS];
    Standardised nodes, candidates;
    const double *node_weights;
    double within_target; /* E k(t, t') */
    double *to_target;    /* E k(x, t), for each candidate */

    double within_past, past_to_target; /* Σ k(x_i, x_j) and Σ E k(x_i, t) */
    double *to_past;                    /* Σ k(x, x_i), for each candidate */
    double *factors, *scores;
} Representative;

static double standardise(const Representative *rule, const double *x, int input) {
    return (x[input] - rule->origins[input]) / rule->lengths[input];
}

static Standardised points_make(const Representative *rule, const Points *points, Arena *arena) {
    Standardised set = {matrix_make(arena, points->dimension, points->count), ARENA_NEW(arena, double, points->count)};
    for (int input = 0; input < points->dimension; input++)
        for (size_t i = 0; i < points->count; i++)
            matrix_row(&set.coordinates, input)[i] = standardise(rule, points_row(points, i), input);
    return set;
}

/* The kernel between x and each point of the set. */
static const double *points_compare(const Representative *rule, const Standardised *set, const double *x) {
    size_t count = set->coordinates.columns;
    memset(set->similarities, 0, count * sizeof(double));
    for (size_t input = 0; input < set->coordinates.rows; input++)
        rule->kernels->add_parabola(count, matrix_row(&set->coordinates, input), standardise(rule, x, (int)input), -0.5,
                                    0, set->similarities);
    rule->kernels->exp(count, set->similarities, set->similarities);
    return set->similarities;
}

static double similarity_to_target(const Representative *rule, const double *x) {
    return rule->kernels->dot(rule->nodes.coordinates.columns, rule->node_weights,
                              points_compare(rule, &rule->nodes, x));
}

static double similarity_to_past(const Representative *rule, const Points *past, size_t count, const double *x) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double squares = 0;
        for (int input = 0; input < past->dimension; input++) {
            double distance = (x[input] - points_row(past, i)[input]) / rule->lengths[input];
            squares += distance * distance;
        }
        sum += exp(-squares / 2);
    }
    return sum;
}

/* An input that the target holds fixed has no spread of its own, so the candidates' range serves. */
static void measure_inputs(Representative *rule, const UnitCube *cube) {
    const Rule *sample = &cube->sample;
    for (int input = 0; input < cube->dimension; input++) {
        const RankScale *rank_scale = &cube->rank_scales[input];
        double mean = 0, variance = 0;
        for (size_t i = 0; i < sample->points.count; i++)
            mean += sample->weights[i] * points_row(&sample->points, i)[input];
        for (size_t i = 0; i < sample->points.count; i++)
            variance += sample->weights[i] * pow(points_row(&sample->points, i)[input] - mean, 2);
        double length = rank_scale->count > 1 ? sqrt(variance) : rank_scale->upper - rank_scale->lower;
        rule->origins[input] = mean;
        rule->lengths[input] = length > 0 ? length : 1;
    }
}

static void *create(const Setup *setup, Arena *arena) {
    Representative *rule = ARENA_NEW(arena, Representative, 1);
    const Points *candidates = &setup->candidates;
    UnitCube cube = unit_cube_make(setup, arena);
    Rule target = unit_cube_rule(&cube, NODE_LIMIT, NODE_LIMIT, arena);
    rule->kernels = setup->kernels;
    measure_inputs(rule, &cube);
    rule->nodes = points_make(rule, &target.points, arena);
    rule->node_weights = target.weights;
    rule->candidates = points_make(rule, candidates, arena);
    for (size_t i = 0; i < target.points.count; i++)
        rule->within_target += target.weights[i] * similarity_to_target(rule, points_row(&target.points, i));
    rule->to_target = ARENA_NEW(arena, double, candidates->count);
    for (size_t c = 0; c < candidates->count; c++)
        rule->to_target[c] = similarity_to_target(rule, points_row(candidates, c));
    rule->to_past = ARENA_NEW(arena, double, candidates->count);
    rule->factors = ARENA_NEW(arena, double, candidates->count);
    rule->scores = ARENA_NEW(arena, double, candidates->count);
    return rule;
}

static void update(void *state, const Knowledge *knowledge) {
    Representative *rule = state;
    size_t candidates = knowledge->setup->candidates.count, count = knowledge->inputs.count;
    if (count == 0) {
        rule->within_past = rule->past_to_target = 0;
        memset(rule->to_past, 0, candidates * sizeof(double));
        return;
    }
    const double *x = points_row(&knowledge->inputs, count - 1);
    const double *similarities = points_compare(rule, &rule->candidates, x);
    size_t same = 0;
    while (same < candidates && similarities[same] < 1)
        same++;
    bool known = same < candidates;
    rule->within_past +=
        1 + 2 * (known ? rule->to_past[same] : similarity_to_past(rule, &knowledge->inputs, count - 1, x));
    rule->past_to_target += known ? rule->to_target[same] : similarity_to_target(rule, x);
    rule->kernels->add(candidates, rule->to_past, similarities, rule->to_past);
}

/* The floor is for a past that matches the target exactly, as it can for a few discrete inputs. */
static double discrepancy(const Representative *rule, double within, double across, double count) {
    double value = within / (count * count) - 2 * across / count + rule->within_target;
    return value > 1e-13 ? value : 1e-13;
}

static double factor(const Representative *rule, const Knowledge *knowledge, double to_past, double to_target) {
    size_t count = knowledge->inputs.count;
    if (count == 0)
        return 1;
    double before = discrepancy(rule, rule->within_past, rule->past_to_target, count);
    double after = discrepancy(rule, rule->within_past + 2 * to_past + 1, rule->past_to_target + to_target, count + 1);
    return 1 - knowledge->setup->condition->representative_weight * after / before;
}

/* The score, or something below `to_beat` if the score is. On entry `scores` holds a bound on the information. */
static double settle(const Representative *rule, const Knowledge *knowledge, size_t candidate, double to_beat) {
    double multiplier = rule->factors[candidate], ceiling = multiplier > 0 ? multiplier * rule->scores[candidate] : 0;
    if (ceiling < to_beat)
        return ceiling;
    Posterior *posterior = knowledge->posterior;
    return multiplier * posterior->information->at_candidate(posterior, candidate,
                                                             multiplier > 0 ? to_beat / multiplier : -INFINITY);
}

static size_t choose(void *state, const Knowledge *knowledge) {
    Representative *rule = state;
    size_t count = knowledge->setup->candidates.count, favourite = NO_CANDIDATE;
    double *scores = rule->scores, *factors = rule->factors;
    bool exact = knowledge->posterior->information->bounds(knowledge->posterior, scores);
    for (size_t c = 0; c < count; c++) {
        factors[c] = factor(rule, knowledge, rule->to_past[c], rule->to_target[c]);
        bool open = !is_spent(knowledge, c);
        if (open && (favourite == NO_CANDIDATE || factors[c] * scores[c] > factors[favourite] * scores[favourite]))
            favourite = c;
    }
    if (exact) {
        rule->kernels->multiply(count, factors, scores, scores);
        return first_best(knowledge, scores);
    }
    double best = scores[favourite] = settle(rule, knowledge, favourite, -INFINITY);
    for (size_t c = 0; c < count; c++) {
        if (c == favourite || is_spent(knowledge, c))
            continue;
        scores[c] = settle(rule, knowledge, c, best - 1e-6 * fabs(best));
        best = fmax(best, scores[c]);
    }
    return first_best(knowledge, scores);
}

static double score(void *state, const Knowledge *knowledge, const double *x) {
    const Representative *rule = state;
    double to_past = similarity_to_past(rule, &knowledge->inputs, knowledge->inputs.count, x);
    return factor(rule, knowledge, to_past, similarity_to_target(rule, x)) *
           knowledge->posterior->information->at(knowledge->posterior, x);
}

const Design representative_design = {
    .create = create, .update = update, .choose = choose, .score = score, .draws_nothing = true};
