#include "design/candidates/unit_cube.h"

#include <gsl/gsl_interp.h>
#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_POINTS = 4096, SAMPLE_ROWS = 32768 };

static RankScale rank_scale_make(const Rule *sample, const Points *candidates, int input, Arena *arena) {
    size_t count = sample->points.count;
    RankScale rank_scale = {.values = ARENA_NEW(arena, double, count), .ranks = ARENA_NEW(arena, double, count)};
    for (size_t i = 0; i < count; i++) {
        rank_scale.values[i] = points_row(&sample->points, i)[input];
        rank_scale.ranks[i] = sample->weights[i];
    }
    gsl_sort2(rank_scale.values, 1, rank_scale.ranks, 1, count);
    double below = 0;
    for (size_t i = 0; i < count;) {
        double value = rank_scale.values[i], mass = 0;
        for (; i < count && rank_scale.values[i] == value; i++)
            mass += rank_scale.ranks[i];
        rank_scale.values[rank_scale.count] = value;
        rank_scale.ranks[rank_scale.count++] = below + mass / 2;
        below += mass;
    }
    rank_scale.lower = rank_scale.values[0];
    rank_scale.upper = rank_scale.values[rank_scale.count - 1];
    for (size_t i = 0; i < candidates->count; i++) {
        rank_scale.lower = fmin(rank_scale.lower, points_row(candidates, i)[input]);
        rank_scale.upper = fmax(rank_scale.upper, points_row(candidates, i)[input]);
    }
    return rank_scale;
}

static double rank_scale_rank(const RankScale *rank_scale, double value) {
    size_t last = rank_scale->count - 1;
    if (value <= rank_scale->values[0])
        return rank_scale->ranks[0];
    if (value >= rank_scale->values[last])
        return rank_scale->ranks[last];
    size_t i = gsl_interp_bsearch(rank_scale->values, value, 0, last);
    double part = (value - rank_scale->values[i]) / (rank_scale->values[i + 1] - rank_scale->values[i]);
    return rank_scale->ranks[i] + part * (rank_scale->ranks[i + 1] - rank_scale->ranks[i]);
}

static double rank_scale_locate(const RankScale *rank_scale, double value) {
    double place = value <= rank_scale->lower   ? 0
                   : value >= rank_scale->upper ? 1
                                                : (value - rank_scale->lower) / (rank_scale->upper - rank_scale->lower);
    return (rank_scale_rank(rank_scale, value) + place) / 2;
}

UnitCube unit_cube_make(const Setup *setup, Arena *arena) {
    const InputSpace *space = setup->condition->target;
    size_t limit = space->marginals ? SAMPLE_POINTS : SAMPLE_ROWS;
    UnitCube cube = {.dimension = space->dimension, .target = target_make(space, arena)};
    cube.sample = target_rule(&cube.target, limit, arena);
    cube.whole = cube.sample.points.count < limit;
    cube.rank_scales = ARENA_NEW(arena, RankScale, cube.dimension);
    for (int input = 0; input < cube.dimension; input++)
        cube.rank_scales[input] = rank_scale_make(&cube.sample, &setup->candidates, input, arena);
    return cube;
}

void unit_cube_locate(const UnitCube *cube, const Points *points, double *coordinates) {
    for (size_t i = 0; i < points->count; i++)
        for (int input = 0; input < cube->dimension; input++)
            *coordinates++ = rank_scale_locate(&cube->rank_scales[input], points_row(points, i)[input]);
}

static double squared_distance(int dimension, const double *a, const double *b) {
    double sum = 0;
    for (int input = 0; input < dimension; input++)
        sum += (a[input] - b[input]) * (a[input] - b[input]);
    return sum;
}

size_t unit_cube_nearest(const Points *located, const double *place) {
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t i = 0; i < located->count && least > 0; i++) {
        double distance = squared_distance(located->dimension, points_row(located, i), place);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

/* A box of the sample's points. */
typedef struct {
    size_t *members;
    size_t count;
    double mass;
    int widest;
    double middle, width; /* along the widest input */
} Cell;

static Cell cell_make(const Rule *located, size_t *members, size_t count) {
    Cell cell = {.members = members, .count = count};
    for (size_t i = 0; i < count; i++)
        cell.mass += located->weights[members[i]];
    for (int input = 0; input < located->points.dimension; input++) {
        double lower = INFINITY, upper = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            lower = fmin(lower, points_row(&located->points, members[i])[input]);
            upper = fmax(upper, points_row(&located->points, members[i])[input]);
        }
        if (upper - lower > fmax(cell.width, 1e-12))
            cell = (Cell){members, count, cell.mass, input, (lower + upper) / 2, upper - lower};
    }
    return cell;
}

