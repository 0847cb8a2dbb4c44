#include "albatross/albatross.h"

#include <gsl/gsl_errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/participant.h"
#include "base/nearest.h"
#include "experiment/simulator.h"
#include "study/candidates.h"
#include "study/load.h"

struct alb_study {
    Study *study;
};

struct alb_learner {
    Participant participant;
};

struct alb_experiment {
    RecordLayout layout;
    double *record;
};

static alb_status report(alb_status status, const char *message, alb_error *error) {
    if (error)
        (void)snprintf(error->message, sizeof error->message, "%s", message);
    return status;
}

static alb_status refuse(const Error *cause, alb_error *error) {
    return report(cause->kind == ERROR_MACHINE ? ALB_MACHINE_ERROR : ALB_INPUT_ERROR, cause->message, error);
}

static const char *name_at(const char *const *names, size_t count, size_t index) {
    return index < count ? names[index] : NULL;
}

const char *alb_version(void) {
    return ALBATROSS_VERSION;
}

alb_status alb_study_load(const char *path, const char *const *settings, alb_study **study, alb_error *error) {
    gsl_set_error_handler_off();
    StudyOptions options = {.assignments = settings, .truth_optional = true};
    while (settings && settings[options.assignment_count])
        options.assignment_count++;
    Error cause;
    Study *loaded = study_load(path, &options, &cause);
    *study = NULL;
    if (!loaded)
        return refuse(&cause, error);
    *study = NEW(alb_study, 1);
    (*study)->study = loaded;
    return ALB_OK;
}

void alb_study_free(alb_study *study) {
    if (study)
        study_free(study->study);
    free(study);
}

const char *alb_study_condition(const alb_study *study, size_t index) {
    return index < study->study->condition_count ? study->study->conditions[index].name : NULL;
}

const char *alb_study_input(const alb_study *study, size_t index) {
    return name_at(study->study->input_names, study->study->input_count, index);
}

const char *alb_study_parameter(const alb_study *study, size_t index) {
    return name_at(study->study->parameter_names, study->study->parameter_count, index);
}

alb_status alb_learner_new(const alb_study *study, const char *condition, uint64_t experiment, alb_learner **learner,
                           alb_error *error) {
    Error cause;
    *learner = NEW(alb_learner, 1);
    if (participant_open(&(*learner)->participant, study->study, condition, experiment, &cause))
        return ALB_OK;
    alb_learner_free(*learner);
    *learner = NULL;
    return refuse(&cause, error);
}

void alb_learner_free(alb_learner *learner) {
    if (learner)
        participant_close(&learner->participant);
    free(learner);
}

const char *alb_learner_input(const alb_learner *learner, size_t index) {
    const InputSpace *inputs = learner->participant.condition->target;
    return name_at(inputs->names, (size_t)inputs->dimension, index);
}

const char *alb_learner_parameter(const alb_learner *learner, size_t index) {
    const Model *model = learner->participant.condition->model;
    return name_at(model->quantity_names, (size_t)model->quantity_count, index);
}

alb_status alb_learner_next(alb_learner *learner, double *x, int64_t *candidate, double *information_gain,
                            alb_error *error) {
    Error cause;
    Proposal proposal;
    if (!participant_next(&learner->participant, &proposal, &cause))
        return refuse(&cause, error);
    if (!proposal.exists)
        return report(ALB_NO_CANDIDATE_LEFT, "every candidate has been used, and repeats are off", error);
    memcpy(x, proposal.x, (size_t)learner->participant.condition->target->dimension * sizeof *x);
    if (candidate)
        *candidate = proposal.candidate;
    if (information_gain)
        *information_gain = proposal.information_gain;
    return ALB_OK;
}

alb_status alb_learner_observe(alb_learner *learner, const double *x, double y, alb_error *error) {
    Error cause;
    return participant_observe(&learner->participant, x, y, &cause) ? ALB_OK : refuse(&cause, error);
}

alb_status alb_learner_posterior(alb_learner *learner, const char *parameter, alb_summary *summary, alb_error *error) {
    const Model *model = learner->participant.condition->model;
    for (int q = 0; q < model->quantity_count; q++) {
        if (strcmp(model->quantity_names[q], parameter) == 0) {
            *summary = participant_summary(&learner->participant, q);
            return ALB_OK;
        }
    }
    Error cause;
    fail_unknown(&cause, model->place, "parameter", parameter, model->quantity_names, (size_t)model->quantity_count);
    return refuse(&cause, error);
}

/* A study is loaded as for `fit`, which needs neither a truth nor candidates for all its steps. */
static bool can_simulate(const Study *study, const Condition *condition, Error *error) {
    if (!condition->truth)
        return fail_at(error, condition->place, "the condition '%s' has no truth to simulate", condition->name);
    return candidates_suffice(condition, candidates_count(condition), study->steps, condition->place, error);
}

alb_status alb_experiment_run(const alb_study *study, const char *condition, uint64_t index,
                              alb_experiment **experiment, alb_error *error) {
    Error cause;
    const Kernels *kernels = NULL;
    const Condition *chosen = condition_prepare(study->study, condition, &kernels, &cause);
    *experiment = NULL;
    if (!chosen || !can_simulate(study->study, chosen, &cause))
        return refuse(&cause, error);
    alb_experiment *result = *experiment = NEW(alb_experiment, 1);
    result->layout = record_layout(study->study);
    result->record = NEW(double, result->layout.total);
    Simulator *simulator = simulator_new(study->study, chosen, kernels);
    Status status = simulator_run(simulator, index, result->record, NULL, NULL, &cause);
    simulator_free(simulator);
    return status == STATUS_DONE ? ALB_OK : report(ALB_EXPERIMENT_FAILED, cause.message, error);
}

void alb_experiment_free(alb_experiment *experiment) {
    if (experiment)
        free(experiment->record);
    free(experiment);
}

const double *alb_experiment_variable(const alb_experiment *experiment, const char *name, size_t *rows,
                                      size_t *columns) {
    const RecordLayout *layout = &experiment->layout;
    int v = 0;
    while (v < VARIABLE_COUNT && strcmp(variables[v].name, name) != 0)
        v++;
    bool recorded = v < VARIABLE_COUNT && layout->length[v] > 0;
    if (rows)
        *rows = recorded ? layout->length[v] / layout->width[v] : 0;
    if (columns)
        *columns = recorded ? layout->width[v] : 0;
    return recorded ? experiment->record + layout->offset[v] : NULL;
}
