#include "posterior/sample/particles/modes.h"

#include <float.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* A search scatters the known summits, some particles, draws from where the data alone lead, and draws from the widened
 * prior. It starts from their hilltops until so many starts have brought no new mode. */
enum { FROM_PARTICLES = 64, FROM_DATA = 16, LONGEST_RUN = 64, MOST_FAILURES = 8 };

/* In nats, how deep a valley must be to part two modes. Following modes takes time, so the first valley must be clear.
 */
#define FIRST_VALLEY 2.0
#define LATER_VALLEY 0.5
/* A mode this many nats behind the greatest would not get one particle. */
#define NEGLIGIBLE_MODE 10.0
/* Jumps keep about this share for a part that covers all the particles (Hesterberg, 1988), and at least the second for
 * every mode, so that a small one is proposed too. */
#define DEFENSIVE_SHARE 0.1
#define LEAST_PART_SHARE 0.02
/* In nats, what a point near the mode may gain on the highest by chance. */
#define CHANCE_GAIN 2.0
/* A point lies on no known mode if the posterior there exceeds each by this many nats. */
#define UNEXPLAINED 1.5

struct ModeFinder {
    MultivariateT wide, by_data;
    double scales[MAX_PARAMETERS]; /* the prior's spread */
    LocalSearch local;
    Mode whole;    /* one normal distribution for all the particles */
    double valley; /* the depth that parts two modes */
};

Modes modes_make(Likelihood *likelihood, Arena *arena) {
    Modes modes = {.points = population_make(likelihood, MOST_CLUSTERED, arena)};
    for (size_t k = 0; k < MOST_MODES; k++)
        modes.list[k] = mode_make(likelihood, arena);
    return modes;
}

void modes_clear(Modes *modes) {
    modes->count = modes->searched_at = 0;
}

ModeFinder *mode_finder_new(Likelihood *likelihood, Arena *arena) {
    size_t dimension = (size_t)likelihood->process->parameter_count;
    ModeFinder *finder = ARENA_NEW(arena, ModeFinder, 1);
    *finder = (ModeFinder){.wide = prior_like(likelihood, CAUCHY_DF, arena),
                           .by_data = multivariate_t_make(likelihood->setup->kernels, dimension, NORMAL_DF, arena),
                           .local = local_search_make(likelihood, arena),
                           .whole = mode_make(likelihood, arena)};
    for (size_t p = 0; p < dimension; p++)
        finder->scales[p] = finder->wide.root[p * dimension + p];
    return finder;
}

/* The known mode nearest to the one just found, if it is on the same hill; else NULL. */
static Mode *on_same_hill(Modes *modes, ModeFinder *finder, const History *history) {
    const Mode *found = &finder->local.found;
    if (modes->count == 0)
        return NULL;
    double closeness[MOST_MODES];
    for (size_t k = 0; k < modes->count; k++)
        multivariate_t_log_densities(&found->shape, 1, modes->list[k].summit, 1, &closeness[k]);
    Mode *known = &modes->list[gsl_stats_max_index(closeness, 1, modes->count)];
    const Mode *low = known->height < found->height ? known : found, *high = low == known ? found : known;
    segments_begin(&finder->local.segments, 1, MOST_PROBES);
    for (size_t p = 0; p < found->shape.dimension; p++)
        segments_lay(&finder->local.segments, 0, p, low->summit[p], high->summit[p]);
    segments_probe(&finder->local.segments, history);
    return segment_has_valley(&finder->local.segments, 0, low->height, high->height, finder->valley) ? NULL : known;
}

static Mode *least_mode(Modes *modes) {
    Mode *least = modes->list;
    for (Mode *mode = modes->list; mode < modes->list + modes->count; mode++)
        least = mode->log_mass < least->log_mass ? mode : least;
    return least;
}

/* Climbs on from the found mode, unless it meets a higher known one. It then takes an empty place in the list, or that
 * of a lesser mode: one on the same hill, or the least of all. Returns whether the list has grown. */
