/* The R-I rule of Tang, Sloman and Kaski: information gain × (1 - λ M(past ∪ x) / M(past)), where M is the squared
 * maximum mean discrepancy from the target. The kernel is Gaussian, with each input's standard deviation under the
 * target as its length. With no past, the rule is the information gain alone. */
#include <math.h>
#include <string.h>

#include "design/chart.h"
#include "design/design.h"
#include "design/matrix.h"

enum { NODE_LIMIT = 1024 };

/* Points in units of the kernel's length, with a row for each input. */
typedef struct {
    Matrix coordinates;
    double *similarities;
} Cloud;

typedef struct {
    const Kernels *kernels;
    double origins[MAX_INPUTS], lengths[MAX_INPUTS];
    Cloud nodes, candidates;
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

static Cloud cloud_make(const Representative *rule, const Points *points, Arena *arena) {
    Cloud cloud = {matrix_make(arena, points->dimension, points->count), ARENA_NEW(arena, double, points->count)};
    for (int input = 0; input < points->dimension; input++)
        for (size_t i = 0; i < points->count; i++)
            matrix_row(&cloud.coordinates, input)[i] = standardise(rule, points_row(points, i), input);
    return cloud;
}

/* The kernel between x and each point of the cloud. */
static const double *cloud_compare(const Representative *rule, const Cloud *cloud, const double *x) {
    size_t count = cloud->coordinates.columns;
    memset(cloud->similarities, 0, count * sizeof(double));
    for (size_t input = 0; input < cloud->coordinates.rows; input++)
        rule->kernels->add_parabola(count, matrix_row(&cloud->coordinates, input), standardise(rule, x, (int)input),
                                    -0.5, 0, cloud->similarities);
    rule->kernels->exp(count, cloud->similarities, cloud->similarities);
    return cloud->similarities;
}

static double similarity_to_target(const Representative *rule, const double *x) {
    return rule->kernels->dot(rule->nodes.coordinates.columns, rule->node_weights,
                              cloud_compare(rule, &rule->nodes, x));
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
static void measure_inputs(Representative *rule, const Chart *chart) {
    const Rule *sample = &chart->sample;
    for (int input = 0; input < chart->dimension; input++) {
        const Ruler *ruler = &chart->rulers[input];
        double mean = 0, variance = 0;
        for (size_t i = 0; i < sample->points.count; i++)
            mean += sample->weights[i] * points_row(&sample->points, i)[input];
        for (size_t i = 0; i < sample->points.count; i++)
            variance += sample->weights[i] * pow(points_row(&sample->points, i)[input] - mean, 2);
        double length = ruler->count > 1 ? sqrt(variance) : ruler->upper - ruler->lower;
        rule->origins[input] = mean;
        rule->lengths[input] = length > 0 ? length : 1;
    }
}

static void *create(const Scene *scene, Arena *arena) {
    Representative *rule = ARENA_NEW(arena, Representative, 1);
    const Points *candidates = &scene->candidates;
    Chart chart = chart_make(scene, arena);
    Rule target = chart_rule(&chart, NODE_LIMIT, NODE_LIMIT, arena);
    rule->kernels = scene->kernels;
    measure_inputs(rule, &chart);
    rule->nodes = cloud_make(rule, &target.points, arena);
    rule->node_weights = target.weights;
    rule->candidates = cloud_make(rule, candidates, arena);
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

static void update(void *state, const Situation *situation) {
    Representative *rule = state;
    size_t candidates = situation->scene->candidates.count, count = situation->inputs.count;
    if (count == 0) {
        rule->within_past = rule->past_to_target = 0;
        memset(rule->to_past, 0, candidates * sizeof(double));
        return;
    }
    const double *x = points_row(&situation->inputs, count - 1);
    const double *similarities = cloud_compare(rule, &rule->candidates, x);
    size_t same = 0;
    while (same < candidates && similarities[same] < 1)
        same++;
    bool known = same < candidates;
    rule->within_past +=
        1 + 2 * (known ? rule->to_past[same] : similarity_to_past(rule, &situation->inputs, count - 1, x));
    rule->past_to_target += known ? rule->to_target[same] : similarity_to_target(rule, x);
    rule->kernels->add(candidates, rule->to_past, similarities, rule->to_past);
}

/* The floor is for a past that matches the target exactly, as it can for a few discrete inputs. */
static double discrepancy(const Representative *rule, double within, double across, double count) {
    double value = within / (count * count) - 2 * across / count + rule->within_target;
    return value > 1e-13 ? value : 1e-13;
}

static double factor(const Representative *rule, const Situation *situation, double to_past, double to_target) {
    size_t count = situation->inputs.count;
    if (count == 0)
        return 1;
    double before = discrepancy(rule, rule->within_past, rule->past_to_target, count);
    double after = discrepancy(rule, rule->within_past + 2 * to_past + 1, rule->past_to_target + to_target, count + 1);
    return 1 - situation->scene->condition->representative_weight * after / before;
}

/* The score, or something below `to_beat` if the score is. On entry `scores` holds a bound on the information. */
static double settle(const Representative *rule, const Situation *situation, size_t candidate, double to_beat) {
    double multiplier = rule->factors[candidate], ceiling = multiplier > 0 ? multiplier * rule->scores[candidate] : 0;
    if (ceiling < to_beat)
        return ceiling;
    Posterior *posterior = situation->posterior;
    return multiplier * posterior->type->candidate_information(posterior, candidate,
                                                               multiplier > 0 ? to_beat / multiplier : -INFINITY);
}

static size_t choose(void *state, const Situation *situation) {
    Representative *rule = state;
    size_t count = situation->scene->candidates.count, favourite = NO_CANDIDATE;
    double *scores = rule->scores, *factors = rule->factors;
    bool exact = situation->posterior->type->information_bounds(situation->posterior, scores);
    for (size_t c = 0; c < count; c++) {
        factors[c] = factor(rule, situation, rule->to_past[c], rule->to_target[c]);
        bool open = !situation->spent || !situation->spent[c];
        if (open && (favourite == NO_CANDIDATE || factors[c] * scores[c] > factors[favourite] * scores[favourite]))
            favourite = c;
    }
    if (exact) {
        rule->kernels->multiply(count, factors, scores, scores);
        return first_best(situation, scores);
    }
    double best = scores[favourite] = settle(rule, situation, favourite, -INFINITY);
    for (size_t c = 0; c < count; c++) {
        if (c == favourite || (situation->spent && situation->spent[c]))
            continue;
        scores[c] = settle(rule, situation, c, best - 1e-6 * fabs(best));
        best = fmax(best, scores[c]);
    }
    return first_best(situation, scores);
}

static double score(void *state, const Situation *situation, const double *x) {
    const Representative *rule = state;
    double to_past = similarity_to_past(rule, &situation->inputs, situation->inputs.count, x);
    return factor(rule, situation, to_past, similarity_to_target(rule, x)) *
           situation->posterior->type->information(situation->posterior, x);
}

const Design representative_design = {
    .create = create, .update = update, .choose = choose, .score = score, .draws_nothing = true};
