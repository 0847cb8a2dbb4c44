/* Computes what a study records, and nothing else, at each moment of an experiment. */
#pragma once

#include "experiment/learner.h"
#include "experiment/record.h"
#include "measure/truth.h"

typedef struct Recorder Recorder;

Recorder *recorder_new(const Study *study, const Condition *condition, Learner *learner, Truth *truth);
void recorder_free(Recorder *recorder);

/* The target over which the risks and θ* are measured from now on. It must last until the next call. */
void recorder_aim(Recorder *recorder, const InputSpace *target);

/* After the learner and the truth are reset: the truth's parameters, θ*, and step 0. */
void record_start(Recorder *recorder, StreamKey key, double *record);
/* Before y is observed, and after. */
void record_choice(Recorder *recorder, size_t step, Site site, double y);
void record_outcome(Recorder *recorder, size_t step, double log_loss);
/* After the last trial, which may come before the last step. */
void record_end(Recorder *recorder);
/* Blanks what was measured from this step on, but leaves the input and response that led to a failure. */
void record_failure(Recorder *recorder, size_t step);
