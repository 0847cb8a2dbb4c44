/* Nested Monte Carlo (Ryan 2003) with one sample for both levels. By the chain rule, the options for a
 * cohort differ only in the information that each adds to the posterior after all the other cohorts. That is found for
 * each simulated experiment by a sum over y. As in approximate coordinate exchange (Overstall and Woods 2017), an
 * option counts as better only if its gain stands out from the noise of the simulation. */
#include "design/planned/monte_carlo.h"

#include <float.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "design/quadrature/outcomes.h"
#include "stats/weighted.h"

enum {
    MOST_OPTIONS = 128,   /* beside those that the schedule began with */
    POOLED_DRAWS = 64,    /* that lay out the rule for y */
    RESAMPLED_DRAWS = 64, /* from an experiment's posterior, and half as many for each group with a focus */
    FOCUS_GROUPS = 8,     /* which stand for the values of the focus */
    LEAST_DRAWS = 4,      /* effective ones, in each group of a posterior */
};
/* A gain must pass so many standard errors, and so many nats. */
static const double ERRORS = 3, MARGIN = 1e-3;
/* In place of infinity, so that a cohort's log likelihood can be taken off again. */
static const double MOST_LOG_DENSITY = 600;

/* Of the predictive's probability. The rule for y has two nodes between each and the next. */
static const double CUTS[] = {0.002, 0.01, 0.035, 0.08, 0.15,  0.25, 0.37,  0.5,
                              0.63,  0.75, 0.85,  0.92, 0.965, 0.99, 0.998, 1};

/* What each draw predicts for an option. */
typedef struct {
    size_t cells;
    double *chances, *entropies;
} OptionChannel;

/* The posterior of a simulated experiment, resampled, in rising order of the focus. */
typedef struct {
    size_t count, *draws;
    double *weights;
    double sharing; /* the chance that two of its draws are the same one */
} Resampled;

typedef struct {
    Criterion criterion;
    const Problem *problem;
    const Kernels *kernels;
    size_t draws, experiments, groups;
    size_t *order; /* of the problem's draws, by focus. A draw's number here is its place in this */
    double *foci;
    size_t *truths; /* the draw of each experiment */
    Evaluator model;
    double *arguments; /* at one option: argument a of draw d is at a × draws + d */

    double *log_likelihoods; /* for each experiment and draw */
    Cohort *counted;         /* by number: the cohorts that they hold. One of no trials is left out */
    bool *considered;
    OptionChannel *channels;
    Resampled *resampled;
    double *scratch, *own_gains, *gains;
    Arena *arena;
} MonteCarlo;

static Response response_of(MonteCarlo *mc, size_t option, size_t draw) {
    const Problem *problem = mc->problem;
    Response response;
    evaluator_checked_response(&mc->model, points_row(&problem->options, option),
                               points_row(&problem->draws, mc->order[draw]), &response, problem->setup->failure);
    return response;
}

static void find_arguments(MonteCarlo *mc, size_t option) {
    for (size_t draw = 0; draw < mc->draws; draw++) {
        Response response = response_of(mc, option, draw);
        for (int a = 0; a < response.argument_count; a++)
            mc->arguments[(size_t)a * mc->draws + draw] = response.arguments[a];
    }
}

/* For every draw, at the option whose arguments were last found. */
static void find_log_densities(const MonteCarlo *mc, double y, double *logs) {
    const Process *process = mc->model.process;
    Column columns[MAX_ARGUMENTS];
    for (size_t start = 0; start < mc->draws; start += BLOCK) {
        ResponseBlock block = {mc->kernels, smaller(BLOCK, mc->draws - start), process->argument_count, columns,
                               process->family};
        for (int a = 0; a < process->argument_count; a++)
            columns[a] = (Column){mc->arguments + (size_t)a * mc->draws + start,
                                  .uniform = !(process->graph.nodes[process->arguments[a]].uses & USES_PARAMETERS)};
        process->family->block_log_density(&block, y, logs + start);
    }
    for (size_t draw = 0; draw < mc->draws; draw++) {
        double bounded = logs[draw] > -MOST_LOG_DENSITY ? logs[draw] : -MOST_LOG_DENSITY;
        logs[draw] = bounded < MOST_LOG_DENSITY ? bounded : MOST_LOG_DENSITY;
    }
}

