#include "store/notes.h"

#include <stdio.h>

void note_broken_seal(Catalog *catalog, const ResultsReader *source) {
    if (reader_seal(source) == SEAL_BROKEN)
        catalog_add_name(
            catalog, &catalog->history,
            "note: copied from a file that was damaged outside its results, so names and texts may be wrong");
}

void note_mixed_numerics(Catalog *catalog, const char *output, uint64_t one_version, uint64_t another_version) {
    const char *note =
        arena_format(&catalog->arena,
                     "note: mixes results of releases that compute differently (numerics versions %zu and "
                     "%zu), so a fresh run would not give the same numbers",
                     smaller(one_version, another_version), larger(one_version, another_version));
    catalog_add_name(catalog, &catalog->history, note);
    fprintf(stderr, "warning: %s: %s\n", output, note + sizeof "note:");
}
