#include <stdlib.h>
#include <string.h>

#include "api/draws.h"
#include "api/handles.h"
#include "api/session_log.h"
#include "base/nearest.h"

typedef struct {
    Participant participant;
    SessionLog log;
    Diagnostics warnings; /* of the last call */
} Session;

struct alb_learner {
    Guard guard;
    const Condition *condition;
    Session session; /* zeroed once memory has run out */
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
    alb_check *check;
    const alb_file *file;
} CallArguments;

typedef bool Step(Session *session, const CallArguments *arguments, Error *error);

static alb_status under_guard(alb_learner *learner, Step *step, const CallArguments *arguments, alb_error *error) {
    Error cause;
    if (learner->condition && !learner->session.participant.learner)
        return report(ALB_MACHINE_ERROR, "this learner was lost when memory ran out", error);
    if (setjmp(learner->guard.resume)) {
        guard_free_blocks(&learner->guard);
        learner->session = (Session){0};
        return refuse_for_memory(error);
    }
    guard_enter(&learner->guard);
    diagnostics_clear(&learner->session.warnings);
    bool done = step(&learner->session, arguments, &cause);
    guard_leave();
    return done ? ALB_OK : refuse(&cause, error);
}

static bool start(Session *session, const CallArguments *arguments, Error *error) {
    return participant_open(&session->participant, arguments->study, arguments->name, arguments->number, error);
}

alb_status alb_learner_new(const alb_study *study, const char *condition, uint64_t experiment, alb_learner **learner,
                           alb_error *error) {
    *learner = calloc(1, sizeof **learner);
    if (!*learner)
        return refuse_for_memory(error);
    CallArguments arguments = {.study = study->study, .name = condition, .number = experiment};
    alb_status status = under_guard(*learner, start, &arguments, error);
    (*learner)->condition = (*learner)->session.participant.condition;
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
    participant_close(&learner->session.participant);
    session_log_clear(&learner->session.log);
    diagnostics_clear(&learner->session.warnings);
    free(learner);
}

static size_t input_count(const alb_learner *learner) {
    return (size_t)condition_input_count(learner->condition);
}

/* Of those that the model has, which stand first. */
static size_t response_count(const alb_learner *learner) {
    size_t count = 0;
    for (int i = 0; i < learner->condition->target->dimension; i++)
        count += learner->condition->roles[i] == INPUT_RESPONSE;
    return count;
}

const char *alb_learner_input(const alb_learner *learner, size_t index) {
    return name_at(learner->condition->target->names, input_count(learner), index);
}

const char *alb_learner_response(const alb_learner *learner, size_t index) {
    return name_at(learner->condition->target->names + input_count(learner), response_count(learner), index);
}

const char *alb_learner_parameter(const alb_learner *learner, size_t index) {
    const Model *model = learner->condition->model;
    return name_at(model->quantity_names, (size_t)model->quantity_count, index);
}

static bool give(Session *session, const CallArguments *arguments, Error *error) {
    return participant_give(&session->participant, arguments->name, arguments->value, error);
}

alb_status alb_learner_given(alb_learner *learner, const char *input, double value, alb_error *error) {
    return under_guard(learner, give, &(CallArguments){.name = input, .value = value}, error);
}

static bool propose(Session *session, const CallArguments *arguments, Error *error) {
    Proposal *proposal = arguments->proposal;
    if (!participant_next(&session->participant, proposal, error))
        return false;
    if (proposal->lacking)
        return fail(error, ERROR_INPUT, "the input '%s' is given, and has no value yet for this trial",
                    proposal->lacking);
    return !arguments->results || participant_information(&session->participant, proposal, arguments->results, error);
}

alb_status alb_learner_next(alb_learner *learner, double *x, int64_t *candidate, double *information_gain,
                            alb_error *error) {
    Proposal proposal = {0};
    alb_status status =
        under_guard(learner, propose, &(CallArguments){.proposal = &proposal, .results = information_gain}, error);
    if (status != ALB_OK)
        return status;
    if (!proposal.exists)
        return report(ALB_STOPPED, stop_reason(&learner->session.participant), error);
    memcpy(x, proposal.x, input_count(learner) * sizeof *x);
    if (candidate)
        *candidate = proposal_candidate(&proposal);
    return ALB_OK;
}

static bool observe(Session *session, const CallArguments *arguments, Error *error) {
    Participant *participant = &session->participant;
    if (!participant_observe(participant, (Site){arguments->inputs, NO_CANDIDATE}, arguments->value, error))
        return false;
    diagnose_trials(participant, participant_trials(participant), &session->warnings);
    return true;
}

alb_status alb_learner_observe(alb_learner *learner, const double *x, double y, alb_error *error) {
    if (response_count(learner) > 0)
        return report(ALB_INPUT_ERROR, "the model has named responses, so use alb_learner_observe_responses", error);
    return alb_learner_observe_responses(learner, x, &y, error);
}

alb_status alb_learner_observe_responses(alb_learner *learner, const double *x, const double *responses,
                                         alb_error *error) {
    double row[MAX_INPUTS] = {0};
    memcpy(row, x, input_count(learner) * sizeof *row);
    memcpy(row + input_count(learner), responses, response_count(learner) * sizeof *row);
    return under_guard(learner, observe,
                       &(CallArguments){.inputs = row, .value = response_count(learner) > 0 ? 0 : *responses}, error);
}

