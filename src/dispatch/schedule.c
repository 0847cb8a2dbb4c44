#include "dispatch/schedule.h"

#include <math.h>

#include "dispatch/engine.h"

/* An order should last long enough to make its messages cheap, and no longer, or ranks finish far apart. */
static const double LEAST_ORDER_SECONDS = 0.1, MOST_ORDER_SECONDS = 1, ORDER_SECONDS_PER_RANK = 0.002;
/* A cost is trusted for orders of at most this many times the experiments that it was measured on. */
static const double TRUST = 16;

typedef struct {
    StatusView view;
    uint64_t cursor; /* all before this position is dealt or finished */
    uint64_t undealt, unfinished, measured;
    double seconds;
    int ranks; /* that are taking their orders from it */
} Queue;

typedef struct {
    Queue *queue;
    int orders;
} Hand;

struct Schedule {
    Span experiments;
    Queue *queues;
    size_t queue_count, untouched; /* the first queue that no rank has begun */
    Hand *hands;
    int ranks;
    uint64_t undealt;
    double order_seconds, seconds;
    Headway headway;
};

static bool is_pending(const Queue *queue, uint64_t position) {
    return queue->view.status[position * queue->view.pitch] == STATUS_PENDING;
}

Schedule *schedule_new(Span experiments, const StatusView *status, size_t condition_count, int ranks, Arena *arena) {
    Schedule *schedule = ARENA_NEW(arena, Schedule, 1);
    *schedule = (Schedule){
        .experiments = experiments,
        .queues = ARENA_NEW(arena, Queue, condition_count),
        .queue_count = condition_count,
        .hands = ARENA_NEW(arena, Hand, ranks),
        .ranks = ranks,
        .order_seconds = fmin(MOST_ORDER_SECONDS, fmax(LEAST_ORDER_SECONDS, ORDER_SECONDS_PER_RANK * ranks)),
    };
    for (size_t i = 0; i < condition_count; i++) {
        if (!status[i].status)
            continue;
        Queue *queue = &schedule->queues[i];
        queue->view = status[i];
        for (uint64_t position = 0; position < experiments.count; position++)
            queue->undealt += is_pending(queue, position);
        queue->unfinished = queue->undealt;
        schedule->undealt += queue->undealt;
        schedule->headway.total += experiments.count;
    }
    schedule->headway.earlier = schedule->headway.total - schedule->undealt;
    return schedule;
}

/* Seconds for an experiment: as measured, or else like the others, or else anything above zero. */
static double cost(const Schedule *schedule, const Queue *queue) {
    if (queue->measured > 0)
        return queue->seconds / (double)queue->measured;
    return schedule->headway.finished > 0 ? schedule->seconds / (double)schedule->headway.finished : 1;
}

/* A condition that nobody has begun, or else the one whose ranks have the most before them. */
static Queue *choose_queue(Schedule *schedule) {
    while (schedule->untouched < schedule->queue_count) {
        Queue *queue = &schedule->queues[schedule->untouched++];
        if (queue->undealt > 0)
            return queue;
    }
    Queue *best = NULL;
    double most = -1;
    for (Queue *queue = schedule->queues; queue < schedule->queues + schedule->queue_count; queue++) {
        double load = (double)queue->undealt * cost(schedule, queue) / fmax(1, queue->ranks);
        if (queue->undealt > 0 && load > most) {
            best = queue;
            most = load;
        }
    }
    return best;
}

static uint64_t order_size(const Schedule *schedule, const Queue *queue) {
    double size = fmin(TRUST * (double)queue->measured, schedule->order_seconds / cost(schedule, queue));
    double share = (double)schedule->undealt / (2.0 * schedule->ranks);
    return (uint64_t)fmax(1, fmin(fmin(size, share), (double)queue->undealt));
}

static uint64_t next_pending(const Queue *queue, uint64_t position) {
    while (!is_pending(queue, position))
        position++;
    return position;
}

/* Evenly spaced positions, so that the gaps of a missing shard go out in large orders too. */
static Span take_positions(Queue *queue, uint64_t most) {
    uint64_t last = next_pending(queue, queue->cursor);
    Span positions = {last, 1, 1};
    for (; positions.count < most; positions.count++) {
        uint64_t next = next_pending(queue, last + 1);
        if (positions.count > 1 && next - last != positions.stride)
            break;
        positions.stride = next - last;
        last = next;
    }
    queue->cursor = last + 1;
    queue->undealt -= positions.count;
    return positions;
}

/* Near the end, a long experiment must not wait behind another while some rank is idle. */
static bool may_queue_ahead(const Schedule *schedule, const Hand *hand) {
    if (schedule->undealt >= (uint64_t)MAX_ORDERS * (uint64_t)schedule->ranks)
        return true;
    return hand->queue->undealt > 0 && hand->queue->measured > 0 && cost(schedule, hand->queue) < LEAST_ORDER_SECONDS;
}

bool schedule_deal(Schedule *schedule, int rank, Order *order) {
    Hand *hand = &schedule->hands[rank];
    if (schedule->undealt == 0 || hand->orders == MAX_ORDERS || (hand->orders > 0 && !may_queue_ahead(schedule, hand)))
        return false;
    if (!hand->queue || hand->queue->undealt == 0) {
        hand->queue = choose_queue(schedule);
        if (!hand->queue)
            return false;
        hand->queue->ranks++;
    }
    Span positions = take_positions(hand->queue, order_size(schedule, hand->queue));
    *order = (Order){(uint64_t)(hand->queue - schedule->queues), span_select(schedule->experiments, positions)};
    schedule->undealt -= positions.count;
    hand->orders++;
    return true;
}

void schedule_note(Schedule *schedule, int rank, const Report *report) {
    Queue *queue = &schedule->queues[report->finished.condition];
    uint64_t count = report->finished.experiments.count;
    queue->unfinished -= count;
    queue->measured += count;
    queue->seconds += report->seconds;
    schedule->headway.finished += count;
    schedule->seconds += report->seconds;
    schedule->hands[rank].orders -= report->closes_order;
}

Headway schedule_headway(const Schedule *schedule) {
    return schedule->headway;
}

double schedule_work_left(const Schedule *schedule) {
    double left = 0;
    for (size_t i = 0; i < schedule->queue_count; i++)
        left += (double)schedule->queues[i].unfinished * cost(schedule, &schedule->queues[i]);
    return schedule->seconds > 0 ? left / schedule->seconds : NAN;
}
