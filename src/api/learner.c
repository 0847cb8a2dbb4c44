#include <stdlib.h>
#include <string.h>

#include "api/draws.h"
#include "api/handles.h"
#include "api/participant.h"
#include "base/nearest.h"

struct alb_learner {
    Guard guard;
    const Condition *condition;
    Participant participant; /* zeroed once memory has run out */
};

/* A call's arguments: each step below uses some of them. */
typedef struct {
    const Study *study;
    const char *name;
    uint64_t number;
    double value;
    const double *inputs;
    double *results;
    Proposal *proposal;
    alb_summary *summary;
} Arguments;

typedef bool Step(Participant *participant, const Arguments *arguments, Error *error);

static alb_status under_guard(alb_learner *learner, Step *step, const Arguments *arguments, alb_error *error) {
    Error cause;
    if (learner->condition && !learner->participant.learner)
        return report(ALB_MACHINE_ERROR, "this learner was lost when memory ran out", error);
    if (setjmp(learner->guard.resume)) {
        guard_free_blocks(&learner->guard);
        learner->participant = (Participant){0};
        return refuse_for_memory(error);
    }
    guard_enter(&learner->guard);
    bool done = step(&learner->participant, arguments, &cause);
    guard_leave();
    return done ? ALB_OK : refuse(&cause, error);
}

static bool start(Participant *participant, const Arguments *arguments, Error *error) {
    return participant_open(participant, arguments->study, arguments->name, arguments->number, error);
}

alb_status alb_learner_new(const alb_study *study, const char *condition, uint64_t experiment, alb_learner **learner,
                           alb_error *error) {
    *learner = calloc(1, sizeof **learner);
    if (!*learner)
        return refuse_for_memory(error);
    Arguments arguments = {.study = study->study, .name = condition, .number = experiment};
    alb_status status = under_guard(*learner, start, &arguments, error);
    (*learner)->condition = (*learner)->participant.condition;
    if (status != ALB_OK) {
        alb_learner_free(*learner);
        *learner = NULL;
    }
    return status;
}

void alb_learner_free(alb_learner *learner) {
    if (!learner)
        return;
    guard_forget_blocks(&learner->guard);
    participant_close(&learner->participant);
    free(learner);
}

const char *alb_learner_input(const alb_learner *learner, size_t index) {
    const InputSpace *inputs = learner->condition->target;
    return name_at(inputs->names, (size_t)inputs->dimension, index);
}

const char *alb_learner_parameter(const alb_learner *learner, size_t index) {
    const Model *model = learner->condition->model;
    return name_at(model->quantity_names, (size_t)model->quantity_count, index);
}

static bool give(Participant *participant, const Arguments *arguments, Error *error) {
    return participant_give(participant, arguments->name, arguments->value, error);
}

alb_status alb_learner_given(alb_learner *learner, const char *input, double value, alb_error *error) {
    return under_guard(learner, give, &(Arguments){.name = input, .value = value}, error);
}

static bool propose(Participant *participant, const Arguments *arguments, Error *error) {
    Proposal *proposal = arguments->proposal;
    if (!participant_next(participant, proposal, error))
        return false;
    if (proposal->lacking)
        return fail(error, ERROR_INPUT, "the input '%s' is given, and has no value yet for this trial",
                    proposal->lacking);
    return !arguments->results || participant_information(participant, proposal, arguments->results, error);
}

alb_status alb_learner_next(alb_learner *learner, double *x, int64_t *candidate, double *information_gain,
                            alb_error *error) {
    Proposal proposal = {0};
    alb_status status =
        under_guard(learner, propose, &(Arguments){.proposal = &proposal, .results = information_gain}, error);
    if (status != ALB_OK)
        return status;
    if (!proposal.exists)
        return report(ALB_STOPPED, stop_reason(learner->condition), error);
    memcpy(x, proposal.x, (size_t)learner->condition->target->dimension * sizeof *x);
    if (candidate)
        *candidate = proposal_candidate(&proposal);
    return ALB_OK;
}

static bool observe(Participant *participant, const Arguments *arguments, Error *error) {
    return participant_observe(participant, (Site){arguments->inputs, NO_CANDIDATE}, arguments->value, error);
}

alb_status alb_learner_observe(alb_learner *learner, const double *x, double y, alb_error *error) {
    return under_guard(learner, observe, &(Arguments){.inputs = x, .value = y}, error);
}

static bool summarize(Participant *participant, const Arguments *arguments, Error *error) {
    const Model *model = participant->condition->model;
    for (int q = 0; q < model->quantity_count; q++) {
        if (equal(model->quantity_names[q], arguments->name)) {
            *arguments->summary = participant_summary(participant, q);
            return true;
        }
    }
    return fail_unknown(error, model->place, "parameter", arguments->name, model->quantity_names,
                        (size_t)model->quantity_count);
}

alb_status alb_learner_posterior(alb_learner *learner, const char *parameter, alb_summary *summary, alb_error *error) {
    return under_guard(learner, summarize, &(Arguments){.name = parameter, .summary = summary}, error);
}

static bool find_estimate(Participant *participant, const Arguments *arguments, Error *error) {
    return participant_estimate(participant, arguments->results, error);
}

alb_status alb_learner_estimate(alb_learner *learner, double *estimate, alb_error *error) {
    return under_guard(learner, find_estimate, &(Arguments){.results = estimate}, error);
}

static bool draw(Participant *participant, const Arguments *arguments, Error *error) {
    return participant_draws(participant, arguments->number, arguments->results, error);
}

alb_status alb_learner_draws(alb_learner *learner, size_t count, double *values, alb_error *error) {
    return under_guard(learner, draw, &(Arguments){.number = count, .results = values}, error);
}

int alb_learner_unreliable(const alb_learner *learner) {
    return learner->participant.learner && belief_unreliable(learner_belief(learner->participant.learner));
}
