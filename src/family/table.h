/* The families that a study can name. */
#pragma once

#include "family/family.h"

/* Ends with NULL. */
extern const Family *const families[];
