#include "store/store.h"

#include "base/files.h"
#include "base/text.h"
#include "process/monitor.h"
#include "process/signals.h"
#include "store/committer.h"
#include "store/damage.h"
#include "store/definition.h"
#include "store/notes.h"

/* Asking for a file by name is slow on a cluster. */
static const double NAME_CHECK_SECONDS = 1;

struct Store {
    const Request *request;
    BuildNotice *notice;
    Output output;
    Catalog asked;         /* just what was requested */
    ResultsReader *reader; /* NULL while there is no file to go on from */
    size_t *positions;     /* in the file, of each of the study's conditions; SIZE_MAX if it is not there */
    RecordLayout layout;
    ColumnMap columns;
    Writer writer;
    Committer *committer; /* NULL if there is nothing to do */
    Watch watch;
    double name_check_due;
    uint64_t *checksums; /* of the experiments that are being put */
    size_t checksum_capacity;
    bool omits_history, found_damage;
    Arena arena;
};

static bool check_not_the_study(const Request *request, Error *error) {
    if (is_same_file(request->study->files[0].name, request->output))
        return fail_at(error, (Place){request->output, 0}, "this is the study itself; name another output with -o");
    return true;
}

static bool begin(Store *store, const Request *request, Error *error) {
    const Study *study = request->study;
    *store = (Store){.request = request,
                     .asked = catalog_of_study(study, request->chosen, request->shard_index, request->shard_count),
                     .layout = record_layout(study)};
    store->positions = ARENA_NEW(&store->arena, size_t, study->condition_count);
    return output_locate(&store->output, request->output, error) && check_not_the_study(request, error);
}

const char *store_earlier_record(const Request *request, Arena *arena) {
    ResultsReader *reader = request->overwrite ? NULL : reader_open(request->output, &(Error){0});
    const char *record = reader ? definition_entry(reader_catalog(reader), "record", arena) : NULL;
    reader_close(reader);
    return record;
}

static void drop_reader(Store *store) {
    reader_close(store->reader);
    store->reader = NULL;
}

static void end(Store *store) {
    writer_close(&store->writer, &(Error){0});
    deallocate(store->checksums);
    drop_reader(store);
    output_release(&store->output);
    catalog_free(&store->asked);
    arena_free(&store->arena);
}

static bool open_reader(Store *store, Error *error) {
    const Study *study = store->request->study;
    store->reader = reader_open(store->output.name, error);
    for (size_t i = 0; store->reader && i < study->condition_count; i++)
        store->positions[i] = names_find(&reader_catalog(store->reader)->conditions, study->conditions[i].name, i);
    return store->reader != NULL;
}

/* Every condition that the file and the study share counts, chosen or not. */
static bool check_same_meaning(const Store *store, Error *error) {
    Catalog whole = catalog_of_study(store->request->study, NULL, 0, 1);
    Error differences = {0};
    fail_at(&differences, (Place){store->output.name, 0}, "holds results of a study that differs from this one:");
    bool same = definitions_agree(reader_catalog(store->reader), "the file", &whole, "the study", &differences);
    catalog_free(&whole);
    if (!same)
        *error = differences;
    return same;
}

static bool open_earlier_results(Store *store, Error *error) {
    if (store->request->overwrite)
        return output_may_be_discarded(&store->output, error);
    if (!store->output.exists || (open_reader(store, error) && check_same_meaning(store, error)))
        return true;
    if (store->reader)
        damage_print(store->reader, &(Damage){0});
    drop_reader(store);
    bool discardable = output_may_be_discarded(&store->output, &(Error){0});
    return error_append(error, "\nName another output with -o%s.",
                        discardable ? ", or discard this one with --overwrite" : "");
}

static bool find_damage(Store *store, Error *error) {
    Damage damage = {0};
    if (!store->reader)
        return true;
    if (!damage_find(store->reader, &damage, error))
        return false;
    damage_print(store->reader, &damage);
    store->found_damage = damage.damaged > 0;
    return true;
}

/* What is asked for and what is there, in the study's order, so that a file comes out the same however it grew.
 * Free the catalog even if this fails. */
