#include "posterior/belief.h"

#include <math.h>
#include <stdlib.h>

#include "posterior/kinds.h"

Belief belief_make(const Setup *setup) {
    const Condition *condition = setup->condition;
    Belief belief = {.rate_count = condition->safebayes ? (int)condition->rate_halvings + 1 : 1};
    belief.tempered = NEW(Tempered, (size_t)belief.rate_count);
    for (int t = 0; t < belief.rate_count; t++)
        belief.tempered[t].posterior =
            posterior_new(setup, condition->model, ldexp(condition->learning_rate, -t), belief.tempered[0].posterior);
    belief.in_force = belief.tempered[0].posterior;
    return belief;
}

/* Last to first, since the others lean on the first. */
void belief_free(Belief *belief) {
    for (int t = belief->rate_count - 1; t >= 0; t--)
        belief->tempered[t].posterior->belief->free(belief->tempered[t].posterior);
    deallocate(belief->tempered);
}

void belief_reset(Belief *belief, StreamKey key) {
    for (Tempered *at_rate = belief->tempered; at_rate < belief->tempered + belief->rate_count; at_rate++) {
        at_rate->posterior->belief->reset(at_rate->posterior, key);
        at_rate->randomized_loss = at_rate->predictive_loss = 0;
    }
    belief->in_force = belief->tempered[0].posterior;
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
    Tempered *best = belief->tempered;
    for (Tempered *at_rate = belief->tempered; at_rate < belief->tempered + belief->rate_count; at_rate++) {
        Assessment assessment = at_rate->posterior->belief->observe(at_rate->posterior, site, y);
        if (!isfinite(assessment.log_predictive) || !isfinite(assessment.log_evidence))
            report_impossible(at_rate->posterior, site.x, y);
        if (failed(at_rate->posterior->setup->failure))
            return NAN;
        if (at_rate->posterior == belief->in_force)
            log_loss = -assessment.log_predictive;
        at_rate->predictive_loss -= assessment.log_predictive;
        if (belief->observations > 0 && at_rate->posterior->setup->condition->safebayes)
            at_rate->randomized_loss -= assessment.expected_log_likelihood;
        /* Rates that differ by rounding alone are tied, and the larger wins. */
        if (at_rate->randomized_loss + 1e-13 * fabs(at_rate->randomized_loss) < best->randomized_loss)
            best = at_rate;
    }
    belief->in_force = best->posterior;
    belief->observations++;
    return log_loss;
}

bool belief_unreliable(const Belief *belief) {
    for (int t = 0; t < belief->rate_count; t++)
        if (belief->tempered[t].posterior->unreliable)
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
