#include "dispatch/schedule.h"

#include <math.h>
#include <string.h>

#include "dispatch/engine.h"
#include "dispatch/queue.h"
#include "process/monitor.h"

/* An order should last long enough to make its messages cheap, and no longer, or ranks finish far apart. */
static const double LEAST_ORDER_SECONDS = 0.1, MOST_ORDER_SECONDS = 1, ORDER_SECONDS_PER_RANK = 0.002;
/* A cost is trusted for orders of at most this many times the experiments that it was measured on. */
static const double TRUST = 16;

/* Each round takes every condition to a goal, which starts at 1/64 of the experiments and doubles, but grows by at most
 * 1/8 of them. */
enum { LEAST_GOAL = 4, FIRST_GOAL_DIVISOR = 64, ROUND_DIVISOR = 8 };
/* A simulator is dear to set up. So a rank goes past the goal until it has worked this many times as long as that took,
 * but by no more than 1/4 of the experiments. */
enum { WORK_PER_SETUP = 30, LEAD_DIVISOR = 4 };

/* A rank is overdue once it has been silent for so long, and for so many times the slowest experiment like its own. */
static const double LEAST_OVERDUE_SECONDS = 2, OVERDUE_RATIO = 4;

typedef struct {
    Queue *queue;   /* that it takes its orders from */
    uint64_t dealt; /* to it from there, since it came */
    Order orders[MAX_ORDERS];
    int order_count;
    double heard; /* when it last reported, or was last idle */
    bool overdue;
} RankState;

struct Schedule {
    Span experiments;
    Queue *queues;
    size_t queue_count, turn;
    uint64_t goal;
    RankState *states;
    int ranks;
    uint64_t undealt;
    double order_seconds, seconds;
    double patience; /* doubles with each taking back, so that one long experiment does not spread to every rank */
    ExperimentCounts counts;
};

Schedule *schedule_new(Span experiments, const StatusView *status, size_t condition_count, int ranks, Arena *arena) {
    Schedule *schedule = ARENA_NEW(arena, Schedule, 1);
    *schedule = (Schedule){
        .experiments = experiments,
        .queues = ARENA_NEW(arena, Queue, condition_count),
        .queue_count = condition_count,
        .goal = larger(LEAST_GOAL, experiments.count / FIRST_GOAL_DIVISOR),
        .states = ARENA_NEW(arena, RankState, ranks),
        .ranks = ranks,
        .order_seconds = fmin(MOST_ORDER_SECONDS, fmax(LEAST_ORDER_SECONDS, ORDER_SECONDS_PER_RANK * ranks)),
        .patience = 1,
    };
    for (size_t i = 0; i < condition_count; i++) {
        if (!status[i].status)
            continue;
        schedule->queues[i] = queue_new(status[i], experiments.count);
        schedule->undealt += schedule->queues[i].undealt;
        schedule->counts.total += experiments.count;
    }
    schedule->counts.earlier = schedule->counts.total - schedule->undealt;
    return schedule;
}

/* Seconds for an experiment: as measured, or else like the others, or else anything above zero. */
static double cost(const Schedule *schedule, const Queue *queue) {
    if (queue->measured > 0)
        return queue->seconds / (double)queue->measured;
    return schedule->counts.finished > 0 ? schedule->seconds / (double)schedule->counts.finished : 1;
}

static bool is_short_of(const Schedule *schedule, const Queue *queue, uint64_t goal) {
    return queue->undealt > 0 && schedule->experiments.count - queue->undealt < goal;
}

/* The first experiment on a simulator also fills its tables, so the set-up is what that took beyond a later one. */
static bool has_repaid_setup(const Schedule *schedule, const RankState *state) {
    const Queue *queue = state->queue;
    double each = cost(schedule, queue);
    return queue->measured > 1 && (double)state->dealt * each >= WORK_PER_SETUP * (queue->start_seconds - each);
}

static bool stays(const Schedule *schedule, const RankState *state) {
    if (!state->queue)
        return false;
    uint64_t lead = has_repaid_setup(schedule, state) ? 0 : schedule->experiments.count / LEAD_DIVISOR;
    return is_short_of(schedule, state->queue, schedule->goal + lead);
}

/* NULL at the end of a round. */
static Queue *next_short_queue(Schedule *schedule) {
    for (size_t i = 0; i < schedule->queue_count; i++) {
        Queue *queue = &schedule->queues[schedule->turn++ % schedule->queue_count];
        if (is_short_of(schedule, queue, schedule->goal))
            return queue;
    }
    return NULL;
}

/* Something must be left to deal. */
static void choose_queue(Schedule *schedule, RankState *state) {
    while (!stays(schedule, state)) {
        Queue *queue = next_short_queue(schedule);
        if (queue) {
            state->queue = queue;
            state->dealt = 0;
        } else {
            schedule->goal += smaller(schedule->goal, larger(LEAST_GOAL, schedule->experiments.count / ROUND_DIVISOR));
        }
    }
}

