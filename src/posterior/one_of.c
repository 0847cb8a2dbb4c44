#include "posterior/one_of.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stats/log_sum.h"

/* A member less probable than this adds nothing to an information. */
#define NEGLIGIBLE_MEMBER 1e-14

typedef struct {
    Posterior *posterior;
    double log_probability, probability;
    int first_quantity; /* where MEMBER stands; its own quantities follow */
} Member;

typedef struct {
    Posterior posterior;
    Member *members, *end;
    Mixture mixture;
    double *scratch;
    size_t scratch_capacity;
} OneOf;

static double *scratch_for(OneOf *self, size_t count) {
    return self->scratch = reserve(self->scratch, &self->scratch_capacity, count, sizeof(double));
}

/* A member that an observation ruled out is never asked anything again. */
static bool is_alive(const Member *member) {
    return member->log_probability > -INFINITY;
}

static void one_of_free(Posterior *posterior) {
    OneOf *self = (OneOf *)posterior;
    for (Member *member = self->members; member < self->end; member++)
        member->posterior->belief->free(member->posterior);
    mixture_free(&self->mixture);
    deallocate(self->scratch);
    deallocate(self->members);
    deallocate(self);
}

static void reset(Posterior *posterior, StreamKey key) {
    OneOf *self = (OneOf *)posterior;
    posterior->unreliable = false;
    for (Member *member = self->members; member < self->end; member++) {
        member->posterior->belief->reset(member->posterior, key);
        member->probability = 1.0 / posterior->model->member_count;
        member->log_probability = log(member->probability);
    }
}

static Assessment observe(Posterior *posterior, Site site, double y) {
    OneOf *self = (OneOf *)posterior;
    Assessment whole = {-INFINITY, -INFINITY, 0};
    for (Member *member = self->members; member < self->end; member++) {
        if (!is_alive(member))
            continue;
        Assessment own = member->posterior->belief->observe(member->posterior, site, y);
        whole.log_predictive = log_add(whole.log_predictive, member->log_probability + own.log_predictive);
        whole.expected_log_likelihood +=
            (isinf(own.expected_log_likelihood) ? 1 : member->probability) * own.expected_log_likelihood;
        member->log_probability += own.log_evidence;
        whole.log_evidence = log_add(whole.log_evidence, member->log_probability);
    }
    for (Member *member = self->members; member < self->end; member++) {
        member->log_probability -= whole.log_evidence;
        member->probability = exp(member->log_probability);
        posterior->unreliable = posterior->unreliable || member->posterior->unreliable;
    }
    return whole;
}

static void forecast(Posterior *posterior, Site site, Mixture *mixture) {
    OneOf *self = (OneOf *)posterior;
    for (Member *member = self->members; member < self->end; member++) {
        size_t first = mixture->count;
        if (member->probability > NEGLIGIBLE_MEMBER)
            member->posterior->information->forecast(member->posterior, site, mixture);
        for (size_t c = first; c < mixture->count; c++) {
            mixture->components[c].weight *= member->probability;
            mixture->components[c].member = (int)(member - self->members);
        }
    }
}

/* I(y; member, θ) = I(y; member) + the mean of I(y; θ | member). */
static double information_at(OneOf *self, Site site) {
    self->mixture.count = 0;
    forecast(&self->posterior, site, &self->mixture);
    Entropies entropies = mixture_entropies(&self->mixture, self->posterior.setup->kernels);
    double sum = fmax(entropies.whole - entropies.given_member, 0);
    for (Member *member = self->members; member < self->end; member++) {
        Posterior *own = member->posterior;
        if (member->probability > NEGLIGIBLE_MEMBER)
            sum += member->probability * (site.candidate == NO_CANDIDATE
                                              ? own->information->at(own, site.x)
                                              : own->information->at_candidate(own, site.candidate, -INFINITY));
    }
    return sum;
}

static double information(Posterior *posterior, const double *x) {
    return information_at((OneOf *)posterior, (Site){x, NO_CANDIDATE});
}

static double candidate_information(Posterior *posterior, size_t candidate, double to_beat) {
    (void)to_beat;
    return information_at((OneOf *)posterior, setup_site(posterior->setup, candidate));
}

static bool information_bounds(Posterior *posterior, double *bounds) {
    OneOf *self = (OneOf *)posterior;
    const Kernels *kernels = posterior->setup->kernels;
    size_t count = posterior->setup->candidates.count;
    double *own = scratch_for(self, count), entropy = 0;
    memset(bounds, 0, count * sizeof *bounds);
    for (Member *member = self->members; member < self->end; member++) {
        if (member->probability <= NEGLIGIBLE_MEMBER)
            continue;
        member->posterior->information->bounds(member->posterior, own);
        kernels->accumulate(count, own, member->probability, bounds);
        entropy -= member->probability * member->log_probability;
    }
    kernels->scale_shift(count, bounds, 1, entropy * (1 + 1e-4) + 1e-6, bounds);
    return false;
}

