#include "cli/summary.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/rounding.h"
#include "cli/table.h"
#include "cli/tally.h"

enum { TABLE_MEASURES = 3, COUNT_COLUMNS = 4, COLUMNS_PER_MEASURE = 3 };

typedef struct {
    Reader *reader;
    const Catalog *catalog;
    Measure measures[MAX_MEASURES];
    size_t measure_count;
    Tally *tallies; /* for each condition */
    Arena arena;
} Summary;

CauseText cause_text(Status status) {
    CauseText cause;
    snprintf(cause.text, sizeof cause.text, "%s", status_names[status]);
    for (char *gap = cause.text; (gap = strchr(gap, '_'));)
        *gap = ' ';
    return cause;
}

static int table_priority(const Measure *measure) {
    static const Variable first[] = {VARIABLE_RISK, VARIABLE_ALB, VARIABLE_SQUARED_RISK, VARIABLE_REGRET};
    size_t rank = 0;
    while (rank < LENGTH(first) && first[rank] != measure->variable)
        rank++;
    return (int)rank;
}

/* A terminal has room for a few: the most telling three, and what members and SafeBayes add. */
static void narrow_for_table(Summary *summary) {
    Measure all[MAX_MEASURES];
    size_t available = summary->measure_count, ordinary = 0;
    memcpy(all, summary->measures, sizeof all);
    summary->measure_count = 0;
    for (int priority = 0; priority < MAX_MEASURES; priority++) {
        for (size_t i = 0; i < available; i++) {
            bool special = all[i].variable == VARIABLE_SELECTED || all[i].variable == VARIABLE_LEARNING_RATE;
            if (table_priority(&all[i]) == priority && (special || ordinary++ < TABLE_MEASURES))
                summary->measures[summary->measure_count++] = all[i];
        }
    }
}

static void print_causes(const Summary *summary) {
    for (size_t i = 0; i < summary->catalog->conditions.count; i++) {
        for (int status = STATUS_DONE + 1; status < STATUS_COUNT; status++)
            if (summary->tallies[i].counts[status] > 0)
                printf("Left out of the means: %" PRIu64 " of %s, for %s.\n", summary->tallies[i].counts[status],
                       summary->catalog->conditions.items[i], cause_text(status).text);
    }
}

static void print_table(const Summary *summary) {
    static const char *const headings[COUNT_COLUMNS] = {"condition", "done", "failed", "pending"};
    TextTable table = {.columns = COUNT_COLUMNS + COLUMNS_PER_MEASURE * summary->measure_count, .text_columns = 1};
    for (size_t i = 0; i < COUNT_COLUMNS; i++)
        text_table_add(&table, headings[i]);
    int decimals[MAX_MEASURES];
    for (size_t i = 0; i < summary->measure_count; i++) {
        decimals[i] = shared_decimals(summary->tallies, summary->catalog->conditions.count, i);
        text_table_add(&table, summary->measures[i].name);
        text_table_add(&table, "se");
        text_table_add(&table, "n");
    }
    for (size_t i = 0; i < summary->catalog->conditions.count; i++) {
        const Tally *tally = &summary->tallies[i];
        text_table_add(&table, summary->catalog->conditions.items[i]);
        text_table_count(&table, tally->counts[STATUS_DONE]);
        text_table_count(&table, tally->failed);
        text_table_count(&table, tally->counts[STATUS_PENDING]);
        for (size_t j = 0; j < summary->measure_count; j++) {
            MeanText text = mean_text(&tally->means[j], decimals[j]);
            text_table_add(&table, text.mean);
            text_table_add(&table, text.standard_error);
            text_table_count(&table, tally->means[j].count);
        }
    }
    text_table_print(&table, stdout);
    print_causes(summary);
}

