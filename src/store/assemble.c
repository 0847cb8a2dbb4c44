#include "store/assemble.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/signals.h"
#include "experiment/simulator.h"
#include "store/definition.h"
#include "store/skeleton.h"
#include "store/writer.h"

enum { BLOCK_VALUES = 1 << 16 };

typedef struct {
    Reader *reader; /* its statuses grow as parts are copied, and are written last */
    Writer writer;
    bool *has_probes; /* for each condition */
    Arena arena;
} Draft;

typedef struct {
    Reader *reader;
    Columns columns;
    double *values;
    size_t capacity;
} Part;

static size_t block_rows(const Catalog *catalog, Variable variable) {
    return larger(1, BLOCK_VALUES / larger(1, catalog_row_length(catalog, variable)));
}

static size_t row_count(const Catalog *catalog) {
    return catalog->conditions.count * catalog_span(catalog).count;
}

/* This also claims the disk space, so that a run cannot meet a full disk halfway. */
static bool clear_results(Draft *draft, Error *error) {
    const Catalog *catalog = draft->writer.catalog;
    size_t rows = row_count(catalog);
    for (int variable = 0; variable < VARIABLE_COUNT; variable++) {
        size_t block = block_rows(catalog, variable);
        for (size_t first = 0; catalog->recorded[variable] && first < rows; first += block)
            if (!keep_going(error) ||
                !writer_clear(&draft->writer, variable, first, smaller(block, rows - first), error))
                return false;
    }
    return true;
}

static double *room(Part *part, size_t count) {
    return part->values = reserve(part->values, &part->capacity, larger(count, 1), sizeof(double));
}

/* Copies the part's experiments at `positions`, which are adjacent, from its condition `from` to the draft's `to`. */
static bool copy_run(Draft *draft, Part *part, size_t from, size_t to, Span positions, Error *error) {
    const Catalog *catalog = reader_catalog(part->reader);
    Span experiments = span_select(catalog_span(catalog), positions);
    for (int variable = 0; variable < VARIABLE_COUNT; variable++) {
        size_t length = catalog_row_length(catalog, variable), block = block_rows(draft->writer.catalog, variable);
        for (size_t done = 0; catalog->recorded[variable] && length > 0 && done < positions.count; done += block) {
            size_t count = smaller(block, positions.count - done);
            Rows rows = {to, span_select(experiments, (Span){done, 1, count})};
            double *values = room(part, count * length);
            if (!keep_going(error) ||
                !reader_rows(part->reader, variable, from, positions.first + done, count, values, error) ||
                !writer_put(&draft->writer, variable, rows, values, length, &part->columns, error))
                return false;
        }
    }
    return true;
}

static bool copy_condition(Draft *draft, Part *part, size_t from, size_t to, Error *error) {
    Span places = span_positions(catalog_span(draft->writer.catalog), catalog_span(reader_catalog(part->reader)));
    const uint8_t *offered = reader_status(part->reader, from);
    uint8_t *held = reader_status(draft->reader, to);
    for (size_t end = 0; end < places.count; end++) {
        size_t first = end;
        for (; end < places.count && offered[end] != STATUS_PENDING && held[span_at(places, end)] == STATUS_PENDING;
             end++)
            held[span_at(places, end)] = offered[end];
        if (end > first && !copy_run(draft, part, from, to, (Span){first, 1, end - first}, error))
            return false;
    }
    return true;
}

static bool copy_probes(Draft *draft, Part *part, size_t from, size_t to, Error *error) {
    const Catalog *catalog = reader_catalog(part->reader);
    if (!catalog_has_probes(catalog) || draft->has_probes[to])
        return true;
    draft->has_probes[to] = true;
    double *inputs = room(part, PROBE_COUNT * catalog->inputs.count);
    return reader_probes(part->reader, from, inputs, error) &&
           writer_put_probes(&draft->writer, to, inputs, &part->columns, error);
}

static bool copy_part(Draft *draft, const char *path, Error *error) {
    Part part = {.reader = reader_open(path, error)};
    if (!part.reader)
        return false;
    const Catalog *whole = draft->writer.catalog, *catalog = reader_catalog(part.reader);
    bool copied = (catalog_covers(whole, catalog) && definitions_agree(whole, "", catalog, "", &(Error){0})) ||
                  fail_at(error, (Place){path, 0}, "was replaced while it was being read; try again");
    part.columns = columns_match(whole, catalog, &draft->arena);
    for (size_t from = 0; copied && from < catalog->conditions.count; from++) {
        size_t to = names_find(&whole->conditions, catalog->conditions.items[from], from);
        copied = copy_probes(draft, &part, from, to, error) && copy_condition(draft, &part, from, to, error);
    }
    free(part.values);
    reader_close(part.reader);
    return copied;
}

static bool add_new_probes(Draft *draft, const Study *study, Error *error) {
    const Catalog *whole = draft->writer.catalog;
    if (!study || !catalog_has_probes(whole))
        return true;
    Catalog source = {.inputs = {.count = study->input_count, .items = (const char **)study->input_names}};
    Columns columns = columns_match(whole, &source, &draft->arena);
    double *inputs = ARENA_NEW(&draft->arena, double, PROBE_COUNT * study->input_count);
    for (size_t i = 0; i < study->condition_count; i++) {
        size_t to = names_find(&whole->conditions, study->conditions[i].name, i);
        if (to == SIZE_MAX || draft->has_probes[to])
            continue;
        probe_inputs(study, &study->conditions[i], inputs);
        if (!keep_going(error) || !writer_put_probes(&draft->writer, to, inputs, &columns, error))
            return false;
    }
    return true;
}

static bool fill(Draft *draft, const Assembly *assembly, Error *error) {
    if (!clear_results(draft, error))
        return false;
    for (size_t i = 0; i < assembly->part_count; i++)
        if (!copy_part(draft, assembly->parts[i], error))
            return false;
    /* A file with no results yet has nothing to lose, and its first commit will sync it while the work goes on. */
    return add_new_probes(draft, assembly->study, error) &&
           writer_put_status(&draft->writer, 0, row_count(assembly->catalog), reader_status(draft->reader, 0), error) &&
           (assembly->part_count == 0 || writer_sync(&draft->writer, error));
}

static bool build(const Output *output, const Assembly *assembly, Error *error) {
    if (assembly->notice)
        assembly->notice(output->name, catalog_bytes(assembly->catalog), assembly->part_count > 0);
    if (!skeleton_create(output->partial_path, output->name, assembly->catalog, error))
        return false;
    Draft draft = {.reader = reader_open(output->partial_path, error)};
    draft.has_probes = ARENA_NEW(&draft.arena, bool, assembly->catalog->conditions.count);
    bool filled = draft.reader && writer_open(&draft.writer, output->partial_path, output->name, draft.reader, error) &&
                  fill(&draft, assembly, error);
    writer_close(&draft.writer);
    reader_close(draft.reader);
    arena_free(&draft.arena);
    return filled;
}

bool assemble(Output *output, const Assembly *assembly, Error *error) {
    if (output->exists && access(output->path, W_OK) != 0)
        return fail(error, ERROR_MACHINE, "%s: cannot write: %s", output->name, strerror(errno));
    if (output_has_room(output, catalog_bytes(assembly->catalog), error) && build(output, assembly, error) &&
        output_install(output, error))
        return true;
    unlink(output->partial_path);
    return false;
}
