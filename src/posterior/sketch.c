#include "posterior/sketch.h"

#include <math.h>

#include "posterior/tables.h"
#include "stats/entropy.h"

enum { LEVELS = 32767 };
/* Covers the rounding to levels, and that of single-precision sums. */
#define SKETCH_ERROR (1.0 / LEVELS)

typedef struct {
    double chance, entropy;
} Coin;

struct Sketch {
    GrainPairs *pairs; /* chance and entropy */
    Coin ends[2];      /* the items' least and greatest chance of the rare side */
    bool drawn;
};

static Coin coin_of_logit(double logit) {
    double chance = 1 / (1 + exp(-logit));
    return (Coin){chance, coin_entropy(chance)};
}

static int16_t level_of(float scaled) {
    return (int16_t)(scaled < LEVELS ? scaled + 0.5F : LEVELS);
}

static void draw_sketch(Cloud *cloud, Table *table, Sketch *sketch) {
    int side = table_rare_side(cloud, table);
    const Row *entropies = table_entropy_row(cloud, table), *chances = &table->outcomes[side];
    float chance_scale = (float)(LEVELS * exp(chances->reference));
    sketch->drawn = true;
    for (size_t i = 0; i < cloud->weights.count; i++) {
        sketch->pairs[i / GRAIN].first[i % GRAIN] = level_of(chance_scale * chances->values[i]);
        sketch->pairs[i / GRAIN].second[i % GRAIN] = level_of(LEVELS * entropies->values[i]);
    }
    sketch->ends[0] = coin_of_logit(side == 1 ? table->locations.least : -table->locations.least);
    sketch->ends[1] = coin_of_logit(side == 1 ? table->locations.greatest : -table->locations.greatest);
}

/* The information is at most the mean divergence of the items from any one coin: here, the core's predictive. Outside
 * the core no item diverges by more than an end does. It is also concave in the weights, which gives the lower end. */
static Range bracket(const Cloud *cloud, const Sketch *sketch, const Sketch *next, Levels levels) {
    Sums sums = cloud->weights.kernels->weighted_pairs(cloud->weights.core, levels.values, sketch->pairs, next->pairs);
    double unit = 1 / (LEVELS * levels.total), share = levels.share, chance = sums.first * unit;
    chance = chance < SKETCH_ERROR ? SKETCH_ERROR : chance > 1 - SKETCH_ERROR ? 1 - SKETCH_ERROR : chance;
    double log_no = log(1 - chance), logit = log(chance) - log_no, worst = 0;
    for (const Coin *end = sketch->ends; end < sketch->ends + 2; end++) {
        double divergence = -end->entropy - end->chance * logit - log_no;
        worst = divergence > worst ? divergence : worst;
    }
    double core = -sums.second * unit - chance * logit - log_no, error = SKETCH_ERROR * (1 + fabs(logit));
    return (Range){share * core - error, share * core + error + (1 - share) * worst};
}

static void make_room(Workspace *work, size_t candidates, size_t items) {
    size_t grains = items / GRAIN + 1;
    GrainPairs *pairs = ARENA_NEW(&work->arena, GrainPairs, candidates * grains);
    work->sketches = ARENA_NEW(&work->arena, Sketch, candidates);
    work->levels = ARENA_NEW(&work->arena, int16_t, grains * GRAIN);
    for (size_t c = 0; c < candidates; c++)
        work->sketches[c].pairs = pairs + c * grains;
}

void sketch_tighten_bounds(Cloud *cloud) {
    Workspace *work = cloud->work;
    Tables *tables = candidate_tables(cloud);
    if (!work->sketches)
        make_room(work, tables->kept_count, cloud->weights.count);
    Levels levels = weights_core_levels(&cloud->weights, work->levels);
    double assured = 0;
    /* The last leader goes first, since it is likely to rule out most of the others. */
    for (size_t turn = 0, c = cloud->leader; turn < tables->kept_count;
         turn++, c = c + 1 < tables->kept_count ? c + 1 : 0) {
        if (cloud->bounds[c] <= assured || cloud->bounds[c] <= 10 * SKETCH_ERROR)
            continue;
        if (!work->sketches[c].drawn)
            draw_sketch(cloud, &tables->kept[c], &work->sketches[c]);
        Range information =
            bracket(cloud, &work->sketches[c], &work->sketches[smaller(c + 1, tables->kept_count - 1)], levels);
        if (information.greatest < cloud->bounds[c])
            cloud->bounds[c] = information.greatest;
        if (information.least > assured) {
            cloud->leader = c;
            assured = information.least;
        }
    }
    cloud->assured = assured;
}

double sketch_assured_information(Posterior *posterior, size_t candidate) {
    const Cloud *cloud = (Cloud *)posterior;
    return candidate == cloud->leader ? cloud->assured : 0;
}
