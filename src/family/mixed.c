#include "family/mixed.h"

#include "family/shared.h"
#include "stats/log_sum.h"

static double weight_of(Response response, int part) {
    return response.arguments[weight_argument(response.family, part)];
}

static const double *block_weights(const ResponseBlock *block, int part) {
    return block->arguments[weight_argument(block->family, part)].values;
}

static Parts parts_of(Response response) {
    Parts parts = {0};
    parts_add(&parts, response, 1);
    return parts;
}

/* Where the parts are asked about y. */
static double place_of(const Family *mixture, double y) {
    return mixture->circular ? wrapped_angle(y) : y;
}

/* π may be typed to a few digits. */
static bool is_angle(Response part) {
    double ends[4];
    if (part.family->circular || !is_bounded(part.family))
        return part.family->circular;
    size_t count = part.family->tails->edges(part, 1, ends);
    return fmax(-ends[0], ends[count - 1]) < 3.1421;
}

/* A part of a truth needs noise too: a point mass has no density to mix. */
static const char *objection(Response response, bool in_truth) {
    for (int p = 0; p < response.family->part_count; p++) {
        if (!(weight_of(response, p) >= -CHANCE_ROUNDING))
            return "the weights must be finite numbers, 0 or more, and not all 0";
        Response part = part_of(response, p);
        const char *cause = part.family->objection(part, in_truth && part.family->discrete);
        if (cause)
            return cause;
        if (response.family->circular && !is_angle(part))
            return "beside an angle every part must lie between -pi and pi, as von_mises() and uniform(-pi, pi) do";
    }
    return NULL;
}

static double log_density(Response response, double y) {
    Parts parts = parts_of(response);
    double sum = -INFINITY;
    y = place_of(response.family, y);
    for (const Part *part = parts.parts; part < parts.parts + parts.count; part++)
        sum = log_add(sum, log(part->weight) + part->response.family->log_density(part->response, y));
    return sum;
}

static double log_tail(Response response, double y, bool upper) {
    Parts parts = parts_of(response);
    double sum = -INFINITY;
    for (const Part *part = parts.parts; part < parts.parts + parts.count; part++)
        sum = log_add(sum, log(part->weight) + part->response.family->tails->log_tail(part->response, y, upper));
    return sum;
}

static double partial_moment(Response response, Range ends, int power) {
    Parts parts = parts_of(response);
    double sum = 0;
    for (const Part *part = parts.parts; part < parts.parts + parts.count; part++)
        sum += part->weight * part->response.family->tails->partial_moment(part->response, ends, power);
    return sum;
}

/* The uniform number picks a part, and what is left of it the draw. */
static double transform(Response response, double uniform) {
    Parts parts = parts_of(response);
    const Part *part = parts.parts;
    for (; part + 1 < parts.parts + parts.count && uniform >= part->weight; part++)
        uniform -= part->weight;
    return part->response.family->transform(part->response, fmin(fmax(uniform / part->weight, 0x1p-53), 1 - 0x1p-53));
}

static void moments(Response response, double *mean, double *variance) {
    Parts parts = parts_of(response);
    Outcomes means = {0};
    *variance = 0;
    for (const Part *part = parts.parts; part < parts.parts + parts.count; part++) {
        double own_mean = 0, own_variance = 0;
        part->response.family->moments(part->response, &own_mean, &own_variance);
        add_to_moments(&means, own_mean, part->weight);
        *variance += part->weight * own_variance;
    }
    *mean = means.mean;
    *variance += means.variance;
}

static int mean_node(const Family *family, Builder *builder, const int *arguments, int count) {
    (void)count;
    int sum = builder_constant(builder, 0);
    for (const PartPlace *part = family->parts; part < family->parts + family->part_count; part++) {
        int mean = part->family->mean_node(part->family, builder, arguments + part->first, part->count);
        sum = builder_binary(builder, OP_ADD, sum,
                             builder_binary(builder, OP_MULTIPLY, arguments[part->first - 1], mean));
    }
    return sum;
}

