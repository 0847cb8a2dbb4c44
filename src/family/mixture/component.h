/* One weighted response of a predictive distribution. */
#pragma once

#include "family/family.h"

typedef struct {
    const Family *family; /* one that has a Mixing; NULL for all mass on the integer arguments[0] */
    double arguments[3];
    double weight;
    int member;    /* components of one member must be adjacent */
    bool has_more; /* the next component is another part of this same response */
} Component;
