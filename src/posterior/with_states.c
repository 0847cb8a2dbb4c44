#include "posterior/with_states.h"

#include "posterior/sample/tables/tables.h"
#include "trial/states.h"

typedef struct {
    Posterior base, *inner;
    States states;
    TrialLog log;
    TestSet extended;      /* with the present states */
    CacheKey extended_for; /* a test set */
    CacheKeys *keys;       /* shared with its siblings, as their inner posteriors share tables */
    double *sites, *test_sites;
    size_t site_capacity, test_site_capacity;
    Arena arena;
} WithStates;

/* For messages: a state's own name, if a line gives it one. */
static const char *name_of_input(const Process *process, int input) {
    for (const Definition *line = process->definitions; line < process->definitions + process->definition_count; line++)
        if (process->graph.nodes[line->node].operation == OP_INPUT && process->graph.nodes[line->node].index == input)
            return line->name;
    return "history";
}

Setup *setup_with_states(const Setup *setup, const Process *process, Arena *arena) {
    const InputSpace *target = setup->condition->target;
    int dimension = target->dimension + process->states.input_count;
    const char **names = ARENA_NEW(arena, const char *, dimension);
    for (int i = 0; i < dimension; i++)
        names[i] = i < target->dimension ? target->names[i] : name_of_input(process, i);
    States states = states_make(process, setup->condition, arena);
    states_start(&states);
    double *first = NULL;
    Points candidates = states_extend(&states, &setup->candidates, &first, &(size_t){0});
    arena_adopt(arena, first);
    states_free(&states);

    Condition *condition = arena_copy(arena, setup->condition, 1, sizeof *condition);
    condition->target = arena_copy(arena, &(InputSpace){dimension, .names = names}, 1, sizeof *target);
    Setup *extended = arena_copy(arena, setup, 1, sizeof *setup);
    extended->condition = condition;
    extended->candidates = candidates;
    return extended;
}

static Posterior *inner_of(Posterior *posterior) {
    return ((WithStates *)posterior)->inner;
}

static const double *extend(Posterior *posterior, const double *x) {
    return states_at(&((WithStates *)posterior)->states, x);
}

static Points extend_all(Posterior *posterior, const Points *sites) {
    WithStates *outer = (WithStates *)posterior;
    return states_extend(&outer->states, sites, &outer->sites, &outer->site_capacity);
}

static const TestSet *extend_test_set(Posterior *posterior, const TestSet *test_set) {
    WithStates *outer = (WithStates *)posterior;
    if (outer->extended_for != test_set->key) {
        outer->extended_for = test_set->key;
        outer->extended = *test_set;
        outer->extended.key = cache_key_new(outer->keys);
        outer->extended.sites =
            states_extend(&outer->states, &test_set->sites, &outer->test_sites, &outer->test_site_capacity);
        outer->extended.sites_last = false;
    }
    return &outer->extended;
}

/* Such states rule out exact inference, so the inner posterior is a weighted sample. */
static void go_to_trial(WithStates *outer, size_t trials) {
    if (outer->states.process->states.parameter_count > 0)
        sample_go_to_trial((WeightedSample *)outer->inner, trials);
}

static void release(Posterior *posterior) {
    WithStates *outer = (WithStates *)posterior;
    outer->inner->belief->free(outer->inner);
    states_free(&outer->states);
    trial_log_free(&outer->log);
    deallocate(outer->sites);
    deallocate(outer->test_sites);
    arena_free(&outer->arena);
    deallocate(outer);
}

static void reset(Posterior *posterior, StreamKey key) {
    WithStates *outer = (WithStates *)posterior;
    outer->log.count = 0;
    outer->extended_for = NO_KEY;
    states_start(&outer->states);
    go_to_trial(outer, 0);
    outer->inner->belief->reset(outer->inner, key);
    posterior->unreliable = outer->inner->unreliable;
}

static Assessment observe(Posterior *posterior, Site site, double y) {
    WithStates *outer = (WithStates *)posterior;
    const double *x = extend(posterior, site.x);
    go_to_trial(outer, outer->log.count);
    trial_log_add(&outer->log, x, NO_CANDIDATE, y);
    Assessment assessment = outer->inner->belief->observe(outer->inner, (Site){x, NO_CANDIDATE}, y);
    posterior->unreliable = outer->inner->unreliable;
    states_advance(&outer->states, site.x, y);
    go_to_trial(outer, outer->log.count);
    outer->extended_for = NO_KEY;
    return assessment;
}

static void moments(Posterior *posterior, double *means, double *deviations) {
    inner_of(posterior)->belief->moments(inner_of(posterior), means, deviations);
}