/* A cohort's answers come from the same random numbers whatever its option. */
static void add_cohort(MonteCarlo *mc, Cohort cohort, double sign) {
    const Problem *problem = mc->problem;
    if (cohort.trials == 0)
        return;
    find_arguments(mc, cohort.option);
    Stream stream = problem_stream(problem, "answers");
    stream_seek(&stream, problem->past + cohort.number);
    for (size_t e = 0; e < mc->experiments && !failed(problem->setup->failure); e++) {
        for (size_t trial = 0; trial < cohort.trials; trial++) {
            Response truth = response_of(mc, cohort.option, mc->truths[e]);
            find_log_densities(mc, truth.family->transform(truth, stream_uniform(&stream)), mc->scratch);
            mc->kernels->accumulate(mc->draws, mc->scratch, sign, mc->log_likelihoods + e * mc->draws);
        }
    }
}

static void count_all_but(MonteCarlo *mc, const CohortSchedule *schedule, size_t place) {
    for (size_t k = 0; k < schedule->length; k++) {
        Cohort wanted = schedule->cohorts[k], *counted = &mc->counted[wanted.number];
        wanted.trials *= k != place;
        if (counted->option == wanted.option && counted->trials == wanted.trials)
            continue;
        add_cohort(mc, *counted, -1);
        add_cohort(mc, wanted, 1);
        *counted = wanted;
    }
}

static double sum_of(size_t count, const double *values) {
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += values[k];
    return sum;
}

/* By systematic resampling. */
static void keep_posterior(MonteCarlo *mc, size_t experiment, double offset) {
    const double *logs = mc->log_likelihoods + experiment * mc->draws;
    double *weights = mc->scratch, passed = 0;
    mc->kernels->scale_shift(mc->draws, logs, 1, -mc->kernels->range(mc->draws, logs).greatest, weights);
    mc->kernels->exp(mc->draws, weights, weights);
    double total = sum_of(mc->draws, weights);
    Resampled *resampled = &mc->resampled[experiment];
    size_t wanted = larger(RESAMPLED_DRAWS, RESAMPLED_DRAWS * mc->groups / 2), taken = 0;
    resampled->count = 0;
    resampled->sharing = mc->kernels->dot(mc->draws, weights, weights) / (total * total);
    for (size_t draw = 0; draw < mc->draws; draw++) {
        passed += weights[draw];
        size_t reached = smaller((size_t)(passed / total * (double)wanted + offset), wanted);
        if (reached > taken) {
            resampled->draws[resampled->count] = draw;
            resampled->weights[resampled->count++] = (double)(reached - taken) / (double)wanted;
        }
        taken = reached;
    }
}

/* Of masses that need not sum to 1, times their sum. */
static double entropy_of(const MonteCarlo *mc, size_t cells, const double *masses) {
    double logs[MOST_NODES], total = 0;
    for (size_t k = 0; k < cells; k++) {
        logs[k] = masses[k] + DBL_MIN;
        total += logs[k];
    }
    mc->kernels->log(cells, logs, logs);
    return total * log(total) - mc->kernels->dot(cells, masses, logs);
}

/* The rule is one for the predictive, so a node's weight is shared among the draws in proportion to their densities. */
static void fill_channel(MonteCarlo *mc, const OutcomeRule *rule, OptionChannel *channel) {
    size_t cells = channel->cells = rule->count;
    channel->chances = ARENA_NEW(mc->arena, double, mc->draws *cells);
    channel->entropies = ARENA_NEW(mc->arena, double, mc->draws);
    for (size_t cell = 0; cell < cells; cell++) {
        find_log_densities(mc, rule->values[cell], mc->scratch);
        mc->kernels->exp(mc->draws, mc->scratch, mc->scratch);
        double scale = rule->listed ? 1 : rule->weights[cell] / sum_of(mc->draws, mc->scratch);
        for (size_t draw = 0; draw < mc->draws; draw++)
            channel->chances[draw * cells + cell] = scale * mc->scratch[draw];
    }
    for (size_t draw = 0; draw < mc->draws; draw++) {
        double *chances = channel->chances + draw * cells;
        mc->kernels->scale_shift(cells, chances, 1 / (sum_of(cells, chances) + DBL_MIN), 0, chances);
        channel->entropies[draw] = entropy_of(mc, cells, chances);
    }
}