static bool climb(Modes *modes, ModeFinder *finder, const History *history, Stream *stream) {
    const Mode *found = &finder->local.found;
    Mode *place = NULL;
    bool more = true;
    for (int round = 0; more && round < MOST_ROUNDS; round++) {
        more = local_search_round(&finder->local, history, stream);
        place = on_same_hill(modes, finder, history);
        double below = place ? place->height - found->height : -INFINITY;
        /* From far below, the way up may yet lead to another hill. */
        if (isinf(found->log_mass) || (below >= 0 && (below < NEGLIGIBLE_MODE || !more)))
            return false;
    }
    if (!place && modes->count < MOST_MODES) {
        mode_copy(&modes->list[modes->count++], found);
        return true;
    }
    place = place ? place : least_mode(modes);
    if (found->log_mass > place->log_mass)
        mode_copy(place, found);
    return false;
}

static void follow_modes(Modes *modes, ModeFinder *finder, const History *history, Stream *stream) {
    size_t known = modes->count;
    finder->valley = known > 1 ? LATER_VALLEY : FIRST_VALLEY;
    modes->count = 0;
    for (size_t k = 0; k < known; k++) {
        local_search_resume(&finder->local, &modes->list[k]);
        climb(modes, finder, history, stream);
    }
}

/* Takes off the heights of a run of items the greatest log density that any of some modes, with its mass, has there. */
static void take_off_modes(const Mode *modes, size_t count, const Population *items, Run run, double *heights) {
    double own[LONGEST_RUN], greatest[LONGEST_RUN];
    for (size_t i = 0; i < run.count; i++)
        greatest[i] = -DBL_MAX;
    for (const Mode *mode = modes; mode < modes + count; mode++) {
        multivariate_t_log_densities(&mode->shape, run.count, items->latents + run.start, items->count, own);
        for (size_t i = 0; i < run.count; i++)
            greatest[i] = own[i] + mode->log_mass > greatest[i] ? own[i] + mode->log_mass : greatest[i];
    }
    for (size_t i = 0; i < run.count; i++)
        heights[i] -= greatest[i];
}

static bool is_unexplained(const Modes *modes, size_t point) {
    double height = modes->points.log_posteriors[point];
    take_off_modes(modes->list, modes->count, &modes->points, (Run){point, 1}, &height);
    return height > UNEXPLAINED;
}

/* Of a random run of particles, the one at which the posterior most exceeds the modes (Raftery and Bao, 2010). */
static size_t pick_particle(const Modes *modes, const ModeFinder *finder, const Population *particles,
                            const Weights *weights, size_t count, Stream *stream) {
    double heights[LONGEST_RUN];
    Run run = {(size_t)(stream_uniform(stream) * (double)(particles->count - count + 1)), count};
    weights->kernels->add(count, particles->log_posteriors + run.start, weights->logs + run.start, heights);
    bool listed = modes->count > 0;
    take_off_modes(listed ? modes->list : &finder->whole, listed ? modes->count : 1, particles, run, heights);
    return run.start + gsl_stats_max_index(heights, 1, count);
}

static void scatter_points(Modes *modes, ModeFinder *finder, const Population *particles, const Weights *weights,
                           const History *history, Stream *stream) {
    Population *points = &modes->points;
    size_t at = 0;
    for (; at < modes->count; at++)
        for (size_t p = 0; p < points->dimension; p++)
            points->latents[p * points->count + at] = modes->list[at].summit[p];
    for (size_t i = 0; i < FROM_PARTICLES; i++) {
        size_t run = i % 2 ? smaller(LONGEST_RUN, particles->count) : 1;
        population_copy_item(points, at++, particles, pick_particle(modes, finder, particles, weights, run, stream));
    }
    multivariate_t_draw(&finder->by_data, stream, QUASI_RANDOM, FROM_DATA, points->latents + at, points->count, NULL);
    at += FROM_DATA;
    multivariate_t_draw(&finder->wide, stream, QUASI_RANDOM, points->count - at, points->latents + at, points->count,
                        NULL);
    population_evaluate(points, history);
    double highest = finder->wide.kernels->range(points->count, points->log_posteriors).greatest;
    finder->wide.kernels->scale_shift(points->count, points->log_posteriors, -1, highest, modes->gaps);
    modes->searched_at = larger(history->settled, 1);
}

