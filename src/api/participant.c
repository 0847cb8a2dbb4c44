#include "api/participant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiment/plan.h"
#include "study/load.h"

static const Condition *only_condition(const Study *study, Error *error) {
    if (study->condition_count == 1)
        return study->conditions;
    const size_t most_shown = 12;
    fail_at(error, (Place){study->files[0].name, 0},
            "the study has %zu conditions, so one must be named:", study->condition_count);
    for (size_t c = 0; c < smaller(study->condition_count, most_shown); c++)
        error_append(error, "%s %s", c > 0 ? "," : "", study->conditions[c].name);
    error_append(error, "%s", study->condition_count > most_shown ? ", ..." : "");
    return NULL;
}

const Condition *condition_prepare(const Study *study, const char *name, const Kernels **kernels, Error *error) {
    const Condition *condition = name ? study_find_condition(study, name, error) : only_condition(study, error);
    KernelLevel level = KERNEL_SCALAR;
    Arena arena = {0};
    Plan plan;
    bool ready =
        condition && kernel_level_available(&level, error) && plan_condition(study, condition, &arena, &plan, error);
    arena_free(&arena);
    *kernels = kernels_for(level);
    return ready ? condition : NULL;
}

static size_t history_width(const Participant *participant) {
    return (size_t)participant->condition->target->dimension + 1;
}

static void replay(Participant *participant) {
    size_t width = history_width(participant);
    learner_reset(participant->learner, participant->key);
    for (size_t i = 0; i < participant->count; i++) {
        const double *row = participant->history + i * width;
        learner_observe(participant->learner, (Site){row, NO_CANDIDATE}, row[width - 1]);
    }
}

/* A failure leaves the learner unusable, so it is rebuilt from the observations that went well. */
static bool went_well(Participant *participant, Error *error) {
    const Failure *failure = learner_setup(participant->learner)->failure;
    if (!failed(failure))
        return true;
    fail(error, ERROR_INPUT, "%s", failure->error.message);
    replay(participant);
    return false;
}

bool participant_open(Participant *participant, const Study *study, const char *condition, uint64_t experiment,
                      Error *error) {
    const Kernels *kernels = NULL;
    *participant = (Participant){
        .condition = condition_prepare(study, condition, &kernels, error),
        .key = {study->seed, experiment},
    };
    if (!participant->condition)
        return false;
    participant->learner = learner_new(participant->condition, kernels);
    replay(participant);
    return went_well(participant, error);
}

void participant_close(Participant *participant) {
    if (participant->learner)
        learner_free(participant->learner);
    free(participant->history);
    *participant = (Participant){0};
}

/* The greatest y that a discrete response can give at x, whatever its parameters. */
static double greatest_outcome(const Process *process, const double *x) {
    double unknown[MAX_PARAMETERS], arguments[MAX_ARGUMENTS], *values = NEW(double, process->graph.count);
    for (int p = 0; p < process->parameter_count; p++)
        unknown[p] = NAN;
    graph_evaluate(&process->graph, x, unknown, values);
    for (int a = 0; a < process->argument_count; a++)
        arguments[a] = values[process->arguments[a]];
    free(values);
    return response_range((Response){process->family, process->argument_count, arguments}).greatest;
}

static bool check_response(const Model *model, const double *x, double y, Error *error) {
    if (!isfinite(y))
        return fail(error, ERROR_INPUT, "y must be a finite number");
    if (model->kind == MODEL_NESTED)
        return true;
    const Model *const *members = model->kind == MODEL_ONE_OF ? model->members : &model;
    double greatest = 0;
    for (size_t m = 0; m < larger((size_t)model->member_count, 1); m++) {
        if (!members[m]->process->family->discrete)
            return true;
        greatest = fmax(greatest, greatest_outcome(members[m]->process, x));
    }
    if (y >= 0 && y <= greatest && y == floor(y))
        return true;
    fail(error, ERROR_INPUT, "y is %.15g, but model %s", y, model->name);
    if (model->kind == MODEL_FORMULA)
        error_append(error, " (y: %s)", model->process->response_text);
    if (greatest == 1)
        return error_append(error, " allows only 0 or 1");
    error_append(error, " allows only whole numbers from 0");
    return isfinite(greatest) ? error_append(error, " to %.15g", greatest) : false;
}

bool participant_observe(Participant *participant, const double *x, double y, Error *error) {
    const InputSpace *inputs = participant->condition->target;
    for (int i = 0; i < inputs->dimension; i++)
        if (!isfinite(x[i]))
            return fail(error, ERROR_INPUT, "input %s must be a finite number", inputs->names[i]);
    if (!check_response(participant->condition->model, x, y, error))
        return false;
    double log_loss = learner_observe(participant->learner, (Site){x, NO_CANDIDATE}, y);
    if (!went_well(participant, error))
        return false;

    size_t width = history_width(participant);
    participant->history =
        reserve(participant->history, &participant->capacity, participant->count + 1, width * sizeof(double));
    double *row = participant->history + participant->count++ * width;
    memcpy(row, x, (width - 1) * sizeof *row);
    row[width - 1] = y;
    participant->log_loss += log_loss;
    return true;
}

bool participant_next(Participant *participant, Proposal *proposal, Error *error) {
    Site site = learner_next(participant->learner);
    *proposal = (Proposal){.exists = site.x != NULL, .candidate = -1, .information_gain = NAN};
    if (site.x) {
        memcpy(proposal->x, site.x, (history_width(participant) - 1) * sizeof(double));
        proposal->candidate = site.candidate == NO_CANDIDATE ? -1 : (int64_t)site.candidate;
        Posterior *posterior = learner_belief(participant->learner)->in_force;
        proposal->information_gain = posterior->information->at(posterior, proposal->x);
    }
    return went_well(participant, error);
}

alb_summary participant_summary(Participant *participant, int quantity) {
    Posterior *posterior = learner_belief(participant->learner)->in_force;
    int count = posterior->model->quantity_count;
    double *means = NEW(double, 2 * count), *deviations = means + count;
    posterior->belief->moments(posterior, means, deviations);
    alb_summary summary = {
        .mean = means[quantity],
        .sd = deviations[quantity],
        .q025 = posterior->belief->quantile(posterior, quantity, 0.025),
        .median = posterior->belief->quantile(posterior, quantity, 0.5),
        .q975 = posterior->belief->quantile(posterior, quantity, 0.975),
    };
    free(means);
    return summary;
}
