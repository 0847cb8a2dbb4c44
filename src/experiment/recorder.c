#include "experiment/recorder.h"

#include <math.h>
#include <string.h>

#include "check/check.h"
#include "experiment/places.h"
#include "experiment/test_sets.h"
#include "measure/best_fit/best_fit.h"
#include "measure/joint_rule.h"

/* Below this, a ratio to the best risk means nothing. */
#define LEAST_BEST_RISK 0.001

struct Recorder {
    const Study *study;
    const Condition *condition;
    RecordLayout layout;
    Places inputs, responses, truth_quantities, model_quantities;
    Learner *learner;
    Belief *belief;
    Truth *truth;
    Failure *failure;
    Points probes;

    TestSets test_sets;
    const TestSet *test_set;
    BestFit *best_fit; /* NULL if nothing recorded needs it, or the model has none */
    bool fits_at_end;  /* states change θ*, so it must wait for the last trial */
    bool has_best_fit;

    StreamKey key;
    double *record;
    double best_risk;
    double *log_losses;                 /* of each trial */
    double *truth_values, *true_values; /* of the truth's quantities, and of the model's */
    double *values, *deviations;        /* scratch, for each of the model's quantities or members */
    Check *check;                       /* NULL unless its evidence is recorded */
    Arena arena;
};

static bool wants(const Recorder *recorder, Variable variable) {
    return recorder->study->recorded[variable];
}

static double *row_of(const Recorder *recorder, Variable variable, size_t step) {
    return recorder->record + recorder->layout.offset[variable] + step * recorder->layout.width[variable];
}

static void put(const Recorder *recorder, Variable variable, size_t step, double value) {
    if (wants(recorder, variable))
        *row_of(recorder, variable, step) = value;
}

static void put_quantities(const Recorder *recorder, Variable variable, size_t step, const double *values) {
    if (wants(recorder, variable))
        places_scatter(recorder->model_quantities, values, row_of(recorder, variable, step));
}

static void prepare_test_sets(Recorder *recorder, const Setup *setup) {
    const Condition *condition = recorder->condition;
    bool risks = wants(recorder, VARIABLE_RISK) || wants(recorder, VARIABLE_RANDOMIZED_RISK) ||
                 wants(recorder, VARIABLE_SQUARED_RISK) || wants(recorder, VARIABLE_ALB);
    if (wants(recorder, VARIABLE_REGRET) || wants(recorder, VARIABLE_BEST_FIT) || wants(recorder, VARIABLE_BEST_RISK) ||
        wants(recorder, VARIABLE_MISSPECIFICATION) || wants(recorder, VARIABLE_ALB))
        recorder->best_fit = best_fit_new(setup, condition->model);
    recorder->fits_at_end = state_count(&condition->truth->states) > 0 || model_has_states(condition->model);
    recorder->test_sets = (TestSets){condition, recorder->truth, risks, .for_best_fit = recorder->best_fit != NULL};
}

Recorder *recorder_new(const Study *study, const Condition *condition, Learner *learner, Truth *truth) {
    const Setup *setup = learner_setup(learner);
    const Model *model = condition->model;
    Recorder *recorder = NEW(Recorder, 1);
    *recorder = (Recorder){.study = study,
                           .condition = condition,
                           .layout = record_layout(study),
                           .learner = learner,
                           .belief = learner_belief(learner),
                           .truth = truth,
                           .failure = setup->failure};
    Arena *arena = &recorder->arena;
    int inputs = condition_input_count(condition);
    recorder->responses = places_of(condition->target->names + inputs, condition->response_count, study->response_names,
                                    study->response_count, arena);
    recorder->inputs = places_of(condition->target->names, inputs, study->input_names, study->input_count, arena);
    recorder->truth_quantities = places_of(condition->truth->quantity_names, condition->truth->quantity_count,
                                           study->parameter_names, study->parameter_count, arena);
    recorder->model_quantities =
        places_of(model->quantity_names, model->quantity_count, study->parameter_names, study->parameter_count, arena);
    Target target = target_make(condition->target, arena);
    recorder->log_losses = ARENA_NEW(arena, double, study->steps);
    recorder->probes = target_spread(&target, PROBE_COUNT, arena);
    size_t room = larger((size_t)model->quantity_count, (size_t)model->member_count);
    recorder->truth_values = ARENA_NEW(arena, double, recorder->truth_quantities.count);
    recorder->true_values = ARENA_NEW(arena, double, room);
    recorder->values = ARENA_NEW(arena, double, room);
    recorder->deviations = ARENA_NEW(arena, double, room);
    prepare_test_sets(recorder, setup);
    if (wants(recorder, VARIABLE_MISFIT_EVIDENCE))
        recorder->check = check_new(condition, recorder->belief);
    return recorder;
}

