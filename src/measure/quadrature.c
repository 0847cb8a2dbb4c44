/* A discrete target is summed. A continuous input gets Gauss-Legendre panels, and the panel that integrates the pilot's
 * losses worst is halved until they are right, so that nodes gather at a kink or a step. Several inputs are crossed if
 * that is affordable, and else get Sobol points. */
#include "measure/quadrature.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

#include "measure/misfit/misfit.h"
#include "measure/pilot.h"
#include "posterior/sample/affine.h"
#include "stats/gauss.h"
#include "study/axis.h"

/* Panels have an even number of nodes, so none lies at a centre that a formula might single out, as `x == 0` does. */
enum { INPUT_NODES = 12, EVEN_PANELS = 12, LARGEST_SUM = 20000 };
/* An input that is not uniform is integrated over its normal score, this far either way. */
#define SCORE_REACH 6.5

typedef struct {
    double tolerance;
    size_t least_panels, most_panels; /* for one input */
    size_t largest_product, sobol_points;
} RuleLimits;

typedef struct {
    const Distribution *part;
    double mass, from, to; /* of the part, and the stretch of [0, 1] that stands for it */
    double error, size;
} Panel;

typedef struct {
    Pilot *pilot;
    int input;
    size_t order;
    double *nodes, *weights; /* of a panel on [0, 1] */
} Fitter;

static double place_node(const Fitter *fitter, const Panel *panel, size_t node, double *weight) {
    double width = panel->to - panel->from, at = panel->from + width * fitter->nodes[node];
    *weight = panel->mass * width * fitter->weights[node];
    if (panel->part->kind == DISTRIBUTION_UNIFORM || panel->part->kind == DISTRIBUTION_LOGUNIFORM)
        return distribution_transform(panel->part, at);
    double score = SCORE_REACH * (2 * at - 1);
    *weight *= 2 * SCORE_REACH * gsl_ran_ugaussian_pdf(score);
    return distribution_transform(panel->part, gsl_cdf_ugaussian_P(score));
}

/* The last sum is of the weights alone. */
static void integrate(const Fitter *fitter, Panel panel, size_t pieces, double *sums) {
    double from = panel.from, width = (panel.to - panel.from) / (double)pieces;
    for (size_t piece = 0; piece < pieces; piece++) {
        panel.from = from + (double)piece * width;
        panel.to = panel.from + width;
        for (size_t node = 0; node < fitter->order; node++) {
            double weight = 0, value = place_node(fitter, &panel, node, &weight);
            if (fitter->pilot)
                pilot_add(fitter->pilot, fitter->input, value, weight, sums);
            sums[PILOT_PAIRS] += weight;
        }
    }
}

/* The reference is fine enough to see a feature a few thousandths of the range wide, and its pieces are odd in number,
 * so that they do not share the panel's blind spots. */
static Panel judged(const Fitter *fitter, Panel panel) {
    double rough[PILOT_PAIRS + 1] = {0}, fine[PILOT_PAIRS + 1] = {0};
    integrate(fitter, panel, 1, rough);
    integrate(fitter, panel, 3 + 2 * (size_t)(200 * (panel.to - panel.from) / (double)fitter->order), fine);
    panel.error = 10 * fabs(rough[PILOT_PAIRS] - fine[PILOT_PAIRS]);
    panel.size = 0;
    for (int p = 0; p < PILOT_PAIRS; p++) {
        panel.error += fabs(rough[p] - fine[p]) / PILOT_PAIRS;
        panel.size += fabs(fine[p]) / PILOT_PAIRS;
    }
    return panel;
}

/* Returns whether the tolerance was met. It is absolute, until losses pass 100 nats. */
static bool split_panels(const Fitter *fitter, RuleLimits effort, Panel *panels, size_t *count) {
    for (;;) {
        double error = 0, size = 0;
        Panel *worst = panels;
        for (Panel *panel = panels; panel < panels + *count; panel++) {
            error += panel->error;
            size += panel->size;
            worst = panel->error > worst->error ? panel : worst;
        }
        bool met = error <= effort.tolerance * (1 + size / 100);
        if (met || *count >= effort.most_panels)
            return met;
        Panel left = *worst, right = *worst;
        left.to = right.from = (worst->from + worst->to) / 2;
        *worst = judged(fitter, left);
        panels[(*count)++] = judged(fitter, right);
    }
}

