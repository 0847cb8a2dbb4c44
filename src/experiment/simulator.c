#include "experiment/simulator.h"

#include <math.h>
#include <stdlib.h>

#include "experiment/places.h"
#include "experiment/recorder.h"
#include "trial/target.h"

struct Simulator {
    const Study *study;
    Learner *learner;
    Truth truth;
    Recorder *recorder;
    Arena arena;
};

Simulator *simulator_new(const Study *study, const Condition *condition, const Kernels *kernels) {
    Simulator *simulator = NEW(Simulator, 1);
    simulator->study = study;
    simulator->learner = learner_new(condition, kernels);
    simulator->truth = truth_make(condition, learner_setup(simulator->learner)->failure, &simulator->arena);
    simulator->recorder = recorder_new(study, simulator->learner, &simulator->truth);
    return simulator;
}

void simulator_free(Simulator *simulator) {
    if (!simulator)
        return;
    recorder_free(simulator->recorder);
    learner_free(simulator->learner);
    arena_free(&simulator->arena);
    free(simulator);
}

/* Pick x, get y from the truth, update the posterior, measure the risk. */
static void take_step(Simulator *simulator, size_t step) {
    const Failure *failure = simulator->truth.failure;
    Site site = learner_next(simulator->learner);
    if (failed(failure))
        return;
    double y = truth_answer(&simulator->truth, site.x, &simulator->truth.noise);
    record_choice(simulator->recorder, step, site, y);
    double log_loss = learner_observe(simulator->learner, site, y);
    if (!failed(failure))
        record_outcome(simulator->recorder, step, site, y, log_loss);
}

Status simulator_run(Simulator *simulator, uint64_t experiment, double *record, Heartbeat *heartbeat, void *context,
                     Error *why) {
    const Failure *failure = simulator->truth.failure;
    StreamKey key = {simulator->study->seed, experiment};
    learner_reset(simulator->learner, key);
    truth_reset(&simulator->truth, key);
    record_start(simulator->recorder, key, record);
    size_t step = 0;
    while (step < simulator->study->steps && !failed(failure)) {
        if (heartbeat && !heartbeat(context))
            return STATUS_PENDING;
        take_step(simulator, ++step);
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
    Places places = places_of(space->names, space->dimension, study->input_names, study->input_count, &arena);
    for (size_t i = 0; i < PROBE_COUNT * study->input_count; i++)
        inputs[i] = NAN;
    for (size_t p = 0; p < PROBE_COUNT; p++)
        places_scatter(places, points_row(&probes, p), inputs + p * study->input_count);
    arena_free(&arena);
}
