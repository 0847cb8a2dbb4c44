#include "store/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "process/signals.h"

enum { CLEARING_BYTES = 1 << 19 };

static const size_t *match_names(const NameList *file, const NameList *source, Arena *arena) {
    size_t *position = ARENA_NEW(arena, size_t, source->count);
    bool same = file->count == source->count;
    for (size_t i = 0; i < source->count; i++) {
        position[i] = names_find(file, source->items[i], i);
        same = same && position[i] == i;
    }
    return same ? NULL : position;
}

ColumnMap columns_match(const Catalog *file, const Catalog *source, Arena *arena) {
    ColumnMap columns = {0};
    for (Axis axis = AXIS_NONE; axis < AXIS_COUNT; axis++) {
        columns.width[axis] = catalog_axis_length(source, axis);
        if (catalog_axis_names(file, axis))
            columns.position[axis] =
                match_names(catalog_axis_names(file, axis), catalog_axis_names(source, axis), arena);
    }
    return columns;
}

static bool cannot_write(const Writer *writer, Error *error) {
    return fail(error, ERROR_MACHINE, "%s: cannot write: %s", writer->name, strerror(errno));
}

bool writer_open(Writer *writer, const char *path, const char *name, const ResultsReader *reader, Error *error) {
    *writer = (Writer){.name = name, .catalog = reader_catalog(reader), .descriptor = open(path, O_RDWR | O_CLOEXEC)};
    if (writer->descriptor < 0)
        return cannot_write(writer, error);
    writer->weights = checksum_weights(writer->catalog, &writer->arena);
    return reader_offsets(reader, &writer->offsets) ||
           fail(error, ERROR_MACHINE, "%s: cannot write: its variables are not plain arrays", name);
}

bool writer_close(Writer *writer, Error *error) {
    bool closed =
        !writer->catalog || writer->descriptor < 0 || close(writer->descriptor) == 0 || cannot_write(writer, error);
    deallocate(writer->buffer);
    arena_free(&writer->arena);
    *writer = (Writer){0};
    return closed;
}

static bool write_at(const Writer *writer, off_t offset, const void *bytes, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(writer->descriptor, (const char *)bytes + done, size - done, offset + (off_t)done);
        if (written < 0)
            return cannot_write(writer, error);
        done += (size_t)written;
    }
    return true;
}

static void *buffer(Writer *writer, size_t size) {
    return writer->buffer = reserve(writer->buffer, &writer->capacity, larger(size, 1), 1);
}

static void fill_with_nan(double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
}

static size_t row_count(const Writer *writer) {
    return writer->catalog->conditions.count * catalog_span(writer->catalog).count;
}

static FileExtent variable_extent(const Writer *writer, Variable variable) {
    size_t row_size = catalog_row_length(writer->catalog, variable) * value_size(variable);
    return (FileExtent){(uint64_t)writer->offsets.variables[variable], row_count(writer) * row_size};
}

static FileExtent checksum_extent(const Writer *writer) {
    return (FileExtent){(uint64_t)writer->offsets.checksums, row_count(writer) * sizeof(uint64_t)};
}

/* A blank whole number has all its bits set, whether it is an index or a checksum. */
static bool clear_extent(Writer *writer, FileExtent extent, bool whole_numbers, Error *error) {
    size_t size = smaller(CLEARING_BYTES, extent.size);
    void *blanks = buffer(writer, size);
    if (whole_numbers)
        memset(blanks, -1, size);
    else
        fill_with_nan(blanks, size / sizeof(double));
    for (size_t done = 0; done < extent.size; done += size)
        if (!keep_going(error) ||
            !write_at(writer, (off_t)(extent.offset + done), blanks, smaller(size, extent.size - done), error))
            return false;
    return true;
}

bool writer_clear(Writer *writer, Error *error) {
    for (int variable = 0; variable < VARIABLE_COUNT; variable++)
        if (writer->catalog->recorded[variable] &&
            !clear_extent(writer, variable_extent(writer, variable), variables[variable].index, error))
            return false;
    return clear_extent(writer, checksum_extent(writer), true, error);
}

/* Copies `lines` runs along an axis into the file's order, with NaN under the names that the source lacks. */
static void line_up(const Writer *writer, const ColumnMap *columns, Axis axis, size_t lines, const double *from,
                    double *to) {
    size_t width = catalog_axis_length(writer->catalog, axis);
    if (!columns->position[axis]) {
        memcpy(to, from, lines * width * sizeof *to);
        return;
    }
    fill_with_nan(to, lines * width);
    for (size_t line = 0; line < lines; line++)
        for (size_t i = 0; i < columns->width[axis]; i++)
            to[line * width + columns->position[axis][i]] = *from++;
}