/* Has a point closed half of its gap? Half a nat for each observation counts too, since a narrow mode may stand
 * far above the nearest point. */
static bool is_catching_up(const Modes *modes) {
    if (modes->searched_at == 0)
        return false;
    const Population *points = &modes->points;
    double highest = points->likelihood->setup->kernels->range(points->count, points->log_posteriors).greatest;
    bool found = false;
    for (size_t i = 0; i < points->count; i++)
        found |= modes->gaps[i] - (highest - points->log_posteriors[i]) >
                 fmin(modes->gaps[i], (double)modes->searched_at) / 2 + CHANCE_GAIN;
    return found;
}

void modes_reweight(Modes *modes, const double *x, double y, double power) {
    Population *points = &modes->points;
    if (modes->searched_at == 0)
        return;
    Outcomes outcome = single_outcome(&y, &power);
    positions_catch_up(&points->positions, points->likelihood);
    likelihood_add(points->likelihood, &points->positions, x, &outcome, points->log_posteriors);
    rule_out_invalid(points->count, points->log_posteriors);
}

bool modes_search_is_due(const Modes *modes, const History *history) {
    return history->settled >= larger(2 * modes->searched_at, 1) || is_catching_up(modes);
}

/* Scatters fresh points for as long as they lead to more modes. If a point was catching up, there may be a plateau
 * with no valley before it. A lone mode then stays in the list, so that draws from the prior join the particles. */
void modes_search(Modes *modes, ModeFinder *finder, const Population *particles, const Weights *weights,
                  const History *history, Stream *stream) {
    size_t fewest = is_catching_up(modes) ? 1 : 2, known = 0, tops[MOST_CLUSTERED];
    follow_modes(modes, finder, history, stream);
    population_fit(particles, weights, &finder->by_data);
    multivariate_t_copy(&finder->whole.shape, &finder->by_data, 1);
    local_search_follow_data(&finder->local, &finder->by_data, history, stream);
    do {
        known = modes->count;
        finder->valley = known > 1 ? LATER_VALLEY : finder->valley;
        scatter_points(modes, finder, particles, weights, history, stream);
        size_t count =
            find_hilltops(&finder->local.segments, &modes->points, finder->scales, history, finder->valley, tops);
        for (size_t k = 0, failures = 0; count >= fewest && k < count && failures < MOST_FAILURES; k++) {
            if (tops[k] < known || !is_unexplained(modes, tops[k]))
                continue;
            local_search_start(&finder->local, &modes->points, tops[k], finder->scales);
            failures += !climb(modes, finder, history, stream);
        }
    } while (modes->count > larger(known, 1));
    modes->count = modes->count >= fewest ? modes->count : 0;
}

static double nats_behind(const Modes *modes, const Mode *mode) {
    double behind = 0;
    for (size_t k = 0; k < modes->count; k++)
        behind = fmax(behind, modes->list[k].log_mass - mode->log_mass);
    return behind;
}

/* A t with the mode's covariance. */
static void add_part(TMixture *mixture, const Mode *mode, double share) {
    MultivariateT *part = &mixture->parts[mixture->count];
    multivariate_t_copy(part, &mode->shape, 1 - 2.0 / part->df);
    mixture->shares[mixture->count++] = share;
}

void modes_mix_for_jumps(const Modes *modes, TMixture *mixture) {
    mixture->count = 1;
    mixture->shares[0] = DEFENSIVE_SHARE;
    for (const Mode *mode = modes->list; mode < modes->list + modes->count; mode++)
        if (nats_behind(modes, mode) < NEGLIGIBLE_MODE)
            add_part(mixture, mode, fmax(exp(-nats_behind(modes, mode)), LEAST_PART_SHARE));
    t_mixture_normalize(mixture);
}

void modes_mix_for_draws(const Modes *modes, TMixture *mixture) {
    mixture->count = 1;
    mixture->shares[0] = 1;
    for (const Mode *mode = modes->list; mode < modes->list + modes->count; mode++)
        add_part(mixture, mode, fmax(1 / (1 + nats_behind(modes, mode) / NEGLIGIBLE_MODE), DEFENSIVE_SHARE));
    t_mixture_normalize(mixture);
}
