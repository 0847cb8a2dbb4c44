#include "posterior/sample/tables/interpolant.h"

#include <math.h>
#include <string.h>

#include "family/mixture/mixture.h"

/* Past these sizes, summing over the items is quicker. */
enum { MOST_TABULATED_NODES = 256, MOST_TABULATED_CHANCES = 40000 };
/* The estimated error of a tabulated distribution, in total variation. The information's is of second order in it. */
#define CHANCE_TOLERANCE 3e-3

struct Interpolator {
    float singles[CHEBYSHEV_SCRATCH];             /* first, to be aligned */
    double *transforms[MOST_CHEBYSHEV_ORDER + 1]; /* see transform_of */
    double *doubles, *chances;
    size_t double_capacity, chance_capacity;
    Mixture mixture;
};

Interpolator *interpolator_new(void) {
    return NEW(Interpolator, 1);
}

void interpolator_free(Interpolator *interpolator) {
    for (size_t order = 0; order <= MOST_CHEBYSHEV_ORDER; order++)
        deallocate(interpolator->transforms[order]);
    deallocate(interpolator->doubles);
    deallocate(interpolator->chances);
    mixture_free(&interpolator->mixture);
    deallocate(interpolator);
}

void interpolant_free(Interpolant *interpolant) {
    for (int a = 0; a < MOST_CHEBYSHEV_AXES; a++)
        deallocate(interpolant->coordinates[a]);
    deallocate(interpolant->columns);
    deallocate(interpolant->arguments);
}

static double *scratch_doubles(Interpolator *interpolator, size_t count) {
    return interpolator->doubles =
               reserve(interpolator->doubles, &interpolator->double_capacity, count, sizeof(double));
}

/* The matrix that takes values at the nodes to coefficients, with a row for each degree; then its transpose. */
static const double *transform_of(Interpolator *interpolator, size_t order) {
    if (interpolator->transforms[order])
        return interpolator->transforms[order];
    double *matrix = interpolator->transforms[order] = NEW(double, 2 * order * order), n = (double)order;
    for (size_t k = 0; k < order; k++)
        for (size_t j = 0; j < order; j++)
            matrix[k * order + j] = matrix[(order + j) * order + k] =
                (k == 0 ? 1 : 2) / n * cos(M_PI * (double)k * ((double)j + 0.5) / n);
    return matrix;
}

/* An argument that the parameters enter. */
typedef struct {
    int argument;
    Range range;
    const float *singles; /* the items' values are in one of these two */
    const double *doubles;
    const double *logs; /* NULL, or those of the doubles */
    bool logarithmic;
} BoxSide;

typedef struct {
    BoxSide sides[MOST_CHEBYSHEV_AXES];
    int side_count;
    int side_of[MAX_ARGUMENTS];  /* -1 for an argument that is the same for all items */
    double least[MAX_ARGUMENTS]; /* the corner of the box */
} ArgumentBox;

bool can_interpolate(const Family *family) {
    for (int p = 0; p < family->part_count; p++)
        if (!can_interpolate(family->parts[p].family))
            return false;
    return family->units && (family->mixing || family->listed_outcomes || family->part_count > 0);
}

/* Arguments that are one formula, as the mean of two parts of a mixture may be, share a side. */
static bool find_sides(const Process *process, ArgumentBox *box) {
    for (int a = 0; a < process->argument_count; a++) {
        int side = 0;
        while (side < box->side_count && process->arguments[box->sides[side].argument] != process->arguments[a])
            side++;
        box->side_of[a] = process->graph.nodes[process->arguments[a]].uses & USES_PARAMETERS ? side : -1;
        if (box->side_of[a] == MOST_CHEBYSHEV_AXES)
            return false;
        if (box->side_of[a] == box->side_count)
            box->sides[box->side_count++] = (BoxSide){.argument = a};
    }
    return true;
}