static json_t *number_or_null(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

/* The CSV is made from these too, so that its columns are the JSON's keys. */
static json_t *row_object(Summary *summary, size_t condition) {
    const Tally *tally = &summary->tallies[condition];
    json_t *row = json_object();
    json_object_set_new(row, "condition", json_string(summary->catalog->conditions.items[condition]));
    for (int label = 0; label < LABEL_DEFINITION; label++)
        json_object_set_new(row, label_names[label], json_string(summary->catalog->listings[condition].labels[label]));
    json_object_set_new(row, "done", json_integer((json_int_t)tally->counts[STATUS_DONE]));
    json_object_set_new(row, "failed", json_integer((json_int_t)tally->failed));
    json_object_set_new(row, "pending", json_integer((json_int_t)tally->counts[STATUS_PENDING]));
    for (size_t i = 0; i < summary->measure_count; i++) {
        const char *name = summary->measures[i].name;
        const Mean *mean = &tally->means[i];
        json_object_set_new(row, name, number_or_null(mean->mean));
        json_object_set_new(row, arena_format(&summary->arena, "%s_se", name), number_or_null(mean->standard_error));
        json_object_set_new(row, arena_format(&summary->arena, "%s_n", name), json_integer((json_int_t)mean->count));
    }
    return row;
}

/* A spreadsheet would run a cell that starts like a formula, quoted or not. An apostrophe keeps it text. */
static void print_csv_text(const char *text) {
    char start = text[strspn(text, " ")];
    bool like_formula = start && strchr("=+-@\t\r\n", start);
    const char *quote = like_formula || strpbrk(text, ",;\"\t\r\n") ? "\"" : "";
    printf("%s%s", quote, like_formula ? "'" : "");
    for (const char *c = text; *c; c++) {
        if (*c == '"')
            putchar('"');
        putchar(*c);
    }
    fputs(quote, stdout);
}

static void print_csv_line(json_t *row, bool headings) {
    const char *key = NULL, *separator = "";
    json_t *value = NULL;
    json_object_foreach(row, key, value) {
        fputs(separator, stdout);
        separator = ",";
        if (headings || json_is_string(value))
            print_csv_text(headings ? key : json_string_value(value));
        else if (json_is_number(value))
            json_dumpf(value, stdout, JSON_ENCODE_ANY);
    }
    putchar('\n');
}

static void print_rows(Summary *summary, SummaryFormat format) {
    fputs(format == SUMMARY_JSON ? "[" : "", stdout);
    for (size_t i = 0; i < summary->catalog->conditions.count; i++) {
        json_t *row = row_object(summary, i);
        if (format == SUMMARY_JSON) {
            fputs(i > 0 ? ",\n" : "\n", stdout);
            json_dumpf(row, stdout, 0);
        } else {
            if (i == 0)
                print_csv_line(row, true);
            print_csv_line(row, false);
        }
        json_decref(row);
    }
    fputs(format == SUMMARY_JSON ? "\n]\n" : "", stdout);
}

bool summary_print(const char *path, SummaryFormat format, Error *error) {
    Summary summary = {.reader = reader_open(path, error)};
    if (!summary.reader)
        return false;
    summary.catalog = reader_catalog(summary.reader);
    summary.measure_count = measures_available(summary.catalog, summary.measures);
    if (format == SUMMARY_TABLE)
        narrow_for_table(&summary);

    summary.tallies = ARENA_NEW(&summary.arena, Tally, summary.catalog->conditions.count);
    bool read = true;
    for (size_t i = 0; read && i < summary.catalog->conditions.count; i++)
        read = tally_condition(summary.reader, i, summary.measures, summary.measure_count, &summary.tallies[i], error);
    if (read && format == SUMMARY_TABLE)
        print_table(&summary);
    else if (read)
        print_rows(&summary, format);
    reader_close(summary.reader);
    arena_free(&summary.arena);
    return read;
}

enum { CSV, JSON };

static const Option options[] = {
    [CSV] = {"--csv", NULL, NULL, "every measure, as CSV", false},
    [JSON] = {"--json", NULL, NULL, "every measure, as a JSON array with an object for each condition", false},
};

static const Usage usage = {
    "summary",
    "OUT.h5",
    1,
    1,
    "Shows, for each condition, how many experiments are done, failed and pending, and the means at the last step.\n"
    "Beside each mean stand its standard error (se) and the number of finite values that it rests on (n).\n"
    "A job may be writing to the file meanwhile.",
    LENGTH(options),
    options,
};

static bool summarize(const Arguments *arguments, Error *error) {
    bool csv = argument(arguments, CSV), json = argument(arguments, JSON);
    if (csv && json)
        return fail(error, ERROR_INPUT, "albatross summary: give --csv or --json, not both");
    return summary_print(arguments->operands.items[0], csv ? SUMMARY_CSV : json ? SUMMARY_JSON : SUMMARY_TABLE, error);
}

int summary_command(int argc, char **argv) {
    Arena arena = {0};
    Arguments arguments;
    Error error = {0};
    bool done = arguments_parse(&usage, argc, argv, &arena, &arguments, &error) &&
                (arguments.help ? usage_print(&usage) == 0 : summarize(&arguments, &error));
    arena_free(&arena);
    return done ? 0 : error_print(&error);
}
