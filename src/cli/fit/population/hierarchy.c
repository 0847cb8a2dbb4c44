#include "cli/fit/population/hierarchy.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

#include "api/draws.h"
#include "stats/matrix.h"

enum { OWN_DRAWS = 200, FEWEST_SWEEPS = 1000, MOST_SWEEPS = 20000 };

/* The trials of all sweeps together, between those limits. A large group needs fewer sweeps, since the population is
 * then known so well that the error of the chain hardly shows in a new participant. */
static const double TRIALS_TO_EVALUATE = 6e7;

bool hierarchy_open(Hierarchy *hierarchy, const Participant *participant, size_t count, Arena *arena, Error *error) {
    const Model *model = participant->condition->model;
    if (count < 2)
        return fail_at(
            error, (Place){"--population", 0},
            "it needs two participants or more: give several files, or --by with the column that names them");
    if (model->kind != MODEL_FORMULA || model->process->parameter_count == 0)
        return fail_at(error, model->place,
                       "--population needs a model that is one formula with parameters, which '%s' is not",
                       model->name);
    *hierarchy = (Hierarchy){participant->condition, participant->key, .people = ARENA_NEW(arena, Person, count),
                             .dimension = (size_t)model->process->parameter_count, .arena = arena};
    for (int p = 0; p < model->process->parameter_count; p++)
        if (!scale_of(model->process, p, &hierarchy->scales[p], error))
            return false;
    return true;
}

/* A little is added to the variances, since a posterior on a grid may have none. */
static const double *precision_of(const Hierarchy *hierarchy, const double *draws, size_t width) {
    size_t size = hierarchy->dimension;
    double *values = ARENA_NEW(hierarchy->arena, double, size *size);
    for (size_t j = 0; j < size; j++) {
        for (size_t k = 0; k < size; k++)
            values[j * size + k] = gsl_stats_covariance(draws + j, width, draws + k, width, OWN_DRAWS);
        values[j * size + j] += 1e-6 * (values[j * size + j] + pow(hierarchy->scales[j].spread, 2));
    }
    matrix_invert(&(Matrix){size, size, values});
    return values;
}

bool hierarchy_add(Hierarchy *hierarchy, Participant *participant, Error *error) {
    const Model *model = hierarchy->condition->model;
    size_t width = (size_t)model->quantity_count;
    double *draws = NEW(double, OWN_DRAWS *width);
    bool drawn = participant_draws(participant, OWN_DRAWS, draws, error);
    for (size_t row = 0; row < OWN_DRAWS; row++)
        for (size_t k = 0; k < hierarchy->dimension; k++)
            draws[row * width + k] = scale_unbounded(&hierarchy->scales[k], draws[row * width + k]);
    /* All participants share their random numbers, so each starts at another of its draws. */
    const double *start = draws + hierarchy->count % OWN_DRAWS * width;
    double *centre = ARENA_NEW(hierarchy->arena, double, hierarchy->dimension);
    for (size_t k = 0; k < hierarchy->dimension; k++)
        centre[k] = gsl_stats_mean(draws + k, width, OWN_DRAWS);
    double rate = learner_belief(participant->learner)->in_force->rate;
    hierarchy->people[hierarchy->count++] =
        (Person){trials_weigh(model->process, learner_log(participant->learner), rate, hierarchy->arena),
                 arena_copy(hierarchy->arena, start, hierarchy->dimension, sizeof *start), centre,
                 precision_of(hierarchy, draws, width)};
    deallocate(draws);
    return drawn;
}

static size_t count_sweeps(const Hierarchy *hierarchy) {
    double trials = 0;
    /* A participant's own share of a sweep costs about as much as five trials. */
    for (size_t i = 0; i < hierarchy->count; i++)
        trials += (double)hierarchy->people[i].trials.inputs.count + 5;
    return (size_t)fmin(fmax(TRIALS_TO_EVALUATE / trials, FEWEST_SWEEPS), MOST_SWEEPS);
}

double hierarchy_sd(const Hierarchy *hierarchy, size_t draw, size_t parameter) {
    size_t size = hierarchy->dimension;
    return sqrt(gsl_stats_tss_m(hierarchy->factors + (draw * size + parameter) * size, 1, size, 0));
}

/* Geyer's initial positive sequence: the autocorrelations, summed in pairs for as long as a pair is positive. */
static double effective_draws(const double *draws, size_t count) {
    double mean = gsl_stats_mean(draws, 1, count), sum = 0;
    for (size_t lag = 0; lag + 1 < count; lag += 2) {
        double pair = 0;
        for (size_t i = 0; i + lag + 1 < count; i++)
            pair += (draws[i] - mean) * (draws[i + lag] + draws[i + lag + 1] - 2 * mean);
        if (pair <= 0)
            break;
        sum += pair;
    }
    return (double)count / fmax(2 * sum / gsl_stats_tss_m(draws, 1, count, mean) - 1, 1);
}