static double greatest(Response response) {
    double most = 0;
    for (int p = 0; p < response.family->part_count; p++)
        most = fmax(most, response_range(part_of(response, p)).greatest);
    return most;
}

static void units(Response response, double *out) {
    for (int p = 0; p < response.family->part_count; p++) {
        Response part = part_of(response, p);
        part.family->units(part, out + response.family->parts[p].first);
        out[weight_argument(response.family, p)] = fmax(weight_of(response, p), 1e-4);
    }
}

/* The mean of the parts' locations. One that is infinite, as that of a spike at 0 is, cannot move and is left out. So
 * is a part that stays in place while others are shifted. */
static int location(Response response, double *locations, double *informations) {
    Parts parts = parts_of(response);
    Outcomes finite = {0};
    *locations = *informations = 0;
    for (const Part *part = parts.parts; part < parts.parts + parts.count; part++) {
        double information = 0;
        if (!part->response.family->shift && response.family->shift)
            continue;
        part->response.family->location(part->response, locations, &information);
        if (isfinite(*locations))
            add_to_moments(&finite, *locations, part->weight);
        *informations += part->weight * information;
    }
    *locations = finite.total > 0 ? finite.mean : *locations;
    return 1;
}

static void shift(Response response, const double *by, double *arguments) {
    copy_arguments(response, arguments);
    for (int p = 0; p < response.family->part_count; p++) {
        Response part = part_of(response, p);
        if (part.family->shift)
            part.family->shift(part, by, arguments + response.family->parts[p].first);
    }
}

static double scale(Response response) {
    Parts parts = parts_of(response);
    double sum = 0;
    for (const Part *part = parts.parts; part < parts.parts + parts.count; part++)
        if (part->response.family->widen || !response.family->widen)
            sum += part->weight * part->response.family->scale(part->response);
    return sum;
}

static void widen(Response response, double factor, double *arguments) {
    copy_arguments(response, arguments);
    for (int p = 0; p < response.family->part_count; p++) {
        Response part = part_of(response, p);
        if (part.family->widen)
            part.family->widen(part, factor, arguments + response.family->parts[p].first);
    }
}

static bool are_angles(const ResponseBlock *part) {
    double arguments[MAX_ARGUMENTS];
    bool alike = true;
    for (int a = 0; a < part->argument_count; a++)
        alike &= part->arguments[a].uniform;
    for (size_t i = 0; !part->family->circular && i < (alike ? 1 : part->count); i++)
        if (!is_angle(block_item(part, i, arguments)))
            return false;
    return true;
}

static bool block_valid(const ResponseBlock *block) {
    for (int p = 0; p < block->family->part_count; p++) {
        ResponseBlock part = block_part(block, p);
        if (!argument_within(block, weight_argument(block->family, p), -CHANCE_ROUNDING, INFINITY) ||
            !part.family->block_valid(&part) || (block->family->circular && !are_angles(&part)))
            return false;
    }
    return true;
}

/* out = log Σ weight × exp(logs), which it overwrites. */
static void mix_logs(const ResponseBlock *block, double (*logs)[BLOCK], double *out) {
    const Kernels *kernels = block->kernels;
    double peaks[BLOCK];
    fill_block(block, -1e300, peaks);
    for (int p = 0; p < block->family->part_count; p++) {
        const double *weights = block_weights(block, p);
        for (size_t i = 0; i < block->count; i++) {
            double own = weights[i] > 0 ? logs[p][i] : -INFINITY;
            logs[p][i] = own;
            peaks[i] = own > peaks[i] ? own : peaks[i];
        }
    }
    fill_block(block, 0, out);
    for (int p = 0; p < block->family->part_count; p++) {
        kernels->subtract(block->count, logs[p], peaks, logs[p]);
        kernels->exp(block->count, logs[p], logs[p]);
        kernels->multiply_add(block->count, block_weights(block, p), logs[p], out, out);
    }
    kernels->log(block->count, out, out);
    kernels->add(block->count, out, peaks, out);
}

