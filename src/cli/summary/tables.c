#include "cli/summary/tables.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "cli/cause.h"
#include "cli/summary/rounding.h"
#include "cli/table.h"

enum { ORDINARY_MEASURES = 3, COLUMNS_PER_MEASURE = 3 };

/* The measures fall into runs: those of the first table, those of the second, and then `unreliable`. */
typedef struct {
    const Catalog *catalog;
    Measures measures;
    size_t belief_end, estimate_end;
    ConditionTally *tallies;
} SummaryTables;

static bool choose(Measures *chosen, const Measures *available, const char *name) {
    for (size_t i = 0; i < chosen->count; i++)
        if (equal(chosen->items[i].name, name))
            return false;
    for (size_t i = 0; i < available->count; i++) {
        if (equal(available->items[i].name, name)) {
            chosen->items[chosen->count++] = available->items[i];
            return true;
        }
    }
    return false;
}

/* A terminal has room for a few: the most telling three, and what members and SafeBayes add. */
static void choose_measures(SummaryTables *tables) {
    static const char *const most_telling[] = {"risk", "excess_risk", "alb", "squared_risk", "regret"};
    Measures available = measures_available(tables->catalog), *chosen = &tables->measures;
    for (size_t i = 0; i < LENGTH(most_telling) && chosen->count < ORDINARY_MEASURES; i++)
        choose(chosen, &available, most_telling[i]);
    for (size_t i = 0; i < available.count && chosen->count < ORDINARY_MEASURES; i++)
        if (!variables[available.items[i].variable].applies)
            choose(chosen, &available, available.items[i].name);
    choose(chosen, &available, "learning_rate");
    choose(chosen, &available, "selected");
    tables->belief_end = chosen->count;

    if (!choose(chosen, &available, "bias"))
        choose(chosen, &available, "estimate");
    choose(chosen, &available, "rmse");
    choose(chosen, &available, "no_estimate");
    choose(chosen, &available, "trials");
    choose(chosen, &available, "correct");
    tables->estimate_end = chosen->count;
    choose(chosen, &available, "unreliable");
}

static bool has_damage(const SummaryTables *tables) {
    for (size_t i = 0; i < tables->catalog->conditions.count; i++)
        if (tables->tallies[i].counts[STATUS_DAMAGED] > 0)
            return true;
    return false;
}

/* An estimate of a continuous focus is never exactly correct, and a column of zeros would read as a failure. */
static size_t shown_estimate_end(const SummaryTables *tables) {
    size_t end = tables->estimate_end;
    if (end == 0 || tables->measures.items[end - 1].kind != MEASURE_CORRECT)
        return end;
    for (size_t i = 0; i < tables->catalog->conditions.count; i++)
        if (tables->tallies[i].means[end - 1].mean > 0)
            return end;
    return end - 1;
}

/* With the first `count_columns` of the counts, and the measures from `first` to before `end`. */
static void print_table(const SummaryTables *tables, size_t count_columns, size_t first, size_t end) {
    static const char *const count_headings[] = {"done", "failed", "pending", "damaged"};
    size_t conditions = tables->catalog->conditions.count;
    TextTable table = {.columns = 1 + count_columns + COLUMNS_PER_MEASURE * (end - first), .text_columns = 1};
    text_table_add(&table, "condition");
    for (size_t i = 0; i < count_columns; i++)
        text_table_add(&table, count_headings[i]);
    int decimals[MAX_MEASURES];
    for (size_t i = first; i < end; i++) {
        decimals[i] = shared_decimals(tables->tallies, conditions, i);
        text_table_add(&table, tables->measures.items[i].name);
        text_table_add(&table, "se");
        text_table_add(&table, "n");
    }
    for (size_t i = 0; i < conditions; i++) {
        const ConditionTally *tally = &tables->tallies[i];
        const uint64_t counts[] = {tally->counts[STATUS_DONE], tally->failed, tally->counts[STATUS_PENDING],
                                   tally->counts[STATUS_DAMAGED]};
        text_table_add(&table, tables->catalog->conditions.items[i]);
        for (size_t j = 0; j < count_columns; j++)
            text_table_count(&table, counts[j]);
        for (size_t j = first; j < end; j++) {
            MeanText text = mean_text(&tally->means[j], decimals[j]);
            text_table_add(&table, text.mean);
            text_table_add(&table, text.standard_error);
            text_table_count(&table, tally->means[j].count);
        }
    }
    text_table_print(&table, stdout);
}

static void print_causes(const SummaryTables *tables) {
    for (size_t i = 0; i < tables->catalog->conditions.count; i++)
        for (int status = STATUS_DONE + 1; status < STATUS_COUNT; status++)
            if (tables->tallies[i].counts[status] > 0)
                printf("Left out of the means: %" PRIu64 " of %s, for %s.\n", tables->tallies[i].counts[status],
                       tables->catalog->conditions.items[i], cause_text(status).text);
}

static void print_unreliable(const SummaryTables *tables, size_t measure) {
    for (size_t i = 0; i < tables->catalog->conditions.count; i++) {
        const Mean *share = &tables->tallies[i].means[measure];
        if (share->mean > 0)
            printf("In the means, but unreliable: %.0f of %s, for signs that the particles cannot be trusted.\n",
                   share->mean * (double)share->count, tables->catalog->conditions.items[i]);
    }
}

bool tables_print(ResultsReader *reader, Error *error) {
    SummaryTables tables = {.catalog = reader_catalog(reader)};
    choose_measures(&tables);
    tables.tallies = tally_conditions(reader, &tables.measures, error);
    if (!tables.tallies)
        return false;
    print_table(&tables, has_damage(&tables) ? 4 : 3, 0, tables.belief_end);
    if (tables.estimate_end > tables.belief_end) {
        putchar('\n');
        print_table(&tables, 0, tables.belief_end, shown_estimate_end(&tables));
    }
    print_causes(&tables);
    if (tables.measures.count > tables.estimate_end)
        print_unreliable(&tables, tables.estimate_end);
    deallocate(tables.tallies);
    return true;
}
