#include "posterior/sample/sample.h"

#include <math.h>

void sample_start_afresh(WeightedSample *sample) {
    weights_make_equal(&sample->weights);
    sample->epoch = sample->version = sample_new_key(sample);
    sample->ceiling = 0;
    sample->leader = 0;
}

void sample_go_to_trial(WeightedSample *sample, size_t trials) {
    sample->work->likelihood.trials = trials;
    positions_catch_up(sample->positions, &sample->work->likelihood);
    sample->version = sample_new_key(sample);
}

Assessment sample_assess(WeightedSample *sample, const double *log_densities, Range range) {
    Weights *weights = &sample->weights;
    Assessment assessment = {0, 0, NAN};
    if (sample->posterior.setup->condition->safebayes)
        assessment.expected_log_likelihood = weights_mean_log(weights, log_densities, isfinite(range.least));
    if (sample->posterior.rate != 1) {
        double log_before = weights->log_total;
        weights_try(weights, log_densities, range.greatest, 1);
        assessment.log_predictive = weights->log_total - log_before;
    }
    return assessment;
}

/* Mutual information is the least, over q, of the mean divergence of each item's response from q. So where no weight
 * grows by more than some factor, neither does the information at any candidate. */
void sample_note_gain(WeightedSample *sample, double greatest_gain, double log_before) {
    sample->version = sample_new_key(sample);
    sample->ceiling += greatest_gain;
    if (sample_holds(sample, sample->bounds_for, sample->epoch)) {
        const Setup *setup = sample->posterior.setup;
        double growth = exp(fmin(greatest_gain - (sample->weights.log_total - log_before), 700));
        setup->kernels->scale_shift(setup->candidates.count, sample->bounds, growth, 0, sample->bounds);
    }
}

void sample_keep(WeightedSample *sample, double greatest_gain, double log_before) {
    weights_keep(&sample->weights);
    sample_note_gain(sample, greatest_gain, log_before);
}
