#include "api/participant.h"

#include <math.h>
#include <string.h>

#include "api/observation.h"
#include "base/nearest.h"
#include "experiment/plan.h"
#include "study/blind.h"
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

static void start_trial(Participant *participant) {
    participant->proposal.exists = false;
    for (int i = 0; i < MAX_INPUTS; i++)
        participant->given[i] = NAN;
}

void participant_restart(Participant *participant) {
    learner_reset(participant->learner, participant->key);
    check_reset(participant->check, participant->key);
    participant->log_loss = 0;
    participant->first_late_trial = participant->trials.count = 0;
    start_trial(participant);
}

static void copy_recorded(const Condition *condition, const double *x, double *shown) {
    for (int i = 0; i < condition->target->dimension; i++)
        shown[i] = column_is_recorded(condition->roles[i]) ? x[i] : NAN;
}

static void take_in(Participant *participant, Site site, double y) {
    double x[MAX_INPUTS];
    copy_recorded(participant->condition, site.x, x);
    check_bet(participant->check, x, y);
    participant->log_loss += learner_observe(participant->learner, (Site){x, site.candidate}, y);
    const TrialLog *log = learner_log(participant->learner);
    if (log->count == participant->trials.count)
        return;
    trial_log_add(&participant->trials, x, log->candidates[log->count - 1], y);
    check_follow(participant->check);
    /* As a simulated experiment does, so that one that ends within a cohort has the same estimate. */
    if (log->count == participant->steps)
        learner_finish(participant->learner);
}

void participant_rewind(Participant *participant, size_t count) {
    const TrialLog *kept = &participant->trials;
    size_t late = participant->first_late_trial;
    participant_restart(participant);
    participant->first_late_trial = late <= count ? late : 0;
    /* Each trial is written back where it was read from. */
    for (size_t t = 0; t < count; t++)
        take_in(participant, (Site){trial_log_input(kept, t), kept->candidates[t]}, kept->responses[t]);
}

/* A failure leaves the learner unusable, so it is rebuilt from the first `count` observations, which went well. */
static bool went_well_after(Participant *participant, size_t count, Error *error) {
    const Failure *failure = learner_setup(participant->learner)->failure;
    if (!failed(failure))
        return true;
    fail(error, ERROR_INPUT, "%s", failure->error.message);
    double given[MAX_INPUTS];
    Proposal proposal = participant->proposal;
    memcpy(given, participant->given, sizeof given);
    participant_rewind(participant, count);
    memcpy(participant->given, given, sizeof given);
    participant->proposal = proposal;
    return false;
}

static bool went_well(Participant *participant, Error *error) {
    return went_well_after(participant, participant_trials(participant), error);
}

bool participant_open(Participant *participant, const Study *study, const char *condition, uint64_t experiment,
                      Error *error) {
    const Kernels *kernels = NULL;
    *participant = (Participant){
        .study = study,
        .condition = condition_prepare(study, condition, &kernels, error),
        .key = {study->seed, experiment},
        .steps = study->steps_are_written ? study->steps : SIZE_MAX,
    };
    if (!participant->condition)
        return false;
    participant->learner = learner_new(participant->condition, kernels);
    participant->check = check_new(participant->condition, learner_belief(participant->learner));
    participant->trials.dimension = participant->condition->target->dimension;
    for (int i = 0; i < condition_input_count(participant->condition); i++)
        participant->ranges[i] = input_range(participant->condition, i);
    participant_restart(participant);
    return went_well(participant, error);
}

void participant_close(Participant *participant) {
    check_free(participant->check);
    if (participant->learner)
        learner_free(participant->learner);
    trial_log_free(&participant->trials);
    *participant = (Participant){0};
}

bool participant_give(Participant *participant, const char *input, double value, Error *error) {
    const Condition *condition = participant->condition;
    Nearest nearest = nearest_to(input, strlen(input));
    for (int i = 0; i < condition->target->dimension; i++) {
        if (condition->roles[i] != INPUT_GIVEN)
            continue;
        nearest_consider(&nearest, condition->target->names[i]);
        if (!equal(condition->target->names[i], input))
            continue;
        if (!input_check(input, participant->ranges[i], value, error))
            return false;
        participant->proposal.exists &= participant->given[i] == value;
        participant->given[i] = value;
        return true;
    }
    fail(error, ERROR_INPUT, "'%s' is not among the inputs that the study lists under `given`", nearest.word.text);
    return nearest_suggest(&nearest, error);
}

static const char *lacking_input(const Participant *participant) {
    const Condition *condition = participant->condition;
    for (int i = 0; i < condition->target->dimension; i++)
        if (condition->roles[i] == INPUT_GIVEN && isnan(participant->given[i]))
            return condition->target->names[i];
    return NULL;
}

/* With a table, the candidates are the rows that match what is given. If there is none, the protocol has not stopped:
 * the value is wrong. */
