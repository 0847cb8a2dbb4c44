#include "posterior/sample/particles/particles.h"

#include <math.h>

#include "posterior/sample/particles/rare_events.h"
#include "posterior/sample/workspace.h"

typedef struct {
    Smc smc;
    RareEvents *rare_events;
    Stream scoring_stream; /* apart from the sampler's, since scoring must not change what the particles do */
} Particles;

static void particles_free(Posterior *posterior) {
    history_free(&((Smc *)posterior)->history);
    sample_free(posterior);
}

static void reset(Posterior *posterior, StreamKey key) {
    Particles *particles = (Particles *)posterior;
    smc_reset(&particles->smc, key);
    stream_open(&particles->scoring_stream, key, "tails", posterior->model->name);
}

static Assessment observe(Posterior *posterior, Site site, double y) {
    Particles *particles = (Particles *)posterior;
    Smc *smc = &particles->smc;
    WeightedSample *sample = &smc->sample;
    Range range = smc_propose(smc, site.x, y);
    if (failed(posterior->setup->failure))
        return (Assessment){NAN, NAN, NAN};
    Assessment assessment = sample_assess(sample, sample->work->densities, range);
    if (posterior->rate != 1) {
        /* The stages stop short of the whole likelihood, so they cannot give the predictive of an outlier. The margin
         * allows for copies among the effective particles. */
        bool rare = sample->weights.effective < 10 * ENOUGH_SUPPORT;
        /* Any finite gains at a power of 0 bring back the weights that were kept. */
        weights_try(&sample->weights, smc->population.log_posteriors, 0, 0);
        if (rare)
            assessment.log_predictive = rare_event_log_predictive(
                particles->rare_events, smc, particles->scoring_stream, site.x, y, assessment.log_predictive);
    }
    assessment.log_evidence = smc_update(smc, range);
    /* At rate 1 they are the same number, and the stages estimate it better than one reweighting does. */
    if (posterior->rate == 1)
        assessment.log_predictive = assessment.log_evidence;
    return assessment;
}

static void log_predictive(Posterior *posterior, const TestSet *test_set, double *out) {
    Particles *particles = (Particles *)posterior;
    sample_test_set_log_predictive(posterior, test_set, out);
    if (!failed(posterior->setup->failure))
        rare_events_refine(particles->rare_events, &particles->smc, particles->scoring_stream, test_set, out);
}

static const BeliefMethods belief_methods = {SAMPLE_BELIEF_METHODS, .free = particles_free, .reset = reset,
                                             .observe = observe};
static const InformationMethods information_methods = {SAMPLE_INFORMATION_METHODS};
static const ScoringMethods scoring_methods = {SAMPLE_SCORING_METHODS, .log_predictive = log_predictive};

Posterior *particles_new(const Setup *setup, const Model *model, double rate, Posterior *sibling) {
    size_t count = setup->condition->particles;
    Particles *particles = NEW(Particles, 1), *elder = (Particles *)sibling;
    Smc *smc = &particles->smc;
    WeightedSample *sample = &smc->sample;
    Posterior base = {.belief = &belief_methods,
                      .information = &information_methods,
                      .scoring = &scoring_methods,
                      .setup = setup,
                      .model = model,
                      .rate = rate};
    sample_init(sample, base, count, (WeightedSample *)sibling);
    Likelihood *likelihood = &sample->work->likelihood;
    smc->population = population_make(likelihood, count, &sample->arena);
    smc->modes = modes_make(likelihood, &sample->arena);
    sample->positions = &smc->population.positions;
    sample->latents = smc->population.latents;
    smc->tools = elder ? elder->smc.tools : smc_tools_new(likelihood, count, &sample->work->arena);
    particles->rare_events = elder ? elder->rare_events : rare_events_new(likelihood, count, &sample->work->arena);
    return &sample->posterior;
}

/* A population for each rate, a quarter of one for the bridge, two for lattice points, three states of each chain among
 * modes, and some scratch in each of the tools. */
double particles_bytes(const Workload *load, const Process *process) {
    double count = (double)load->condition->particles, scratch = 9;
    double state = sizeof(double) * (process->parameter_count + 1.0), population = positions_bytes(process) + state;
    double populations = load->rates + (load->condition->quasi_random ? 2 : 0.25);
    return sample_bytes(load, process, count) +
           count * (populations * population + 3 * state + sizeof(double) * scratch);
}
