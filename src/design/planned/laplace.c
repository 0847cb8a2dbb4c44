/* Bayesian D-optimality (Chaloner and Verdinelli 1995, Bayesian experimental design: a review): the mean, over draws of
 * the parameters, of half the log determinant of the prior's precision plus the Fisher information of all the trials.
 * For a focus it is minus the log SD that this precision gives it. Both are exact for a linear normal model. */
#include "design/planned/laplace.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "design/planned/fisher.h"

/* Fewer draws are used where a pass over the schedule would take more multiplications than this, or the options' rows
 * more numbers. */
static const double MOST_WORK = 4e8, MOST_NUMBERS = 8e6;
enum { LEAST_DRAWS = 4 };
/* With a focus, the information about all the parameters breaks ties, as where the focus has no slope. */
static const double TIE_WEIGHT = 1e-4;

typedef struct {
    Criterion criterion;
    const Problem *problem;
    size_t parameters, most_rows, draws;
    Evaluator model;
    Stencil *stencils;
    double *focus_slopes; /* for each draw; NULL without a focus */
    /* Upper triangular roots R of precisions R'R, which keep their digits however vague the prior is. */
    double *past_roots; /* for each draw: the prior and the past trials */
    double *root;
    double **rows;  /* for each option, NULL until needed: for each draw, most_rows rows */
    size_t *trials; /* scratch, for each option */
    double *solved, *gram;
    Arena *arena;
} Laplace;

/* By Givens rotations. */
static void add_rows(const Laplace *laplace, const double *rows, size_t count, double weight, double *root) {
    size_t size = laplace->parameters;
    double row[MAX_PARAMETERS], scale = sqrt(weight);
    for (size_t r = 0; r < count; r++) {
        for (size_t p = 0; p < size; p++)
            row[p] = scale * rows[r * size + p];
        for (size_t p = 0; p < size; p++) {
            double *line = root + p * size, length = sqrt(line[p] * line[p] + row[p] * row[p]);
            double cosine = line[p] / length, sine = row[p] / length;
            for (size_t q = p; q < size; q++) {
                double old = line[q];
                line[q] = cosine * old + sine * row[q];
                row[q] = cosine * row[q] - sine * old;
            }
        }
    }
}

static const double *rows_of(Laplace *laplace, size_t option, size_t draw) {
    size_t size = laplace->most_rows * laplace->parameters;
    if (!laplace->rows[option]) {
        const Problem *problem = laplace->problem;
        laplace->rows[option] = ARENA_NEW(laplace->arena, double, laplace->draws *size);
        for (size_t d = 0; d < laplace->draws; d++)
            fisher_rows(&laplace->model, &laplace->stencils[d], points_row(&problem->options, option),
                        problem->setup->failure, laplace->rows[option] + d * size);
    }
    return laplace->rows[option] + draw * size;
}

/* Solves R'v = scale × row. The root's diagonal has been inverted. */
static void solve(const Laplace *laplace, const double *row, double scale, double *v) {
    size_t size = laplace->parameters;
    for (size_t p = 0; p < size; p++) {
        double rest = scale * row[p];
        for (size_t q = 0; q < p; q++)
            rest -= laplace->root[q * size + p] * v[q];
        v[p] = rest * laplace->root[p * size + p];
    }
}

/* What some rows add to the root. With V their solutions, it is half the log determinant of I + VV'. If the focus's
 * solution borders that matrix, the last pivot of its elimination is the focus's new variance. */
static double gain_of(Laplace *laplace, const double *rows, double scale) {
    size_t size = laplace->parameters, count = laplace->most_rows, order = count + (laplace->focus_slopes != NULL);
    double *solved = laplace->solved, *gram = laplace->gram, determinant = 1;
    for (size_t r = 0; r < count; r++)
        solve(laplace, rows + r * size, scale, solved + r * size);
    for (size_t r = 0; r < order; r++) {
        for (size_t s = 0; s <= r; s++) {
            double sum = 0;
            for (size_t p = 0; p < size; p++)
                sum += solved[r * size + p] * solved[s * size + p];
            gram[r * order + s] = sum;
        }
    }
    double *variance = &gram[order * order - 1], before = *variance;
    for (size_t r = 0; r < count; r++) {
        double pivot = gram[r * order + r] > 0 ? 1 + gram[r * order + r] : 1;
        determinant *= pivot;
        for (size_t s = r + 1; s < order; s++)
            for (size_t t = r + 1; t <= s; t++)
                gram[s * order + t] -= gram[s * order + r] * gram[t * order + r] / pivot;
    }
    double whole = log(determinant < DBL_MAX ? determinant : DBL_MAX) / 2;
    if (!laplace->focus_slopes)
        return whole;
    return TIE_WEIGHT * whole + (before > 0 ? log(before / fmax(*variance, DBL_EPSILON * before)) / 2 : 0);
}

