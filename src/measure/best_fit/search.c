#include "measure/best_fit/search.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

enum {
    ENUMERATED_WORK = 4000000, /* nodes × sites up to which every node of a grid is tried */
    FEW_NODES = 12,            /* a parameter with more is first treated as continuous */
    SCAN_POINTS = 32,
    MOST_STARTS = 96,
    MOST_COSTLY_STARTS = 32, /* on more than MANY_SITES */
    MANY_SITES = 2000,
    FEW_MINIMA = 4,
    MOST_BRANCHES = 400,
    MOST_ROUNDS = 8,
};

/* Differences in risk: below the first the earlier point stays; below the second, two minima count as one. */
static const double TIE = 1e-12, SAME_MINIMUM = 1e-5;
static const Patience TRIAL = {40, 1e-7}, BOUNDING = {40, 0}, FINAL = {400, 0};

struct Search {
    Objective *objective;
    const Support *support;
    int size;
    bool relaxed[MAX_PARAMETERS]; /* discrete, but allowed between its nodes on the way */
    double scan_values[MAX_PARAMETERS][SCAN_POINTS];

    size_t spread_count;
    const double *spread;
    double *spread_risks;
    size_t *ranking;
    bool *tried;

    Point best;
    double floor;
    int branches_left;
    int minimum_count, end_count;
    double minima[MOST_STARTS + 1], first_ends[MOST_STARTS + 1]; /* their risks */
};

Search *search_new(Objective *objective, const Support *support, Arena *arena) {
    Search *search = ARENA_NEW(arena, Search, 1);
    search->objective = objective;
    search->support = support;
    search->size = objective->process->parameter_count;
    for (int p = 0; p < search->size; p++) {
        size_t nodes = support->nodes[p].count;
        search->relaxed[p] = nodes > (objective->convex ? 0 : FEW_NODES) && !objective->derivatives.jumps[p];
        for (size_t i = 0; i < SCAN_POINTS; i++)
            search->scan_values[p][i] =
                nodes > 0 ? support->nodes[p].values[(2 * i + 1) * nodes / (2 * SCAN_POINTS)]
                          : distribution_transform(&objective->process->parameters[p].prior, (i + 0.5) / SCAN_POINTS);
    }
    search->spread_count = search->size > 0 ? smaller(128 * (size_t)search->size, 1024) : 0;
    search->spread = search->size > 0 ? support_spread(support, search->spread_count, arena) : NULL;
    search->spread_risks = ARENA_NEW(arena, double, search->spread_count);
    search->ranking = ARENA_NEW(arena, size_t, search->spread_count);
    search->tried = ARENA_NEW(arena, bool, search->spread_count);
    return search;
}

static Point point_at(Search *search, const double *values) {
    Point point = {0};
    for (int p = 0; p < search->size; p++)
        point.values[p] = support_nearest(search->support, p, values[p]);
    point.risk = objective_risk(search->objective, point.values);
    return point;
}

static bool keep_better(Point *best, const Point *point) {
    if (!(point->risk < best->risk - TIE))
        return false;
    *best = *point;
    return true;
}

static bool at_floor(const Search *search) {
    return fabs(search->best.risk - search->floor) < 1e-9;
}

static void enumerate(Search *search) {
    const Nodes *nodes = search->support->nodes;
    Point point = {.settled = true};
    for (size_t node = 0; node < (size_t)search->support->node_count; node++) {
        size_t rest = node;
        for (int p = search->size - 1; p >= 0; rest /= nodes[p--].count)
            point.values[p] = nodes[p].values[rest % nodes[p].count];
        point.risk = objective_risk(search->objective, point.values);
        keep_better(&search->best, &point);
    }
}

/* The support, with the discrete parameters held at the point; all of them, or those that are not relaxed. */
static Box box_about(const Search *search, const Point *point, bool relax) {
    Box box = search->support->box;
    for (int p = 0; p < search->size; p++)
        if (search->support->nodes[p].count > 0 && !(relax && search->relaxed[p]))
            box.lower[p] = box.upper[p] = point->values[p];
    return box;
}

static void descend_in(Search *search, const Box *box, Patience patience, Point *point) {
    descend(search->objective, box, search->support->scales, patience, point);
}

/* The coarsest of the parameters that stand between two nodes, or -1. */
static int between_nodes(const Search *search, const Point *point) {
    const Nodes *nodes = search->support->nodes;
    int coarsest = -1;
    for (int p = 0; p < search->size; p++)
        if (search->relaxed[p] && support_nearest(search->support, p, point->values[p]) != point->values[p] &&
            (coarsest < 0 || nodes[p].count < nodes[coarsest].count))
            coarsest = p;
    return coarsest;
}

