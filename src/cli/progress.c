#include "cli/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "process/monitor.h"

enum { LINE_SIZE = 160, WIDEST_BAR = 30, NARROWEST_BAR = 8, TEXT_ROOM = 58, USUAL_COLUMNS = 80 };
static const double REDRAW_SECONDS = 0.2, FIRST_LOG_SECONDS = 5, LONGEST_LOG_SECONDS = 300;

DurationText duration_text(double seconds) {
    DurationText duration;
    double whole = round(seconds);
    if (seconds < 0.1)
        snprintf(duration.text, sizeof duration.text, "%.2g ms", seconds * 1e3);
    else if (whole < 60)
        snprintf(duration.text, sizeof duration.text, "%.2g s", seconds);
    else if (whole < 3600)
        snprintf(duration.text, sizeof duration.text, "%.0f min %.0f s", floor(whole / 60), fmod(whole, 60));
    else
        snprintf(duration.text, sizeof duration.text, "%.0f h %.0f min", floor(whole / 3600),
                 floor(fmod(whole, 3600) / 60));
    return duration;
}

static int terminal_columns(void) {
    struct winsize size = {0};
    if (isatty(STDERR_FILENO))
        return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
    /* mpirun makes standard error a pipe, and standard output a terminal that has a width only if its own does. */
    return getenv("OMPI_COMM_WORLD_SIZE") && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

static void describe(const Progress *progress, bool ended, char line[LINE_SIZE]) {
    ExperimentCounts counts = schedule_counts(progress->schedule);
    uint64_t finished = counts.earlier + counts.finished;
    int used = snprintf(line, LINE_SIZE, "%3.0f%%  %" PRIu64 "/%" PRIu64,
                        floor(100 * (double)finished / (double)counts.total), finished, counts.total);
    if (counts.finished == 0)
        return;
    double elapsed = seconds_now() - progress->began, rate = (double)counts.finished / elapsed;
    double seconds = ended ? elapsed : ceil(elapsed * schedule_work_left(progress->schedule));
    snprintf(line + used, LINE_SIZE - (size_t)used, rate < 100 ? "  %.3g/s  %s %s" : "  %.0f/s  %s %s", rate,
             duration_text(seconds).text, ended ? "in all" : "left");
}

static void draw(const Progress *progress, bool ended) {
    char line[LINE_SIZE], bar[WIDEST_BAR + 4] = "";
    describe(progress, ended, line);
    if (progress->columns == 0) {
        fprintf(stderr, "%s\n", line);
        return;
    }
    if (progress->columns >= TEXT_ROOM + NARROWEST_BAR) {
        ExperimentCounts counts = schedule_counts(progress->schedule);
        size_t width = smaller(WIDEST_BAR, (size_t)(progress->columns - TEXT_ROOM));
        bar[0] = '[';
        memset(bar + 1, '-', width);
        memset(bar + 1, '#', width * (counts.earlier + counts.finished) / counts.total);
        memcpy(bar + 1 + width, "] ", 3);
    }
    /* A line that wrapped could not be drawn over. */
    fprintf(stderr, "\r%s%.*s\033[K%s", bar, progress->columns - 1 - (int)strlen(bar), line, ended ? "\n" : "");
}

Progress progress_start(const Schedule *schedule) {
    Progress progress = {.schedule = schedule, .began = seconds_now()};
    const char *style = getenv("ALBATROSS_PROGRESS");
    bool for_a_program = style && strcmp(style, "lines") == 0;
    progress.columns = for_a_program ? 0 : terminal_columns();
    progress.frequent = for_a_program || progress.columns > 0;
    progress.due = progress.began + (progress.frequent ? 0 : FIRST_LOG_SECONDS);
    return progress;
}

void progress_update(Progress *progress) {
    double now = seconds_now();
    if (now < progress->due)
        return;
    draw(progress, false);
    double log_interval = fmin(LONGEST_LOG_SECONDS, fmax(FIRST_LOG_SECONDS, (now - progress->began) / 4));
    progress->due = now + (progress->frequent ? REDRAW_SECONDS : log_interval);
}

void progress_end(const Progress *progress) {
    draw(progress, true);
}
