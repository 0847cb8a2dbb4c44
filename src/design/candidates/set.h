/* The candidates as a list to look things up in, and to cross off. */
#pragma once

#include "design/candidates/classes.h"
#include "posterior/posterior.h"
#include "study/axis.h"
#include "study/target.h"

typedef struct {
    const Condition *condition;
    Points candidates;
    Points present;               /* the same, with the given inputs that are filled in at their present values */
    double *filled_in;            /* NULL, or the values of `present` */
    const double *target_weights; /* set if the candidates are the rows of the target's table */
    Classes equal;                /* equal in all that an observation reports */
    Classes alike;                /* equal in all that the design reads */
    double ranges[MAX_INPUTS];
    AxisValues given_values[MAX_INPUTS];
    double given[MAX_INPUTS]; /* the given inputs of this trial, with the digits that rounding took */
    const bool *held_out;     /* each of these three is NULL if it can hold no candidate back */
    bool *absent;             /* held out, or at odds with what is given */
    bool *spent;              /* used, where repeats are not allowed */
} CandidateSet;

CandidateSet candidate_set_make(const Setup *setup, Arena *arena);
void candidate_set_reset(CandidateSet *set);
/* Reads the given inputs of x. False if the candidates are the rows that match them, and the table has no such row. */
bool candidate_set_give(CandidateSet *set, const double *x);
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
/* The same, but if none is equal, the nearest that x may be a rounding of, which takes a search through them all. */
size_t candidate_set_find(const CandidateSet *set, const double *x);

/* A candidate that is not barred, at random: by target weight for a table's rows, and else evenly. `barred` may be
 * NULL. With `classes`, it is of the class of `like`. */
size_t candidate_set_draw(const CandidateSet *set, const bool *barred, const Classes *classes, size_t like,
                          double uniform);
