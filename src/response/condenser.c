#include "response/condenser.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 4096, MOST_CELLS = SLOTS / 2, MOST_BANDS = 8 };

/* Adding this rounds a number to a whole one, which the low bits of the sum then hold. */
#define ROUNDER 0x1.8p52

typedef struct {
    uint64_t position, kind;
    double weight, location_sum, location_squares; /* about the first item's values, as is the scale */
    double location;
    double scale, scale_sum, scale_squares, shape, shape_sum;
} Cell;

struct Condenser {
    const Family *family;
    double weight_scale;
    size_t used_count;
    uint16_t used[MOST_CELLS + BLOCK];
    Cell cells[SLOTS];
};

Condenser *condenser_new(const Family *family) {
    Condenser *condenser = NEW(Condenser, 1);
    condenser->family = family;
    return condenser;
}

void condenser_free(Condenser *condenser) {
    free(condenser);
}

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Rounds down to one of eight levels in each octave. */
static double coarse(double value) {
    uint64_t bits = bits_of(value) & ~((UINT64_C(1) << 49) - 1);
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline Cell *find_cell(Condenser *condenser, uint64_t position, uint64_t kind) {
    size_t slot = (position + (kind * UINT64_C(0x9E3779B97F4A7C15) >> 52)) % SLOTS;
    for (;; slot = (slot + 1) % SLOTS) {
        Cell *cell = &condenser->cells[slot];
        if (__builtin_expect(cell->position == position && cell->kind == kind && cell->weight > 0, true))
            return cell;
        if (cell->weight == 0) {
            *cell = (Cell){.position = position, .kind = kind, .location = NAN};
            condenser->used[condenser->used_count++] = (uint16_t)slot;
            return cell;
        }
    }
}

static inline void add_location(Cell *cell, double weight, double location) {
    if (cell->weight == 0)
        cell->location = location;
    double offset = location - cell->location;
    cell->weight += weight;
    cell->location_sum += weight * offset;
    cell->location_squares += weight * offset * offset;
}

static double argument_of(const ResponseBlock *block, int argument, size_t item) {
    return argument < 0 ? 0 : block->arguments[argument].values[item];
}

static Cell *shifted_cell(Condenser *condenser, const ResponseBlock *block, double position, double location) {
    Cell *cell = find_cell(condenser, bits_of(position), 0);
    if (cell->weight == 0) {
        cell->location = location;
        cell->scale = argument_of(block, condenser->family->mixing->scale, 0);
        cell->shape = argument_of(block, condenser->family->mixing->shape, 0);
    }
    return cell;
}

/* A vector pass for each cell. Offsets start from the least location, so that their precision follows the spread. */
static void add_bands(Condenser *condenser, const ResponseBlock *block, const float *weights, Range range,
                      double width) {
    float offsets[BLOCK];
    block->kernels->narrow(block->count, block->arguments[condenser->family->mixing->location].values, range.least,
                           offsets);
    double first = rint(range.least / width), last = rint(range.greatest / width);
    float low = -INFINITY;
    for (int band = 0; band <= (int)(last - first); band++) {
        double index = first + band;
        float high = index == last ? INFINITY : (float)((index + 0.5) * width - range.least);
        float centre = (float)(fmin(fmax(index * width, range.least), range.greatest) - range.least);
        Moments sums = block->kernels->band_moments(block->count, weights, offsets, low, high, centre);
        low = high;
        if (sums.zeroth == 0)
            continue;
        Cell *cell = shifted_cell(condenser, block, index + ROUNDER, range.least + centre);
        double shift = range.least + centre - cell->location;
        cell->weight += sums.zeroth;
        cell->location_sum += sums.first + shift * sums.zeroth;
        cell->location_squares += sums.second + shift * (2 * sums.first + shift * sums.zeroth);
    }
}

/* Only the location differs from item to item, so all cells are equally wide. */
static void add_shifted(Condenser *condenser, const ResponseBlock *block, const float *weights) {
    const Mixing *mixing = condenser->family->mixing;
    const double *locations = block->arguments[mixing->location].values;
    ResponseBlock first = *block;
    double resolution = 0, positions[BLOCK];
    first.count = 1;
    mixing->block_resolution(&first, &resolution);
    double width = resolution / 2;
    Range range = block->kernels->range(block->count, locations);
    bool fits_single = width > 1e-10 && width < 1e10 && fabs(range.least) < 1e12 * width;
    if (fits_single && range.greatest - range.least < MOST_BANDS * width) {
        add_bands(condenser, block, weights, range, width);
        return;
    }
    block->kernels->scale_shift(block->count, locations, 1 / width, ROUNDER, positions);
    for (size_t i = 0; i < block->count; i++)
        if (weights[i] > 0)
            add_location(shifted_cell(condenser, block, positions[i], locations[i]), weights[i], locations[i]);
}

static void add_varied(Condenser *condenser, const ResponseBlock *block, const float *weights) {
    const Mixing *mixing = condenser->family->mixing;
    const double *locations = block->arguments[mixing->location].values;
    double resolutions[BLOCK];
    mixing->block_resolution(block, resolutions);
    for (size_t i = 0; i < block->count; i++) {
        if (weights[i] == 0)
            continue;
        double scale = argument_of(block, mixing->scale, i), shape = argument_of(block, mixing->shape, i);
        double resolution = coarse(resolutions[i]);
        uint64_t kind = bits_of(resolution) >> 49 ^ bits_of(condenser->family->discrete ? shape : coarse(shape));
        Cell *cell = find_cell(condenser, bits_of(2 * locations[i] / resolution + ROUNDER), kind);
        if (cell->weight == 0) {
            cell->scale = scale;
            cell->shape = shape;
        }
        add_location(cell, weights[i], locations[i]);
        cell->scale_sum += weights[i] * (scale - cell->scale);
        cell->scale_squares += weights[i] * (scale - cell->scale) * (scale - cell->scale);
        cell->shape_sum += weights[i] * (shape - cell->shape);
    }
}

void condenser_add(Condenser *condenser, const ResponseBlock *block, const float *weights, double scale,
                   Mixture *mixture) {
    const Mixing *mixing = condenser->family->mixing;
    condenser->weight_scale = scale;
    if (condenser->used_count > MOST_CELLS)
        condenser_flush(condenser, mixture);
    if (mixing->scale >= 0 && block->arguments[mixing->scale].uniform &&
        (mixing->shape < 0 || block->arguments[mixing->shape].uniform))
        add_shifted(condenser, block, weights);
    else
        add_varied(condenser, block, weights);
}

static double deviation(double weight, double sum, double squares) {
    double variance = squares / weight - (sum / weight) * (sum / weight);
    return variance > 0 ? sqrt(variance) : 0;
}

static void emit_cell(const Condenser *condenser, const Cell *cell, Mixture *mixture) {
    const Mixing *mixing = condenser->family->mixing;
    double location = cell->location + cell->location_sum / cell->weight;
    double scale = cell->scale + cell->scale_sum / cell->weight;
    double location_step = deviation(cell->weight, cell->location_sum, cell->location_squares);
    double scale_step = deviation(cell->weight, cell->scale_sum, cell->scale_squares);
    int across = location_step > 0 ? 2 : 1, along = scale_step > 0 ? 2 : 1;
    Component component = {.family = condenser->family,
                           .weight = condenser->weight_scale * cell->weight / (across * along)};
    if (mixing->shape >= 0)
        component.arguments[mixing->shape] = cell->shape + cell->shape_sum / cell->weight;
    for (int k = 0; k < across * along; k++) {
        double moved = location + (k % across ? location_step : -location_step);
        component.arguments[mixing->location] = condenser->family->discrete ? fmax(moved, 0) : moved;
        if (mixing->scale >= 0)
            component.arguments[mixing->scale] = scale + (k / across ? scale_step : -scale_step);
        mixture_add(mixture, component);
    }
}

void condenser_flush(Condenser *condenser, Mixture *mixture) {
    for (size_t u = 0; u < condenser->used_count; u++) {
        Cell *cell = &condenser->cells[condenser->used[u]];
        emit_cell(condenser, cell, mixture);
        cell->weight = 0;
    }
    condenser->used_count = 0;
}
