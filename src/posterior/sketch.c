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
    int32_t *pairs; /* NULL until first needed */
    Coin ends[2];   /* the items' least and greatest chance of the rare side */
};

static Coin coin_of_logit(double logit) {
    double chance = 1 / (1 + exp(-logit));
    return (Coin){chance, coin_entropy(chance)};
}

static void draw_sketch(Cloud *cloud, Table *table, Sketch *sketch) {
    int side = table_rare_side(cloud, table);
    const Row *entropies = table_entropy_row(cloud, table), *chances = &table->outcomes[side];
    float chance_scale = (float)(LEVELS * exp(chances->reference));
    sketch->pairs = ARENA_NEW(&cloud->work->arena, int32_t, cloud->weights.count);
    for (size_t i = 0; i < cloud->weights.count; i++)
        sketch->pairs[i] =
            (int32_t)(chance_scale * chances->values[i] + 0.5F) << 16 | (int32_t)(LEVELS * entropies->values[i] + 0.5F);
    sketch->ends[0] = coin_of_logit(side == 1 ? table->locations.least : -table->locations.least);
    sketch->ends[1] = coin_of_logit(side == 1 ? table->locations.greatest : -table->locations.greatest);
}

/* The information is at most the mean divergence of the items from any one coin: here, the core's predictive. Outside
 * the core no item diverges by more than an end does. It is also concave in the weights, which gives the lower end. */
static Range bracket(const Cloud *cloud, const Sketch *sketch, double core_total) {
    const Weights *weights = &cloud->weights;
    Sums sums = weights->kernels->weighted_pairs(weights_in(weights, weights->core), sketch->pairs);
    double unit = 1 / (LEVELS * core_total), share = core_total / weights->total;
    double chance = fmin(fmax(sums.first * unit, SKETCH_ERROR), 1 - SKETCH_ERROR);
    double log_no = log(1 - chance), logit = log(chance) - log_no, worst = 0;
    for (const Coin *end = sketch->ends; end < sketch->ends + 2; end++)
        worst = fmax(worst, -end->entropy - end->chance * logit - log_no);
    double core = -sums.second * unit - chance * logit - log_no, error = SKETCH_ERROR * (1 + fabs(logit));
    return (Range){share * core - error, share * core + error + (1 - share) * worst};
}

void sketch_tighten_bounds(Cloud *cloud) {
    Workspace *work = cloud->work;
    Tables *tables = candidate_tables(cloud);
    if (!work->sketches)
        work->sketches = ARENA_NEW(&work->arena, Sketch, tables->kept_count);
    double core_total = weights_core_total(&cloud->weights), assured = 0;
    /* The last leader goes first, since it is likely to rule out most of the others. */
    for (size_t turn = 0, c = cloud->leader; turn < tables->kept_count;
         turn++, c = c + 1 < tables->kept_count ? c + 1 : 0) {
        if (cloud->bounds[c] <= fmax(assured, 10 * SKETCH_ERROR))
            continue;
        if (!work->sketches[c].pairs)
            draw_sketch(cloud, &tables->kept[c], &work->sketches[c]);
        Range information = bracket(cloud, &work->sketches[c], core_total);
        cloud->bounds[c] = fmin(cloud->bounds[c], information.greatest);
        cloud->leader = information.least > assured ? c : cloud->leader;
        assured = fmax(assured, information.least);
    }
    cloud->assured = assured;
}

double sketch_assured_information(Posterior *posterior, size_t candidate) {
    const Cloud *cloud = (Cloud *)posterior;
    return candidate == cloud->leader ? cloud->assured : 0;
}
