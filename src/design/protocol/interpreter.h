/* Works out a protocol's formulas, and carries its states from trial to trial. Each node is computed when it is first
 * needed, and once for all candidates unless it differs between them. */
#pragma once

#include "design/candidates/set.h"
#include "design/protocol/moment.h"
#include "study/protocol.h"

/* NULL if the condition has no protocol. The set must outlive it. */
Interpreter *interpreter_new(const Setup *setup, const CandidateSet *set);
void interpreter_free(Interpreter *interpreter);

/* Gives the states their first values. */
void interpreter_reset(Interpreter *interpreter, StreamKey key, Moment moment);
/* Forgets what was worked out. The site is copied. */
void interpreter_enter(Interpreter *interpreter, Moment moment);
/* Changes the site alone, and keeps what does not depend on it. */
void interpreter_visit(Interpreter *interpreter, Site site);
/* Takes the states past the trial of the moment, whose y the posterior has not yet seen. */
void interpreter_advance(Interpreter *interpreter);

/* At the site. */
double interpreter_value(Interpreter *interpreter, int node);
/* At each candidate; they last until the next moment. */
NodeValues interpreter_values(Interpreter *interpreter, int node);