static bool refuse_given(const Participant *participant, Error *error) {
    const InputSpace *inputs = participant->condition->target;
    fail(error, ERROR_INPUT, "no row of the table has what is given:");
    for (int i = 0; i < inputs->dimension; i++)
        if (!isnan(participant->given[i]))
            error_append(error, " %s = %.15g", inputs->names[i], participant->given[i]);
    return false;
}

static bool propose(Participant *participant, Proposal *proposal, Error *error) {
    *proposal = (Proposal){.lacking = lacking_input(participant)};
    if (proposal->lacking) {
        proposal->lacking = learner_stopped(participant->learner) ? NULL : proposal->lacking;
        return true;
    }
    if (!learner_given(participant->learner, participant->given))
        return refuse_given(participant, error);
    Site site = learner_next(participant->learner);
    *proposal = (Proposal){.exists = site.x != NULL, .candidate = site.candidate};
    if (site.x)
        copy_recorded(participant->condition, site.x, proposal->x);
    return true;
}

bool participant_next(Participant *participant, Proposal *proposal, Error *error) {
    if (participant_trials(participant) >= participant->steps) {
        *proposal = (Proposal){0};
        return true;
    }
    if (!participant->proposal.exists && !propose(participant, &participant->proposal, error))
        return false;
    *proposal = participant->proposal;
    return went_well(participant, error);
}

bool participant_information(Participant *participant, const Proposal *proposal, double *gain, Error *error) {
    double seen[MAX_INPUTS];
    blind_input(participant->condition, proposal->x, seen);
    *gain = proposal->exists ? learner_information(participant->learner, seen) : NAN;
    return went_well(participant, error);
}

bool inputs_agree(const Condition *condition, const double *a, const double *b) {
    for (int i = 0; i < condition->target->dimension; i++)
        if (input_is_seen(condition->roles[i]) && a[i] != b[i])
            return false;
    return true;
}

bool participant_is_at(Participant *participant, Site site) {
    const Points *candidates = &learner_setup(participant->learner)->candidates;
    const double *row = points_row(candidates, site.candidate);
    if (inputs_agree(participant->condition, site.x, row))
        return true;
    double seen[MAX_INPUTS];
    blind_input(participant->condition, site.x, seen);
    size_t found = learner_candidate(participant->learner, seen);
    return found != NO_CANDIDATE && inputs_agree(participant->condition, points_row(candidates, found), row);
}

/* Of candidates that are equal in what the learner sees, x is the one that was proposed. */
static size_t proposed_candidate(Participant *participant, const double *x) {
    const Proposal *proposal = &participant->proposal;
    bool taken = proposal->exists && proposal->candidate != NO_CANDIDATE &&
                 (inputs_agree(participant->condition, proposal->x, x) ||
                  participant_is_at(participant, (Site){x, proposal->candidate}));
    return taken ? proposal->candidate : NO_CANDIDATE;
}

bool participant_observe(Participant *participant, Site site, double y, Error *error) {
    const Condition *condition = participant->condition;
    for (int i = 0; i < condition->target->dimension; i++)
        if (input_is_seen(condition->roles[i]) &&
            !input_check(condition->target->names[i], participant->ranges[i], site.x[i], error))
            return false;
    double row[MAX_INPUTS];
    copy_recorded(condition, site.x, row);
    site.x = row;
    if (!responses_check(condition, row, &y, error))
        return false;
    size_t count = participant_trials(participant);
    if (condition->may_stop && participant->first_late_trial == 0 && !participant->proposal.exists &&
        count < participant->steps && learner_stopped(participant->learner))
        participant->first_late_trial = count + 1;
    if (site.candidate == NO_CANDIDATE)
        site.candidate = proposed_candidate(participant, site.x);
    take_in(participant, site, y);
    if (!went_well_after(participant, count, error))
        return false;
    start_trial(participant);
    return true;
}

bool participant_estimate(Participant *participant, double *estimate, Error *error) {
    *estimate = participant->condition->has_estimate ? learner_estimate(participant->learner) : NAN;
    return went_well(participant, error);
}

void participant_decide(Participant *participant, double *decisions) {
    size_t count = participant->study->decision_count;
    Error ignored;
    if (count > 0 && participant_trials(participant) > 0) {
        learner_decide(participant->learner, decisions);
        if (went_well(participant, &ignored))
            return;
    }
    for (size_t d = 0; d < count; d++)
        decisions[d] = NAN;
}

alb_check check_summary(const CheckResult *result) {
    alb_check summary = {result->log_evidence, check_result_is_wrong(result),
                         .q025 = check_result_quantile(result, 0.025), .median = check_result_quantile(result, 0.5),
                         .q975 = check_result_quantile(result, 0.975)};
    _Static_assert(sizeof summary.kinds == sizeof result->kinds, "the header lists the kinds of the check");
    memcpy(summary.kinds, result->kinds, sizeof summary.kinds);
    return summary;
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
    deallocate(means);
    return summary;
}
