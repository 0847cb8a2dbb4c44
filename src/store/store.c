#include "store/store.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/signals.h"
#include "store/committer.h"
#include "store/definition.h"

struct Store {
    const Request *request;
    BuildNotice *notice;
    Output output;
    Catalog asked;     /* just what was requested */
    Reader *reader;    /* NULL while there is no file to go on from */
    size_t *positions; /* in the file, of each of the study's conditions; SIZE_MAX if it is not there */
    RecordLayout layout;
    Columns columns;
    Writer writer;
    Committer *committer; /* NULL if there is nothing to do */
    bool omits_history;
    Arena arena;
};

static bool check_not_the_study(const Request *request, Error *error) {
    struct stat study, output;
    if (stat(request->study->files[0].name, &study) == 0 && stat(request->output, &output) == 0 &&
        study.st_dev == output.st_dev && study.st_ino == output.st_ino)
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

static void drop_reader(Store *store) {
    reader_close(store->reader);
    store->reader = NULL;
}

static void end(Store *store) {
    writer_close(&store->writer);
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
    if (!store->output.exists || store->request->overwrite)
        return true;
    if (open_reader(store, error) && check_same_meaning(store, error))
        return true;
    drop_reader(store);
    return error_append(error, "\nName another output with -o, or discard this one with --overwrite.");
}

/* What is asked for and what is there, in the study's order, so that a file comes out the same however it grew.
 * Free the catalog even if this fails. */
static bool plan_file(const Store *store, Catalog *catalog, Error *error) {
    const Request *request = store->request;
    bool *wanted = NEW(bool, request->study->condition_count);
    for (size_t i = 0; i < request->study->condition_count; i++)
        wanted[i] = request->chosen[i] || (store->reader && store->positions[i] != SIZE_MAX);
    *catalog = catalog_of_study(request->study, wanted, request->shard_index, request->shard_count);
    free(wanted);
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
        pending -= status[i] != STATUS_PENDING && span_at(held, i) % request->shard_count == request->shard_index;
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

static bool rebuild(Store *store, const char *history, Error *error) {
    Catalog catalog;
    bool planned = plan_file(store, &catalog, error);
    catalog_add_name(&catalog, &catalog.history, history);
    Assembly assembly = {&catalog, store->request->study, store->reader ? 1 : 0, &store->output.name, store->notice};
    drop_reader(store);
    bool built = planned && assemble(&store->output, &assembly, error) && open_reader(store, error);
    catalog_free(&catalog);
    return built;
}

/* No attribute is ever changed in place, so a new line of history takes a new file. It is not worth stopping for: on a
 * full disk, the work goes on in the file that is there. */
static bool note_history(Store *store, const char *history, Error *error) {
    if (!has_work(store) || names_find(&store_catalog(store)->history, history, 0) != SIZE_MAX ||
        rebuild(store, history, &(Error){0}))
        return true;
    store->omits_history = true;
    return keep_going(error) && open_reader(store, error);
}

static bool start_writing(Store *store, Error *error) {
    store->columns = columns_match(reader_catalog(store->reader), &store->asked, &store->arena);
    if (!writer_open(&store->writer, store->output.path, store->output.name, store->reader, error))
        return false;
    store->committer = committer_start(&store->writer, error);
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
    if (located && lock(store, error) && open_earlier_results(store, error) &&
        (has_places(store) ? note_history(store, history, error) : rebuild(store, history, error)) &&
        (!has_work(store) || start_writing(store, error)))
        return store;
    end(store);
    free(store);
    return NULL;
}

bool store_close(Store *store, Error *error) {
    bool saved = !store->committer || committer_finish(store->committer, error);
    end(store);
    free(store);
    return saved;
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
    Rows rows = {store->positions[condition], experiments};
    for (int variable = 0; variable < VARIABLE_COUNT; variable++)
        if (layout->length[variable] > 0 &&
            !writer_put(&store->writer, variable, rows, records + layout->offset[variable], layout->total,
                        &store->columns, error))
            return false;
    return committer_add(store->committer, rows, status, error);
}

void store_hurry(Store *store) {
    if (store->committer)
        committer_hurry(store->committer);
}
