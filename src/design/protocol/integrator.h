/* mean, sd, quantile, probability, plugin and draw: functions of a formula over the posterior. */
#pragma once

#include "posterior/posterior.h"
#include "study/protocol.h"

typedef struct Integrator Integrator;

Integrator *integrator_new(const Setup *setup);
void integrator_free(Integrator *integrator);

/* Call it whenever the posterior or the step changes. */
void integrator_move(Integrator *integrator, Posterior *posterior, StreamKey key, size_t step);

/* `arguments` are the values of those of each of the call's integrands, end to end. `share` is a quantile's p. */
double integrator_value(Integrator *integrator, int number, const double *arguments, double share);
