#include "design/robust/exploration.h"

#include <math.h>

/* The share of draws falls in proportion, from its greatest with no noise to none at this variance of y. */
static const double LEAST_SAFE_NOISE = 0.05;
/* With no noise, the odds of a draw are this, times the observations so far, times the odds that the model is wrong.
 * The other steps then grow as the log of all steps, which is enough for a right model: each halves what is unknown. */
static const double ODDS_RATIO = 4;

Exploration exploration_make(const Setup *setup, const UnitCube *cube, Arena *arena) {
    const Points *candidates = &setup->candidates;
    double *coordinates = ARENA_NEW(arena, double, candidates->count * candidates->dimension);
    unit_cube_locate(cube, candidates, coordinates);
    return (Exploration){cube, .located = {candidates->count, candidates->dimension, coordinates}};
}

bool exploration_due(const Knowledge *knowledge, double noise) {
    if (!(noise < LEAST_SAFE_NOISE))
        return false;
    double doubt = knowledge->setup->condition->doubt, wrong = ODDS_RATIO * doubt * knowledge->inputs.count;
    double greatest = wrong > 0 ? wrong / (wrong + 1 - doubt) : 0;
    Stream stream;
    stream_open(&stream, knowledge->key, "robust exploration", NULL);
    stream_seek(&stream, knowledge->inputs.count);
    return stream_uniform(&stream) < greatest * (1 - noise / LEAST_SAFE_NOISE);
}

static double distance_to_draw(const Exploration *exploration, const double *place) {
    double sum = 0;
    for (int input = 0; input < exploration->located.dimension; input++)
        sum += pow(place[input] - exploration->drawn[input], 2);
    return sum;
}

size_t exploration_choose(Exploration *exploration, const Knowledge *knowledge) {
    const Points *located = &exploration->located;
    double x[MAX_INPUTS], least = INFINITY;
    Stream stream;
    stream_open(&stream, knowledge->key, "inputs", NULL);
    stream_seek(&stream, knowledge->inputs.count);
    target_draw(&exploration->cube->target, &stream, x);
    unit_cube_locate(exploration->cube, &(Points){1, located->dimension, x}, exploration->drawn);
    size_t nearest = NO_CANDIDATE;
    for (size_t c = 0; c < located->count && least > 0; c++) {
        double distance = distance_to_draw(exploration, points_row(located, c));
        if (distance < least && !is_spent(knowledge, c)) {
            least = distance;
            nearest = c;
        }
    }
    return nearest;
}

double exploration_score(const Exploration *exploration, const double *x) {
    double place[MAX_INPUTS];
    unit_cube_locate(exploration->cube, &(Points){1, exploration->located.dimension, x}, place);
    return -distance_to_draw(exploration, place);
}