static void draw_populations(Hierarchy *hierarchy, GibbsChain *chain, size_t thinning) {
    size_t size = hierarchy->dimension, count = hierarchy->draw_count;
    for (size_t draw = 0; draw < count; draw++) {
        for (size_t sweep = 0; sweep < thinning; sweep++)
            chain_advance(chain, 0);
        chain_population(chain, hierarchy->means + draw * size, hierarchy->factors + draw * size * size);
    }
    double *means = ARENA_NEW(hierarchy->arena, double, 2 * count), *sds = means + count;
    hierarchy->effective_draws = INFINITY;
    for (size_t j = 0; j < size; j++) {
        for (size_t draw = 0; draw < count; draw++) {
            means[draw] = hierarchy->means[draw * size + j];
            sds[draw] = hierarchy_sd(hierarchy, draw, j);
        }
        double fewest = fmin(effective_draws(means, count), effective_draws(sds, count));
        hierarchy->effective_draws = fmin(hierarchy->effective_draws, fewest);
    }
}

bool hierarchy_fit(Hierarchy *hierarchy, Error *error) {
    Arena *arena = hierarchy->arena;
    size_t size = hierarchy->dimension, sweeps = count_sweeps(hierarchy), warm_up = sweeps / 4;
    size_t thinning = (sweeps - warm_up - 1) / POPULATION_DRAWS + 1, count = (sweeps - warm_up) / thinning;
    TrialLikelihood likelihood = trial_likelihood_make(hierarchy->condition, arena);
    GibbsChain *chain =
        chain_new(&likelihood, hierarchy->scales, hierarchy->people, hierarchy->count, hierarchy->key, arena);
    for (size_t sweep = 0; sweep < warm_up; sweep++)
        chain_advance(chain, 1 / sqrt(1 + (double)sweep / (10 * (double)size)));
    bool sound = chain_is_sound(chain);
    hierarchy->draw_count = count;
    hierarchy->means = ARENA_NEW(arena, double, count *size);
    hierarchy->factors = ARENA_NEW(arena, double, count *size *size);
    /* A chain that has not mixed counts as more warm-up for one that is twice as long. */
    for (; sound && hierarchy->effective_draws < FEWEST_EFFECTIVE_DRAWS && thinning * count <= MOST_SWEEPS;
         thinning *= 2)
        draw_populations(hierarchy, chain, thinning);
    states_free(&likelihood.states);
    return sound || fail_at(error, hierarchy->condition->model->place,
                            "--population needs the model to hold between the listed values of its parameters");
}

/* A Latin hypercube: every coordinate of the normal deviates has one value in each of POPULATION_DRAWS equal shares. */
static double *draw_deviates(const Hierarchy *hierarchy, gsl_rng *generator) {
    double *deviates = ARENA_NEW(hierarchy->arena, double, hierarchy->dimension *POPULATION_DRAWS);
    for (size_t k = 0; k < hierarchy->dimension; k++) {
        double *column = deviates + k * POPULATION_DRAWS;
        for (size_t row = 0; row < POPULATION_DRAWS; row++)
            column[row] = gsl_cdf_ugaussian_Pinv(((double)row + 0.5) / POPULATION_DRAWS);
        gsl_ran_shuffle(generator, column, POPULATION_DRAWS, sizeof *column);
    }
    return deviates;
}

void hierarchy_draw(const Hierarchy *hierarchy, double *values) {
    const Process *process = hierarchy->condition->model->process;
    size_t size = hierarchy->dimension, width = (size_t)process->quantity_count;
    Stream stream;
    stream_open(&stream, hierarchy->key, "new participants", NULL);
    gsl_rng generator = stream_generator(&stream);
    const double *deviates = draw_deviates(hierarchy, &generator);
    double *nodes = ARENA_NEW(hierarchy->arena, double, (size_t)process->graph.count);
    for (size_t row = 0; row < POPULATION_DRAWS; row++) {
        size_t draw = row * hierarchy->draw_count / POPULATION_DRAWS;
        const double *factor = hierarchy->factors + draw * size * size;
        double parameters[MAX_PARAMETERS] = {0};
        for (size_t j = 0; j < size; j++) {
            double position = hierarchy->means[draw * size + j];
            for (size_t k = 0; k <= j; k++)
                position += factor[j * size + k] * deviates[k * POPULATION_DRAWS + row];
            parameters[j] = scale_value(&hierarchy->scales[j], position);
        }
        quantities_evaluate(process, parameters, nodes, values + row * width);
    }
    /* Neighbouring rows come from neighbouring draws of the chain, and a short study reads only the first. */
    gsl_ran_shuffle(&generator, values, POPULATION_DRAWS, width * sizeof *values);
}
