#include "cli/fit/draws_file.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/draws.h"
#include "base/files.h"
#include "base/number.h"
#include "base/path.h"
#include "study/csv/table.h"

/* The first column, by which the file is known. No parameter can have a name with a space. */
static const char FIRST_HEADER[] = "draw number";

static bool check_replaceable(const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    char start[sizeof FIRST_HEADER] = "";
    FILE *stream = S_ISREG(status.st_mode) ? path_open(path) : NULL;
    bool ours = stream && (!fgets(start, sizeof start, stream) || equal(start, FIRST_HEADER));
    if (stream)
        fclose(stream);
    return ours || fail_at(error, (Place){path, 0},
                           "it exists, and --draws did not write it, nor --population; choose another name");
}

static bool refuse_write(const DrawsFile *file, ErrorKind kind, Error *error) {
    return fail(error, kind, "%s: cannot write it: %s", file->path, strerror(errno));
}

bool draws_file_open(DrawsFile *file, const char *path, const Model *model, size_t draws, size_t groups, Arena *arena,
                     Error *error) {
    draws = smaller(draws, larger(MAX_ROWS / larger(groups, 1), 1));
    *file = (DrawsFile){.path = path, .width = (size_t)model->quantity_count, .draws = draws};
    if (!model_can_be_drawn(model, error) || !check_replaceable(path, error))
        return false;
    char *partial_path = arena_format(arena, "%s.%ld.partial", path, (long)getpid());
    if (!(file->stream = file_create(partial_path)))
        return errno == EEXIST
                   ? fail_at(error, (Place){path, 0}, "it is already being written; give each output a name of its own")
                   : refuse_write(file, ERROR_INPUT, error);
    file->partial_path = partial_path;
    Names quantities = {(size_t)model->quantity_count, model->quantity_names};
    fputs(FIRST_HEADER, file->stream);
    if (groups > 0)
        fputs(names_have(quantities, "group", same_but_for_case) ? ",group name" : ",group", file->stream);
    for (size_t q = 0; q < quantities.count; q++)
        fprintf(file->stream, ",%s", quantities.names[q]);
    fputc('\n', file->stream);
    return true;
}

/* A spreadsheet would run a cell that starts like a formula. */
static void write_text(const char *text, FILE *stream) {
    double number = 0;
    fputs(strchr("=+-@", *text) && !number_parse(text, &number) ? ",\"'" : ",\"", stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputc('"', stream);
}

double *draws_file_add(DrawsFile *file, const char *group) {
    double *values = NEW(double, file->draws * file->width);
    file->fits = reserve(file->fits, &file->fit_capacity, file->fit_count + 1, sizeof *file->fits);
    file->fits[file->fit_count++] = (FitDraws){group, values};
    return values;
}

/* A truth gives row i to experiment i, so the fits take turns: a short study then meets every participant. All fits
 * share their random numbers, so each starts at a different one of its draws. */
static void write_rows(const DrawsFile *file) {
    for (size_t turn = 0; turn < file->draws; turn++)
        for (size_t f = 0; f < file->fit_count; f++) {
            const FitDraws *fit = &file->fits[f];
            const double *values = fit->values + (turn + f * file->draws / file->fit_count) % file->draws * file->width;
            fprintf(file->stream, "%zu", turn + 1);
            if (fit->group)
                write_text(fit->group, file->stream);
            for (size_t q = 0; q < file->width; q++)
                fprintf(file->stream, ",%s", isnan(values[q]) ? "" : number_text(values[q]).text);
            fputc('\n', file->stream);
        }
}

bool draws_file_finish(DrawsFile *file, Error *error) {
    write_rows(file);
    FILE *stream = file->stream;
    if (!file_sync(stream))
        return refuse_write(file, ERROR_MACHINE, error);
    file->stream = NULL;
    if (fclose(stream) != 0 || !file_replace(file->partial_path, file->path))
        return refuse_write(file, ERROR_MACHINE, error);
    file->partial_path = NULL;
    return true;
}

void draws_file_discard(DrawsFile *file) {
    if (file->stream)
        fclose(file->stream);
    if (file->partial_path)
        unlink(file->partial_path);
    for (size_t f = 0; f < file->fit_count; f++)
        deallocate(file->fits[f].values);
    deallocate(file->fits);
    *file = (DrawsFile){0};
}
