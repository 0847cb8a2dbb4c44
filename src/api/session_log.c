#include "api/session_log.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "study/csv/cell.h"
#include "study/csv/table.h"
#include "study/source.h"

enum { TRIAL, PARTICIPANT, FIRST_INPUT, MOST_COLUMNS = FIRST_INPUT + MAX_INPUTS + 3 };

/* A session may be made longer, and what only a simulation reads may change. */
static bool shapes_a_session(const char *key) {
    static const char *const ignored[] = {"steps", "record", "test_points", "misfit", "misfit_size", "truth"};
    return !starts_with(key, "truth.") && !starts_with(key, "decisions.") &&
           !names_have((Names){LENGTH(ignored), ignored}, key, equal);
}

/* It starts with the format's version, which also keeps a spreadsheet from taking it for a number. */
static void write_digest(const Condition *condition, char *text, size_t size) {
    unsigned char bytes[crypto_generichash_blake2b_BYTES_MIN];
    crypto_generichash_blake2b_state state;
    crypto_generichash_blake2b_init(&state, NULL, 0, sizeof bytes);
    for (const Entry *entry = condition->meaning; entry < condition->meaning + condition->meaning_count; entry++) {
        if (!shapes_a_session(entry->key))
            continue;
        crypto_generichash_blake2b_update(&state, (const unsigned char *)entry->key, strlen(entry->key) + 1);
        crypto_generichash_blake2b_update(&state, (const unsigned char *)entry->value, strlen(entry->value) + 1);
    }
    crypto_generichash_blake2b_final(&state, bytes, sizeof bytes);
    (void)snprintf(text, size, "v1-%02x%02x%02x%02x%02x%02x", bytes[0], bytes[1], bytes[2], bytes[3], bytes[4],
                   bytes[5]);
}

/* An input keeps its name, and the log's own column gives way: no input has a space in its name. */
static Names column_names(const Condition *condition, const char **names) {
    Names inputs = {(size_t)condition->target->dimension, condition->target->names};
    size_t count = 0;
    names[count++] = names_have(inputs, "trial", same_but_for_case) ? "trial number" : "trial";
    names[count++] = names_have(inputs, "participant", same_but_for_case) ? "participant number" : "participant";
    for (size_t i = 0; i < inputs.count; i++)
        if (column_is_recorded(condition->roles[i]))
            names[count++] = inputs.names[i];
    if (condition->response_count == 0)
        names[count++] = "y";
    names[count++] = names_have(inputs, "candidate", same_but_for_case) ? "candidate number" : "candidate";
    names[count++] = names_have(inputs, "study", same_but_for_case) ? "study digest" : "study";
    return (Names){count, names};
}

static void start_log(SessionLog *log, const Condition *condition) {
    const char *room[MOST_COLUMNS];
    Names names = column_names(condition, room);
    for (size_t c = 0; c < names.count; c++)
        text_join(&log->text, ",", names.names[c]);
    text_add(&log->text, "\n");
    write_digest(condition, log->digest, sizeof log->digest);
}

static void add_number(Text *line, double value) {
    text_join(line, ",", isnan(value) ? "" : number_text(value).text);
}

void session_log_update(SessionLog *log, const Participant *participant) {
    const TrialLog *trials = &participant->trials;
    if (log->text.length == 0)
        start_log(log, participant->condition);
    for (size_t t = log->trials; t < trials->count; t++) {
        char numbers[48];
        (void)snprintf(numbers, sizeof numbers, "%" PRIu64 ",%" PRIu64, (uint64_t)t + 1, participant->key.experiment);
        text_add(&log->text, numbers);
        for (int i = 0; i < trials->dimension; i++)
            if (column_is_recorded(participant->condition->roles[i]))
                add_number(&log->text, trial_log_input(trials, t)[i]);
        if (participant->condition->response_count == 0)
            add_number(&log->text, trials->responses[t]);
        size_t candidate = trials->candidates[t];
        add_number(&log->text, candidate == NO_CANDIDATE ? -1 : (double)candidate);
        text_join(&log->text, ",", log->digest);
        text_add(&log->text, "\n");
    }
    log->trials = trials->count;
}

void session_log_clear(SessionLog *log) {
    deallocate(log->text.bytes);
    *log = (SessionLog){0};
}

typedef struct {
    Participant *participant;
    SessionLog own; /* with no trials */
    CsvTable table;
    size_t columns[MOST_COLUMNS], count;
    Arena arena;
    Error *error;
} LogReplay;

/* The bytes up to a last line that a crash has cut. Some file systems leave nulls in place of what was lost. */
static size_t whole_size(const SourceFile *file, const SessionLog *own) {
    size_t end = file->size, digest = strlen(own->digest);
    while (end > 0 && file->text[end - 1] == '\0')
        end--;
    size_t start = end;
    while (start > 0 && !strchr("\r\n", file->text[start - 1]))
        start--;
    if (start == 0)
        return end == 0 || (end + 1 < own->text.length && memcmp(file->text, own->text.bytes, end) == 0) ? 0 : end;
    for (size_t at = start; at + digest <= end; at++)
        if (memcmp(file->text + at, own->digest, digest) == 0)
            return end;
    return start;
}