static void block_log_density(const ResponseBlock *block, double y, double *out) {
    double logs[MAX_MIXED_RESPONSES][BLOCK];
    for (int p = 0; p < block->family->part_count; p++) {
        ResponseBlock part = block_part(block, p);
        part.family->block_log_density(&part, place_of(block->family, y), logs[p]);
    }
    mix_logs(block, logs, out);
}

static void log_tails(const ResponseBlock *block, double y, bool upper, double *out) {
    double logs[MAX_MIXED_RESPONSES][BLOCK];
    for (int p = 0; p < block->family->part_count; p++) {
        ResponseBlock part = block_part(block, p);
        block_log_tail(&part, y, upper, logs[p]);
    }
    mix_logs(block, logs, out);
}

static void block_mean(const ResponseBlock *block, double *out) {
    double means[BLOCK];
    fill_block(block, 0, out);
    for (int p = 0; p < block->family->part_count; p++) {
        ResponseBlock part = block_part(block, p);
        part.family->block_mean(&part, means);
        block->kernels->multiply_add(block->count, block_weights(block, p), means, out, out);
    }
}

static int listed_outcomes(const ResponseBlock *block) {
    int most = 0;
    for (int p = 0; p < block->family->part_count; p++) {
        ResponseBlock part = block_part(block, p);
        int own = part.family->listed_outcomes(&part);
        if (own == 0)
            return 0;
        most = own > most ? own : most;
    }
    return most;
}

static void block_probabilities(const ResponseBlock *block, double *out) {
    double chances[BLOCK];
    for (int k = 0, count = listed_outcomes(block); k < count; k++, out += BLOCK) {
        fill_block(block, 0, out);
        for (int p = 0; p < block->family->part_count; p++) {
            ResponseBlock part = block_part(block, p);
            part.family->block_log_density(&part, k, chances);
            block->kernels->exp(block->count, chances, chances);
            block->kernels->multiply_add(block->count, block_weights(block, p), chances, out, out);
        }
        for (size_t i = 0; i < block->count; i++)
            out[i] = clamp_chance(out[i]);
    }
}

static const Tails tails = {.log_tail = log_tail, .block_log_tail = log_tails, .partial_moment = partial_moment};

const Family *mixed_family(const PartPlace *parts, int count, Arena *arena) {
    bool discrete = parts[0].family->discrete, positive = true, listed = true, one_location = true;
    bool has_mean = true, circular = false, shifts = false, widens = false;
    for (const PartPlace *part = parts; part < parts + count; part++) {
        positive &= part->family->positive;
        listed &= part->family->listed_outcomes != NULL;
        one_location &= !part->family->unordered;
        has_mean &= part->family->mean_node != NULL;
        circular |= part->family->circular;
        shifts |= part->family->shift != NULL;
        widens |= part->family->widen != NULL;
    }
    Family family = {
        .name = "mixture",
        .discrete = discrete,
        .positive = positive,
        .circular = circular,
        .parts = arena_copy(arena, parts, (size_t)count, sizeof *parts),
        .part_count = count,
        .mean_node = has_mean ? mean_node : NULL,
        .objection = objection,
        .log_density = log_density,
        .transform = transform,
        .moments = moments,
        .entropy = entropy_by_rule,
        .rule = rule_of_parts,
        .greatest = discrete ? greatest : NULL,
        .units = units,
        .location = one_location ? location : NULL,
        .shift = one_location && shifts ? shift : NULL,
        .scale = discrete ? NULL : scale,
        .widen = widens ? widen : NULL,
        .block_valid = block_valid,
        .block_log_density = block_log_density,
        .block_add_log_likelihood = add_each_outcome,
        .block_mean = block_mean,
        .listed_outcomes = listed ? listed_outcomes : NULL,
        .block_probabilities = listed ? block_probabilities : NULL,
        .tails = discrete ? NULL : &tails,
    };
    return arena_copy(arena, &family, 1, sizeof family);
}
