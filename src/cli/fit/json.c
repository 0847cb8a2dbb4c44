#include <math.h>

#include "cli/fit/report.h"
#include "cli/json.h"

static json_t *posterior_json(const FitReport *report) {
    const Model *model = report->condition->model;
    json_t *posterior = json_object();
    for (int q = 0; q < model->quantity_count; q++) {
        alb_summary summary = report->summaries[q];
        json_object_set_new(posterior, model->quantity_names[q],
                            json_pack("{so so so so so}", "mean", number_or_null(summary.mean), "sd",
                                      number_or_null(summary.sd), "q025", number_or_null(summary.q025), "median",
                                      number_or_null(summary.median), "q975", number_or_null(summary.q975)));
    }
    return posterior;
}

static json_t *next_json(const FitReport *report) {
    if (!report->next.exists)
        return json_null();
    const InputSpace *inputs = report->condition->target;
    json_t *next = json_object();
    for (const NextCell *cell = report->cells; cell < report->cells + report->cell_count; cell++)
        json_object_set_new(next, cell->header,
                            isnan(cell->value) ? json_string(cell->text) : number_or_null(cell->value));
    for (int i = 0; i < inputs->dimension; i++)
        if (!isnan(report->next.x[i]))
            json_object_set_new(next, inputs->names[i], number_or_null(report->next.x[i]));
    return next;
}

static json_t *decisions_json(const FitReport *report) {
    json_t *decisions = json_object();
    for (size_t d = 0; d < report->decision_names.count; d++)
        json_object_set_new(decisions, report->decision_names.names[d],
                            isnan(report->decisions[d]) ? json_null() : json_integer(report->decisions[d] != 0));
    return decisions;
}

json_t *check_json(const alb_check *check) {
    json_t *kinds = json_object();
    for (int k = 0; k < CHECK_KIND_COUNT; k++)
        if (!isnan(check->kinds[k]))
            json_object_set_new(kinds, check_kind_names[k], number_or_null(check->kinds[k]));
    return json_pack("{so sb so s{so so so}}", "log_evidence", number_or_null(check->log_evidence), "wrong",
                     check->wrong, "kinds", kinds, "misspecification", "median", number_or_null(check->median), "q025",
                     number_or_null(check->q025), "q975", number_or_null(check->q975));
}

static json_t *members_json(const FitReport *report) {
    json_t *members = json_array();
    for (int m = 0; m < report->condition->model->member_count; m++)
        json_array_append_new(members, json_pack("{ss so}", "name", report->member_names[m], "probability",
                                                 number_or_null(report->probabilities[m])));
    return members;
}

static json_t *rates_json(const Belief *belief) {
    json_t *rates = json_array();
    for (const Tempered *at_rate = belief->tempered; at_rate < belief->tempered + belief->rate_count; at_rate++)
        json_array_append_new(rates, json_pack("{so so so}", "rate", number_or_null(at_rate->posterior->rate),
                                               "randomized_loss", number_or_null(at_rate->randomized_loss),
                                               "predictive_loss", number_or_null(at_rate->predictive_loss)));
    return rates;
}

json_t *fit_report_json(const FitReport *report) {
    json_t *root = json_object();
    if (report->group)
        json_object_set_new(root, "group", json_string(report->group));
    json_object_set_new(root, "condition", json_string(report->condition->name));
    json_object_set_new(root, "observations", json_integer((json_int_t)report->observations));
    json_object_set_new(root, "log_evidence", number_or_null(report->log_evidence));
    json_object_set_new(root, "learning_rate", number_or_null(report->belief->in_force->rate));
    json_object_set_new(root, "posterior", posterior_json(report));
    json_object_set_new(root, "unreliable", json_boolean(belief_unreliable(report->belief)));
    json_object_set_new(root, "check", check_json(&report->check));
    json_object_set_new(root, "estimate", number_or_null(report->estimate));
    if (report->decision_names.count > 0)
        json_object_set_new(root, "decisions", decisions_json(report));
    json_object_set_new(root, "stop", json_boolean(fit_report_stops(report)));
    json_object_set_new(root, "next", next_json(report));
    json_object_set_new(root, "candidate", json_integer(proposal_candidate(&report->next)));
    json_object_set_new(root, "information_gain", number_or_null(report->information_gain));
    if (report->condition->model->member_count > 0) {
        json_object_set_new(root, "selected", json_integer(report->selected));
        json_object_set_new(root, "members", members_json(report));
    }
    if (report->condition->safebayes)
        json_object_set_new(root, "rates", rates_json(report->belief));
    return root;
}
