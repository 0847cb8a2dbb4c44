/* The truth of one experiment. Its parameters, a stream for each name, and its noise depend on the seed and the index
 * alone, so that conditions are paired. */
#pragma once

#include "measure/misfit/misfit.h"
#include "stats/stream.h"
#include "trial/evaluator.h"
#include "trial/states.h"

typedef struct {
    Evaluator evaluator;
    States states;  /* with its parameters */
    Misfit *misfit; /* NULL if the truth is as the study wrote it */
    Stream noise;
    Failure *failure;
} Truth;

Truth truth_make(const Condition *condition, Failure *failure, Arena *arena);
void truth_free(Truth *truth);
void truth_reset(Truth *truth, StreamKey key);

/* False, with the failure raised, if the truth is invalid there. */
bool truth_response(Truth *truth, const double *x, Response *response);
/* Draws y, with one uniform number from the stream. */
double truth_answer(Truth *truth, const double *x, Stream *stream);
double truth_mean(Truth *truth, const double *x);
/* Fills the values of the process's quantity_names. */
void truth_quantities(Truth *truth, double *values);

/* Draws parameters of a truth or model. */
void draw_parameters(const Process *process, StreamKey key, const char *purpose, double *parameters);
