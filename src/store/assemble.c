#include "store/assemble.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "experiment/simulator.h"
#include "process/signals.h"
#include "store/damage.h"
#include "store/definition.h"
#include "store/skeleton.h"
#include "store/writer.h"

typedef struct {
    ResultsReader *reader; /* its statuses grow as parts are copied, and are written last */
    Writer writer;
    bool *has_probes; /* for each condition */
    Arena arena;
} Draft;

typedef struct {
    ResultsReader *reader;
    ColumnMap columns;
    uint64_t *checksums; /* room for a batch */
    double *probes;
} PartFile;

/* Into the draft's condition `to`. */
static bool copy_stretch(Draft *draft, PartFile *part, Stretch stretch, size_t to, Error *error) {
    Span all = catalog_span(draft->writer.catalog), positions = {stretch.first, 1, stretch.count};
    FileRows rows = {to, span_select(catalog_span(reader_catalog(part->reader)), positions)};
    const uint8_t *status = reader_status(part->reader, stretch.condition) + stretch.first;
    Records records;
    if (!keep_going(error) || !reader_records(part->reader, stretch, &records, error) ||
        !writer_put(&draft->writer, rows, status, &records, &part->columns, part->checksums, error))
        return false;
    Span places = span_positions(all, rows.experiments);
    size_t run = places.stride == 1 ? places.count : 1;
    for (size_t i = 0; i < places.count; i += run)
        if (!writer_put_checksums(&draft->writer, to * all.count + span_at(places, i), run, part->checksums + i, error))
            return false;
    return true;
}

/* Updates the draft's status, and says whether numbers must follow. A damaged experiment leaves only its status. */
static bool take(uint8_t offered, uint8_t *held) {
    if (offered == STATUS_PENDING || !needs_computing(*held))
        return false;
    *held = offered;
    return offered != STATUS_DAMAGED;
}

static bool copy_condition(Draft *draft, PartFile *part, size_t from, size_t to, Error *error) {
    Span places = span_positions(catalog_span(draft->writer.catalog), catalog_span(reader_catalog(part->reader)));
    const uint8_t *offered = reader_status(part->reader, from);
    uint8_t *held = reader_status(draft->reader, to);
    size_t batch = reader_batch(draft->reader);
    Stretch stretch = {.condition = from};
    for (size_t i = 0; i < places.count; i++) {
        bool taken = take(offered[i], &held[span_at(places, i)]);
        stretch.count += taken;
        if (taken && stretch.count < batch && i + 1 < places.count)
            continue;
        if (stretch.count > 0 && !copy_stretch(draft, part, stretch, to, error))
            return false;
        stretch = (Stretch){from, i + 1, 0};
    }
    return true;
}

/* Probes from under a broken seal stand only until better ones come. */
static bool copy_probes(Draft *draft, PartFile *part, size_t from, size_t to, Error *error) {
    if (!catalog_has_probes(reader_catalog(part->reader)) || draft->has_probes[to])
        return true;
    draft->has_probes[to] = reader_seal(part->reader) != SEAL_BROKEN;
    return reader_probes(part->reader, from, part->probes, error) &&
           writer_put_probes(&draft->writer, to, part->probes, &part->columns, error);
}

static bool copy_results(Draft *draft, ResultsReader *reader, Error *error) {
    const Catalog *whole = draft->writer.catalog, *catalog = reader_catalog(reader);
    Arena arena = {0};
    PartFile part = {.reader = reader,
                     .columns = columns_match(whole, catalog, &arena),
                     .checksums = ARENA_NEW(&arena, uint64_t, reader_batch(draft->reader)),
                     .probes = ARENA_NEW(&arena, double, PROBE_COUNT * catalog->inputs.count)};
    bool copied = true;
    for (size_t from = 0; copied && from < catalog->conditions.count; from++) {
        size_t to = names_find(&whole->conditions, catalog->conditions.items[from], from);
        copied = copy_probes(draft, &part, from, to, error) && copy_condition(draft, &part, from, to, error);
    }
    arena_free(&arena);
    return copied;
}

static bool check_unchanged(const Draft *draft, const ResultsReader *part, Error *error) {
    const Catalog *whole = draft->writer.catalog, *catalog = reader_catalog(part);
    return (catalog_covers(whole, catalog) && definitions_agree(whole, "", catalog, "", &(Error){0})) ||
           fail_at(error, (Place){reader_path(part), 0}, "was replaced while it was being read; try again");
}

static bool copy_part(Draft *draft, const char *path, Error *error) {
    ResultsReader *reader = reader_open(path, error);
    Damage damage;
    bool checked = reader && check_unchanged(draft, reader, error) && damage_find(reader, &damage, error);
    if (checked)
        damage_print(reader, &damage);
    bool copied = checked && copy_results(draft, reader, error);
    reader_close(reader);
    return copied;
}

static bool add_new_probes(Draft *draft, const Study *study, Error *error) {
    const Catalog *whole = draft->writer.catalog;
    if (!study || !catalog_has_probes(whole))
        return true;
    Catalog source = {.inputs = {.count = study->input_count, .items = (const char **)study->input_names}};
    ColumnMap columns = columns_match(whole, &source, &draft->arena);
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
    if (!writer_clear(&draft->writer, error) || (assembly->earlier && !copy_results(draft, assembly->earlier, error)))
        return false;
    for (size_t i = 0; i < assembly->part_count; i++)
        if (!copy_part(draft, assembly->parts[i], error))
            return false;
    size_t rows = assembly->catalog->conditions.count * catalog_span(assembly->catalog).count;
    return add_new_probes(draft, assembly->study, error) &&
           writer_put_status(&draft->writer, 0, rows, reader_status(draft->reader, 0), error) &&
           writer_seal(&draft->writer, error) && writer_sync(&draft->writer, error);
}

static bool build(const Output *output, const Assembly *assembly, Error *error) {
    if (assembly->notice)
        assembly->notice(output->name, catalog_bytes(assembly->catalog), assembly->earlier || assembly->part_count > 0);
    if (!skeleton_create(output->partial_path, output->name, assembly->catalog, error))
        return false;
    Draft draft = {.reader = reader_open_draft(output->partial_path, error)};
    draft.has_probes = ARENA_NEW(&draft.arena, bool, assembly->catalog->conditions.count);
    bool filled = draft.reader && writer_open(&draft.writer, output->partial_path, output->name, draft.reader, error) &&
                  fill(&draft, assembly, error) && writer_close(&draft.writer, error);
    writer_close(&draft.writer, &(Error){0});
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
