/* The candidate that most lowers the expected risk on the target, allowing that the model may be wrong.
 * channel.h states the criterion. This file decides when to linearise the model, and where. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "design/candidates/shortlist.h"
#include "design/robust/channel.h"
#include "design/robust/discrepancy.h"
#include "design/robust/exploration.h"
#include "study/candidates.h"
#include "study/protocol.h"

enum { LIST_LIMIT = 256, OBSERVATION_BLOCK = 256, RULE_COUNT = 2 };

/* The model is linearised, and its misfit estimated, anew whenever the data have grown by this factor. */
static const double GROWTH = 1.2;

/* The discrepancy's weight, for each unit of exposure: a part in proportion to the misfit, and a part in proportion to
 * the doubt that falls as the variance does. The second keeps a share of the inputs where a misfit would show, however
 * well the model has done. */
static const double DISCREPANCY_BY_MISFIT = 0.3;
static const double DISCREPANCY_BY_DOUBT = 5;

/* Some inputs, with their coordinates on the unit cube and the waves there. */
typedef struct {
    Points points, located;
    double *coordinates;
    Matrix waves;
} Sites;

typedef struct {
    UnitCube cube;
    Waves waves;
    Shortlist shortlist;
    Predictor predictor;
    ChannelScratch work;
    Channel *channels;
    Discrepancy discrepancy;
    Exploration exploration; /* for a discrete response */
    bool exploring;          /* at the last choice */

    Rule rules[RULE_COUNT]; /* for the target: a coarse one, and a fine one for when the data outnumber its nodes */
    Sites nodes[RULE_COUNT], listed, passing;
    Matrix terms;
    double *visits, *shares, *scores; /* for each listed input */

    bool on_demand; /* the inputs to score are not known until a choice is asked for, so it linearises then */
    bool *used;     /* NULL, or for each candidate whether a trial has spent it */
    bool linearised;
    size_t linearised_at;
} Robust;

static Sites sites_make(const Robust *robust, size_t limit, Arena *arena) {
    return (Sites){.coordinates = ARENA_NEW(arena, double, limit * robust->cube.dimension),
                   .waves = matrix_make(arena, robust->waves.count, limit)};
}

static void sites_set(Robust *robust, Sites *sites, Points points) {
    sites->points = points;
    sites->located = (Points){points.count, points.dimension, sites->coordinates};
    unit_cube_locate(&robust->cube, &points, sites->coordinates);
    waves_at(&robust->waves, &sites->located, &sites->waves);
}

static size_t nearest_listed(const Robust *robust, const double *x) {
    const Points *listed = &robust->listed.points;
    for (size_t i = 0; i < listed->count; i++)
        if (*points_row(listed, i) == *x && memcmp(points_row(listed, i), x, listed->dimension * sizeof(double)) == 0)
            return i;
    double place[MAX_INPUTS];
    unit_cube_locate(&robust->cube, &(Points){1, robust->cube.dimension, x}, place);
    return unit_cube_nearest(&robust->listed.located, place);
}

static bool check(const Condition *condition, Place place, Error *error) {
    return !model_has_states(condition->model) ||
           fail_at(error, place,
                   "the design 'robust' cannot be used with the model '%s', whose response depends on the trials "
                   "before, since it judges the past trials by the model as it stands now",
                   excerpt(condition->model->name).text);
}

