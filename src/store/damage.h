/* Finds the experiments whose numbers are not those that were written. */
#pragma once

#include "store/reader.h"

typedef struct {
    uint64_t damaged;
    uint64_t
        unmarked; /* pending, though they have a checksum: a kill came between the two, or one of them is damaged */
} Damage;

/* Reads every finished experiment, and sets the reader's status of those that fail to STATUS_DAMAGED. */
bool damage_find(ResultsReader *reader, Damage *damage, Error *error);

/* Warns on standard error of that damage, by name, and of a broken seal. */
void damage_print(const ResultsReader *reader, const Damage *damage);
