/* The summary of a results file, which `run` and `merge` print too. */
#pragma once

#include "base/error.h"
#include "cli/summary/format.h"

/* To standard output. Checking for damage reads the whole file, so one that was just checked or made can do without. */
bool summary_print(const char *path, SummaryFormat format, bool check_for_damage, Error *error);
