#include "store/merge.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/history.h"
#include "cli/options.h"
#include "cli/summary/summary.h"
#include "process/signals.h"
#include "store/reader.h"

enum { OUTPUT, OVERWRITE };

static const Option options[] = {
    [OUTPUT] = {"--output", "-o", "OUT.h5", "the joined file, which is required; results already in it are kept",
                false},
    [OVERWRITE] = {"--overwrite", NULL, NULL, "discard the results that are in the joined file", false},
};

static const Usage usage = {
    "merge",
    "PART.h5...",
    1,
    SIZE_MAX,
    "Joins results files of one study, such as its shards, and prints the summary. Parts may overlap or leave gaps:\n"
    "what is missing shows as pending, and `albatross run` on the joined file computes it.",
    LENGTH(options),
    options,
};

static bool report_pending(const char *path, Error *error) {
    ResultsReader *reader = reader_open(path, error);
    if (!reader)
        return false;
    const Catalog *catalog = reader_catalog(reader);
    const uint8_t *status = reader_status(reader, 0);
    uint64_t total = catalog->conditions.count * catalog_span(catalog).count, pending = 0;
    for (uint64_t i = 0; i < total; i++)
        pending += status[i] == STATUS_PENDING;
    reader_close(reader);
    fflush(stdout);
    if (pending > 0)
        fprintf(stderr,
                "%s: %" PRIu64 " of %" PRIu64
                " experiments are still pending; run the study with this output to finish them\n",
                path, pending, total);
    return true;
}

static bool merge(const Arguments *arguments, Arena *arena, Error *error) {
    const char *output = argument(arguments, OUTPUT);
    if (!output)
        return fail(error, ERROR_INPUT, "albatross merge: name the joined file with -o OUT.h5");
    Merger merger = {.output = output,
                     .overwrite = argument(arguments, OVERWRITE) != NULL,
                     .part_count = arguments->operands.count,
                     .parts = arguments->operands.items,
                     .history = history_line(NULL, arguments->argc, arguments->argv, arena)};
    return merge_files(&merger, error) && summary_print(output, SUMMARY_TABLE, false, error) &&
           report_pending(output, error);
}

int merge_command(int argc, char **argv) {
    signals_catch();
    return command_main(&usage, argc, argv, merge);
}