static bool plan_file(const Store *store, Catalog *catalog, Error *error) {
    const Request *request = store->request;
    bool *wanted = NEW(bool, request->study->condition_count);
    for (size_t i = 0; i < request->study->condition_count; i++)
        wanted[i] = request->chosen[i] || (store->reader && store->positions[i] != SIZE_MAX);
    *catalog = catalog_of_study(request->study, wanted, request->shard_index, request->shard_count);
    deallocate(wanted);
    for (size_t i = 0; i < request->warning_count; i++)
        catalog_add_name(catalog, &catalog->warnings, request->warnings[i]);
    for (size_t i = 1; i < request->study->file_count; i++)
        catalog_add_table(catalog, request->study->files[i]);
    return !store->reader || reader_add_to(store->reader, catalog, error);
}

static uint64_t count_pending(const Store *store, size_t condition) {
    const Request *request = store->request;
    if (!request->chosen[condition])
        return 0;
    uint64_t pending = request_experiments(request).count;
    if (!store->reader || store->positions[condition] == SIZE_MAX)
        return pending;
    Span held = catalog_span(reader_catalog(store->reader));
    const uint8_t *status = reader_status(store->reader, store->positions[condition]);
    for (uint64_t i = 0; i < held.count && span_at(held, i) < request->study->experiments; i++)
        pending -= !needs_computing(status[i]) && span_at(held, i) % request->shard_count == request->shard_index;
    return pending;
}

static bool has_work(const Store *store) {
    for (size_t i = 0; i < store->request->study->condition_count; i++)
        if (count_pending(store, i) > 0)
            return true;
    return false;
}

static bool has_places(const Store *store) {
    Offsets offsets;
    return store->reader && catalog_covers(reader_catalog(store->reader), &store->asked) &&
           (reader_offsets(store->reader, &offsets) || !has_work(store));
}

bool store_forecast(const Request *request, Arena *arena, Forecast *forecast, Error *error) {
    *forecast = (Forecast){.pending = ARENA_NEW(arena, uint64_t, request->study->condition_count)};
    Store store;
    bool possible = begin(&store, request, error);
    if (possible) {
        open_earlier_results(&store, &forecast->conflict);
        forecast->resumes = store.reader != NULL;
        for (size_t i = 0; i < request->study->condition_count; i++)
            forecast->pending[i] = count_pending(&store, i);
        Catalog catalog;
        possible = plan_file(&store, &catalog, error);
        forecast->bytes = catalog_bytes(&catalog);
        forecast->memory = catalog_memory(&catalog);
        catalog_free(&catalog);
        possible = possible && (has_places(&store) || output_has_room(&store.output, forecast->bytes, error));
    }
    end(&store);
    return possible;
}

/* A file keeps its numerics version until this release adds results to it. */
static void carry_over_notes(const Store *store, Catalog *catalog) {
    uint64_t earlier = store_catalog(store)->numerics_version;
    note_broken_seal(catalog, store->reader);
    if (!has_work(store))
        catalog->numerics_version = earlier;
    else if (earlier != NUMERICS_VERSION)
        note_mixed_numerics(catalog, store->output.name, earlier, NUMERICS_VERSION);
}

/* If the new file cannot be made, the old one is still open. */
static bool rebuild(Store *store, const char *history, Error *error) {
    Catalog catalog;
    bool planned = plan_file(store, &catalog, error);
    if (store->reader)
        carry_over_notes(store, &catalog);
    catalog_add_name(&catalog, &catalog.history, history);
    Assembly assembly = {
        .catalog = &catalog, .study = store->request->study, .earlier = store->reader, .notice = store->notice};
    bool built = planned && assemble(&store->output, &assembly, error);
    catalog_free(&catalog);
    if (built)
        drop_reader(store);
    return built;
}

/* No attribute is ever changed in place, so even a new line of history takes a new file. */
static bool is_up_to_date(const Store *store, const char *history) {
    const Catalog *file = store_catalog(store);
    if (reader_seal(store->reader) == SEAL_BROKEN || !equal(file->baseline, store->asked.baseline) ||
        !equal(file->groups, store->asked.groups))
        return false;
    return !has_work(store) ||
           (names_find(&file->history, history, 0) != SIZE_MAX && file->numerics_version == NUMERICS_VERSION &&
            reader_has_checksums(store->reader) && catalog_has_variables(file, &store->asked));
}

