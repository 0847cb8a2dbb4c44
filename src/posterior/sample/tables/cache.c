/* Which shape a table has, and which tables are kept. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "posterior/sample/tables/shapes.h"

#define BUFFER_BUDGET (128.0 * 1024 * 1024)
enum { MOST_SEEN_INPUTS = 1 << 16 };

static const TableMethods *methods_for(const Tables *tables, int listed) {
    const Family *family = tables->likelihood->family;
    if (tables->plain)
        return &reference_methods;
    if (listed == 0)
        return &interpolated_methods;
    if (family->binary)
        return &binary_methods;
    return family->counts_trials && tables->likelihood->single ? &binomial_methods : &listed_methods;
}

static size_t input_bytes(const Tables *tables) {
    return (size_t)tables->likelihood->setup->candidates.dimension * sizeof(double);
}

/* The table, its rows and its input are one block. */
static Table *table_new(const Tables *tables, const double *x, int listed) {
    const TableMethods *methods = methods_for(tables, listed);
    size_t row_count = methods->row_count(listed), row_bytes = row_count * sizeof(Row);
    char *block = NEW(char, methods->size + row_bytes + input_bytes(tables));
    Table *table = (Table *)block;
    *table = (Table){methods,
                     memcpy(block + methods->size + row_bytes, x, input_bytes(tables)),
                     .whole = true,
                     .listed = listed,
                     .row_count = row_count,
                     .rows = (Row *)(block + methods->size)};
    return table;
}

static void table_free(Tables *tables, Table *table) {
    if (!table)
        return;
    if (table->methods->release)
        table->methods->release(tables, table);
    for (Row *row = table->rows; row < table->rows + table->row_count; row++) {
        deallocate(row->values);
        deallocate(row->support.starts);
    }
    deallocate(table);
}

/* The members of a model share the budget. */
static double budget_of(const Condition *condition) {
    return TABLE_BUDGET / model_process_count(condition->model);
}

/* For an input's rows, when all are built. */
static double bytes_at(const Tables *tables, const double *x) {
    int listed = likelihood_listed_outcomes(tables->likelihood, x);
    const TableMethods *methods = methods_for(tables, listed);
    double row = (double)(tables->items * sizeof(float)) * (1 + 1.0 / CHUNK) + sizeof(Row);
    return (double)methods->size + row * (double)methods->row_count(listed);
}

static Table *kept_at(const Tables *tables, const double *x) {
    size_t number = index_find(&tables->kept_inputs, x, input_bytes(tables));
    return number == NOT_FOUND ? NULL : tables->kept[number];
}

/* NULL if the budget is spent. */
static Table *keep(Tables *tables, const double *x) {
    double bytes = bytes_at(tables, x);
    if (tables->kept_bytes + bytes > budget_of(tables->likelihood->setup->condition))
        return NULL;
    tables->kept_bytes += bytes;
    size_t number = index_add(&tables->kept_inputs, x, input_bytes(tables));
    tables->kept = reserve(tables->kept, &tables->kept_capacity, number + 1, sizeof(Table *));
    return tables->kept[number] = table_new(tables, x, likelihood_listed_outcomes(tables->likelihood, x));
}

/* An input that is no candidate is kept once it comes up again, as those do that a given input or a state with few
 * values makes of the candidates. NULL until then. */
static Table *kept_if_recurring(Tables *tables, const double *x) {
    Table *table = kept_at(tables, x);
    if (table)
        return table;
    if (tables->seen_inputs.count == MOST_SEEN_INPUTS)
        index_free(&tables->seen_inputs);
    size_t seen = tables->seen_inputs.count;
    return index_add(&tables->seen_inputs, x, input_bytes(tables)) < seen ? keep(tables, x) : NULL;
}