/* Branch and bound from a minimum in the box, which no node near it can beat. */
static void branch(Search *search, const Box *box, const Point *point) {
    if (!(point->risk < search->best.risk - TIE))
        return;
    int p = between_nodes(search, point);
    if (p < 0) {
        search->best = *point;
        return;
    }
    const Nodes *nodes = &search->support->nodes[p];
    const double *neighbours = nodes->values + nodes_floor(nodes, point->values[p]);
    int nearer = support_nearest(search->support, p, point->values[p]) == neighbours[1];
    for (int turn = 0; turn < 2 && search->branches_left > 0; turn++) {
        int above = turn == 0 ? nearer : !nearer;
        Box part = *box;
        Point next = *point;
        next.values[p] = neighbours[above];
        if (above)
            part.lower[p] = next.values[p];
        else
            part.upper[p] = next.values[p];
        next.risk = objective_risk(search->objective, next.values);
        descend_in(search, &part, BOUNDING, &next);
        search->branches_left--;
        branch(search, &part, &next);
    }
}

static void branch_from(Search *search, const Box *box, const Point *point) {
    search->branches_left = MOST_BRANCHES;
    branch(search, box, point);
}

/* Tries the point with one parameter changed, and perhaps the smooth continuous ones fitted again. Returns whether the
 * risk there was different. */
static bool try_value(Search *search, int parameter, double value, bool refit, Point *point) {
    Point trial = *point;
    trial.values[parameter] = support_nearest(search->support, parameter, value);
    if (trial.values[parameter] == point->values[parameter])
        return false;
    trial.risk = objective_risk(search->objective, trial.values);
    trial.settled = false;
    bool different = fabs(trial.risk - point->risk) > TRIAL.gain;
    if (refit && different) {
        Box box = box_about(search, &trial, false);
        box.lower[parameter] = box.upper[parameter] = trial.values[parameter];
        descend_in(search, &box, TRIAL, &trial);
    }
    keep_better(point, &trial);
    return different;
}

/* Looks along one parameter: over its whole prior, and where slopes cannot lead, ever more finely about the best. */
static void scan(Search *search, int parameter, bool refit, Point *point) {
    const double *values = search->scan_values[parameter];
    for (int i = 0; i < SCAN_POINTS; i++)
        if (i == 0 || values[i] != values[i - 1])
            try_value(search, parameter, values[i], refit, point);
    if (!search->objective->derivatives.jumps[parameter])
        return;
    bool uneven = true;
    for (int level = 0; level < 14 && uneven; level++) {
        double centre = point->values[parameter], spacing = ldexp(search->support->scales[parameter], -2 * level - 2);
        uneven = false;
        for (int k = -4; k <= 4; k++)
            uneven |= try_value(search, parameter, centre + k * spacing, refit, point);
    }
}

static bool needs_scan(const Search *search, int parameter) {
    return search->objective->derivatives.jumps[parameter] ||
           (search->support->nodes[parameter].count > 0 && !search->relaxed[parameter]);
}

static bool is_among(const double *risks, int count, double risk) {
    bool found = isinf(risk);
    for (int k = 0; k < count; k++)
        found |= fabs(risk - risks[k]) < SAME_MINIMUM;
    return found;
}

/* A descent, taking turns with scans along the parameters that make jumps. It is dropped if it ends where an earlier
 * start's did, since the rest would be the same. */
static void run_start(Search *search, Point point) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        Box box = box_about(search, &point, true);
        descend_in(search, &box, TRIAL, &point);
        if (round == 0 && is_among(search->first_ends, search->end_count, point.risk))
            return;
        if (round == 0)
            search->first_ends[search->end_count++] = point.risk;
        double before = point.risk;
        for (int p = 0; p < search->size; p++)
            if (search->objective->derivatives.jumps[p])
                scan(search, p, false, &point);
        if (!(point.risk < before - SAME_MINIMUM))
            break;
    }
    if (is_among(search->minima, search->minimum_count, point.risk))
        return;
    search->minima[search->minimum_count++] = point.risk;
    Box box = box_about(search, &point, true);
    branch_from(search, &box, &point);
}

/* Boender and Rinnooy Kan: after n starts that found w minima, those not yet found drain w (w + 1) / (n (n - 1)) of the
 * space, in expectation. */
static bool enough_starts(const Search *search, int starts) {
    int found = search->minimum_count;
    int most = search->objective->test_set->sites.count > MANY_SITES ? MOST_COSTLY_STARTS : MOST_STARTS;
    return at_floor(search) || starts >= most || (found > 0 && starts * (starts - 1) >= 40 * found * (found + 1));
}

/* Starts in turn from the best point of the spread that is left, and from the next in its own order, since the best
 * are often all in one basin. */