static uint64_t order_size(const Schedule *schedule, const Queue *queue) {
    double size = fmin(TRUST * (double)queue->measured, schedule->order_seconds / cost(schedule, queue));
    double share = (double)schedule->undealt / (2.0 * schedule->ranks);
    uint64_t most = smaller(queue->undealt, larger(LEAST_GOAL, schedule->experiments.count / ROUND_DIVISOR));
    return (uint64_t)fmax(1, fmin(fmin(size, share), (double)most));
}

/* Near the end, a long experiment must not wait behind another while some rank is idle. */
static bool may_queue_ahead(const Schedule *schedule, const RankState *state) {
    if (schedule->undealt >= (uint64_t)MAX_ORDERS * (uint64_t)schedule->ranks)
        return true;
    return state->queue->undealt > 0 && state->queue->measured > 0 &&
           cost(schedule, state->queue) < LEAST_ORDER_SECONDS;
}

bool schedule_deal(Schedule *schedule, int rank, Order *order) {
    RankState *state = &schedule->states[rank];
    if (schedule->undealt == 0 || state->order_count == MAX_ORDERS ||
        (state->order_count > 0 && !may_queue_ahead(schedule, state)))
        return false;
    choose_queue(schedule, state);
    Span positions = queue_deal(state->queue, order_size(schedule, state->queue));
    *order = (Order){(uint64_t)(state->queue - schedule->queues), span_select(schedule->experiments, positions)};
    schedule->undealt -= positions.count;
    state->dealt += positions.count;
    if (state->order_count == 0)
        state->heard = seconds_now();
    state->orders[state->order_count++] = *order;
    return true;
}

static uint64_t last_of(Span span) {
    return span_at(span, span.count - 1);
}

/* Reports can overtake each other, so it need not be the oldest. */
static void close_order(RankState *state, Order finished) {
    for (int i = 0; i < state->order_count; i++) {
        Order *order = &state->orders[i];
        if (order->condition == finished.condition && last_of(order->experiments) == last_of(finished.experiments)) {
            memmove(order, order + 1, (size_t)(--state->order_count - i) * sizeof *order);
            return;
        }
    }
}

static void note_cost(Queue *queue, const Report *report) {
    uint64_t count = report->finished.experiments.count;
    queue->measured += count;
    queue->seconds += report->seconds;
    queue->slowest_seconds = fmax(queue->slowest_seconds, fmax(report->start_seconds, report->seconds / (double)count));
    if (report->start_seconds > 0)
        queue->start_seconds = report->start_seconds;
}

void schedule_note(Schedule *schedule, int rank, Report *report) {
    Queue *queue = &schedule->queues[report->finished.condition];
    Span positions = span_positions(schedule->experiments, report->finished.experiments);
    uint64_t undealt = queue->undealt;
    for (uint64_t i = 0; i < positions.count; i++) {
        if (queue_finish(queue, span_at(positions, i)))
            schedule->counts.finished++;
        else
            report_status(report)[i] = STATUS_PENDING;
    }
    schedule->undealt -= undealt - queue->undealt;
    schedule->seconds += report->seconds;
    note_cost(queue, report);

    RankState *state = &schedule->states[rank];
    state->heard = seconds_now();
    state->overdue = false;
    if (report->closes_order)
        close_order(state, report->finished);
}

static bool has_idle_rank(const Schedule *schedule, int first_rank) {
    for (int rank = first_rank; rank < schedule->ranks; rank++)
        if (schedule->states[rank].order_count == 0)
            return true;
    return false;
}

static bool has_become_overdue(const Schedule *schedule, const RankState *state) {
    if (state->order_count == 0 || state->overdue)
        return false;
    const Queue *queue = &schedule->queues[state->orders[0].condition];
    double expected = fmax(queue->slowest_seconds, cost(schedule, queue));
    return seconds_now() - state->heard > schedule->patience * fmax(LEAST_OVERDUE_SECONDS, OVERDUE_RATIO * expected);
}

bool schedule_take_back_overdue(Schedule *schedule, int first_rank) {
    if (schedule->undealt > 0 || !has_idle_rank(schedule, first_rank))
        return false;
    for (RankState *state = schedule->states; state < schedule->states + schedule->ranks; state++) {
        if (!has_become_overdue(schedule, state))
            continue;
        state->overdue = true;
        for (const Order *order = state->orders; order < state->orders + state->order_count; order++)
            schedule->undealt += queue_take_back(&schedule->queues[order->condition],
                                                 span_positions(schedule->experiments, order->experiments));
    }
    if (schedule->undealt > 0)
        schedule->patience *= 2;
    return schedule->undealt > 0;
}

bool schedule_is_overdue(const Schedule *schedule, int rank) {
    return schedule->states[rank].overdue;
}

ExperimentCounts schedule_counts(const Schedule *schedule) {
    return schedule->counts;
}

double schedule_work_left(const Schedule *schedule) {
    double left = 0;
    for (size_t i = 0; i < schedule->queue_count; i++)
        left += (double)schedule->queues[i].unfinished * cost(schedule, &schedule->queues[i]);
    return schedule->seconds > 0 ? left / schedule->seconds : NAN;
}
