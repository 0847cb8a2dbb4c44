#include "posterior/grid.h"

#include <math.h>

#include "posterior/cloud.h"
#include "posterior/sketch.h"

enum { MOST_REMEMBERED = 1024 };

/* The log densities of an answer to a candidate. The same ones come up in experiment after experiment. */
typedef struct {
    size_t candidate;
    double y, *log_densities;
    Range range;
} Remembered;

typedef struct {
    Cloud cloud;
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
    cloud_start_afresh((Cloud *)posterior);
}

static Remembered log_densities_of(Grid *grid, Site site, double y) {
    Cloud *cloud = &grid->cloud;
    Workspace *work = cloud->work;
    Remembered passing = {.log_densities = work->densities}, *answer = &passing;
    if (site.candidate != NO_CANDIDATE && grid->memory_size > 0 && y >= 0 && y < MAX_LISTED_OUTCOMES) {
        size_t candidates = cloud->posterior.scene->candidates.count;
        answer = &grid->memory[((size_t)y * candidates + site.candidate) % grid->memory_size];
        if (answer->log_densities && answer->candidate == site.candidate && answer->y == y)
            return *answer;
        if (!answer->log_densities)
            answer->log_densities = ARENA_NEW(&work->arena, double, cloud->weights.count);
    }
    answer->range = likelihood_log_densities(&work->likelihood, cloud->positions, weights_everything(&cloud->weights),
                                             site.x, y, answer->log_densities);
    answer->candidate = failed(cloud->posterior.scene->failure) ? NO_CANDIDATE : site.candidate;
    answer->y = y;
    return *answer;
}

static Assessment observe(Posterior *posterior, Site site, double y) {
    Cloud *cloud = (Cloud *)posterior;
    Remembered answer = log_densities_of((Grid *)posterior, site, y);
    if (failed(posterior->scene->failure))
        return (Assessment){NAN, NAN, NAN};
    double log_before = cloud->weights.log_total;
    Assessment assessment = cloud_assess(cloud, answer.log_densities, answer.range);
    weights_try(&cloud->weights, answer.log_densities, answer.range.greatest, posterior->rate);
    cloud_keep(cloud, posterior->rate * answer.range.greatest, log_before);
    assessment.log_evidence = cloud->weights.log_total - log_before;
    if (posterior->rate == 1)
        assessment.log_predictive = assessment.log_evidence;
    return assessment;
}

/* Where the survey's sites are the candidates, and the memory has a place for each of their outcomes. */
static bool remembers_survey(const Grid *grid) {
    const Cloud *cloud = &grid->cloud;
    const Survey *survey = cloud->survey;
    double outcomes = cloud->weights.kernels->range(survey_outcome_count(survey), survey->values).greatest + 1;
    return cloud->work->survey_tables == cloud->work->candidate_tables && outcomes <= MAX_LISTED_OUTCOMES &&
           outcomes * (double)survey->sites.count <= (double)grid->memory_size;
}

static void add_fits(Cloud *cloud, double *fits) {
    const Survey *survey = cloud->survey;
    if (!remembers_survey((Grid *)cloud)) {
        cloud_add_fits(cloud, fits);
        return;
    }
    for (size_t s = 0; s < survey->sites.count; s++) {
        for (size_t k = survey->first_outcome[s]; k < survey->first_outcome[s + 1]; k++) {
            if (survey->joint_weights[k] == 0)
                continue;
            Remembered answer =
                log_densities_of((Grid *)cloud, scene_site(cloud->posterior.scene, s), survey->values[k]);
            cloud->weights.kernels->accumulate(cloud->weights.count, answer.log_densities, survey->joint_weights[k],
                                               fits);
        }
    }
}

Posterior *grid_new(const Scene *scene, const Model *model, double rate, Posterior *sibling) {
    static const PosteriorType type = {CLOUD_METHODS, .free = cloud_free, .reset = reset, .observe = observe,
                                       .assured_information = sketch_assured_information};
    size_t count = grid_node_count(model->process, scene->condition->grid_points);
    Grid *grid = NEW(Grid, 1), *elder = (Grid *)sibling;
    Cloud *cloud = &grid->cloud;
    cloud_init(cloud, (Posterior){&type, scene, model, rate}, count, (Cloud *)sibling);
    cloud->stands_still = true;
    cloud->add_fits = add_fits;
    if (elder) {
        cloud->positions = elder->cloud.positions;
        grid->memory = elder->memory;
        grid->memory_size = elder->memory_size;
        return &cloud->posterior;
    }
    Workspace *work = cloud->work;
    cloud->positions = ARENA_NEW(&work->arena, Positions, 1);
    *cloud->positions = positions_make(&work->likelihood, count, &work->arena);
    lay_out(cloud->positions, model->process, scene->condition->grid_points);
    positions_changed(cloud->positions, &work->likelihood);
    if (work->likelihood.family->discrete)
        grid->memory_size = smaller(MOST_REMEMBERED, (size_t)GRID_MEMORY_BUDGET / (count * sizeof(double)));
    grid->memory = ARENA_NEW(&work->arena, Remembered, grid->memory_size);
    return &cloud->posterior;
}
