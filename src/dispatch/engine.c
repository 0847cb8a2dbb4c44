#include "dispatch/engine.h"

#include <stdatomic.h>
#include <string.h>

#include "experiment/simulator.h"
#include "process/monitor.h"

/* Untaken; beyond these the engine waits, so that a slow disk cannot fill the memory. */
enum { MAX_REPORTS = 16 };
static const double LINGER_SECONDS = 0.25, IDLE_SECONDS = 60, ENDING_SECONDS = 1;

struct Engine {
    const Study *study;
    const Kernels *kernels;
    size_t record_length;
    atomic_bool stopping;

    Monitor monitor;
    Order orders[MAX_ORDERS];
    size_t order_count;
    Report *reports[MAX_REPORTS];
    size_t report_count;
    bool filling;  /* whether the last report may still grow */
    double opened; /* when it was begun */
    bool ended;

    /* The computing thread's own. */
    Simulator *simulator;
    uint64_t condition;
    bool starting; /* no experiment has run on this simulator yet */
    double *record;
};

static bool carry_on(void *context) {
    return !atomic_load_explicit(&((Engine *)context)->stopping, memory_order_relaxed);
}

static Report *open_report(Engine *engine, Order rest) {
    size_t capacity = smaller(rest.experiments.count, report_capacity(engine->record_length));
    Report *report = report_allocate(report_words(capacity, capacity, engine->record_length));
    memset(report, 0, report_words(capacity, 0, 0) * sizeof(double));
    report->finished = rest;
    report->finished.experiments.count = 0;
    report->capacity = capacity;
    engine->filling = true;
    engine->opened = seconds_now();
    return engine->reports[engine->report_count++] = report;
}

static Report *report_for(Engine *engine, Order rest, Status status) {
    Report *last = engine->filling ? engine->reports[engine->report_count - 1] : NULL;
    if (last && (status == STATUS_DONE || last->example.status == STATUS_PENDING || last->example.status == status))
        return last;
    engine->filling = false;
    while (engine->report_count >= report_allowance(MAX_REPORTS, engine->record_length) && carry_on(engine))
        monitor_wait(&engine->monitor, IDLE_SECONDS);
    return engine->report_count < MAX_REPORTS ? open_report(engine, rest) : NULL;
}

/* Files the record, which is of the first experiment of `rest`. */
static void file_record(Engine *engine, Order rest, Status status, const Error *why, double seconds) {
    monitor_enter(&engine->monitor);
    Report *report = report_for(engine, rest, status);
    if (report) {
        size_t slot = report->finished.experiments.count++;
        report_status(report)[slot] = (uint8_t)status;
        memcpy(report_records(report) + slot * engine->record_length, engine->record,
               engine->record_length * sizeof(double));
        report->seconds += seconds;
        if (engine->starting)
            report->start_seconds = seconds;
        report->closes_order = rest.experiments.count == 1;
        if (status != STATUS_DONE && report->example.status == STATUS_PENDING)
            report->example = (Example){status, rest.condition, rest.experiments.first, *why};
        if (slot + 1 == report->capacity) {
            engine->filling = false;
            monitor_wake(&engine->monitor);
        }
    }
    monitor_leave(&engine->monitor);
}

static void carry_out(Engine *engine, Order order) {
    double began = seconds_now();
    if (!engine->simulator || engine->condition != order.condition) {
        simulator_free(engine->simulator);
        engine->condition = order.condition;
        engine->starting = true;
        engine->simulator = simulator_new(engine->study, &engine->study->conditions[order.condition], engine->kernels);
    }
    Error why = {0};
    for (Span *rest = &order.experiments; rest->count > 0 && carry_on(engine);
         rest->first += rest->stride, rest->count--) {
        Status status = simulator_run(engine->simulator, rest->first, engine->record, carry_on, engine, &why);
        if (status != STATUS_PENDING)
            file_record(engine, order, status, &why, seconds_now() - began);
        engine->starting = false;
        began = seconds_now();
    }
}

static bool next_order(Engine *engine, Order *order) {
    monitor_enter(&engine->monitor);
    while (engine->order_count == 0 && carry_on(engine))
        monitor_wait(&engine->monitor, IDLE_SECONDS);
    bool found = carry_on(engine);
    if (found) {
        *order = engine->orders[0];
        memmove(engine->orders, engine->orders + 1, --engine->order_count * sizeof(Order));
    }
    monitor_leave(&engine->monitor);
    return found;
}

static void *compute(void *context) {
    Engine *engine = context;
    engine->record = NEW(double, engine->record_length);
    for (Order order; next_order(engine, &order);)
        carry_out(engine, order);
    simulator_free(engine->simulator);
    deallocate(engine->record);
    monitor_enter(&engine->monitor);
    engine->ended = true;
    monitor_wake(&engine->monitor);
    monitor_leave(&engine->monitor);
    return NULL;
}

Engine *engine_start(const Study *study, const Kernels *kernels, Error *error) {
    Engine *engine = NEW(Engine, 1);
    engine->study = study;
    engine->kernels = kernels;
    engine->record_length = record_layout(study).total;
    if (monitor_start(&engine->monitor, compute, engine, error))
        return engine;
    deallocate(engine);
    return NULL;
}

void engine_order(Engine *engine, Order order) {
    monitor_enter(&engine->monitor);
    if (carry_on(engine))
        engine->orders[engine->order_count++] = order;
    monitor_wake(&engine->monitor);
    monitor_leave(&engine->monitor);
}

static bool has_report(Engine *engine) {
    if (engine->report_count == 1 && engine->filling)
        return !carry_on(engine) || seconds_now() > engine->opened + LINGER_SECONDS;
    return engine->report_count > 0;
}

Report *engine_take(Engine *engine, double seconds) {
    Report *report = NULL;
    monitor_enter(&engine->monitor);
    if (!has_report(engine) && seconds > 0)
        monitor_wait(&engine->monitor, seconds);
    if (has_report(engine)) {
        report = engine->reports[0];
        memmove(engine->reports, engine->reports + 1, --engine->report_count * sizeof(Report *));
        engine->filling = engine->filling && engine->report_count > 0;
        monitor_wake(&engine->monitor);
    }
    monitor_leave(&engine->monitor);
    return report;
}

void engine_stop(Engine *engine) {
    monitor_enter(&engine->monitor);
    engine->stopping = true;
    monitor_wake(&engine->monitor);
    monitor_leave(&engine->monitor);
}

static bool await_end(Engine *engine) {
    monitor_enter(&engine->monitor);
    for (double deadline = seconds_now() + ENDING_SECONDS; !engine->ended && seconds_now() < deadline;)
        monitor_wait(&engine->monitor, deadline - seconds_now());
    bool ended = engine->ended;
    monitor_leave(&engine->monitor);
    return ended;
}

bool engine_free(Engine *engine) {
    engine_stop(engine);
    if (!await_end(engine))
        return false;
    monitor_join(&engine->monitor);
    for (size_t i = 0; i < engine->report_count; i++)
        deallocate(engine->reports[i]);
    deallocate(engine);
    return true;
}
