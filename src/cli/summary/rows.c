#include "cli/summary/rows.h"

#include <stdio.h>
#include <string.h>

#include "cli/json.h"
#include "cli/summary/tally.h"

static void add_count(json_t *row, const char *key, uint64_t count) {
    json_object_set_new(row, key, json_integer((json_int_t)count));
}

/* The CSV is made from these too, so that its columns are the JSON's keys. */
static json_t *row_object(const Catalog *catalog, size_t condition, const Measures *measures,
                          const ConditionTally *tally) {
    json_t *row = json_object();
    json_object_set_new(row, "condition", json_string(catalog->conditions.items[condition]));
    for (int label = 0; label < LABEL_DEFINITION; label++)
        json_object_set_new(row, label_names[label], json_string(catalog->listings[condition].labels[label]));
    add_count(row, "done", tally->counts[STATUS_DONE]);
    add_count(row, "failed", tally->failed);
    add_count(row, "pending", tally->counts[STATUS_PENDING]);
    Arena arena = {0};
    for (size_t i = 0; i < measures->count; i++) {
        const char *name = measures->items[i].name;
        const Mean *mean = &tally->means[i];
        json_object_set_new(row, name, number_or_null(mean->mean));
        json_object_set_new(row, arena_format(&arena, "%s_se", name), number_or_null(mean->standard_error));
        add_count(row, arena_format(&arena, "%s_n", name), mean->count);
    }
    arena_free(&arena);
    add_count(row, "damaged", tally->counts[STATUS_DAMAGED]);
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

static void print_row(json_t *row, SummaryFormat format, bool is_first) {
    if (format == SUMMARY_JSON) {
        fputs(is_first ? "\n" : ",\n", stdout);
        json_dumpf(row, stdout, 0);
        return;
    }
    if (is_first)
        print_csv_line(row, true);
    print_csv_line(row, false);
}

bool rows_print(ResultsReader *reader, SummaryFormat format, Error *error) {
    const Catalog *catalog = reader_catalog(reader);
    Measures measures = measures_available(catalog);
    ConditionTally *tallies = tally_conditions(reader, &measures, error);
    if (!tallies)
        return false;
    fputs(format == SUMMARY_JSON ? "[" : "", stdout);
    for (size_t i = 0; i < catalog->conditions.count; i++) {
        json_t *row = row_object(catalog, i, &measures, &tallies[i]);
        print_row(row, format, i == 0);
        json_decref(row);
    }
    fputs(format == SUMMARY_JSON ? "\n]\n" : "", stdout);
    deallocate(tallies);
    return true;
}