static void *create(const Setup *setup, Arena *arena) {
    Robust *robust = ARENA_NEW(arena, Robust, 1);
    robust->cube = unit_cube_make(setup, arena);
    bool line = robust->cube.dimension == 1;
    robust->rules[0] = unit_cube_rule(&robust->cube, line ? 128 : 256, line ? 64 : 256, arena);
    robust->rules[1] = unit_cube_rule(&robust->cube, line ? 512 : 2048, line ? 512 : 2048, arena);
    size_t site_limit = larger(robust->rules[1].points.count, larger(LIST_LIMIT, OBSERVATION_BLOCK));

    robust->waves = waves_make(setup->kernels, robust->cube.dimension, site_limit, arena);
    robust->shortlist = shortlist_make(setup, &robust->cube, LIST_LIMIT, arena);
    robust->predictor = predictor_make(setup, site_limit, arena);
    robust->work = channel_scratch_make(setup->kernels, site_limit, robust->shortlist.limit, arena);
    robust->channels = ARENA_NEW(arena, Channel, robust->predictor.channel_count);
    for (int c = 0; c < robust->predictor.channel_count; c++)
        robust->channels[c] = channel_make(&robust->predictor, c, &robust->waves, robust->shortlist.limit, arena);

    for (int r = 0; r < RULE_COUNT; r++) {
        robust->nodes[r] = sites_make(robust, robust->rules[r].points.count, arena);
        sites_set(robust, &robust->nodes[r], robust->rules[r].points);
    }
    robust->listed = sites_make(robust, robust->shortlist.limit, arena);
    sites_set(robust, &robust->listed, robust->shortlist.points);
    robust->passing = sites_make(robust, OBSERVATION_BLOCK, arena);
    robust->terms = matrix_make(arena, MAX_TERMS, OBSERVATION_BLOCK);
    robust->visits = ARENA_NEW(arena, double, robust->shortlist.limit);
    robust->shares = ARENA_NEW(arena, double, robust->shortlist.limit);
    for (size_t i = 0; robust->shortlist.whole && i < robust->cube.sample.points.count; i++)
        robust->shares[nearest_listed(robust, points_row(&robust->cube.sample.points, i))] +=
            robust->cube.sample.weights[i];
    robust->discrepancy =
        discrepancy_make(&robust->waves, &robust->nodes[1].waves, robust->rules[1].weights, LIST_LIMIT, arena);
    discrepancy_list(&robust->discrepancy, &robust->listed.waves);
    if (robust->predictor.discrete)
        robust->exploration = exploration_make(setup, &robust->cube, arena);
    robust->scores = ARENA_NEW(arena, double, robust->shortlist.limit);

    const Condition *condition = setup->condition;
    robust->on_demand =
        condition_has_role(condition, INPUT_GIVEN) || (setup_bars_candidates(setup) && !robust->shortlist.whole);
    if (!condition->repeats)
        robust->used = ARENA_NEW(arena, bool, setup->candidates.count);
    return robust;
}

static void release(void *state) {
    predictor_free(&((Robust *)state)->predictor);
}

/* The next channel that the posterior has any uncertainty about, or NULL. */
static Channel *next_busy(const Robust *robust, Channel *channel) {
    while (++channel < robust->channels + robust->predictor.channel_count)
        if (channel->rank > 0)
            return channel;
    return NULL;
}

static Channel *first_busy(const Robust *robust) {
    return robust->channels->rank > 0 ? robust->channels : next_busy(robust, robust->channels);
}

static void renew_list(Robust *robust, const Knowledge *knowledge) {
    if (robust->shortlist.whole && knowledge->inputs.count > 0 && !robust->on_demand)
        return;
    if (!robust->shortlist.whole) {
        shortlist_renew(&robust->shortlist, knowledge);
        sites_set(robust, &robust->listed, robust->shortlist.points);
        discrepancy_list(&robust->discrepancy, &robust->listed.waves);
    }
    memset(robust->visits, 0, robust->shortlist.limit * sizeof(double));
    for (size_t i = 0; i < knowledge->inputs.count; i++)
        robust->visits[nearest_listed(robust, points_row(&knowledge->inputs, i))]++;
}

static bool same_points(const Points *a, const Points *b) {
    return a->count == b->count && memcmp(a->values, b->values, a->count * a->dimension * sizeof(double)) == 0;
}

