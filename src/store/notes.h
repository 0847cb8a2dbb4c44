/* Lines of `history` that say what a file's results have been through, where other lines give a command. */
#pragma once

#include "store/reader.h"

/* If the file's seal is broken, says so in the catalog of the new file that is made from it. */
void note_broken_seal(Catalog *catalog, const ResultsReader *source);

/* Says in the catalog that results of these two numerics versions are mixed, and warns of it on standard error. */
void note_mixed_numerics(Catalog *catalog, const char *output, uint64_t one_version, uint64_t another_version);
