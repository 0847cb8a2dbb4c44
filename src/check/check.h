/* Tests a model against its data by betting (Grünwald, de Heide and Koolen 2024, Safe testing).
 *
 * Before each response, bets are placed on ways in which the model's prediction of it may be wrong. Every bet is fair
 * if the model is right, so the winnings are a martingale, and pass 20 at most one time in 20, whatever chose the
 * inputs and whenever the experiment stops. How the bets are chosen decides only the power. The check changes no
 * posterior. */
#pragma once

#include "check/result.h"
#include "posterior/belief.h"

typedef struct Check Check;

/* `condition` is the whole of it, since a misfit may lie in an input that the model ignores. Reset it before use. */
Check *check_new(const Condition *condition, Belief *belief);
void check_free(Check *check);
/* Call it after the belief's own reset. */
void check_reset(Check *check, StreamKey key);

/* Call the first just before the belief observes y, and the second just after, unless that failed. The inputs that only
 * the truth sees are not read. */
void check_bet(Check *check, const double *x, double y);
void check_follow(Check *check);

/* The log of the greatest value that the e-value has reached. */
double check_log_evidence(const Check *check);
/* Fills an ensemble of `count` posterior draws for each response. False if the model is invalid at one of the points.
 */
bool check_draw(Check *check, const Points *points, size_t count, Arena *arena, Ensemble *ensembles);

/* All that it has found, which takes about as long as checking the trials again. */
void check_result(Check *check, CheckResult *result);