void recorder_free(Recorder *recorder) {
    if (recorder->best_fit)
        best_fit_free(recorder->best_fit);
    check_free(recorder->check);
    test_sets_free(&recorder->test_sets);
    arena_free(&recorder->arena);
    deallocate(recorder);
}

void recorder_aim(Recorder *recorder, const InputSpace *target) {
    test_sets_aim(&recorder->test_sets, target);
}

static void record_truth(Recorder *recorder) {
    truth_quantities(recorder->truth, recorder->truth_values);
    true_values_of_model(recorder->condition->model, recorder->condition->truth, recorder->truth_values,
                         recorder->true_values);
    put_quantities(recorder, VARIABLE_TRUE_VALUE, 0, recorder->true_values);
    places_scatter(recorder->truth_quantities, recorder->truth_values, row_of(recorder, VARIABLE_TRUE_VALUE, 0));
    if (recorder->condition->misfit != MISFIT_NONE) {
        put(recorder, VARIABLE_MISFIT_REACHED, 0, recorder->truth->misfit_reached);
        put(recorder, VARIABLE_MISFIT_EFFECT, 0, recorder->truth->misfit_effect);
    }
}

static void record_true_mean(Recorder *recorder) {
    for (size_t p = 0; wants(recorder, VARIABLE_TRUE_MEAN) && p < PROBE_COUNT; p++)
        row_of(recorder, VARIABLE_TRUE_MEAN, 0)[p] = truth_mean(recorder->truth, points_row(&recorder->probes, p));
}

/* θ* is that of the whole target. Test points, if there are any, only score it. */
static void record_best_fit(Recorder *recorder) {
    const TestSet *fine = test_sets_for_best_fit(&recorder->test_sets), *tests = recorder->test_set;
    if (!fine)
        return;
    recorder->best_risk = best_fit_find(recorder->best_fit, fine, recorder->true_values, recorder->values);
    recorder->has_best_fit = true;
    put_quantities(recorder, VARIABLE_BEST_FIT, 0, recorder->values);
    double divergence = recorder->best_risk - fine->entropy;
    if (divergence < 0)
        divergence = 0;
    put(recorder, VARIABLE_MISSPECIFICATION, 0, isinf(fine->entropy) ? INFINITY : divergence);
    if (recorder->condition->test_points > 0) {
        recorder->best_risk = 0;
        for (size_t s = 0; s < tests->sites.count; s++)
            recorder->best_risk +=
                tests->site_weights[s] *
                best_fit_log_loss(recorder->best_fit, points_row(&tests->sites, s), tests->values[s]);
    }
    put(recorder, VARIABLE_BEST_RISK, 0, recorder->best_risk);
}

