/* The conditions of a study while they are made, each named after the listed values that it took. */
#pragma once

#include "study/fields.h"

enum { MAX_CONDITIONS = 10000 };

/* Starts zeroed. */
typedef struct {
    size_t count;
    Condition *conditions; /* they move as the list grows */
    Fields *fields;        /* what each was made from */
    size_t condition_capacity, fields_capacity;
    Index names;
} ConditionList;

/* Makes a condition from fields that each have one value. */
bool condition_from_fields(Loader *loader, Fields fields, Place place, Condition *condition);

/* Refuses a name that is taken. Only under --stress must the fields outlast the call. */
bool condition_list_add(Loader *loader, ConditionList *list, const Condition *condition, Fields fields);

/* Hands the conditions over to the study, and frees the rest. */
void condition_list_finish(Loader *loader, ConditionList *list);