static void measure_box(ArgumentBox *box, Likelihood *likelihood, const Positions *positions, Runs items,
                        const double *x) {
    const SingleBlock *single = single_evaluate(likelihood->single, &positions->terms, positions->stamp, items, x);
    const HeldArguments *held = single ? NULL : likelihood_hold(likelihood, positions, items, x);
    for (BoxSide *side = box->sides; side < box->sides + box->side_count; side++)
        *side = single
                    ? (BoxSide){side->argument, single->range, .singles = single->values}
                    : (BoxSide){side->argument, held->ranges[side->argument], .doubles = held->values[side->argument],
                                .logs = program_logs(likelihood->response, &positions->terms, side->argument, 0)};
    for (int a = 0; a < likelihood->process->argument_count; a++)
        box->least[a] = !single ? held->ranges[a].least : box->side_of[a] < 0 ? single->constant : single->range.least;
}

/* The family's unit of a side's arguments, at the corner of the box but with that side at `value`. */
static double unit_at(const ArgumentBox *box, const Process *process, int side, double value) {
    double arguments[MAX_ARGUMENTS], units[MAX_ARGUMENTS], unit = INFINITY;
    for (int a = 0; a < process->argument_count; a++)
        arguments[a] = box->side_of[a] == side ? value : box->least[a];
    process->family->units((Response){process->family, process->argument_count, arguments}, units);
    for (int a = 0; a < process->argument_count; a++)
        unit = box->side_of[a] == side && units[a] < unit ? units[a] : unit;
    return unit;
}

/* How many units long a side is. One whose unit grows along it, as a rate's or a scale's does, is logarithmic. */
static double measure_side(ArgumentBox *box, const Process *process, int which) {
    BoxSide *side = &box->sides[which];
    double least = side->range.least, greatest = side->range.greatest;
    double low = unit_at(box, process, which, least), high = unit_at(box, process, which, greatest);
    side->logarithmic = least > 0 && high > 1.1 * low;
    if (side->logarithmic)
        return log(greatest / least) * fmax(least / low, greatest / high);
    return greatest == least ? 0 : (greatest - least) / fmin(low, high);
}

/* What a normal density needs over so many standard deviations. The first axis gets its moments four at a time. */
static double order_for(double length, double fineness, bool first) {
    double order = ceil(fineness * (2.4 + sqrt(length) + 1.4 * length));
    return length < 1e-9 ? 1 : first ? 4 * ceil(order / 4) : fmax(order, 4);
}

static Range on_axis(const BoxSide *side) {
    return side->logarithmic ? (Range){log(side->range.least), log(side->range.greatest)} : side->range;
}

static void place_items(const BoxSide *side, const Kernels *kernels, Runs items, double *scratch, float *out) {
    Range range = on_axis(side);
    double scale = 2 / (range.greatest - range.least), middle = (range.least + range.greatest) / 2;
    for (const Run *run = items.runs; run < items.runs + items.count; run++) {
        float *own = out + run->start;
        Operand centred = {own, scale, 0};
        if (side->singles) {
            centred = (Operand){side->singles + run->start, scale, -scale * middle};
            if (side->logarithmic) {
                run_unary(kernels->singles[EACH_LOG], run->count, centred.values, own);
                centred.values = own;
            }
        } else {
            const double *values = (side->logarithmic && side->logs ? side->logs : side->doubles) + run->start;
            if (side->logarithmic && !side->logs) {
                kernels->log(run->count, values, scratch);
                values = scratch;
            }
            kernels->narrow(run->count, values, middle, own);
        }
        kernels->singles[EACH_COPY](run->count, (Operand[]){centred, centred, centred}, own);
    }
}