static bool find_columns(LogReplay *replay, const SourceFile *file) {
    const char *room[MOST_COLUMNS];
    Names names = column_names(replay->participant->condition, room);
    replay->count = names.count;
    if (!source_check(file, file->name, MAX_TABLE_BYTES, replay->error) ||
        !table_open(file->text, file->name, names, &replay->arena, &replay->table, replay->columns, replay->error))
        return false;
    for (size_t c = 0; c < names.count; c++)
        if (replay->columns[c] == NOT_FOUND)
            return fail_at(replay->error, replay->table.place,
                           "this is not a log of this study, since it has no column '%s'; name another file",
                           names.names[c]);
    return true;
}

static bool check_owner(const LogReplay *replay, const RowCursor *row, const double *numbers) {
    Place place = {replay->table.place.file, row->record.line};
    uint64_t own = replay->participant->key.experiment;
    if (!equal(csv_cell(&row->record, replay->columns[replay->count - 1]), replay->own.digest))
        return fail_at(replay->error, place,
                       "this is the log of another study, or of another condition or settings; go back to those, or "
                       "name another file");
    /* A long number does not fit in a double. */
    const char *cell = csv_cell(&row->record, replay->columns[PARTICIPANT]);
    bool same = own >> 53 ? strtoull(cell, NULL, 10) == own : numbers[PARTICIPANT] == (double)own;
    return same ||
           fail_at(replay->error, place, "this is the log of participant %s, not of %" PRIu64 "; name another file",
                   excerpt(cell).text, own);
}

static bool replay_trial(const LogReplay *replay, Place place, const double *numbers) {
    const Condition *condition = replay->participant->condition;
    const Points *candidates = &learner_setup(replay->participant->learner)->candidates;
    double x[MAX_INPUTS];
    numbers += FIRST_INPUT;
    for (int i = 0; i < condition->target->dimension; i++)
        x[i] = column_is_recorded(condition->roles[i]) ? *numbers++ : NAN;
    double y = condition->response_count == 0 ? *numbers++ : 0, candidate = *numbers;
    if (candidate != floor(candidate) || candidate < -1 || candidate >= (double)candidates->count)
        return fail_at(replay->error, place, "%.15g is not a candidate's number", candidate);
    Site site = {x, candidate < 0 ? NO_CANDIDATE : (size_t)candidate};
    /* An input may have been corrected by hand. */
    if (site.candidate != NO_CANDIDATE && !participant_is_at(replay->participant, site))
        site.candidate = NO_CANDIDATE;
    Error cause;
    return participant_observe(replay->participant, site, y, &cause) ||
           fail_at(replay->error, place, "%s", cause.message);
}

/* A named response, or an input that the learner does not read, may have no value. */
static bool read_numbers(const LogReplay *replay, const RowCursor *row, double *numbers) {
    for (size_t c = 0; c + 1 < replay->count; c++) {
        const char *cell = csv_cell(&row->record, replay->columns[c]);
        if (cell_is_missing(cell))
            numbers[c] = NAN;
        else if (!cell_read_alone(cell, replay->table.body.delimiter, &numbers[c]))
            return fail_at_cell(replay->error, row, replay->columns[c]) ||
                   error_append(replay->error, "'%s' is not a plain number", excerpt(cell).text);
    }
    return true;
}

static bool replay_rows(LogReplay *replay) {
    size_t count = 0;
    bool sound = table_count(&replay->table, &count, replay->error);
    RowCursor row = {.table = &replay->table};
    double numbers[MOST_COLUMNS] = {0}, previous = 0;
    while (sound && table_next(&row)) {
        Place place = {replay->table.place.file, row.record.line};
        sound = read_numbers(replay, &row, numbers) && check_owner(replay, &row, numbers) &&
                (numbers[TRIAL] > previous ||
                 fail_at(replay->error, place, "trial %.15g is out of order; sort the rows by their trial",
                         numbers[TRIAL])) &&
                replay_trial(replay, place, numbers);
        previous = numbers[TRIAL];
    }
    csv_record_free(&row.record);
    return sound;
}

bool session_log_replay(const SourceFile *file, Participant *participant, Diagnostics *found, Error *error) {
    LogReplay replay = {.participant = participant, .error = error};
    start_log(&replay.own, participant->condition);
    SourceFile whole = *file;
    whole.size = whole_size(file, &replay.own);
    source_copy(&whole, &replay.arena, &whole);
    bool done = whole.size == 0 || (find_columns(&replay, &whole) && replay_rows(&replay));
    if (!done)
        participant_restart(participant);
    else if (whole.size < file->size)
        diagnostics_add(found, 0, "%s:%d: the last line was cut short, as by a crash, and is dropped", file->name,
                        source_line(whole.text, whole.size));
    session_log_clear(&replay.own);
    arena_free(&replay.arena);
    return done;
}
