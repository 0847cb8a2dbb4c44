/* What the experimenter believes: one posterior, or under SafeBayes (Grünwald and van Ommen, 2015) one for each rate,
 * of which one is in force. */
#pragma once

#include "posterior/posterior.h"

/* The posterior at one learning rate, and how it has done. */
typedef struct {
    Posterior *posterior;
    double randomized_loss; /* cumulative, from the second observation */
    double predictive_loss; /* cumulative, from the first */
} Tempered;

typedef struct {
    int rate_count;
    Tempered *tempered; /* from the largest rate down */
    Posterior *in_force;
    size_t observations;
} Belief;

Belief belief_make(const Setup *setup);
void belief_free(Belief *belief);
void belief_reset(Belief *belief, StreamKey key);

/* Returns the log loss of y under the rate that was in force. Raises the setup's failure if y was impossible. */
double belief_observe(Belief *belief, Site site, double y);

/* Were there signs, at any rate, that the particles cannot be trusted? */
bool belief_unreliable(const Belief *belief);

/* The most probable member; ties go to the first. `probabilities` has room for every member. */
int belief_selected(const Belief *belief, double *probabilities);