static void place_nodes(Interpolant *interpolant, Interpolator *interpolator, const ArgumentBox *box,
                        const size_t *orders) {
    size_t count = interpolant->nodes.count, strides[MOST_CHEBYSHEV_AXES] = {1};
    for (int s = 1; s < box->side_count; s++)
        strides[s] = strides[s - 1] * orders[s - 1];
    for (int a = 0; a < interpolant->nodes.argument_count; a++) {
        int s = box->side_of[a];
        double *values = interpolant->arguments + (size_t)a * count;
        interpolant->columns[a] = (Column){values, .uniform = s < 0 || orders[s] == 1};
        if (interpolant->columns[a].uniform) {
            for (size_t j = 0; j < count; j++)
                values[j] = box->least[a];
            continue;
        }
        Range range = on_axis(&box->sides[s]);
        const double *cosines = transform_of(interpolator, orders[s]) + orders[s];
        for (size_t j = 0; j < count; j++) {
            double cosine = cosines[j / strides[s] % orders[s]] * (double)orders[s] / 2;
            values[j] = range.least + (1 + cosine) * (range.greatest - range.least) / 2;
        }
        if (box->sides[s].logarithmic)
            interpolant->nodes.kernels->exp(count, values, values);
    }
}

void interpolant_build(Interpolant *interpolant, Interpolator *interpolator, Likelihood *likelihood,
                       const Positions *positions, Runs items, const double *x, double fineness) {
    const Process *process = likelihood->process;
    const Kernels *kernels = likelihood->setup->kernels;
    ArgumentBox box = {0};
    interpolant->nodes.count = 0;
    if (items.count == 0 || !can_interpolate(process->family) || !find_sides(process, &box))
        return;
    measure_box(&box, likelihood, positions, items, x);
    if (failed(likelihood->setup->failure))
        return;
    /* A grid's weight ends on a few nodes in a corner of the box, so that errors do not cancel there. */
    if (likelihood->setup->condition->inference == INFERENCE_GRID)
        fineness = 1.5;
    /* On one axis a few more nodes cost less than the rows that they spare. */
    else if (box.side_count == 1)
        fineness *= 1.15;
    size_t orders[MOST_CHEBYSHEV_AXES], count = 1;
    for (int s = 0; s < box.side_count; s++) {
        double order = order_for(measure_side(&box, process, s), fineness, count == 1);
        Range range = on_axis(&box.sides[s]);
        bool fits_single = order == 1 || fabs(log(range.greatest - range.least)) < -TABLE_LOG_FLOOR;
        if (!(order <= MOST_CHEBYSHEV_ORDER && order * (double)count <= MOST_NODES && fits_single))
            return;
        count *= orders[s] = (size_t)order;
    }
    interpolant->axis_count = 0;
    for (int s = 0; s < box.side_count; s++) {
        if (orders[s] == 1)
            continue;
        int axis = interpolant->axis_count++;
        if (!interpolant->coordinates[axis])
            interpolant->coordinates[axis] = NEW(float, positions->count);
        interpolant->orders[axis] = orders[s];
        place_items(&box.sides[s], kernels, items, scratch_doubles(interpolator, positions->count),
                    interpolant->coordinates[axis]);
    }
    if (!interpolant->columns)
        interpolant->columns = NEW(Column, (size_t)process->argument_count);
    interpolant->arguments = reserve(interpolant->arguments, &interpolant->argument_capacity,
                                     (size_t)process->argument_count * count, sizeof(double));
    interpolant->nodes =
        (ResponseBlock){kernels, count, process->argument_count, interpolant->columns, process->family};
    place_nodes(interpolant, interpolator, &box, orders);
    if (!process->family->block_valid(&interpolant->nodes))
        interpolant->nodes.count = 0;
}

/* The greatest moment among the last quarter of any axis's degrees. Near an end of the axis the polynomials change
 * slowly with the degree, so the last two alone can be small by chance. */
static double last_moment(const Interpolant *interpolant, const double *moments) {
    double greatest = 0;
    for (size_t axis = 0, stride = 1; axis < (size_t)interpolant->axis_count; stride *= interpolant->orders[axis++])
        for (size_t degree = smaller(interpolant->orders[axis] - 2, (3 * interpolant->orders[axis] + 3) / 4);
             degree < interpolant->orders[axis]; degree++)
            greatest = fmax(greatest, fabs(moments[degree * stride]));
    return greatest;
}

