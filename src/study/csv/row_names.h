/* R's write.table starts each row with its name, and gives that column no header. */
#pragma once

#include "study/csv/table.h"

/* Gives the header an empty first name if the rows have names, and refuses a table where that cannot be told. */
bool row_names_allow(Table *table, const Index *wanted, Arena *arena, Error *error);