/* `test_set` is NULL, or the one whose sites these are. */
static void average_means(OneOf *self, const Points *sites, const TestSet *test_set, double *means) {
    size_t count = sites->count;
    double *own = scratch_for(self, count);
    memset(means, 0, count * sizeof *means);
    for (Member *member = self->members; member < self->end; member++) {
        if (member->probability == 0)
            continue;
        if (test_set)
            member->posterior->scoring->means(member->posterior, test_set, own);
        else
            member->posterior->information->predictive_means(member->posterior, sites, own);
        self->posterior.setup->kernels->accumulate(count, own, member->probability, means);
    }
}

static void predictive_means(Posterior *posterior, const Points *sites, double *means) {
    average_means((OneOf *)posterior, sites, NULL, means);
}

static void test_set_means(Posterior *posterior, const TestSet *test_set, double *means) {
    average_means((OneOf *)posterior, &test_set->sites, test_set, means);
}

static void draw(Posterior *posterior, Stream *stream, const Points *sites, size_t first, size_t count,
                 Ensemble *ensemble) {
    OneOf *self = (OneOf *)posterior;
    Member *last = self->end - 1;
    while (last > self->members && !(last->probability > 0))
        last--;
    double marks = stream_uniform(stream);
    size_t given = 0;
    for (Member *member = self->members; member <= last; member++) {
        marks += member->probability * (double)count;
        size_t reached = member == last ? count : smaller((size_t)marks, count);
        if (reached > given)
            member->posterior->information->draw(member->posterior, stream, sites, first + given, reached - given,
                                                 ensemble);
        given = reached;
    }
}

static void test_set_log_predictive(Posterior *posterior, const TestSet *test_set, double *log_predictive) {
    OneOf *self = (OneOf *)posterior;
    size_t count = test_set_outcome_count(test_set);
    double *own = scratch_for(self, count);
    for (size_t k = 0; k < count; k++)
        log_predictive[k] = -INFINITY;
    for (Member *member = self->members; member < self->end; member++) {
        if (!is_alive(member))
            continue;
        member->posterior->scoring->log_predictive(member->posterior, test_set, own);
        for (size_t k = 0; k < count; k++)
            log_predictive[k] = log_add(log_predictive[k], member->log_probability + own[k]);
    }
}

static double randomized_risk(Posterior *posterior, const TestSet *test_set) {
    OneOf *self = (OneOf *)posterior;
    double sum = 0;
    for (Member *member = self->members; member < self->end; member++) {
        double own = is_alive(member) ? member->posterior->scoring->randomized_risk(member->posterior, test_set) : 0;
        sum += isinf(own) ? own : member->probability * own;
    }
    return sum;
}

static void fill_unknown(const Member *member, double *values) {
    for (int q = 1; values && q <= member->posterior->model->quantity_count; q++)
        values[member->first_quantity + q] = NAN;
}

static void shared_moments(const OneOf *self, double *means, double *deviations) {
    const Model *model = self->posterior.model;
    double mean = 0, variance = 0;
    for (int m = 0; m < model->member_count; m++)
        mean += is_alive(&self->members[m]) ? self->members[m].probability * means[model->shared_focus[m]] : 0;
    for (int m = 0; deviations && m < model->member_count; m++) {
        int own = model->shared_focus[m];
        if (is_alive(&self->members[m]))
            variance += self->members[m].probability * (pow(deviations[own], 2) + pow(means[own] - mean, 2));
    }
    means[model->quantity_count - 1] = mean;
    if (deviations)
        deviations[model->quantity_count - 1] = sqrt(variance);
}

static double shared_rank(OneOf *self, double value) {
    const Model *model = self->posterior.model;
    size_t count = (size_t)model->quantity_count;
    double *values = scratch_for(self, 2 * count), *own_ranks = values + count, rank = 0;
    for (int m = 0; m < model->member_count; m++) {
        Member *member = &self->members[m];
        int first = member->first_quantity + 1;
        if (!is_alive(member))
            continue;
        fill_unknown(member, values);
        values[model->shared_focus[m]] = value;
        member->posterior->belief->ranks(member->posterior, values + first, own_ranks + first);
        rank += member->probability * own_ranks[model->shared_focus[m]];
    }
    return rank;
}

/* It lies between the members' own quantiles, and is found there by bisection. */
static double shared_quantile(OneOf *self, double probability) {
    Posterior *posterior = &self->posterior;
    double low = INFINITY, high = -INFINITY;
    for (int m = 0; m < posterior->model->member_count; m++) {
        double own = posterior->belief->quantile(posterior, posterior->model->shared_focus[m], probability);
        low = fmin(low, own);
        high = fmax(high, own);
    }
    for (int halving = 0; halving < DBL_MANT_DIG && low < high; halving++) {
        double middle = low + (high - low) / 2;
        if (shared_rank(self, middle) < probability)
            low = middle;
        else
            high = middle;
    }
    return high;
}