static void ranks(Posterior *posterior, const double *values, double *shares) {
    inner_of(posterior)->belief->ranks(inner_of(posterior), values, shares);
}

static double quantile(Posterior *posterior, int quantity, double probability) {
    return inner_of(posterior)->belief->quantile(inner_of(posterior), quantity, probability);
}

static ParameterSample parameter_sample(Posterior *posterior, int process) {
    return inner_of(posterior)->belief->parameter_sample(inner_of(posterior), process);
}

static double effective_samples(Posterior *posterior) {
    return inner_of(posterior)->belief->effective_samples(inner_of(posterior));
}

static double information_at(Posterior *posterior, const double *x) {
    return inner_of(posterior)->information->at(inner_of(posterior), extend(posterior, x));
}

static bool bounds(Posterior *posterior, double *values) {
    const Setup *setup = posterior->setup;
    bool exact = setup->condition->inference == INFERENCE_EXACT;
    for (size_t c = 0; c < setup->candidates.count; c++) {
        const double *x = points_row(&setup->candidates, c);
        if (failed(setup->failure))
            values[c] = 0;
        else
            values[c] = exact ? information_at(posterior, x)
                              : sample_information_bound((WeightedSample *)inner_of(posterior), extend(posterior, x));
    }
    return exact;
}

static void forecast(Posterior *posterior, Site site, Mixture *mixture) {
    inner_of(posterior)->information->forecast(inner_of(posterior), (Site){extend(posterior, site.x), NO_CANDIDATE},
                                               mixture);
}

static void predictive_means(Posterior *posterior, const Points *sites, double *means) {
    Points extended = extend_all(posterior, sites);
    inner_of(posterior)->information->predictive_means(inner_of(posterior), &extended, means);
}

static void draw(Posterior *posterior, Stream *stream, const Points *sites, size_t first, size_t count,
                 Ensemble *ensemble) {
    Points extended = extend_all(posterior, sites);
    inner_of(posterior)->information->draw(inner_of(posterior), stream, &extended, first, count, ensemble);
}

static int mean_factor(Posterior *posterior, const Points *sites, double *factor, double *noise_variances) {
    Points extended = extend_all(posterior, sites);
    return inner_of(posterior)->information->mean_factor(inner_of(posterior), &extended, factor, noise_variances);
}

static void log_predictive(Posterior *posterior, const TestSet *test_set, double *values) {
    inner_of(posterior)->scoring->log_predictive(inner_of(posterior), extend_test_set(posterior, test_set), values);
}

static void test_set_means(Posterior *posterior, const TestSet *test_set, double *means) {
    inner_of(posterior)->scoring->means(inner_of(posterior), extend_test_set(posterior, test_set), means);
}

static double risk(Posterior *posterior, const TestSet *test_set) {
    return inner_of(posterior)->scoring->risk(inner_of(posterior), extend_test_set(posterior, test_set));
}

static double randomized_risk(Posterior *posterior, const TestSet *test_set) {
    return inner_of(posterior)->scoring->randomized_risk(inner_of(posterior), extend_test_set(posterior, test_set));
}

static const BeliefMethods belief_methods = {
    .free = release,
    .reset = reset,
    .observe = observe,
    .moments = moments,
    .ranks = ranks,
    .quantile = quantile,
    .parameter_sample = parameter_sample,
    .effective_samples = effective_samples,
};

static const InformationMethods information_methods = {
    .at = information_at,
    .bounds = bounds,
    .at_candidate = posterior_information_at_candidate,
    .forecast = forecast,
    .predictive_means = predictive_means,
    .draw = draw,
    .mean_factor = mean_factor,
};

static const ScoringMethods scoring_methods = {
    .log_predictive = log_predictive,
    .means = test_set_means,
    .risk = risk,
    .randomized_risk = randomized_risk,
};

Posterior *with_states_new(const Setup *setup, const Model *model, double rate, Posterior *sibling,
                           PosteriorMaker *make) {
    WithStates *outer = NEW(WithStates, 1);
    Setup *extended = setup_with_states(setup, model->process, &outer->arena);
    extended->log = &outer->log;
    outer->log.dimension = extended->candidates.dimension;
    outer->states = states_make(model->process, setup->condition, &outer->arena);
    outer->keys = sibling ? ((WithStates *)sibling)->keys : ARENA_NEW(&outer->arena, CacheKeys, 1);
    outer->inner = make(extended, model, rate, sibling ? inner_of(sibling) : NULL);
    outer->base = (Posterior){&belief_methods, &information_methods, &scoring_methods, setup, model, .rate = rate};
    return &outer->base;
}