static void run_starts(Search *search) {
    size_t count = search->spread_count, next[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        search->spread_risks[i] = objective_risk(search->objective, search->spread + i * search->size);
        search->tried[i] = isinf(search->spread_risks[i]);
    }
    gsl_sort_index(search->ranking, search->spread_risks, 1, count);
    Point lowest = point_at(search, search->spread + search->ranking[0] * search->size);
    keep_better(&search->best, &lowest);
    for (int starts = 0; !enough_starts(search, starts);) {
        int in_order = starts % 2;
        if (next[in_order] == count)
            return;
        size_t i = in_order ? next[1]++ : search->ranking[next[0]++];
        if (search->tried[i])
            continue;
        search->tried[i] = true;
        run_start(search, point_at(search, search->spread + i * search->size));
        starts++;
    }
}

/* The path starts a little way from the best point towards the medians, where the model is valid. */
static void try_edge(Search *search) {
    if (!loss_of(search->objective->process->family)->has_edge || at_floor(search))
        return;
    Point inside = search->best;
    Box box = box_about(search, &inside, true);
    for (int p = 0; p < search->size; p++)
        if (box.lower[p] < box.upper[p])
            inside.values[p] += 0.01 * (search->support->medians[p] - inside.values[p]);
    Point point = approach_edge(search->objective, &box, search->support->scales, inside);
    branch_from(search, &box, &point);
}

/* Scans from the best point, and converges, for as long as that finds better. */
static void finish(Search *search) {
    Point *best = &search->best;
    /* Among many minima, a better one may show only once the other parameters have followed the one that is scanned. */
    bool rugged = search->minimum_count > FEW_MINIMA && search->objective->test_set->sites.count <= MANY_SITES;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        Box box = box_about(search, best, false);
        descend_in(search, &box, FINAL, best);
        if (at_floor(search))
            return;
        if (!best->settled || search->objective->derivatives.rough)
            nelder_mead(search->objective, &box, search->support->scales, best);

        double before = best->risk;
        for (int p = 0; p < search->size; p++)
            scan(search, p, rugged || needs_scan(search, p), best);
        if (!(best->risk < before - SAME_MINIMUM))
            return;
        Point relaxed = *best;
        box = box_about(search, best, true);
        descend_in(search, &box, TRIAL, &relaxed);
        branch_from(search, &box, &relaxed);
    }
}

/* From the given start or the medians. True if that is known to have found the least risk. */
static bool first_descent(Search *search, const double *start) {
    Point point = search->best = point_at(search, start ? start : search->support->medians);
    Box box = box_about(search, &point, true);
    descend_in(search, &box, search->objective->convex ? FINAL : TRIAL, &point);
    branch_from(search, &box, &point);
    return search->objective->convex && point.settled && search->branches_left > 0;
}

/* The truth's own values lie in the right basin of a right model, however narrow that is. */
static Point true_point(Search *search, const double *true_values) {
    double values[MAX_PARAMETERS];
    bool any = false;
    for (int p = 0; p < search->size; p++) {
        any |= isfinite(true_values[p]);
        values[p] = isfinite(true_values[p]) ? true_values[p] : search->support->medians[p];
    }
    return any ? point_at(search, values) : (Point){.risk = INFINITY};
}

static Point search_support(Search *search, const double *start, const double *true_values, double floor) {
    search->best = (Point){.risk = INFINITY};
    search->floor = floor;
    search->minimum_count = search->end_count = 0;
    double work = search->support->node_count * (double)search->objective->test_set->sites.count;
    if (work <= ENUMERATED_WORK || search->size == 0) {
        enumerate(search);
        return search->best;
    }
    Point truth = search->best = true_point(search, true_values);
    if (at_floor(search) && !search->objective->convex)
        return truth;
    if (!first_descent(search, start)) {
        if (!at_floor(search) && isfinite(truth.risk))
            run_start(search, truth);
        if (!at_floor(search))
            run_starts(search);
        finish(search);
    }
    try_edge(search);
    return search->best;
}

/* Under a table of draws θ* is one of its rows. The other parameters take turns with the row. */
static Point best_row(Search *search, Point from) {
    const Process *process = search->objective->process;
    Point best = {.risk = INFINITY};
    for (int round = 0; round < MOST_ROUNDS; round++, from = best) {
        double before = best.risk;
        for (size_t row = 0; row < process->draws.count; row++) {
            for (int p = 0; p < search->size; p++)
                if (process->parameters[p].draws_column >= 0)
                    from.values[p] = process->parameters[p].prior.values[row];
            from.risk = objective_risk(search->objective, from.values);
            keep_better(&best, &from);
        }
        if (search->size == process->draws.dimension || !(best.risk < before - SAME_MINIMUM))
            break;
        Box box = box_about(search, &best, false);
        descend_in(search, &box, FINAL, &best);
    }
    return best;
}

Point search_run(Search *search, const double *start, const double *true_values, double floor) {
    const Points *draws = &search->objective->process->draws;
    if (draws->count > 0 && draws->dimension == search->size)
        return best_row(search, (Point){.settled = true});
    Point best = search_support(search, start, true_values, floor);
    return draws->count > 0 ? best_row(search, best) : best;
}