static void record_risks(Recorder *recorder, Posterior *posterior, size_t step) {
    if (wants(recorder, VARIABLE_RISK))
        put(recorder, VARIABLE_RISK, step, posterior->scoring->risk(posterior, recorder->test_set));
    if (wants(recorder, VARIABLE_RANDOMIZED_RISK))
        put(recorder, VARIABLE_RANDOMIZED_RISK, step,
            posterior->scoring->randomized_risk(posterior, recorder->test_set));
    /* Named responses have no common unit. */
    if (wants(recorder, VARIABLE_SQUARED_RISK) && recorder->condition->response_count == 0)
        put(recorder, VARIABLE_SQUARED_RISK, step, posterior_squared_risk(posterior, recorder->test_set));
}

static void record_belief(Recorder *recorder, size_t step) {
    Posterior *posterior = recorder->belief->in_force;
    record_risks(recorder, posterior, step);
    if (wants(recorder, VARIABLE_ESTIMATE))
        put(recorder, VARIABLE_ESTIMATE, step, learner_estimate(recorder->learner));
    if (wants(recorder, VARIABLE_POSTERIOR_MEAN) || wants(recorder, VARIABLE_POSTERIOR_SD)) {
        posterior->belief->moments(posterior, recorder->values,
                                   wants(recorder, VARIABLE_POSTERIOR_SD) ? recorder->deviations : NULL);
        put_quantities(recorder, VARIABLE_POSTERIOR_MEAN, step, recorder->values);
        put_quantities(recorder, VARIABLE_POSTERIOR_SD, step, recorder->deviations);
    }
    if (wants(recorder, VARIABLE_POSTERIOR_RANK)) {
        posterior->belief->ranks(posterior, recorder->true_values, recorder->values);
        put_quantities(recorder, VARIABLE_POSTERIOR_RANK, step, recorder->values);
    }
    put(recorder, VARIABLE_EFFECTIVE_SAMPLES, step, posterior->belief->effective_samples(posterior));
    if (recorder->condition->safebayes)
        put(recorder, VARIABLE_LEARNING_RATE, step, posterior->rate);
    if (posterior->model->member_count > 0 && wants(recorder, VARIABLE_SELECTED))
        put(recorder, VARIABLE_SELECTED, step, belief_selected(recorder->belief, recorder->values));
}

/* For the truth as it stands. */
static void renew_test_set(Recorder *recorder) {
    if (recorder->test_sets.for_risks || recorder->condition->test_points > 0)
        recorder->test_set = test_sets_for_risks(&recorder->test_sets, recorder->key);
}

static void record_against_truth(Recorder *recorder) {
    record_true_mean(recorder);
    if (recorder->best_fit && !failed(recorder->failure))
        record_best_fit(recorder);
}

void record_start(Recorder *recorder, StreamKey key, double *record) {
    recorder->record = record;
    recorder->key = key;
    recorder->has_best_fit = false;
    record_clear(&recorder->layout, record);
    record_truth(recorder);
    if (recorder->check)
        check_reset(recorder->check, (StreamKey){recorder->study->seed, key.experiment});
    renew_test_set(recorder);
    if (!recorder->fits_at_end && !failed(recorder->failure))
        record_against_truth(recorder);
    if (!failed(recorder->failure))
        record_belief(recorder, 0);
}

void record_choice(Recorder *recorder, size_t step, Site site, double y) {
    places_scatter(recorder->inputs, site.x, row_of(recorder, VARIABLE_X, step));
    if (recorder->responses.count > 0)
        places_scatter(recorder->responses, site.x + recorder->inputs.count,
                       row_of(recorder, VARIABLE_RESPONSES, step));
    else
        put(recorder, VARIABLE_Y, step, y);
    put(recorder, VARIABLE_CANDIDATE, step, site.candidate == NO_CANDIDATE ? -1 : (double)site.candidate);
    if (wants(recorder, VARIABLE_INFORMATION_GAIN))
        put(recorder, VARIABLE_INFORMATION_GAIN, step, learner_information(recorder->learner, site.x));
    if (recorder->check && !failed(recorder->failure))
        check_bet(recorder->check, site.x, y);
}

