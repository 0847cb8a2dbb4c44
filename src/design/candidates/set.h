/* The candidates as a list to look things up in, and to cross off when repeats are not allowed. */
#pragma once

#include "posterior/posterior.h"
#include "trial/target.h"

typedef struct {
    Points candidates;
    const double *target_weights; /* set if the candidates are the rows of the target's table */
    size_t *slots, slot_count;    /* a hash table of the first candidate with each value */
    size_t *twins;                /* the next candidate with the same value, or NO_CANDIDATE */
    bool *spent;                  /* NULL if repeats are allowed */
    size_t unspent;
} CandidateSet;

CandidateSet candidate_set_make(const Setup *setup, Arena *arena);
void candidate_set_reset(CandidateSet *set);
void candidate_set_spend(CandidateSet *set, size_t candidate);

/* The first candidate equal to x to about nine digits, one that is unspent if there is one; else NO_CANDIDATE. */
size_t candidate_set_find(const CandidateSet *set, const double *x);

/* An unspent candidate at random: by target weight for a table's rows, and else evenly. */
size_t candidate_set_draw(const CandidateSet *set, double uniform);
