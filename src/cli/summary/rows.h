/* The summary for programs: every measure, with a row for each condition. */
#pragma once

#include "cli/summary/format.h"
#include "store/reader.h"

bool rows_print(ResultsReader *reader, SummaryFormat format, Error *error);