size_t alb_learner_trial_count(const alb_learner *learner) {
    return learner->session.participant.learner ? participant_trials(&learner->session.participant) : 0;
}

alb_status alb_learner_trial(const alb_learner *learner, size_t index, double *x, double *y, int64_t *candidate,
                             alb_error *error) {
    if (index >= alb_learner_trial_count(learner))
        return report(ALB_INPUT_ERROR, "there is no such trial", error);
    const TrialLog *log = &learner->session.participant.trials;
    memcpy(x, trial_log_input(log, index), input_count(learner) * sizeof *x);
    *y = log->responses[index];
    memcpy(y, trial_log_input(log, index) + input_count(learner), response_count(learner) * sizeof *y);
    if (candidate)
        *candidate = log->candidates[index] == NO_CANDIDATE ? -1 : (int64_t)log->candidates[index];
    return ALB_OK;
}

static bool undo(Session *session, const CallArguments *arguments, Error *error) {
    (void)arguments;
    size_t count = participant_trials(&session->participant);
    if (count == 0)
        return fail(error, ERROR_INPUT, "there is no trial to take back");
    participant_rewind(&session->participant, count - 1);
    session_log_clear(&session->log);
    return true;
}

alb_status alb_learner_undo(alb_learner *learner, alb_error *error) {
    return under_guard(learner, undo, NULL, error);
}

static bool update_log(Session *session, const CallArguments *arguments, Error *error) {
    (void)arguments;
    (void)error;
    session_log_update(&session->log, &session->participant);
    return true;
}

alb_status alb_learner_log(alb_learner *learner, const char **text, size_t *size, alb_error *error) {
    alb_status status = under_guard(learner, update_log, NULL, error);
    *text = learner->session.log.text.bytes;
    *size = learner->session.log.text.length;
    return status;
}

static bool resume(Session *session, const CallArguments *arguments, Error *error) {
    if (participant_trials(&session->participant) > 0)
        return fail(error, ERROR_INPUT, "only a learner that has no trials can resume from a log");
    SourceFile file = {.name = arguments->file->name, .text = arguments->file->text, .size = arguments->file->size};
    if (!session_log_replay(&file, &session->participant, &session->warnings, error))
        return false;
    diagnose_trials(&session->participant, 1, &session->warnings);
    return true;
}

alb_status alb_learner_resume(alb_learner *learner, const alb_file *log, alb_error *error) {
    return under_guard(learner, resume, &(CallArguments){.file = log}, error);
}

static bool diagnose(Session *session, const CallArguments *arguments, Error *error) {
    (void)arguments;
    (void)error;
    diagnose_posterior(&session->participant, &session->warnings);
    return true;
}

alb_status alb_learner_diagnose(alb_learner *learner, alb_error *error) {
    return under_guard(learner, diagnose, NULL, error);
}

const char *alb_learner_warning(const alb_learner *learner, size_t index) {
    const Diagnostics *warnings = &learner->session.warnings;
    return index < warnings->count ? warnings->items[index].message : NULL;
}

static bool summarize(Session *session, const CallArguments *arguments, Error *error) {
    const Model *model = session->participant.condition->model;
    size_t count = (size_t)model->quantity_count;
    int quantity = name_position(arguments->name, model->quantity_names, count);
    if (quantity < 0)
        return fail_unknown(error, model->place, "parameter", arguments->name, model->quantity_names, count);
    *arguments->summary = participant_summary(&session->participant, quantity);
    return true;
}

alb_status alb_learner_posterior(alb_learner *learner, const char *parameter, alb_summary *summary, alb_error *error) {
    return under_guard(learner, summarize, &(CallArguments){.name = parameter, .summary = summary}, error);
}

static bool check_model(Session *session, const CallArguments *arguments, Error *error) {
    (void)error;
    CheckResult result;
    check_result(session->participant.check, &result);
    *arguments->check = check_summary(&result);
    return true;
}

alb_status alb_learner_check(alb_learner *learner, alb_check *check, alb_error *error) {
    return under_guard(learner, check_model, &(CallArguments){.check = check}, error);
}

const char *alb_check_kind(size_t index) {
    return name_at(check_kind_names, CHECK_KIND_COUNT, index);
}

static bool find_estimate(Session *session, const CallArguments *arguments, Error *error) {
    return participant_estimate(&session->participant, arguments->results, error);
}

alb_status alb_learner_estimate(alb_learner *learner, double *estimate, alb_error *error) {
    return under_guard(learner, find_estimate, &(CallArguments){.results = estimate}, error);
}

static bool decide(Session *session, const CallArguments *arguments, Error *error) {
    (void)error;
    participant_decide(&session->participant, arguments->results);
    return true;
}

alb_status alb_learner_decisions(alb_learner *learner, double *decisions, alb_error *error) {
    return under_guard(learner, decide, &(CallArguments){.results = decisions}, error);
}

static bool draw(Session *session, const CallArguments *arguments, Error *error) {
    return participant_draws(&session->participant, arguments->number, arguments->results, error);
}

alb_status alb_learner_draws(alb_learner *learner, size_t count, double *values, alb_error *error) {
    return under_guard(learner, draw, &(CallArguments){.number = count, .results = values}, error);
}

int alb_learner_unreliable(const alb_learner *learner) {
    return learner->session.participant.learner &&
           belief_unreliable(learner_belief(learner->session.participant.learner));
}
