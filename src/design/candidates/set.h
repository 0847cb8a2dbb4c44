/* The candidates as a list to look things up in, and to cross off. */
#pragma once

#include "posterior/posterior.h"
#include "study/target.h"

typedef struct {
    const Condition *condition;
    Points candidates;
    Points present;               /* the same, with the given inputs that are filled in at their present values */
    double *filled_in;            /* NULL, or the values of `present` */
    const double *target_weights; /* set if the candidates are the rows of the target's table */
    size_t *slots, slot_count;    /* a hash table of the first candidate with each value */
    size_t *twins;                /* the next candidate with the same value, or NO_CANDIDATE */
    const bool *held_out;         /* each of these three is NULL if it can hold no candidate back */
    bool *absent;                 /* held out, or at odds with what is given */
    bool *spent;                  /* used, where repeats are not allowed */
} CandidateSet;

CandidateSet candidate_set_make(const Setup *setup, Arena *arena);
/* Call it after setting `held_out`. */
void candidate_set_reset(CandidateSet *set);
/* Reads the given inputs of x. */
void candidate_set_give(CandidateSet *set, const double *x);
void candidate_set_spend(CandidateSet *set, size_t candidate);

static inline bool candidate_is_present(const CandidateSet *set, size_t candidate) {
    return !set->absent || !set->absent[candidate];
}

static inline bool candidate_is_available(const CandidateSet *set, size_t candidate) {
    return candidate_is_present(set, candidate) && !(set->spent && set->spent[candidate]);
}

/* The first candidate that equals x in what a design sets or matches, an available one if there is one; else
 * NO_CANDIDATE. */
size_t candidate_set_find_exact(const CandidateSet *set, const double *x);
/* The same, but if none is equal, the first that agrees to about nine digits, which takes a search through them all. */
size_t candidate_set_find(const CandidateSet *set, const double *x);

/* A candidate that is not barred, at random: by target weight for a table's rows, and else evenly. */
size_t candidate_set_draw(const CandidateSet *set, const bool *barred, double uniform);