/* Keeps the lower half, and returns the upper. */
static Cell cell_split(const Rule *located, Cell *cell) {
    size_t *members = cell->members, count = cell->count, kept = 0;
    for (size_t i = 0; i < count; i++) {
        size_t member = members[i];
        if (points_row(&located->points, member)[cell->widest] < cell->middle) {
            members[i] = members[kept];
            members[kept++] = member;
        }
    }
    *cell = cell_make(located, members, kept);
    return cell_make(located, members + kept, count - kept);
}

/* Halves whichever cell holds the most variance, until there are `wanted`. Returns how many there are. */
static size_t divide(const Rule *located, size_t *members, size_t wanted, Cell *cells) {
    size_t count = 1;
    cells[0] = cell_make(located, members, located->points.count);
    for (; count < wanted; count++) {
        Cell *worst = cells;
        for (Cell *cell = cells; cell < cells + count; cell++)
            if (cell->mass * cell->width * cell->width > worst->mass * worst->width * worst->width)
                worst = cell;
        if (worst->width == 0)
            break;
        cells[count] = cell_split(located, worst);
    }
    return count;
}

static size_t central_member(const Rule *sample, const Cell *cell) {
    const double *values = sample->points.values;
    double mean = 0;
    for (size_t i = 0; i < cell->count; i++)
        mean += sample->weights[cell->members[i]] / cell->mass * values[cell->members[i]];
    size_t central = cell->members[0];
    for (size_t i = 1; i < cell->count; i++)
        if (fabs(values[cell->members[i]] - mean) < fabs(values[central] - mean))
            central = cell->members[i];
    return central;
}

static size_t drawn_member(const Rule *sample, const Cell *cell, Stream *stream) {
    double remaining = stream_uniform(stream) * cell->mass;
    size_t i = 0;
    for (; i + 1 < cell->count && remaining > sample->weights[cell->members[i]]; i++)
        remaining -= sample->weights[cell->members[i]];
    return cell->members[i];
}

/* One point for each cell. With several inputs the cells are wide, and their centres would understate the target's
 * spread, so the point is drawn. */
static Rule stratify(const UnitCube *cube, size_t wanted, Arena *arena) {
    const Rule *sample = &cube->sample;
    size_t size = sample->points.count, dimension = cube->dimension;
    double *coordinates = NEW(double, size *dimension);
    size_t *members = NEW(size_t, size);
    Cell *cells = NEW(Cell, wanted);
    unit_cube_locate(cube, &sample->points, coordinates);
    for (size_t i = 0; i < size; i++)
        members[i] = i;
    Rule located = {{size, cube->dimension, coordinates}, sample->weights};
    size_t count = divide(&located, members, wanted, cells);

    double *values = ARENA_NEW(arena, double, count *dimension), *weights = ARENA_NEW(arena, double, count);
    Stream stream;
    stream_open(&stream, (StreamKey){0}, "strata", NULL);
    for (size_t c = 0; c < count; c++) {
        size_t member = dimension == 1 ? central_member(sample, &cells[c]) : drawn_member(sample, &cells[c], &stream);
        memcpy(values + c * dimension, points_row(&sample->points, member), dimension * sizeof(double));
        weights[c] = cells[c].mass;
    }
    deallocate(coordinates);
    deallocate(members);
    deallocate(cells);
    return (Rule){{count, cube->dimension, values}, weights};
}

Rule unit_cube_rule(const UnitCube *cube, size_t limit, size_t count, Arena *arena) {
    if (cube->sample.points.count <= limit)
        return cube->sample;
    bool sobol = cube->dimension > 1 && cube->target.space->marginals && !cube->whole;
    return sobol ? target_rule(&cube->target, count, arena) : stratify(cube, count, arena);
}
