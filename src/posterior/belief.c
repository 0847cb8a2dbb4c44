#include "posterior/belief.h"

#include <math.h>
#include <stdlib.h>

#include "posterior/kinds.h"

Belief belief_make(const Setup *setup) {
    const Condition *condition = setup->condition;
    Belief belief = {.trial_count = condition->safebayes ? (int)condition->rate_halvings + 1 : 1};
    belief.trials = NEW(RateTrial, (size_t)belief.trial_count);
    for (int t = 0; t < belief.trial_count; t++)
        belief.trials[t].posterior =
            posterior_new(setup, condition->model, ldexp(condition->learning_rate, -t), belief.trials[0].posterior);
    belief.in_force = belief.trials[0].posterior;
    return belief;
}

/* Last to first, since the others lean on the first. */
void belief_free(Belief *belief) {
    for (int t = belief->trial_count - 1; t >= 0; t--)
        belief->trials[t].posterior->belief->free(belief->trials[t].posterior);
    deallocate(belief->trials);
}

void belief_reset(Belief *belief, StreamKey key) {
    for (RateTrial *trial = belief->trials; trial < belief->trials + belief->trial_count; trial++) {
        trial->posterior->belief->reset(trial->posterior, key);
        trial->randomized_loss = trial->predictive_loss = 0;
    }
    belief->in_force = belief->trials[0].posterior;
    belief->observations = 0;
}

static void report_impossible(const Posterior *posterior, const double *x, double y) {
    const Setup *setup = posterior->setup;
    if (failed(setup->failure))
        return;
    const InputSpace *inputs = setup->condition->target;
    failure_raise(setup->failure, STATUS_IMPOSSIBLE_OBSERVATION, posterior->model->place,
                  "impossible observation: model '%s' gives no chance to", posterior->model->name);
    if (setup->condition->response_count == 0)
        error_append(&setup->failure->error, " y = %.6g", y);
    const char *joint = "";
    for (int i = 0; i < inputs->dimension; i++) {
        if (setup->condition->roles[i] == INPUT_RESPONSE && !isnan(x[i])) {
            error_append(&setup->failure->error, "%s %s = %.6g", joint, inputs->names[i], x[i]);
            joint = " and";
        }
    }
    joint = " at";
    for (int i = 0; i < inputs->dimension; i++) {
        if (input_is_seen(setup->condition->roles[i])) {
            error_append(&setup->failure->error, "%s %s = %.6g", joint, inputs->names[i], x[i]);
            joint = ",";
        }
    }
}

double belief_observe(Belief *belief, Site site, double y) {
    double log_loss = NAN;
    RateTrial *best = belief->trials;
    for (RateTrial *trial = belief->trials; trial < belief->trials + belief->trial_count; trial++) {
        Assessment assessment = trial->posterior->belief->observe(trial->posterior, site, y);
        if (!isfinite(assessment.log_predictive) || !isfinite(assessment.log_evidence))
            report_impossible(trial->posterior, site.x, y);
        if (failed(trial->posterior->setup->failure))
            return NAN;
        if (trial->posterior == belief->in_force)
            log_loss = -assessment.log_predictive;
        trial->predictive_loss -= assessment.log_predictive;
        if (belief->observations > 0 && trial->posterior->setup->condition->safebayes)
            trial->randomized_loss -= assessment.expected_log_likelihood;
        /* Rates that differ by rounding alone are tied, and the larger wins. */
        if (trial->randomized_loss + 1e-13 * fabs(trial->randomized_loss) < best->randomized_loss)
            best = trial;
    }
    belief->in_force = best->posterior;
    belief->observations++;
    return log_loss;
}

bool belief_unreliable(const Belief *belief) {
    for (int t = 0; t < belief->trial_count; t++)
        if (belief->trials[t].posterior->unreliable)
            return true;
    return false;
}

int belief_selected(const Belief *belief, double *probabilities) {
    Posterior *posterior = belief->in_force;
    posterior->belief->member_probabilities(posterior, probabilities);
    int best = 0;
    for (int m = 1; m < posterior->model->member_count; m++)
        best = probabilities[m] > probabilities[best] * (1 + 1e-12) ? m : best;
    return best;
}
