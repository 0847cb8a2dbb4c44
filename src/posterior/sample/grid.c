#include "posterior/sample/grid.h"

#include <math.h>

#include "posterior/sample/sample.h"
#include "posterior/sample/tables/quantized.h"
#include "posterior/sample/workspace.h"

enum { MOST_REMEMBERED = 1024 };

/* The log densities of an answer to a candidate. The same ones come up in experiment after experiment. */
typedef struct {
    size_t candidate;
    double y, *log_densities;
    Range range;
} Remembered;

typedef struct {
    WeightedSample sample;
    Remembered *memory;
    size_t memory_size;
} Grid;

size_t grid_axis_count(const Distribution *prior, size_t grid_points) {
    return prior->kind == DISTRIBUTION_DISCRETE ? prior->count : grid_points;
}

double grid_axis_value(const Distribution *prior, size_t grid_points, size_t index) {
    if (prior->kind == DISTRIBUTION_DISCRETE)
        return prior->values[index];
    return distribution_transform(prior, ((double)index + 0.5) / (double)grid_points);
}

size_t grid_node_count(const Process *process, size_t grid_points) {
    size_t count = 1;
    for (int p = 0; p < process->parameter_count; p++)
        count *= grid_axis_count(&process->parameters[p].prior, grid_points);
    return count;
}

/* The last parameter varies fastest. */
static void lay_out(Positions *positions, const Process *process, size_t grid_points) {
    size_t repeats = positions->count;
    for (int p = 0; p < process->parameter_count; p++) {
        const Distribution *prior = &process->parameters[p].prior;
        size_t axis_count = grid_axis_count(prior, grid_points), period = repeats;
        double *values = positions->values + (size_t)p * positions->count;
        repeats /= axis_count;
        for (size_t i = 0; i < positions->count; i++) {
            if (i >= period)
                values[i] = values[i - period];
            else
                values[i] = i % repeats ? values[i - 1] : grid_axis_value(prior, grid_points, i / repeats);
        }
    }
}

static void reset(Posterior *posterior, StreamKey key) {
    (void)key;
    sample_start_afresh((WeightedSample *)posterior);
}

static Remembered log_densities_of(Grid *grid, Site site, double y) {
    WeightedSample *sample = &grid->sample;
    Workspace *work = sample->work;
    Remembered passing = {.log_densities = work->densities}, *answer = &passing;
    if (site.candidate != NO_CANDIDATE && grid->memory_size > 0 && y >= 0 && y < MAX_LISTED_OUTCOMES) {
        size_t candidates = sample->posterior.setup->candidates.count;
        answer = &grid->memory[((size_t)y * candidates + site.candidate) % grid->memory_size];
        if (answer->log_densities && answer->candidate == site.candidate && answer->y == y)
            return *answer;
        if (!answer->log_densities)
            answer->log_densities = ARENA_NEW(&work->arena, double, sample->weights.count);
    }
    answer->range = likelihood_log_densities(&work->likelihood, sample->positions, weights_everything(&sample->weights),
                                             site.x, y, answer->log_densities);
    answer->candidate = failed(sample->posterior.setup->failure) ? NO_CANDIDATE : site.candidate;
    answer->y = y;
    return *answer;
}

static Assessment observe(Posterior *posterior, Site site, double y) {
    WeightedSample *sample = (WeightedSample *)posterior;
    Remembered answer = log_densities_of((Grid *)posterior, site, y);
    if (failed(posterior->setup->failure))
        return (Assessment){NAN, NAN, NAN};
    double log_before = sample->weights.log_total;
    Assessment assessment = sample_assess(sample, answer.log_densities, answer.range);
    weights_try(&sample->weights, answer.log_densities, answer.range.greatest, posterior->rate);
    sample_keep(sample, posterior->rate * answer.range.greatest, log_before);
    assessment.log_evidence = sample->weights.log_total - log_before;
    if (posterior->rate == 1)
        assessment.log_predictive = assessment.log_evidence;
    return assessment;
}

/* Where the test set's sites are the candidates, and the memory has a place for each of their outcomes. */
static bool remembers_test_set(const Grid *grid) {
    const WeightedSample *sample = &grid->sample;
    const TestSet *test_set = sample->test_set;
    double outcomes = sample->weights.kernels->range(test_set_outcome_count(test_set), test_set->values).greatest + 1;
    return sample->work->test_set_tables == sample->work->candidate_tables && outcomes <= MAX_LISTED_OUTCOMES &&
           outcomes * (double)test_set->sites.count <= (double)grid->memory_size;
}

static void add_fits(WeightedSample *sample, double *fits) {
    const TestSet *test_set = sample->test_set;
    if (!remembers_test_set((Grid *)sample)) {
        sample_add_fits(sample, fits);
        return;
    }
    for (size_t s = 0; s < test_set->sites.count; s++) {
        for (size_t k = test_set->first_outcome[s]; k < test_set->first_outcome[s + 1]; k++) {
            if (test_set->joint_weights[k] == 0)
                continue;
            Remembered answer =
                log_densities_of((Grid *)sample, setup_site(sample->posterior.setup, s), test_set->values[k]);
            sample->weights.kernels->accumulate(sample->weights.count, answer.log_densities, test_set->joint_weights[k],
                                                fits);
        }
    }
}

static const BeliefMethods belief_methods = {SAMPLE_BELIEF_METHODS, .free = sample_free, .reset = reset,
                                             .observe = observe};
static const InformationMethods information_methods = {SAMPLE_INFORMATION_METHODS,
                                                       .assured = quantized_assured_information};
static const ScoringMethods scoring_methods = {SAMPLE_SCORING_METHODS,
                                               .log_predictive = sample_test_set_log_predictive};

Posterior *grid_new(const Setup *setup, const Model *model, double rate, Posterior *sibling) {
    size_t count = grid_node_count(model->process, setup->condition->grid_points);
    Grid *grid = NEW(Grid, 1), *elder = (Grid *)sibling;
    WeightedSample *sample = &grid->sample;
    Posterior base = {.belief = &belief_methods,
                      .information = &information_methods,
                      .scoring = &scoring_methods,
                      .setup = setup,
                      .model = model,
                      .rate = rate};
    sample_init(sample, base, count, (WeightedSample *)sibling);
    sample->stands_still = true;
    sample->add_fits = add_fits;
    if (elder) {
        sample->positions = elder->sample.positions;
        grid->memory = elder->memory;
        grid->memory_size = elder->memory_size;
        return &sample->posterior;
    }
    Workspace *work = sample->work;
    sample->positions = ARENA_NEW(&work->arena, Positions, 1);
    *sample->positions = positions_make(&work->likelihood, count, &work->arena);
    lay_out(sample->positions, model->process, setup->condition->grid_points);
    positions_changed(sample->positions, &work->likelihood);
    if (work->likelihood.family->discrete)
        grid->memory_size = smaller(MOST_REMEMBERED, (size_t)GRID_MEMORY_BUDGET / (count * sizeof(double)));
    grid->memory = ARENA_NEW(&work->arena, Remembered, grid->memory_size);
    return &sample->posterior;
}