static void values(Criterion *criterion, const CohortSchedule *schedule, size_t place, const bool *open,
                   double *gains) {
    Laplace *laplace = (Laplace *)criterion;
    size_t options = laplace->problem->options.count, size = laplace->parameters;
    double scale = sqrt((double)schedule->cohorts[place].trials);
    memset(gains, 0, options * sizeof *gains);
    memset(laplace->trials, 0, options * sizeof *laplace->trials);
    for (size_t k = 0; k < schedule->length; k++)
        laplace->trials[schedule->cohorts[k].option] += k == place ? 0 : schedule->cohorts[k].trials;
    for (size_t draw = 0; draw < laplace->draws; draw++) {
        memcpy(laplace->root, laplace->past_roots + draw * size * size, size * size * sizeof(double));
        for (size_t option = 0; option < options; option++)
            if (laplace->trials[option] > 0)
                add_rows(laplace, rows_of(laplace, option, draw), laplace->most_rows, (double)laplace->trials[option],
                         laplace->root);
        for (size_t p = 0; p < size; p++)
            laplace->root[p * size + p] = 1 / laplace->root[p * size + p];
        if (laplace->focus_slopes)
            solve(laplace, laplace->focus_slopes + draw * size, 1, laplace->solved + laplace->most_rows * size);
        for (size_t option = 0; option < options; option++)
            if (open[option])
                gains[option] += gain_of(laplace, rows_of(laplace, option, draw), scale) / (double)laplace->draws;
    }
}

static size_t affordable_draws(const Laplace *laplace) {
    const Problem *problem = laplace->problem;
    double numbers = (double)(problem->options.count * laplace->most_rows * laplace->parameters);
    /* A logarithm and the loops cost about as much as 100 multiplications. */
    double work = (numbers * (double)laplace->parameters + 100 * (double)problem->options.count) *
                  ceil((double)problem->trials / (double)problem->setup->condition->cohort);
    return larger((size_t)fmin(MOST_WORK / work, MOST_NUMBERS / numbers), LEAST_DRAWS);
}

static void start_draw(Laplace *laplace, size_t draw, double *rows) {
    const Problem *problem = laplace->problem;
    size_t size = laplace->parameters;
    Stencil *stencil = &laplace->stencils[draw];
    *stencil = stencil_make(problem, points_row(&problem->draws, draw), laplace->arena);
    if (laplace->focus_slopes)
        fisher_focus_slopes(&laplace->model, stencil, problem->setup->condition->focus, problem->options.values,
                            laplace->focus_slopes + draw * size);
    double *root = laplace->past_roots + draw * size * size;
    for (size_t p = 0; p < size; p++)
        root[p * size + p] = 1;
    for (size_t trial = 0; trial < problem->past; trial++) {
        const double *x = trial_log_input(problem->setup->log, trial);
        add_rows(laplace, rows, fisher_rows(&laplace->model, stencil, x, problem->setup->failure, rows), problem->rate,
                 root);
    }
}

Criterion *laplace_new(const Problem *problem, size_t most_draws, Arena *arena) {
    const Condition *condition = problem->setup->condition;
    const Process *process = condition->model->process;
    size_t size = (size_t)process->parameter_count, rows = larger(fisher_most_rows(process), 1);
    Laplace *laplace = ARENA_NEW(arena, Laplace, 1);
    *laplace = (Laplace){{values},
                         problem,
                         size,
                         rows,
                         .model = evaluator_make(process, condition->target, false, arena),
                         .root = ARENA_NEW(arena, double, size *size),
                         .rows = ARENA_NEW(arena, double *, problem->options.count),
                         .trials = ARENA_NEW(arena, size_t, problem->options.count),
                         .solved = ARENA_NEW(arena, double, (rows + 1) * size),
                         .gram = ARENA_NEW(arena, double, (rows + 1) * (rows + 1)),
                         .arena = arena};
    size_t draws = laplace->draws = smaller(smaller(most_draws, problem->draws.count), affordable_draws(laplace));
    laplace->stencils = ARENA_NEW(arena, Stencil, draws);
    laplace->focus_slopes = condition->focus >= 0 ? ARENA_NEW(arena, double, draws *size) : NULL;
    laplace->past_roots = ARENA_NEW(arena, double, draws *size *size);
    for (size_t draw = 0; draw < draws; draw++)
        start_draw(laplace, draw, laplace->solved);
    return &laplace->criterion;
}

void laplace_order(Criterion *criterion, Rules *rules, CohortSchedule *schedule) {
    size_t options = ((Laplace *)criterion)->problem->options.count, length = schedule->length;
    Arena arena = {0};
    Cohort *cohorts = arena_copy(&arena, schedule->cohorts, length, sizeof *cohorts);
    bool *open = ARENA_NEW(&arena, bool, options);
    double *gains = ARENA_NEW(&arena, double, options);
    for (size_t place = 0; place + 1 < length; place++) {
        memset(open, 0, options * sizeof *open);
        for (size_t k = place; k < length; k++)
            open[cohorts[k].option] = true;
        values(criterion, &(CohortSchedule){place + 1, cohorts}, place, open, gains);
        size_t best = place;
        for (size_t k = place + 1; k < length; k++)
            if (cohorts[k].trials == cohorts[place].trials && gains[cohorts[k].option] > gains[cohorts[best].option])
                best = k;
        Cohort first = cohorts[best];
        cohorts[best] = cohorts[place];
        cohorts[place] = first;
    }
    if (rules_allow(rules, &(CohortSchedule){length, cohorts}))
        memcpy(schedule->cohorts, cohorts, length * sizeof *cohorts);
    arena_free(&arena);
}