/* NULL if the model is invalid there. */
static const OptionChannel *channel_of(MonteCarlo *mc, size_t option) {
    OptionChannel *channel = &mc->channels[option];
    if (channel->chances)
        return channel;
    find_arguments(mc, option);
    if (failed(mc->problem->setup->failure))
        return NULL;
    OutcomePool pool = {0};
    OutcomeRule rule;
    for (size_t k = 0; k < POOLED_DRAWS; k++)
        pool_add(&pool, response_of(mc, option, (2 * k + 1) * mc->draws / POOLED_DRAWS / 2));
    pool_make_rule(&pool, CUTS, &rule);
    deallocate(pool.outcomes);
    fill_channel(mc, &rule, channel);
    return channel;
}

/* The weights sum to 1. With a focus it is the information about the group. Groups of few draws differ by chance too,
 * and as in an analysis of variance, the differences within them say by how much. */
static double information(const MonteCarlo *mc, const OptionChannel *channel, const Resampled *resampled,
                          const double *weights) {
    size_t cells = channel->cells;
    double whole[MOST_NODES] = {0}, group[MOST_NODES] = {0};
    double given_draw = 0, given_group = 0, mass = 0, squares = 0, sharing_in_all = 0, sharing_in_groups = 0;
    for (size_t k = 0; k < resampled->count; k++) {
        size_t draw = resampled->draws[k];
        mc->kernels->accumulate(cells, channel->chances + draw * cells, weights[k], mc->groups > 1 ? group : whole);
        given_draw += weights[k] * channel->entropies[draw];
        mass += weights[k];
        squares += weights[k] * weights[k];
        bool full = mass * (double)mc->groups > 0.999;
        if (mc->groups == 1 ||
            (k + 1 < resampled->count && (!full || mc->foci[resampled->draws[k + 1]] == mc->foci[draw])))
            continue;
        given_group += entropy_of(mc, cells, group);
        mc->kernels->add(cells, whole, group, whole);
        sharing_in_all += squares;
        sharing_in_groups += mass > 0 ? squares / mass : 0;
        memset(group, 0, cells * sizeof *group);
        mass = squares = 0;
    }
    if (mc->groups == 1)
        return entropy_of(mc, cells, whole) - given_draw;
    double by_chance = (given_group - given_draw) * (sharing_in_groups - sharing_in_all) / (1 - sharing_in_groups);
    return sharing_in_groups > 0.999 ? 0 : entropy_of(mc, cells, whole) - given_group - by_chance;
}

/* Each further trial of a cohort adds to the posterior after a simulated answer to the one before. */
static void find_gains(MonteCarlo *mc, const OptionChannel *channel, size_t trials, Stream stream, double *gains) {
    double *weights = mc->scratch;
    for (size_t e = 0; e < mc->experiments; e++) {
        const Resampled *resampled = &mc->resampled[e];
        gains[e] = information(mc, channel, resampled, resampled->weights);
        if (trials == 1)
            continue;
        memcpy(weights, resampled->weights, resampled->count * sizeof *weights);
        size_t truth = resampled->draws[weighted_pick(resampled->count, weights, stream_uniform(&stream))];
        for (size_t trial = 1; trial < trials; trial++) {
            size_t cell =
                weighted_pick(channel->cells, channel->chances + truth * channel->cells, stream_uniform(&stream));
            double total = DBL_MIN;
            for (size_t k = 0; k < resampled->count; k++)
                total += weights[k] *= channel->chances[resampled->draws[k] * channel->cells + cell];
            mc->kernels->scale_shift(resampled->count, weights, 1 / total, 0, weights);
            gains[e] += information(mc, channel, resampled, weights);
        }
    }
}

static void values(Criterion *criterion, const CohortSchedule *schedule, size_t place, const bool *open,
                   double *values) {
    MonteCarlo *mc = (MonteCarlo *)criterion;
    Cohort cohort = schedule->cohorts[place];
    Stream stream = problem_stream(mc->problem, "resampling");
    count_all_but(mc, schedule, place);
    for (size_t e = 0; e < mc->experiments; e++)
        keep_posterior(mc, e, stream_uniform(&stream));
    const OptionChannel *own = channel_of(mc, cohort.option);
    if (own)
        find_gains(mc, own, cohort.trials, stream, mc->own_gains);
    for (size_t option = 0; option < mc->problem->options.count; option++) {
        bool rival = open[option] && mc->considered[option] && option != cohort.option;
        const OptionChannel *channel = rival ? channel_of(mc, option) : NULL;
        values[option] = 0;
        if (!channel)
            continue;
        find_gains(mc, channel, cohort.trials, stream, mc->gains);
        mc->kernels->subtract(mc->experiments, mc->gains, mc->own_gains, mc->gains);
        double mean = gsl_stats_mean(mc->gains, 1, mc->experiments);
        double error = gsl_stats_sd_m(mc->gains, 1, mc->experiments, mean) / sqrt((double)mc->experiments);
        values[option] = mean - ERRORS * error - MARGIN;
    }
}