static Rule join(const Fitter *fitter, Rule atoms, const Panel *panels, size_t panel_count, Arena *arena) {
    size_t count = atoms.points.count + panel_count * fitter->order, k = 0;
    double *values = ARENA_NEW(arena, double, count), *weights = ARENA_NEW(arena, double, count);
    for (; k < atoms.points.count; k++) {
        values[k] = atoms.points.values[k];
        weights[k] = atoms.weights[k];
    }
    for (const Panel *panel = panels; panel < panels + panel_count; panel++)
        for (size_t node = 0; node < fitter->order; node++, k++)
            values[k] = place_node(fitter, panel, node, &weights[k]);
    return (Rule){{count, 1, values}, weights};
}

static bool fit_input(const Fitter *fitter, const Distribution *marginal, RuleLimits effort, Rule *rule, Arena *arena) {
    size_t part_count = distribution_part_count(marginal), count = 0, least = effort.least_panels;
    Panel *panels = ARENA_NEW(arena, Panel, part_count * least + effort.most_panels);
    for (size_t p = 0; p < part_count; p++) {
        const Distribution *part = distribution_part(marginal, p);
        for (size_t k = 0; part->kind != DISTRIBUTION_DISCRETE && k < least; k++)
            panels[count++] = judged(fitter, (Panel){part, distribution_part_weight(marginal, p),
                                                     (double)k / (double)least, (double)(k + 1) / (double)least, 0, 0});
    }
    bool met = split_panels(fitter, effort, panels, &count);
    *rule = join(fitter, marginal_atoms(marginal, arena), panels, count, arena);
    return met;
}

/* Leaves out points of no weight, where the truth need not even be valid, and makes the rest sum to 1. */
static Rule tidied(Rule rule, Arena *arena) {
    size_t dimension = (size_t)rule.points.dimension, count = 0;
    double *values = ARENA_NEW(arena, double, rule.points.count *dimension), total = 0;
    double *weights = ARENA_NEW(arena, double, rule.points.count);
    for (size_t k = 0; k < rule.points.count; k++)
        total += rule.weights[k];
    for (size_t k = 0; k < rule.points.count; k++) {
        for (size_t i = 0; i < dimension; i++)
            values[count * dimension + i] = points_row(&rule.points, k)[i];
        weights[count] = rule.weights[k] / total;
        count += rule.weights[k] > 0;
    }
    return (Rule){{count, rule.points.dimension, values}, weights};
}

static int continuous_inputs(const InputSpace *space) {
    int count = 0;
    for (int i = 0; space->marginals && i < space->dimension; i++)
        count += has_continuous_part(&space->marginals[i]);
    return count;
}

/* The pilot does not see a misfit, so panels are set aside for it: about 12 nodes for every 5 of its length scales. A
 * uniform input spans 3.5 standard deviations, and any other is taken to span as many as a normal one. */
static size_t panels_for_misfit(MisfitKind misfit, const Distribution *marginal, size_t order) {
    if (misfit == MISFIT_NONE || misfit == MISFIT_LAPSES)
        return 0;
    double span = marginal->kind == DISTRIBUTION_UNIFORM ? sqrt(12) : 2 * SCORE_REACH;
    return (size_t)ceil(span / misfit_length(misfit) / 5 * INPUT_NODES / (double)order);
}