/* A source without `trials` never stopped early, but its experiments have a count all the same. */
static double count_trials(const Writer *writer, const Records *records, size_t experiment, const ColumnMap *columns) {
    const double *y = records->values[VARIABLE_Y] + experiment * records->pitch[VARIABLE_Y];
    size_t width = records->values[VARIABLE_RESPONSES] ? columns->width[AXIS_RESPONSE] : 0;
    double trials = 0;
    for (size_t step = 1; step <= writer->catalog->steps; step++) {
        bool answered = !isnan(y[step]);
        for (size_t k = step * width; k < (step + 1) * width; k++)
            answered |=
                !isnan(records->values[VARIABLE_RESPONSES][experiment * records->pitch[VARIABLE_RESPONSES] + k]);
        trials += answered;
    }
    return trials;
}

/* One experiment's values as the file will give them back. */
static void arrange_row(const Writer *writer, Variable variable, const Records *records, size_t experiment,
                        const ColumnMap *columns, double *row) {
    const VariableInfo *info = &variables[variable];
    size_t length = writer->weights.length[variable];
    if (records->values[variable])
        line_up(writer, columns, info->axis, info->per_step ? writer->catalog->steps + 1 : 1,
                records->values[variable] + experiment * records->pitch[variable], row);
    else if (variable == VARIABLE_TRIALS)
        *row = count_trials(writer, records, experiment, columns);
    else if (variable == VARIABLE_STOP_REASON && !records->values[VARIABLE_TRIALS])
        *row =
            count_trials(writer, records, experiment, columns) == (double)writer->catalog->steps ? ENDED_BY_STEPS : NAN;
    else
        fill_with_nan(row, length);
    for (size_t i = 0; info->index && i < length; i++)
        row[i] = row[i] >= 0 ? (int32_t)row[i] : -1;
}

static void narrow_to_indices(double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int32_t index = (int32_t)values[i];
        memcpy((char *)values + i * sizeof index, &index, sizeof index);
    }
}

static bool write_rows(const Writer *writer, Variable variable, FileRows rows, const char *bytes, Error *error) {
    Span all = catalog_span(writer->catalog), positions = span_positions(all, rows.experiments);
    size_t row_size = writer->weights.length[variable] * value_size(variable);
    size_t run = positions.stride == 1 ? positions.count : 1;
    for (size_t i = 0; i < positions.count; i += run) {
        size_t row = rows.condition * all.count + span_at(positions, i);
        if (!write_at(writer, writer->offsets.variables[variable] + (off_t)(row * row_size), bytes + i * row_size,
                      run * row_size, error))
            return false;
    }
    return true;
}

bool writer_put(Writer *writer, FileRows rows, const uint8_t *status, const Records *records, const ColumnMap *columns,
                uint64_t *checksums, Error *error) {
    size_t count = rows.experiments.count;
    checksums_start(writer->catalog->conditions.items[rows.condition], rows.experiments, status, checksums);
    for (int variable = 0; variable < VARIABLE_COUNT; variable++) {
        size_t length = writer->weights.length[variable];
        if (length == 0)
            continue;
        double *arranged = buffer(writer, count * length * sizeof(double));
        for (size_t i = 0; i < count; i++) {
            double *row = arranged + i * length;
            arrange_row(writer, variable, records, i, columns, row);
            checksums_add(&writer->weights, variable, row, 1, &checksums[i]);
        }
        if (variables[variable].index)
            narrow_to_indices(arranged, count * length);
        if (!write_rows(writer, variable, rows, (const char *)arranged, error))
            return false;
    }
    return true;
}

bool writer_put_probes(Writer *writer, size_t condition, const double *inputs, const ColumnMap *columns, Error *error) {
    size_t size = PROBE_COUNT * writer->catalog->inputs.count * sizeof(double);
    double *encoded = buffer(writer, size);
    line_up(writer, columns, AXIS_INPUT, PROBE_COUNT, inputs, encoded);
    return write_at(writer, writer->offsets.probes + (off_t)(condition * size), encoded, size, error);
}

bool writer_seal(const Writer *writer, Error *error) {
    FileExtent extents[MAX_EXTENTS] = {{(uint64_t)writer->offsets.status, row_count(writer)}, checksum_extent(writer)};
    size_t count = row_count(writer) > 0 ? 2 : 0;
    for (int variable = 0; variable < VARIABLE_COUNT; variable++)
        if (writer->catalog->recorded[variable] && variable_extent(writer, variable).size > 0)
            extents[count++] = variable_extent(writer, variable);
    return seal_write(writer->descriptor, extents, count) || cannot_write(writer, error);
}

bool writer_put_checksums(const Writer *writer, size_t first, size_t count, const uint64_t *checksums, Error *error) {
    off_t start = writer->offsets.checksums;
    return start == 0 ||
           write_at(writer, start + (off_t)(first * sizeof *checksums), checksums, count * sizeof *checksums, error);
}

bool writer_put_status(const Writer *writer, size_t first, size_t count, const uint8_t *status, Error *error) {
    return write_at(writer, writer->offsets.status + (off_t)first, status, count, error);
}

bool writer_sync(const Writer *writer, Error *error) {
    return fdatasync(writer->descriptor) == 0 || cannot_write(writer, error);
}
