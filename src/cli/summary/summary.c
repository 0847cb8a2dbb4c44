#include "cli/summary/summary.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/summary/rows.h"
#include "cli/summary/tables.h"
#include "store/damage.h"

static bool print_finished(const ResultsReader *reader) {
    const Catalog *catalog = reader_catalog(reader);
    const uint8_t *status = reader_status(reader, 0);
    uint64_t finished = 0;
    for (size_t i = 0; i < catalog->conditions.count * catalog_span(catalog).count; i++)
        finished += !needs_computing(status[i]);
    printf("%" PRIu64 "\n", finished);
    return true;
}

static bool print_means(ResultsReader *reader, SummaryFormat format, Error *error) {
    return format == SUMMARY_TABLE ? tables_print(reader, error) : rows_print(reader, format, error);
}

bool summary_print(const char *path, SummaryFormat format, bool check_for_damage, Error *error) {
    ResultsReader *reader = reader_open(path, error);
    if (!reader)
        return false;
    Damage damage = {0};
    bool printed = !check_for_damage || damage_find(reader, &damage, error);
    printed = printed && (format == SUMMARY_FINISHED ? print_finished(reader) : print_means(reader, format, error));
    fflush(stdout);
    damage_print(reader, &damage);
    reader_close(reader);
    return printed;
}

enum { CSV, JSON, FINISHED };

static const Option options[] = {
    [CSV] = {"--csv", NULL, NULL, "every measure, as CSV", false},
    [JSON] = {"--json", NULL, NULL, "every measure, as a JSON array with an object for each condition", false},
    [FINISHED] = {"--finished", NULL, NULL, "just the number of finished experiments, quickly and unchecked", false},
};

static const Usage usage = {
    "summary",
    "OUT.h5",
    1,
    1,
    "Shows, for each condition, how many experiments are done, failed and pending, and the means at the last step.\n"
    "Beside each mean stand its standard error (se) and the number of finite values that it rests on (n).\n"
    "Damaged experiments are named, and left out. A job may be writing to the file meanwhile.",
    LENGTH(options),
    options,
};

static bool summarize(const Arguments *arguments, Arena *arena, Error *error) {
    (void)arena;
    static const SummaryFormat formats[] = {[CSV] = SUMMARY_CSV, [JSON] = SUMMARY_JSON, [FINISHED] = SUMMARY_FINISHED};
    SummaryFormat format = SUMMARY_TABLE;
    const char *given = NULL;
    for (size_t option = 0; option < LENGTH(options); option++) {
        if (!argument(arguments, option))
            continue;
        if (given)
            return fail(error, ERROR_INPUT, "albatross summary: give %s or %s, not both", given, options[option].name);
        given = options[option].name;
        format = formats[option];
    }
    return summary_print(arguments->operands.items[0], format, format != SUMMARY_FINISHED, error);
}

int summary_command(int argc, char **argv) {
    return command_main(&usage, argc, argv, summarize);
}