static Rule fit_rule(const Condition *condition, const Target *target, RuleLimits effort, Arena *arena) {
    const InputSpace *space = target->space;
    int continuous = continuous_inputs(space);
    if (continuous == 0)
        return target_rule(target, LARGEST_SUM, arena);
    /* States change the shape of the losses as an experiment goes, so no pilot can tell where to put the nodes. */
    bool changes = state_count(&condition->truth->states) > 0 || model_has_states(condition->model);
    Fitter fitter = {changes ? NULL : pilot_new(condition, target, arena), 0, INPUT_NODES, NULL, NULL};
    if (condition->model->kind == MODEL_NESTED) {
        /* One panel that is exact for the square of the highest order, with room for its logarithm. */
        fitter.order += 2 * (size_t)condition->model->nested->max_order;
        effort.least_panels = (effort.least_panels * INPUT_NODES - 1) / fitter.order + 1;
        effort.most_panels = larger(4, effort.most_panels * INPUT_NODES / fitter.order);
    }
    /* The pilot sees no loss in named responses, and so cannot ask for more panels where they are needed. */
    if (condition->response_count > 0)
        effort.least_panels = larger(effort.least_panels, EVEN_PANELS / 3);
    if (continuous > 1)
        effort.least_panels = continuous == 2 ? smaller(effort.least_panels, 2) : 1;
    if (changes)
        effort.least_panels = ((continuous == 1 ? EVEN_PANELS : EVEN_PANELS / 3) * INPUT_NODES - 1) / fitter.order + 1;
    fitter.nodes = ARENA_NEW(arena, double, fitter.order);
    fitter.weights = ARENA_NEW(arena, double, fitter.order);
    gauss_legendre(fitter.order, fitter.nodes, fitter.weights);

    Rule factors[MAX_INPUTS];
    double product = 1;
    for (; fitter.input < space->dimension; fitter.input++) {
        const Distribution *marginal = &space->marginals[fitter.input];
        RuleLimits own = effort;
        own.least_panels = larger(own.least_panels, panels_for_misfit(condition->misfit, marginal, fitter.order));
        bool met = fit_input(&fitter, marginal, own, &factors[fitter.input], arena);
        product *= (double)factors[fitter.input].points.count;
        if (space->dimension > 1 && (product > (double)effort.largest_product || (!met && continuous > 1)))
            return target_rule(target, effort.sobol_points, arena);
    }
    return rule_product(factors, space->dimension, arena);
}

static bool has_gaussian_predictive(const Model *model) {
    if (model->kind != MODEL_FORMULA || !process_is_affine(model->process) ||
        model->process->states.parameter_count > 0)
        return false;
    for (int p = 0; p < model->process->parameter_count; p++)
        if (model->process->parameters[p].prior.kind != DISTRIBUTION_NORMAL)
            return false;
    return true;
}

static const RuleLimits sample_effort = {1e-4, 2, 24, 2500, 1024};

double quadrature_most_sample_sites(const InputSpace *space) {
    if (continuous_inputs(space) > 0)
        return (double)(space->dimension == 1 ? sample_effort.most_panels * INPUT_NODES
                                              : sample_effort.largest_product);
    double count = space->marginals ? 1 : (double)space->rows.count;
    for (int i = 0; space->marginals && i < space->dimension; i++)
        count *= space->marginals[i].kind == DISTRIBUTION_DISCRETE ? (double)space->marginals[i].count : LARGEST_SUM;
    return fmin(count, LARGEST_SUM);
}

Quadrature quadrature_for_risks(const Condition *condition, const Target *target, Arena *arena) {
    /* A Gaussian predictive has a log that is quadratic in y and smooth in x, so few nodes do. */
    bool gaussian = has_gaussian_predictive(condition->model);
    RuleLimits effort = sample_effort;
    if (gaussian)
        effort.least_panels = 1;
    if (condition->inference == INFERENCE_EXACT)
        effort = (RuleLimits){1e-5, 4, 48, LARGEST_SUM, 8192};
    Rule rule = tidied(fit_rule(condition, target, effort, arena), arena);
    int order = rule.points.count > 256 ? 6 : 12;
    return (Quadrature){rule, gaussian ? 4 : order};
}

Quadrature quadrature_for_best_fit(const Condition *condition, const Target *target, Arena *arena) {
    /* A normal model needs only the mean and variance of y. */
    bool all_normal = true;
    for (int m = 0; m < model_process_count(condition->model); m++)
        all_normal &= model_process(condition->model, m)->family->gaussian;
    Rule rule = fit_rule(condition, target, (RuleLimits){1e-6, 4, 80, LARGEST_SUM, 8192}, arena);
    return (Quadrature){tidied(rule, arena), all_normal ? 2 : 32};
}
