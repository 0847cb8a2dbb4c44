/* The summary for people: the most telling measures, and a line for whatever was left out or is in doubt. */
#pragma once

#include "store/reader.h"

bool tables_print(ResultsReader *reader, Error *error);