Tables *tables_new(Likelihood *likelihood, size_t items) {
    const char *setting = getenv("ALBATROSS_TABLES");
    const Points *candidates = &likelihood->setup->candidates;
    Tables *tables = NEW(Tables, 1);
    *tables = (Tables){likelihood, items, .plain = setting && strcmp(setting, "reference") == 0,
                       .reducer = reducer_new(likelihood->family), .interpolator = interpolator_new()};
    if (likelihood->family->block_probabilities)
        tables->chances = ARENA_NEW(&tables->arena, double, (size_t)MAX_LISTED_OUTCOMES *BLOCK);
    tables->of_candidates = ARENA_NEW(&tables->arena, Table *, candidates->count);
    for (; tables->kept_candidates < candidates->count; tables->kept_candidates++) {
        const double *x = points_row(candidates, tables->kept_candidates);
        Table *table = kept_at(tables, x);
        table = table ? table : keep(tables, x);
        if (!table)
            break;
        tables->of_candidates[tables->kept_candidates] = table;
    }
    return tables;
}

static void free_test_sites(Tables *tables) {
    for (TestSite *site = tables->test_sites; site < tables->test_sites + tables->test_site_count; site++) {
        for (size_t k = 0; k < site->outcomes.count; k++) {
            buffer_free(tables, &site->memories[k].densities);
            deallocate(site->memories[k].dominant.terms);
        }
        buffer_free(tables, &site->at_nodes);
        if (site->owns_table)
            table_free(tables, site->table);
    }
    if (tables->test_sites)
        deallocate(tables->test_sites->memories);
    deallocate(tables->test_sites);
}

void tables_free(Tables *tables) {
    free_test_sites(tables);
    for (size_t k = 0; k < tables->kept_inputs.count; k++)
        table_free(tables, tables->kept[k]);
    table_free(tables, tables->borrowed[0]);
    table_free(tables, tables->borrowed[1]);
    deallocate(tables->kept);
    index_free(&tables->test_sets);
    index_free(&tables->kept_inputs);
    index_free(&tables->seen_inputs);
    reducer_free(tables->reducer);
    mixture_free(&tables->mixture);
    interpolator_free(tables->interpolator);
    arena_free(&tables->arena);
    deallocate(tables);
}

double tables_bytes(const Workload *load, const Process *process, double items) {
    const Family *family = process->family;
    int listed = family->counts_trials || family->parts ? MAX_LISTED_OUTCOMES : process->argument_count + 1;
    double table = sizeof(float) * items * (family->listed_outcomes && !family->binary ? listed + 1 : 4);
    /* A given input or a state is taken to have a few values. */
    bool varies = process->states.input_count > 0 || condition_has_role(load->condition, INPUT_GIVEN);
    double candidates = load->scores_candidates ? (varies ? 4 : 1) * load->candidates : 0;
    double budget = budget_of(load->condition);
    return table + fmin(candidates * table, budget) + fmin(load->test_sites * table, budget);
}

static Table *refreshed(WeightedSample *sample, Table *table) {
    if (!sample_holds(sample, table->stamp, sample->positions->stamp))
        table->key = sample_new_key(sample);
    table->stamp = sample->positions->stamp;
    return table;
}

static Table *borrow(WeightedSample *sample, const double *x, bool whole) {
    Tables *tables = tables_of(sample);
    int listed = likelihood_listed_outcomes(tables->likelihood, x);
    Table **place = &tables->borrowed[listed > 0];
    if (!*place)
        *place = table_new(tables, x, listed > 0 ? MAX_LISTED_OUTCOMES : 0);
    Table *table = *place;
    table->x = x;
    table->listed = listed;
    table->whole = whole;
    table->key = sample_new_key(sample);
    return table;
}

Table *table_at(WeightedSample *sample, const double *x) {
    Tables *tables = tables_of(sample);
    bool whole = tables->kept_candidates == sample->posterior.setup->candidates.count;
    Table *table = whole ? kept_if_recurring(tables, x) : NULL;
    return table ? refreshed(sample, table) : borrow(sample, x, whole);
}

Table *table_of_candidate(WeightedSample *sample, size_t candidate) {
    const Tables *tables = tables_of(sample);
    if (candidate < tables->kept_candidates)
        return refreshed(sample, tables->of_candidates[candidate]);
    return borrow(sample, points_row(&sample->posterior.setup->candidates, candidate), false);
}

