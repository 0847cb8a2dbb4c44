/* The candidates as a list to look things up in, and to cross off when repeats are not allowed. */
#pragma once

#include "design/target.h"
#include "posterior/posterior.h"

typedef struct {
    Points candidates;
    const double *target_weights; /* set if the candidates are the rows of the target's table */
    size_t *slots, slot_count;    /* a hash table of the first candidate with each value */
    size_t *twins;                /* the next candidate with the same value, or NO_CANDIDATE */
    bool *spent;                  /* NULL if repeats are allowed */
    size_t unspent;
} Roster;

Roster roster_make(const Scene *scene, Arena *arena);
void roster_reset(Roster *roster);
void roster_spend(Roster *roster, size_t candidate);

/* The first candidate equal to x to about nine digits, one that is unspent if there is one; else NO_CANDIDATE. */
size_t roster_find(const Roster *roster, const double *x);

/* An unspent candidate at random: by target weight for a table's rows, and else evenly. */
size_t roster_draw(const Roster *roster, double uniform);
