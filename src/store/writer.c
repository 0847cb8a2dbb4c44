#include "store/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const size_t *match_names(const Names *file, const Names *source, Arena *arena) {
    size_t *position = ARENA_NEW(arena, size_t, source->count);
    bool same = file->count == source->count;
    for (size_t i = 0; i < source->count; i++) {
        position[i] = names_find(file, source->items[i], i);
        same = same && position[i] == i;
    }
    return same ? NULL : position;
}

Columns columns_match(const Catalog *file, const Catalog *source, Arena *arena) {
    Columns columns = {0};
    for (Axis axis = AXIS_NONE; axis <= AXIS_PROBE; axis++)
        columns.width[axis] = catalog_axis_length(source, axis);
    columns.position[AXIS_INPUT] = match_names(&file->inputs, &source->inputs, arena);
    columns.position[AXIS_PARAMETER] = match_names(&file->parameters, &source->parameters, arena);
    return columns;
}

static bool cannot_write(const Writer *writer, Error *error) {
    return fail(error, ERROR_MACHINE, "%s: cannot write: %s", writer->name, strerror(errno));
}

bool writer_open(Writer *writer, const char *path, const char *name, const Reader *reader, Error *error) {
    *writer = (Writer){.name = name, .catalog = reader_catalog(reader), .descriptor = open(path, O_WRONLY | O_CLOEXEC)};
    if (writer->descriptor < 0)
        return cannot_write(writer, error);
    return reader_offsets(reader, &writer->offsets) ||
           fail(error, ERROR_MACHINE, "%s: cannot write: its variables are not plain arrays", name);
}

void writer_close(Writer *writer) {
    if (writer->catalog && writer->descriptor >= 0)
        close(writer->descriptor);
    free(writer->buffer);
    *writer = (Writer){0};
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

bool writer_clear(Writer *writer, Variable variable, size_t first, size_t count, Error *error) {
    size_t length = catalog_row_length(writer->catalog, variable), row_size = length * value_size(variable);
    void *values = buffer(writer, count * row_size);
    if (variables[variable].index)
        memset(values, -1, count * row_size);
    else
        fill_with_nan(values, count * length);
    return write_at(writer, writer->offsets.variables[variable] + (off_t)(first * row_size), values, count * row_size,
                    error);
}

/* Copies `lines` runs along an axis into the file's order, with NaN under the names that the source lacks. */
static void line_up(const Writer *writer, const Columns *columns, Axis axis, size_t lines, const double *from,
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

static void encode_row(const Writer *writer, Variable variable, const Columns *columns, const double *values,
                       void *row) {
    const VariableInfo *info = &variables[variable];
    size_t lines = info->per_step ? writer->catalog->steps + 1 : 1;
    if (!info->index) {
        line_up(writer, columns, info->axis, lines, values, row);
        return;
    }
    for (size_t i = 0; i < lines; i++)
        ((int32_t *)row)[i] = values[i] >= 0 ? (int32_t)values[i] : -1;
}

bool writer_put(Writer *writer, Variable variable, Rows rows, const double *values, size_t pitch,
                const Columns *columns, Error *error) {
    Span all = catalog_span(writer->catalog), positions = span_positions(all, rows.experiments);
    size_t row_size = catalog_row_length(writer->catalog, variable) * value_size(variable);
    char *encoded = buffer(writer, positions.count * row_size);
    for (size_t i = 0; i < positions.count; i++)
        encode_row(writer, variable, columns, values + i * pitch, encoded + i * row_size);

    size_t run = positions.stride == 1 ? positions.count : 1;
    for (size_t i = 0; i < positions.count; i += run) {
        size_t row = rows.condition * all.count + span_at(positions, i);
        if (!write_at(writer, writer->offsets.variables[variable] + (off_t)(row * row_size), encoded + i * row_size,
                      run * row_size, error))
            return false;
    }
    return true;
}

bool writer_put_probes(Writer *writer, size_t condition, const double *inputs, const Columns *columns, Error *error) {
    size_t size = PROBE_COUNT * writer->catalog->inputs.count * sizeof(double);
    double *encoded = buffer(writer, size);
    line_up(writer, columns, AXIS_INPUT, PROBE_COUNT, inputs, encoded);
    return write_at(writer, writer->offsets.probes + (off_t)(condition * size), encoded, size, error);
}

bool writer_put_status(const Writer *writer, size_t first, size_t count, const uint8_t *status, Error *error) {
    return write_at(writer, writer->offsets.status + (off_t)first, status, count, error);
}

bool writer_sync(const Writer *writer, Error *error) {
    return fdatasync(writer->descriptor) == 0 || cannot_write(writer, error);
}