static bool fit_and_place(Robust *robust, const Knowledge *knowledge) {
    Predictor *predictor = &robust->predictor;
    int level = knowledge->inputs.count > larger(robust->rules[0].points.count / 2, 128);
    const Sites *nodes = &robust->nodes[level], *listed = &robust->listed;
    const double *weights = robust->rules[level].weights;
    if (!predictor_visit(predictor, knowledge, &nodes->points))
        return false;
    for (int c = 0; c < predictor->channel_count; c++) {
        predictor_channel(predictor, c);
        channel_fit(&robust->channels[c], &robust->work, predictor, weights, &nodes->waves);
    }
    if (!first_busy(robust))
        channel_flatten(robust->channels, &robust->work, weights, &nodes->waves);
    if (!same_points(&nodes->points, &listed->points) && !predictor_visit(predictor, knowledge, &listed->points))
        return false;
    for (Channel *channel = first_busy(robust); channel; channel = next_busy(robust, channel))
        channel_list(channel, &robust->work, predictor_channel(predictor, channel->index), &listed->waves,
                     robust->shares);
    return true;
}

static bool absorb_data(Robust *robust, const Knowledge *knowledge) {
    const Points *inputs = &knowledge->inputs;
    for (size_t first = 0; first < inputs->count; first += OBSERVATION_BLOCK) {
        Points block = {smaller(OBSERVATION_BLOCK, inputs->count - first), inputs->dimension,
                        points_row(inputs, first)};
        sites_set(robust, &robust->passing, block);
        if (!predictor_visit(&robust->predictor, knowledge, &block))
            return false;
        for (Channel *channel = first_busy(robust); channel; channel = next_busy(robust, channel))
            channel_absorb(channel, &robust->work, predictor_channel(&robust->predictor, channel->index),
                           &robust->passing.waves, knowledge->responses + first, &robust->terms);
    }
    return true;
}

static void linearise(Robust *robust, const Knowledge *knowledge) {
    robust->linearised = false;
    renew_list(robust, knowledge);
    if (robust->listed.points.count == 0)
        return;
    if (!robust->predictor.conjugate)
        sampler_start(&robust->predictor.sampler, knowledge);
    if (!fit_and_place(robust, knowledge) || !absorb_data(robust, knowledge))
        return;
    for (Channel *channel = first_busy(robust); channel; channel = next_busy(robust, channel)) {
        channel_conclude(channel, knowledge->posterior->rate);
        channel_weigh(channel, &robust->work, &robust->waves, knowledge->setup->condition->doubt, robust->visits);
    }
    robust->linearised = true;
    robust->linearised_at = knowledge->inputs.count;
}

/* A search between the candidates needs this step's draws, and a shortlist must not run out. */
static bool is_due(const Robust *robust, const Knowledge *knowledge) {
    const Shortlist *shortlist = &robust->shortlist;
    return (double)knowledge->inputs.count >= GROWTH * (double)robust->linearised_at + 1 ||
           condition_searches(knowledge->setup->condition) ||
           (!shortlist->whole && 2 * shortlist_unspent(shortlist, knowledge) < shortlist->points.count);
}

static void observe(Robust *robust, const double *x, double y) {
    size_t place = nearest_listed(robust, x);
    robust->visits[place]++;
    for (Channel *channel = first_busy(robust); channel; channel = next_busy(robust, channel))
        channel_observe(channel, &robust->work, place, y);
}

static void observe_discrepancy(Robust *robust, const double *x) {
    double waves[MAX_WAVES] = {0};
    sites_set(robust, &robust->passing, (Points){1, robust->cube.dimension, x});
    matrix_column(&robust->passing.waves, 0, waves);
    discrepancy_observe(&robust->discrepancy, waves);
}

static void follow(Robust *robust, const Knowledge *knowledge) {
    size_t count = knowledge->inputs.count;
    if (count > 0 && robust->linearised)
        observe(robust, points_row(&knowledge->inputs, count - 1), knowledge->responses[count - 1]);
    if (count == 0 || !robust->linearised || is_due(robust, knowledge))
        linearise(robust, knowledge);
}

