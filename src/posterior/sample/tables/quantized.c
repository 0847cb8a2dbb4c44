#include "posterior/sample/tables/quantized.h"

#include <math.h>

#include "posterior/sample/tables/tables.h"

enum { LEVELS = 32767 };
/* Covers the rounding to levels, and that of single-precision sums. */
#define QUANTIZATION_ERROR (1.0 / LEVELS)

typedef struct {
    double chance, entropy;
} BinaryChances;

struct QuantizedRow {
    ChunkPairs *pairs;     /* chance and entropy */
    BinaryChances ends[2]; /* the items' least and greatest chance of the rare side */
    CacheKey built_for;
};

static int16_t level_of(float scaled) {
    return (int16_t)(scaled < LEVELS ? scaled + 0.5F : LEVELS);
}

static void quantize_row(WeightedSample *sample, Table *table, QuantizedRow *quantized) {
    int side = table_rare_side(sample, table);
    const Row *entropies = table_binary_entropy_row(sample, table), *chances = &table->outcomes[side];
    float chance_scale = (float)(LEVELS * chances->unit);
    quantized->built_for = sample->positions->stamp;
    for (size_t i = 0; i < sample->weights.count; i++) {
        quantized->pairs[i / CHUNK].chance[i % CHUNK] = level_of(chance_scale * chances->values[i]);
        quantized->pairs[i / CHUNK].entropy[i % CHUNK] = level_of(LEVELS * entropies->values[i]);
    }
    quantized->ends[0] = (BinaryChances){table->rare_chances.least, table->end_entropies[0]};
    quantized->ends[1] = (BinaryChances){table->rare_chances.greatest, table->end_entropies[1]};
}

/* The information is at most the mean divergence of the items from any one binary response: here, the core's
 * predictive. Outside the core no item diverges by more than an end does. It is also concave in the weights, which
 * gives the lower end. */
static Range bracket(const WeightedSample *sample, const QuantizedRow *quantized, Levels levels) {
    BinarySums sums = sample->weights.kernels->weighted_pairs(sample->weights.core, levels.values, quantized->pairs);
    double unit = 1 / (LEVELS * levels.total), share = levels.share, chance = sums.chance * unit;
    chance = chance < QUANTIZATION_ERROR ? QUANTIZATION_ERROR : chance;
    chance = chance > 1 - QUANTIZATION_ERROR ? 1 - QUANTIZATION_ERROR : chance;
    double log_no = log(1 - chance), logit = log(chance) - log_no, worst = 0;
    for (const BinaryChances *end = quantized->ends; end < quantized->ends + 2; end++) {
        double divergence = -end->entropy - end->chance * logit - log_no;
        worst = divergence > worst ? divergence : worst;
    }
    double core = -sums.entropy * unit - chance * logit - log_no, error = QUANTIZATION_ERROR * (1 + fabs(logit));
    return (Range){share * core - error, share * core + error + (1 - share) * worst};
}

static void make_room(Workspace *work, size_t candidates, size_t items) {
    size_t chunks = items / CHUNK + 1;
    ChunkPairs *pairs = ARENA_NEW(&work->arena, ChunkPairs, candidates * chunks);
    work->quantized_rows = ARENA_NEW(&work->arena, QuantizedRow, candidates);
    work->levels = ARENA_NEW(&work->arena, int16_t, chunks * CHUNK);
    for (size_t c = 0; c < candidates; c++)
        work->quantized_rows[c].pairs = pairs + c * chunks;
}

void quantized_tighten_bounds(WeightedSample *sample) {
    Workspace *work = sample->work;
    Tables *tables = candidate_tables(sample);
    if (!work->quantized_rows)
        make_room(work, tables->kept_count, sample->weights.count);
    Levels levels = weights_core_levels(&sample->weights, work->levels);
    double assured = 0;
    /* The last leader goes chance, since it is likely to rule out most of the others. */
    for (size_t turn = 0, c = sample->leader; turn < tables->kept_count;
         turn++, c = c + 1 < tables->kept_count ? c + 1 : 0) {
        if (sample->bounds[c] <= assured || sample->bounds[c] <= 10 * QUANTIZATION_ERROR)
            continue;
        if (!sample_holds(sample, work->quantized_rows[c].built_for, sample->positions->stamp))
            quantize_row(sample, &tables->kept[c], &work->quantized_rows[c]);
        Range information = bracket(sample, &work->quantized_rows[c], levels);
        if (information.greatest < sample->bounds[c])
            sample->bounds[c] = information.greatest;
        if (information.least > assured) {
            sample->leader = c;
            assured = information.least;
        }
    }
    sample->assured = assured;
}

double quantized_assured_information(Posterior *posterior, size_t candidate) {
    const WeightedSample *sample = (WeightedSample *)posterior;
    return candidate == sample->leader ? sample->assured : 0;
}