/* A file that is merely out of date is not worth stopping for: on a full disk, the work goes on in it. */
static bool prepare_file(Store *store, const char *history, Error *error) {
    if (!has_places(store))
        return rebuild(store, history, error) && open_reader(store, error);
    if (is_up_to_date(store, history))
        return true;
    if (rebuild(store, history, &(Error){0}))
        return open_reader(store, error);
    store->omits_history = true;
    return keep_going(error);
}

static bool start_writing(Store *store, Error *error) {
    store->columns = columns_match(reader_catalog(store->reader), &store->asked, &store->arena);
    if (!writer_open(&store->writer, store->output.path, store->output.name, store->reader, error))
        return false;
    store->watch = watch_start(&store->output, &store->writer);
    store->committer = committer_start(&store->writer, &store->watch, error);
    return store->committer != NULL;
}

static bool lock(Store *store, Error *error) {
    if (output_lock(&store->output, error))
        return true;
    if (error->kind == ERROR_INPUT && store->request->shard_count > 1)
        error_append(error, "\nGive each shard an output of its own with -o, and join them with `albatross merge`.");
    return false;
}

Store *store_open(const Request *request, const char *history, BuildNotice *notice, Error *error) {
    Store *store = NEW(Store, 1);
    bool located = begin(store, request, error);
    store->notice = notice;
    if (located && lock(store, error) && open_earlier_results(store, error) && find_damage(store, error) &&
        prepare_file(store, history, error) && (!has_work(store) || start_writing(store, error)))
        return store;
    end(store);
    deallocate(store);
    return NULL;
}

static bool finish_writing(Store *store, bool *undisturbed, Error *error) {
    Watch *watch = &store->watch;
    bool committed = committer_finish(store->committer, error);
    *undisturbed = watch_check_contents(watch, error) && watch_check_last_mark(watch, error) &&
                   (watch_has_name(watch) || watch_rescue(watch, error)) &&
                   output_is_uncontested(&store->output, error);
    return committed && *undisturbed && writer_close(&store->writer, error);
}

bool store_close(Store *store, bool *undisturbed, Error *error) {
    bool saved = !store->committer || finish_writing(store, undisturbed, error);
    end(store);
    deallocate(store);
    return saved;
}

bool store_found_damage(const Store *store) {
    return store->found_damage;
}

bool store_is_disturbed(Store *store) {
    if (!store->committer || seconds_now() < store->name_check_due)
        return false;
    store->name_check_due = seconds_now() + NAME_CHECK_SECONDS;
    return !watch_has_name(&store->watch) || !output_is_uncontested(&store->output, &(Error){0});
}

const Catalog *store_catalog(const Store *store) {
    return reader_catalog(store->reader);
}

bool store_omits_history(const Store *store) {
    return store->omits_history;
}

StatusView store_status(const Store *store, size_t condition) {
    Span positions = span_positions(catalog_span(store_catalog(store)), request_experiments(store->request));
    return (StatusView){reader_status(store->reader, store->positions[condition]) + positions.first, positions.stride};
}

bool store_put(Store *store, size_t condition, Span experiments, const uint8_t *status, const double *records,
               Error *error) {
    const RecordLayout *layout = &store->layout;
    Records source = {0};
    for (int variable = 0; variable < VARIABLE_COUNT; variable++) {
        source.values[variable] = layout->length[variable] > 0 ? records + layout->offset[variable] : NULL;
        source.pitch[variable] = layout->total;
    }
    FileRows rows = {store->positions[condition], experiments};
    store->checksums = reserve(store->checksums, &store->checksum_capacity, experiments.count, sizeof(uint64_t));
    return watch_check_contents(&store->watch, error) &&
           writer_put(&store->writer, rows, status, &source, &store->columns, store->checksums, error) &&
           committer_add(store->committer, rows, status, store->checksums, error);
}

void store_hurry(Store *store) {
    if (store->committer)
        committer_hurry(store->committer);
}
