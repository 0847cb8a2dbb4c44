#include "experiment/simulator.h"

#include <math.h>
#include <string.h>

#include "experiment/chance_inputs.h"
#include "experiment/places.h"
#include "experiment/recorder.h"
#include "experiment/session.h"
#include "measure/truth_misfit.h"
#include "study/target.h"

struct Simulator {
    const Study *study;
    const Condition *condition;
    Learner *learner;
    Truth truth;
    Stream noise;
    ChanceInputs chance;
    Recorder *recorder;
    Arena arena;
};

/* A misfit's size is met over the target, and the risks are measured over it. */
static void aim_at_target(Simulator *simulator) {
    const InputSpace *target = learner_target(simulator->learner);
    if (simulator->condition->misfit != MISFIT_NONE)
        truth_aim_misfit(&simulator->truth, target);
    recorder_aim(simulator->recorder, target);
}

Simulator *simulator_new(const Study *study, const Condition *condition, const Kernels *kernels) {
    Simulator *simulator = NEW(Simulator, 1);
    simulator->study = study;
    simulator->condition = condition;
    simulator->learner = learner_new(condition, kernels);
    const Setup *setup = learner_setup(simulator->learner);
    simulator->truth = truth_make(condition, kernels, setup->failure, &simulator->arena);
    simulator->chance = chance_inputs_make(condition, setup->held_out, &simulator->arena);
    simulator->recorder = recorder_new(study, condition, simulator->learner, &simulator->truth);
    if (!setup->held_out)
        aim_at_target(simulator);
    return simulator;
}

void simulator_free(Simulator *simulator) {
    if (!simulator)
        return;
    recorder_free(simulator->recorder);
    truth_free(&simulator->truth);
    learner_free(simulator->learner);
    arena_free(&simulator->arena);
    deallocate(simulator);
}

/* Its x is NULL if the protocol has ended. */
static Site next_trial(Simulator *simulator, size_t step, double *x) {
    ChanceInputs *chance = &simulator->chance;
    if (chance->has_given) {
        chance_inputs_draw_given(chance, step, x);
        learner_given(simulator->learner, x);
    }
    Site site = learner_next(simulator->learner);
    if (!site.x)
        return site;
    memcpy(x, site.x, (size_t)simulator->condition->target->dimension * sizeof *x);
    if (chance->has_hidden)
        chance_inputs_draw_hidden(chance, step, x);
    return (Site){x, site.candidate};
}

/* Pick x, get y from the truth, update the posterior, measure the risk. False if there was no trial to make. */
static bool take_step(Simulator *simulator, size_t step) {
    Truth *truth = &simulator->truth;
    double x[MAX_INPUTS];
    Site site = next_trial(simulator, step, x);
    if (!site.x)
        return false;
    double y = truth_answer(truth, x, &simulator->noise);
    record_choice(simulator->recorder, step, site, y);
    double log_loss = learner_observe(simulator->learner, site, y);
    states_advance(&truth->states, x, y);
    if (step == simulator->study->steps && !failed(truth->failure))
        learner_finish(simulator->learner);
    if (!failed(truth->failure))
        record_outcome(simulator->recorder, step, log_loss);
    return true;
}

Status simulator_run(Simulator *simulator, uint64_t experiment, double *record, Heartbeat *heartbeat, void *context,
                     Error *why) {
    const Failure *failure = simulator->truth.failure;
    StreamKey key = {simulator->study->seed, experiment};
    learner_reset(simulator->learner, key);
    if (learner_setup(simulator->learner)->held_out)
        aim_at_target(simulator);
    truth_reset(&simulator->truth, key);
    if (simulator->condition->misfit != MISFIT_NONE)
        truth_draw_misfit(&simulator->truth, key);
    key = session_key(simulator->condition, key);
    stream_open(&simulator->noise, key, "noise", NULL);
    chance_inputs_reset(&simulator->chance, key);
    record_start(simulator->recorder, key, record);
    size_t step = 0;
    while (step < simulator->study->steps && !failed(failure)) {
        if (heartbeat && !heartbeat(context))
            return STATUS_PENDING;
        if (!take_step(simulator, ++step))
            break;
    }
    if (!failed(failure))
        record_end(simulator->recorder);
    if (!failed(failure))
        return STATUS_DONE;
    record_failure(simulator->recorder, step);
    *why = failure->error;
    return failure->status;
}

void probe_inputs(const Study *study, const Condition *condition, double *inputs) {
    Arena arena = {0};
    const InputSpace *space = condition->target;
    Target target = target_make(space, &arena);
    Points probes = target_spread(&target, PROBE_COUNT, &arena);
    Places places =
        places_of(space->names, condition_input_count(condition), study->input_names, study->input_count, &arena);
    for (size_t i = 0; i < PROBE_COUNT * study->input_count; i++)
        inputs[i] = NAN;
    for (size_t p = 0; p < PROBE_COUNT; p++)
        places_scatter(places, points_row(&probes, p), inputs + p * study->input_count);
    arena_free(&arena);
}