static void moments(Posterior *posterior, double *means, double *deviations) {
    OneOf *self = (OneOf *)posterior;
    for (Member *member = self->members; member < self->end; member++) {
        int at = member->first_quantity;
        means[at] = member->probability;
        if (deviations)
            deviations[at] = sqrt(fmax(-member->probability * expm1(member->log_probability), 0));
        fill_unknown(member, means);
        fill_unknown(member, deviations);
        if (is_alive(member))
            member->posterior->belief->moments(member->posterior, means + at + 1,
                                               deviations ? deviations + at + 1 : NULL);
    }
    if (posterior->model->shared_focus)
        shared_moments(self, means, deviations);
}

static void ranks(Posterior *posterior, const double *values, double *out) {
    OneOf *self = (OneOf *)posterior;
    for (Member *member = self->members; member < self->end; member++) {
        int at = member->first_quantity;
        double absent = 1 - member->probability;
        out[at] = NAN;
        if (values[at] == 1)
            out[at] = absent + member->probability / 2;
        else if (values[at] == 0)
            out[at] = absent / 2;
        fill_unknown(member, out);
        if (is_alive(member))
            member->posterior->belief->ranks(member->posterior, values + at + 1, out + at + 1);
    }
    int last = posterior->model->quantity_count - 1;
    if (posterior->model->shared_focus)
        out[last] = shared_rank(self, values[last]);
}

static double quantile(Posterior *posterior, int quantity, double probability) {
    if (posterior->model->shared_focus && quantity == posterior->model->quantity_count - 1)
        return shared_quantile((OneOf *)posterior, probability);
    Member *member = ((OneOf *)posterior)->end - 1;
    while (member->first_quantity > quantity)
        member--;
    if (quantity == member->first_quantity)
        return probability > 1 - member->probability;
    if (!is_alive(member))
        return NAN;
    return member->posterior->belief->quantile(member->posterior, quantity - member->first_quantity - 1, probability);
}

static double effective_samples(Posterior *posterior) {
    OneOf *self = (OneOf *)posterior;
    double squares = 0;
    for (Member *member = self->members; member < self->end; member++)
        if (is_alive(member))
            squares += member->probability * member->probability /
                       member->posterior->belief->effective_samples(member->posterior);
    return 1 / squares;
}

static void member_probabilities(Posterior *posterior, double *probabilities) {
    OneOf *self = (OneOf *)posterior;
    for (Member *member = self->members; member < self->end; member++)
        *probabilities++ = member->probability;
}

static ParameterSample parameter_sample(Posterior *posterior, int process) {
    const Member *member = &((OneOf *)posterior)->members[process];
    if (!is_alive(member))
        return (ParameterSample){.process = member->posterior->model->process};
    ParameterSample sample = member->posterior->belief->parameter_sample(member->posterior, 0);
    sample.probability = member->probability;
    return sample;
}

static const BeliefMethods belief_methods = {
    .free = one_of_free,
    .reset = reset,
    .observe = observe,
    .moments = moments,
    .ranks = ranks,
    .quantile = quantile,
    .parameter_sample = parameter_sample,
    .effective_samples = effective_samples,
    .member_probabilities = member_probabilities,
};

static const InformationMethods information_methods = {
    .at = information,
    .bounds = information_bounds,
    .at_candidate = candidate_information,
    .forecast = forecast,
    .predictive_means = predictive_means,
    .draw = draw,
};

static const ScoringMethods scoring_methods = {
    .log_predictive = test_set_log_predictive,
    .means = test_set_means,
    .risk = posterior_summed_risk,
    .randomized_risk = randomized_risk,
};

Posterior *one_of_new(const Setup *setup, const Model *model, double rate, Posterior *sibling,
                      PosteriorMaker *make_member) {
    OneOf *self = NEW(OneOf, 1);
    self->posterior = (Posterior){.belief = &belief_methods,
                                  .information = &information_methods,
                                  .scoring = &scoring_methods,
                                  .setup = setup,
                                  .model = model,
                                  .rate = rate};
    self->members = NEW(Member, (size_t)model->member_count);
    self->end = self->members + model->member_count;
    for (int m = 0, quantity = 0; m < model->member_count; m++) {
        Posterior *elder = sibling ? ((OneOf *)sibling)->members[m].posterior : NULL;
        self->members[m] =
            (Member){.posterior = make_member(setup, model->members[m], rate, elder), .first_quantity = quantity};
        quantity += 1 + model->members[m]->quantity_count;
    }
    return &self->posterior;
}