double interpolant_weights(const Interpolant *interpolant, Interpolator *interpolator, Masses masses, size_t first,
                           double *out) {
    const Kernels *kernels = interpolant->nodes.kernels;
    size_t count = interpolant->nodes.count, stride = interpolant->orders[0];
    out[0] = 1;
    if (interpolant->axis_count == 0)
        return 0;
    double moments[MOST_NODES];
    ChebyshevAxes axes = {interpolant->axis_count, .scratch = interpolator->singles};
    for (int axis = 0; axis < axes.count; axis++) {
        axes.orders[axis] = interpolant->orders[axis];
        axes.coordinates[axis] = interpolant->coordinates[axis] + first;
    }
    kernels->weights.chebyshev_moments(masses, &axes, moments);
    kernels->scale_shift(count, moments, 1 / moments[0], 0, moments);
    double share = fmax(last_moment(interpolant, moments), 0.03);
    kernels->product(count / stride, stride, stride, moments, transform_of(interpolator, stride), false, out);
    for (int axis = 1; axis < interpolant->axis_count; stride *= interpolant->orders[axis++]) {
        size_t order = interpolant->orders[axis];
        const double *transposed = transform_of(interpolator, order) + order * order;
        memcpy(moments, out, count * sizeof *out);
        for (size_t start = 0; start < count; start += order * stride)
            kernels->product(order, order, stride, transposed, moments + start, false, out + start);
    }
    return share;
}

void interpolant_errors(const Interpolant *interpolant, Interpolator *interpolator, size_t columns,
                        const double *values, double *errors) {
    size_t count = interpolant->nodes.count * columns, stride = columns;
    double *last = scratch_doubles(interpolator, count);
    memset(errors, 0, columns * sizeof *errors);
    for (int axis = 0; axis < interpolant->axis_count; stride *= interpolant->orders[axis++]) {
        size_t order = interpolant->orders[axis];
        /* Two degrees, since a symmetric function has only every other one. */
        const double *last_degrees = transform_of(interpolator, order) + (order - 2) * order;
        for (size_t start = 0; start < count; start += order * stride) {
            interpolant->nodes.kernels->product(2, order, stride, last_degrees, values + start, false, last);
            for (const double *line = last; line < last + stride; line += columns) {
                for (size_t c = 0; c < columns; c++) {
                    /* A coefficient that is missing is about the last one times the ratio of the last two. */
                    double error = fabs(line[stride + c]) + fabs(line[c]) / 8;
                    errors[c] = error > errors[c] || error != error ? error : errors[c];
                }
            }
        }
    }
}

double entropy_of_chances(const Kernels *kernels, size_t count, const double *chances, double *scratch) {
    for (size_t i = 0; i < count; i++)
        scratch[i] = fabs(chances[i]) + 1e-300;
    kernels->log(count, scratch, scratch);
    return -kernels->dot(count, chances, scratch);
}

const double *interpolant_chances(const Interpolant *interpolant, Interpolator *interpolator, size_t *count) {
    const ResponseBlock *nodes = &interpolant->nodes;
    Mixture *mixture = &interpolator->mixture;
    if (nodes->count == 0 || nodes->count > MOST_TABULATED_NODES)
        return NULL;
    double arguments[MAX_ARGUMENTS], error = 0;
    mixture->count = 0;
    for (size_t j = 0; j < nodes->count; j++)
        mixture_add_response(mixture, block_item(nodes, j, arguments), 1);
    *count = mixture_lay_rule(mixture);
    size_t columns = *count + 1, size = nodes->count * columns;
    if (size > MOST_TABULATED_CHANCES)
        return NULL;
    double *chances = interpolator->chances =
        reserve(interpolator->chances, &interpolator->chance_capacity, size + columns, sizeof(double));
    double *spare = chances + size;
    mixture_tabulate(mixture, nodes->kernels, columns, chances);
    for (double *row = chances; row < spare; row += columns)
        row[*count] = entropy_of_chances(nodes->kernels, *count, row, spare);
    interpolant_errors(interpolant, interpolator, columns, chances, spare);
    for (size_t i = 0; i < *count; i++)
        error += spare[i] / 2;
    return error + spare[*count] < CHANCE_TOLERANCE ? chances : NULL;
}