static void mark_used(Robust *robust, const Setup *setup) {
    const TrialLog *log = setup->log;
    if (log->count == 0)
        memset(robust->used, 0, setup->candidates.count * sizeof(bool));
    else if (log->candidates[log->count - 1] != NO_CANDIDATE)
        robust->used[log->candidates[log->count - 1]] = true;
}

static void update(void *state, const Knowledge *knowledge) {
    Robust *robust = state;
    size_t count = knowledge->inputs.count;
    if (count == 0)
        discrepancy_reset(&robust->discrepancy);
    else if (robust->predictor.discrete)
        observe_discrepancy(robust, points_row(&knowledge->inputs, count - 1));
    if (robust->on_demand)
        return;
    if (robust->used)
        mark_used(robust, knowledge->setup);
    Knowledge next = *knowledge;
    next.spent = robust->used;
    follow(robust, &next);
}

static double discrepancy_weight(const Robust *robust, double doubt) {
    double weight = 0;
    for (Channel *channel = first_busy(robust); channel; channel = next_busy(robust, channel))
        weight += channel->exposure * (DISCREPANCY_BY_MISFIT * channel->misfit.size +
                                       DISCREPANCY_BY_DOUBT * doubt / (robust->discrepancy.observations + 1));
    return weight;
}

static bool explores(const Robust *robust, const Knowledge *knowledge) {
    if (!robust->linearised || !robust->predictor.discrete)
        return false;
    double noise = 0;
    for (int c = 0; c < robust->predictor.channel_count; c++)
        noise = fmax(noise, robust->channels[c].noise);
    return exploration_due(knowledge, noise);
}

static size_t choose(void *state, const Knowledge *knowledge) {
    Robust *robust = state;
    if (robust->on_demand)
        linearise(robust, knowledge);
    robust->exploring = explores(robust, knowledge);
    if (robust->exploring)
        return exploration_choose(&robust->exploration, knowledge);
    memset(robust->scores, 0, robust->shortlist.limit * sizeof(double));
    if (robust->linearised)
        for (Channel *channel = first_busy(robust); channel; channel = next_busy(robust, channel))
            channel_score(channel, &robust->work, &channel->listed, robust->scores);
    if (robust->linearised && robust->predictor.discrete)
        discrepancy_score(&robust->discrepancy, &robust->listed.waves, robust->visits, robust->shares,
                          discrepancy_weight(robust, knowledge->setup->condition->doubt), robust->scores);
    return robust->shortlist.candidates[shortlist_best(&robust->shortlist, knowledge, robust->scores)];
}

/* With `refine` or a given input the model was linearised at this very step, so the posterior still gives the same
 * draws. */
static double score(void *state, const Knowledge *knowledge, const double *x) {
    Robust *robust = state;
    if (robust->exploring)
        return exploration_score(&robust->exploration, x);
    double sum = 0;
    sites_set(robust, &robust->passing, (Points){1, robust->cube.dimension, x});
    if (!robust->linearised || !predictor_visit(&robust->predictor, knowledge, &robust->passing.points))
        return sum;
    size_t nearest = nearest_listed(robust, x);
    for (Channel *channel = first_busy(robust); channel; channel = next_busy(robust, channel)) {
        const Prediction *prediction = predictor_channel(&robust->predictor, channel->index);
        channel_probe(channel, &robust->work, prediction, &robust->passing.waves, robust->shares[nearest],
                      robust->visits[nearest]);
        channel_score(channel, &robust->work, &channel->probed, &sum);
    }
    if (robust->predictor.discrete)
        discrepancy_score_one(&robust->discrepancy, &robust->passing.waves, robust->visits[nearest],
                              robust->shares[nearest], discrepancy_weight(robust, knowledge->setup->condition->doubt),
                              &sum);
    return sum;
}

const Design robust_design = {
    .traits.check = check, .create = create, .free = release, .update = update, .choose = choose, .score = score};
