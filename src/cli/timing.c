#include "cli/timing.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <time.h>

#include "process/child.h"
#include "stats/stream.h"

/* In processor time. All the trials aim at the first, none begins after the second, and the third cuts them off. */
static const double BUDGET_SECONDS = 2, LAST_START_SECONDS = 5;
enum { CUT_OFF_SECONDS = 6 };
/* A condition is tried for this long if its experiments are short, and for up to its share of the budget if not. */
static const double ENOUGH_SECONDS = 0.05;
/* Early steps cost more than later ones, so a first experiment gets at least this long to finish: whole experiments of
 * some conditions say more than the first steps of all. */
static const double LEAST_FIRST_SECONDS = 0.5;
enum { ENOUGH_EXPERIMENTS = 50 };

static double processor_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

typedef struct {
    Timing *timing;
    double steps, deadline;
    double steps_done, began, first_step_ended;
} Stopwatch;

/* Called before each step. The first one also fills tables, so later ones set the pace as soon as there are any. */
static bool beat(void *context) {
    Stopwatch *watch = context;
    double now = processor_seconds(), done = watch->steps_done++;
    if (done == 0)
        return true;
    if (done == 1)
        watch->first_step_ended = now;
    double pace = done == 1 ? now - watch->began : (now - watch->first_step_ended) / (done - 1);
    watch->timing->seconds = pace * watch->steps;
    watch->timing->kind = TIMING_SCALED;
    return now < watch->deadline;
}

typedef struct {
    double first_experiment, all;
} Allowance;

static void try_condition(const Study *study, size_t condition, const Kernels *kernels, Allowance allowance,
                          Timing *timing) {
    timing->kind = TIMING_UNFINISHED;
    double entered = processor_seconds();
    Simulator *simulator = simulator_new(study, &study->conditions[condition], kernels);
    double *record = NEW(double, record_layout(study).total);
    double began = processor_seconds(), first = 0;
    timing->setup_seconds = began - entered;
    Stopwatch watch = {.timing = timing,
                       .steps = (double)study->steps,
                       .began = began,
                       .deadline = began + allowance.first_experiment};
    for (uint64_t count = 0; count < ENOUGH_EXPERIMENTS && count < study->experiments; count++) {
        Error why = {0};
        Status status = simulator_run(simulator, count, record, count == 0 ? beat : NULL, &watch, &why);
        if (status == STATUS_PENDING)
            break;
        if (status != STATUS_DONE && timing->failure == STATUS_PENDING) {
            timing->why = why;
            timing->failure = status;
        }
        /* The first experiment also fills the tables that later ones use. */
        double spent = processor_seconds() - began;
        first = count == 0 ? spent : first;
        timing->seconds = count == 0 ? first : (spent - first) / (double)count;
        timing->setup_seconds = began - entered + fmax(0, first - timing->seconds);
        timing->kind = TIMING_MEASURED;
        if (spent + timing->seconds > allowance.all || spent - first > ENOUGH_SECONDS)
            break;
    }
    deallocate(record);
    simulator_free(simulator);
}

typedef struct {
    const Request *request;
    const Kernels *kernels;
} Subject;

/* In a shuffled order, so that if there is not time for all, those that were tried can stand for the rest. */
static void try_all(const void *context, void *results) {
    const Request *request = ((const Subject *)context)->request;
    const Kernels *kernels = ((const Subject *)context)->kernels;
    Timing *timings = results;
    const Study *study = request->study;
    size_t *order = NEW(size_t, study->condition_count), count = 0;
    for (size_t i = 0; i < study->condition_count; i++)
        if (request->chosen[i])
            order[count++] = i;
    Stream stream;
    stream_open(&stream, (StreamKey){0, 0}, "trial", NULL);
    gsl_rng generator = stream_generator(&stream);
    gsl_ran_shuffle(&generator, order, count, sizeof *order);

    Allowance allowance = {.all = fmax(ENOUGH_SECONDS, BUDGET_SECONDS / (double)count)};
    double last_start = processor_seconds() + LAST_START_SECONDS;
    for (size_t i = 0; i < count && processor_seconds() < last_start; i++) {
        allowance.first_experiment =
            fmax(LEAST_FIRST_SECONDS, (last_start - processor_seconds()) / (double)(count - i));
        try_condition(study, order[i], kernels, allowance, &timings[order[i]]);
    }
    deallocate(order);
}

/* In a child process, which a timer can end in the middle of a step that would take minutes. */
Timing *time_conditions(const Request *request, const Kernels *kernels, Arena *arena, Error *error) {
    size_t count = request->study->condition_count;
    Timing *timings = ARENA_NEW(arena, Timing, count);
    ChildEnd end = child_run(try_all, &(Subject){request, kernels}, timings, count * sizeof *timings, CUT_OFF_SECONDS);
    if (end == CHILD_FINISHED || end == CHILD_OUT_OF_TIME)
        return timings;
    fail(error, ERROR_MACHINE, "albatross: the trial %s; is there enough memory?",
         end == CHILD_DIED ? "ended early" : "could not start");
    return NULL;
}
