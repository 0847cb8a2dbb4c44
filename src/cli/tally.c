#include "cli/tally.h"

#include <math.h>
#include <string.h>

enum { ROWS_AT_ONCE = 4096 };

size_t measures_available(const Catalog *catalog, Measure measures[MAX_MEASURES]) {
    size_t count = 0;
    for (Variable variable = 0; variable < VARIABLE_COUNT; variable++) {
        const VariableInfo *info = &variables[variable];
        if (!catalog->recorded[variable] || info->axis != AXIS_NONE || info->always || info->index)
            continue;
        measures[count++] = (Measure){info->name, variable, VARIABLE_COUNT};
        if (variable == VARIABLE_RISK && catalog->recorded[VARIABLE_BEST_RISK])
            measures[count++] = (Measure){"excess_risk", VARIABLE_RISK, VARIABLE_BEST_RISK};
    }
    return count;
}

static bool read_block(Reader *reader, size_t condition, const Measure *measure, size_t first, size_t count,
                       double *values, Error *error) {
    if (!reader_finals(reader, measure->variable, condition, first, count, values, error))
        return false;
    if (measure->less == VARIABLE_COUNT)
        return true;
    double less[ROWS_AT_ONCE];
    if (!reader_finals(reader, measure->less, condition, first, count, less, error))
        return false;
    for (size_t i = 0; i < count; i++)
        values[i] -= less[i];
    return true;
}

/* By Welford's updates, which lose nothing to a mean that is large beside the spread. */
static bool average(Reader *reader, size_t condition, const Measure *measure, Mean *result, Error *error) {
    const uint8_t *status = reader_status(reader, condition);
    size_t experiments = catalog_span(reader_catalog(reader)).count;
    double values[ROWS_AT_ONCE], count = 0, mean = 0, squares = 0;
    for (size_t first = 0; first < experiments; first += ROWS_AT_ONCE) {
        size_t length = smaller(ROWS_AT_ONCE, experiments - first);
        if (!memchr(status + first, STATUS_DONE, length))
            continue;
        if (!read_block(reader, condition, measure, first, length, values, error))
            return false;
        for (size_t i = 0; i < length; i++) {
            if (status[first + i] != STATUS_DONE || !isfinite(values[i]))
                continue;
            double deviation = values[i] - mean;
            mean += deviation / ++count;
            squares += deviation * (values[i] - mean);
        }
    }
    *result = (Mean){(uint64_t)count, count > 0 ? mean : NAN, count > 1 ? sqrt(squares / (count - 1) / count) : NAN};
    return true;
}

bool tally_condition(Reader *reader, size_t condition, const Measure *measures, size_t measure_count, Tally *tally,
                     Error *error) {
    *tally = (Tally){0};
    const uint8_t *status = reader_status(reader, condition);
    size_t experiments = catalog_span(reader_catalog(reader)).count;
    for (size_t i = 0; i < experiments; i++) {
        tally->failed += status[i] > STATUS_DONE;
        if (status[i] < STATUS_COUNT)
            tally->counts[status[i]]++;
    }
    for (size_t i = 0; i < measure_count; i++)
        if (!average(reader, condition, &measures[i], &tally->means[i], error))
            return false;
    return true;
}
