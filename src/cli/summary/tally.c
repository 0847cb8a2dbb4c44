#include "cli/summary/tally.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

enum { ROWS_AT_ONCE = 4096 };

/* Its place along `parameter`, or SIZE_MAX if the condition has none. */
static size_t focus_of(const Catalog *catalog, size_t condition) {
    const Listing *listing = &catalog->listings[condition];
    for (size_t i = 0; i < listing->setting_count; i++)
        if (equal(listing->settings[i].key, "focus"))
            return names_find(&catalog->parameters, listing->settings[i].value, 0);
    return SIZE_MAX;
}

static bool has_a_focus(const Catalog *catalog) {
    for (size_t i = 0; i < catalog->conditions.count; i++)
        if (focus_of(catalog, i) != SIZE_MAX)
            return true;
    return false;
}

static void add_measures(Measures *measures, const Catalog *catalog, Variable variable) {
    const VariableInfo *info = &variables[variable];
    if (!catalog->recorded[variable] || info->axis != AXIS_NONE || variable == VARIABLE_Y ||
        variable == VARIABLE_CANDIDATE)
        return;
    measures->items[measures->count++] = (Measure){info->name, variable, MEASURE_VALUE};
    if (variable == VARIABLE_RISK && catalog->recorded[VARIABLE_BEST_RISK])
        measures->items[measures->count++] = (Measure){"excess_risk", variable, MEASURE_EXCESS};
    if (variable == VARIABLE_ESTIMATE && has_a_focus(catalog)) {
        measures->items[measures->count++] = (Measure){"bias", variable, MEASURE_ERROR};
        measures->items[measures->count++] = (Measure){"rmse", variable, MEASURE_RMSE};
    }
    if (variable == VARIABLE_ESTIMATE)
        measures->items[measures->count++] = (Measure){"no_estimate", variable, MEASURE_MISSING};
}

/* In the order of the variables, where new ones come last: so a column of the CSV keeps its place. */
Measures measures_available(const Catalog *catalog) {
    Measures measures = {0};
    for (Variable variable = 0; variable < VARIABLE_COUNT; variable++)
        add_measures(&measures, catalog, variable);
    if (catalog->recorded[VARIABLE_ESTIMATE] && has_a_focus(catalog))
        measures.items[measures.count++] = (Measure){"correct", VARIABLE_ESTIMATE, MEASURE_CORRECT};
    return measures;
}

static double measure_of(const Measure *measure, double value, double reference) {
    switch (measure->kind) {
    case MEASURE_RMSE:
        return (value - reference) * (value - reference);
    case MEASURE_MISSING:
        return isnan(value) ? 1 : 0;
    case MEASURE_CORRECT:
        return value == reference || (isnan(value) && isnan(reference)) ? 1 : 0;
    default:
        return variables[measure->variable].index && value < 0 ? NAN : value - reference;
    }
}

/* What is taken from each value. */
static bool read_references(ResultsReader *reader, const Measure *measure, Stretch stretch, double *references,
                            Error *error) {
    if (measure->kind == MEASURE_EXCESS)
        return reader_finals(reader, VARIABLE_BEST_RISK, 0, stretch, references, error);
    bool needs_focus =
        measure->kind == MEASURE_ERROR || measure->kind == MEASURE_RMSE || measure->kind == MEASURE_CORRECT;
    size_t focus = needs_focus ? focus_of(reader_catalog(reader), stretch.condition) : SIZE_MAX;
    if (focus != SIZE_MAX)
        return reader_finals(reader, VARIABLE_TRUE_VALUE, focus, stretch, references, error);
    for (size_t i = 0; i < stretch.count; i++)
        references[i] = needs_focus ? NAN : 0;
    return true;
}

/* By Welford's updates, which lose nothing to a mean that is large beside the spread. */
static bool average(ResultsReader *reader, size_t condition, const Measure *measure, Mean *result, Error *error) {
    const uint8_t *status = reader_status(reader, condition);
    size_t experiments = catalog_span(reader_catalog(reader)).count;
    double values[ROWS_AT_ONCE], references[ROWS_AT_ONCE], count = 0, mean = 0, squares = 0;
    for (size_t first = 0; first < experiments; first += ROWS_AT_ONCE) {
        Stretch stretch = {condition, first, smaller(ROWS_AT_ONCE, experiments - first)};
        if (!memchr(status + first, STATUS_DONE, stretch.count))
            continue;
        if (!reader_finals(reader, measure->variable, 0, stretch, values, error) ||
            !read_references(reader, measure, stretch, references, error))
            return false;
        for (size_t i = 0; i < stretch.count; i++) {
            double value = measure_of(measure, values[i], references[i]);
            if (status[first + i] != STATUS_DONE || !isfinite(value))
                continue;
            double deviation = value - mean;
            mean += deviation / ++count;
            squares += deviation * (value - mean);
        }
    }
    *result = (Mean){(uint64_t)count, count > 0 ? mean : NAN, count > 1 ? sqrt(squares / (count - 1) / count) : NAN};
    return true;
}

/* The standard error is the delta method's. */
static Mean root_of(Mean square) {
    double root = sqrt(square.mean);
    return (Mean){square.count, root, root > 0 ? square.standard_error / (2 * root) : square.standard_error};
}

static bool tally_condition(ResultsReader *reader, size_t condition, const Measures *measures, ConditionTally *tally,
                            Error *error) {
    const Catalog *catalog = reader_catalog(reader);
    const uint8_t *status = reader_status(reader, condition);
    for (size_t i = 0; i < catalog_span(catalog).count; i++) {
        tally->failed += status[i] > STATUS_DONE && status[i] < STATUS_DAMAGED;
        tally->counts[smaller(status[i], STATUS_DAMAGED)]++;
    }
    for (size_t i = 0; i < measures->count; i++) {
        Mean *mean = &tally->means[i];
        if (!average(reader, condition, &measures->items[i], mean, error))
            return false;
        if (measures->items[i].kind == MEASURE_RMSE)
            *mean = root_of(*mean);
        /* With no focus and never an estimate, the condition was not asked for one. */
        MeasureKind kind = measures->items[i].kind;
        if (focus_of(catalog, condition) == SIZE_MAX &&
            (kind == MEASURE_CORRECT || (kind == MEASURE_MISSING && mean->mean == 1)))
            *mean = (Mean){0, NAN, NAN};
    }
    return true;
}

ConditionTally *tally_conditions(ResultsReader *reader, const Measures *measures, Error *error) {
    size_t count = reader_catalog(reader)->conditions.count;
    ConditionTally *tallies = NEW(ConditionTally, count);
    for (size_t i = 0; i < count; i++) {
        if (!tally_condition(reader, i, measures, &tallies[i], error)) {
            deallocate(tallies);
            return NULL;
        }
    }
    return tallies;
}