void record_outcome(Recorder *recorder, size_t step, double log_loss) {
    put(recorder, VARIABLE_LOG_LOSS, step, log_loss);
    recorder->log_losses[step - 1] = log_loss;
    if (recorder->check)
        check_follow(recorder->check);
    if (state_count(&recorder->condition->truth->states) > 0)
        renew_test_set(recorder);
    if (!failed(recorder->failure))
        record_belief(recorder, step);
}

static void record_regret(Recorder *recorder) {
    size_t trials = learner_log(recorder->learner)->count;
    if (!wants(recorder, VARIABLE_REGRET) || !recorder->has_best_fit)
        return;
    double *regret = row_of(recorder, VARIABLE_REGRET, 0);
    best_fit_log_losses(recorder->best_fit, regret + 1);
    regret[0] = 0;
    for (size_t t = 0; t < trials; t++)
        regret[t + 1] = regret[t] + (recorder->log_losses[t] - regret[t + 1]);
}

/* So that no mean over experiments drops those that stopped. */
static void carry_belief_forward(Recorder *recorder, size_t last) {
    for (Variable v = 0; v < VARIABLE_COUNT; v++) {
        if (!wants(recorder, v) || !variables[v].per_step || variables[v].of_trial)
            continue;
        for (size_t step = last + 1; step <= recorder->study->steps; step++)
            memcpy(row_of(recorder, v, step), row_of(recorder, v, last), recorder->layout.width[v] * sizeof(double));
    }
}

void record_end(Recorder *recorder) {
    Posterior *posterior = recorder->belief->in_force;
    size_t trials = learner_log(recorder->learner)->count;
    if (recorder->fits_at_end)
        record_against_truth(recorder);
    put(recorder, VARIABLE_TRIALS, 0, (double)trials);
    put(recorder, VARIABLE_STOP_REASON, 0, learner_stop_reason(recorder->learner, trials == recorder->study->steps));
    if (wants(recorder, VARIABLE_DECISION))
        learner_decide(recorder->learner, row_of(recorder, VARIABLE_DECISION, 0));
    if (recorder->check)
        put(recorder, VARIABLE_MISFIT_EVIDENCE, 0, check_log_evidence(recorder->check));
    record_regret(recorder);
    carry_belief_forward(recorder, trials);
    if (wants(recorder, VARIABLE_PREDICTIVE_MEAN))
        posterior->information->predictive_means(posterior, &recorder->probes,
                                                 row_of(recorder, VARIABLE_PREDICTIVE_MEAN, 0));
    if (recorder->condition->inference == INFERENCE_PARTICLES)
        put(recorder, VARIABLE_UNRELIABLE, 0, belief_unreliable(recorder->belief));
    if (wants(recorder, VARIABLE_ALB) && recorder->has_best_fit && recorder->best_risk > LEAST_BEST_RISK) {
        double risk = wants(recorder, VARIABLE_RISK) ? *row_of(recorder, VARIABLE_RISK, recorder->study->steps)
                                                     : posterior->scoring->risk(posterior, recorder->test_set);
        put(recorder, VARIABLE_ALB, 0, risk / recorder->best_risk - 1);
    }
}

void record_failure(Recorder *recorder, size_t step) {
    put(recorder, VARIABLE_TRIALS, 0, (double)learner_log(recorder->learner)->count);
    record_regret(recorder);
    for (Variable v = 0; v < VARIABLE_COUNT; v++) {
        bool spoilt = variables[v].per_step
                          ? !variables[v].always && !variables[v].index
                          : v == VARIABLE_PREDICTIVE_MEAN || v == VARIABLE_ALB || v == VARIABLE_DECISION;
        size_t from = variables[v].per_step ? step * recorder->layout.width[v] : 0;
        for (size_t i = from; spoilt && i < recorder->layout.length[v]; i++)
            row_of(recorder, v, 0)[i] = NAN;
    }
}
