/* Reads `record`: which result variables a study keeps. */
#pragma once

#include "study/compile/loader.h"

/* Room for the meaning of any list. */
enum { RECORD_MEANING_SIZE = 32 * VARIABLE_COUNT };

/* Once the study has its conditions. `list` may be NULL, and `earlier` is as in StudyOptions. */
bool record_list_read(Loader *loader, const Item *list, const char *earlier);