/* A focus that has no value counts as the least. */
static void order_draws(MonteCarlo *mc) {
    const Condition *condition = mc->problem->setup->condition;
    for (size_t draw = 0; draw < mc->draws; draw++) {
        mc->order[draw] = draw;
        mc->foci[draw] = (double)draw;
        if (condition->focus < 0)
            continue;
        graph_evaluate(&mc->model.process->graph, mc->problem->options.values, points_row(&mc->problem->draws, draw),
                       mc->model.values);
        mc->foci[draw] = fmax(mc->model.values[mc->model.process->quantity_nodes[condition->focus]], -INFINITY);
    }
    gsl_sort_index(mc->order, mc->foci, 1, mc->draws);
    gsl_sort(mc->foci, 1, mc->draws);
    for (size_t draw = 0; draw < mc->draws; draw++)
        if (mc->order[draw] < mc->experiments)
            mc->truths[mc->order[draw]] = draw;
}

/* Multiples of the golden ratio spread over the options, whatever their rows and columns. */
static void choose_options(MonteCarlo *mc, const CohortSchedule *schedule) {
    size_t count = mc->problem->options.count;
    for (size_t k = 0; k < smaller(count, MOST_OPTIONS); k++)
        mc->considered[count <= MOST_OPTIONS ? k : (size_t)(fmod((double)k * 0.6180339887, 1) * (double)count)] = true;
    for (size_t place = 0; place < smaller(schedule->length, MOST_OPTIONS); place++)
        mc->considered[schedule->cohorts[place].option] = true;
}

Criterion *monte_carlo_new(const Problem *problem, const CohortSchedule *schedule, size_t experiments, Arena *arena) {
    const Condition *condition = problem->setup->condition;
    const Process *process = condition->model->process;
    size_t draws = problem->draws.count, options = problem->options.count;
    MonteCarlo *mc = ARENA_NEW(arena, MonteCarlo, 1);
    *mc = (MonteCarlo){{values},
                       problem,
                       problem->setup->kernels,
                       draws,
                       experiments,
                       .groups = condition->focus < 0 ? 1 : FOCUS_GROUPS,
                       .order = ARENA_NEW(arena, size_t, draws),
                       .foci = ARENA_NEW(arena, double, draws),
                       .truths = ARENA_NEW(arena, size_t, experiments),
                       .model = evaluator_make(process, condition->target, false, arena),
                       .arguments = ARENA_NEW(arena, double, draws *(size_t)process->argument_count),
                       .log_likelihoods = ARENA_NEW(arena, double, experiments *draws),
                       .counted = ARENA_NEW(arena, Cohort, schedule->length),
                       .considered = ARENA_NEW(arena, bool, options),
                       .channels = ARENA_NEW(arena, OptionChannel, options),
                       .resampled = ARENA_NEW(arena, Resampled, experiments),
                       .scratch = ARENA_NEW(arena, double, draws),
                       .own_gains = ARENA_NEW(arena, double, experiments),
                       .gains = ARENA_NEW(arena, double, experiments),
                       .arena = arena};
    order_draws(mc);
    choose_options(mc, schedule);
    count_all_but(mc, schedule, schedule->length);
    double sharing = 0;
    for (size_t e = 0; e < experiments; e++) {
        mc->resampled[e].draws = ARENA_NEW(arena, size_t, RESAMPLED_DRAWS * mc->groups);
        mc->resampled[e].weights = ARENA_NEW(arena, double, RESAMPLED_DRAWS * mc->groups);
        keep_posterior(mc, e, 0.5);
        sharing += mc->resampled[e].sharing / (double)experiments;
    }
    return sharing * (double)(LEAST_DRAWS * mc->groups) <= 1 ? &mc->criterion : NULL;
}