Table *table_of_test_site(WeightedSample *sample, const TestSite *site) {
    return site->table ? refreshed(sample, site->table) : borrow(sample, site->x, false);
}

/* Returns the test set's number among those of this experiment, or of its last few trials. */
static size_t recognise(WeightedSample *sample, const TestSet *test_set) {
    Tables *tables = tables_of(sample);
    size_t inputs = test_set->sites.count * input_bytes(tables);
    size_t outcomes = test_set_outcome_count(test_set) * sizeof(double);
    char *bytes = NEW(char, inputs + 2 * outcomes);
    memcpy(bytes, test_set->sites.values, inputs);
    memcpy(bytes + inputs, test_set->values, outcomes);
    memcpy(bytes + inputs + outcomes, test_set->joint_weights, outcomes);
    if (sample->posterior.setup->log->count == 0 || tables->test_sets.count == KEPT_TEST_SETS)
        index_free(&tables->test_sets);
    size_t known = tables->test_sets.count, number = index_add(&tables->test_sets, bytes, inputs + 2 * outcomes);
    tables->fits[number].known &= number < known;
    deallocate(bytes);
    return number;
}

Fits *fits_for_test_set(WeightedSample *sample) {
    Tables *tables = tables_of(sample);
    Fits *fits = &tables->fits[tables->test_set_number];
    fits->known &= sample_holds(sample, fits->stamp, sample->positions->stamp);
    if (!fits->values)
        fits->values = ARENA_NEW(&tables->arena, double, tables->items);
    if (!fits->known) {
        memset(fits->values, 0, tables->items * sizeof(double));
        fits->complete = true;
    }
    return fits;
}

void fits_end(const WeightedSample *sample, Fits *fits) {
    fits->finite = isfinite(kernels_of(sample)->range(sample->weights.count, fits->values).least);
    fits->stamp = sample->positions->stamp;
    fits->known = !failed(sample->posterior.setup->failure);
}

void tables_set_test_set(WeightedSample *sample, const TestSet *test_set) {
    Tables *tables = tables_of(sample);
    free_test_sites(tables);
    tables->test_set_number = recognise(sample, test_set);
    tables->test_site_count = test_set->sites.count;
    tables->test_sites = NEW(TestSite, test_set->sites.count);
    OutcomeMemory *memories = NEW(OutcomeMemory, test_set_outcome_count(test_set));
    double room = budget_of(sample->posterior.setup->condition);
    for (size_t s = 0; s < test_set->sites.count; s++) {
        TestSite *site = &tables->test_sites[s];
        *site = (TestSite){.x = points_row(&test_set->sites, s),
                           .outcomes = test_set->outcomes[s],
                           .weight = test_set->site_weights[s],
                           .memories = memories + test_set->first_outcome[s]};
        room -= room > 0 ? bytes_at(tables, site->x) : 0;
        if (room <= 0)
            continue;
        site->table = kept_if_recurring(tables, site->x);
        site->owns_table = !site->table;
        if (site->owns_table)
            site->table = table_new(tables, site->x, likelihood_listed_outcomes(tables->likelihood, site->x));
    }
}

TestSite *tables_test_sites(const WeightedSample *sample) {
    return tables_of(sample)->test_sites;
}

void buffer_free(Tables *tables, Buffer *buffer) {
    tables->buffer_bytes -= (double)buffer->bytes;
    deallocate(buffer->values);
    *buffer = (Buffer){0};
}

void *buffer_reserve(Tables *tables, Buffer *buffer, size_t bytes) {
    if (bytes > buffer->bytes) {
        buffer_free(tables, buffer);
        *buffer = (Buffer){NEW(char, bytes), bytes, NO_KEY};
        tables->buffer_bytes += (double)bytes;
    }
    return buffer->values;
}

void buffer_trim(Tables *tables, Buffer *buffer) {
    if (tables->buffer_bytes > BUFFER_BUDGET / model_process_count(tables->likelihood->setup->condition->model))
        buffer_free(tables, buffer);
}
