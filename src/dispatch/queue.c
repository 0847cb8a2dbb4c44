#include "dispatch/queue.h"

enum { DEALT = UINT8_MAX };

static uint8_t *mark(const Queue *queue, uint64_t position) {
    return &queue->view.status[position * queue->view.pitch];
}

Queue queue_new(StatusView view, uint64_t count) {
    Queue queue = {.view = view};
    for (uint64_t position = 0; position < count; position++) {
        bool pending = needs_computing(*mark(&queue, position));
        *mark(&queue, position) = pending ? STATUS_PENDING : STATUS_DONE;
        queue.undealt += pending;
    }
    queue.unfinished = queue.undealt;
    return queue;
}

static uint64_t next_pending(const Queue *queue, uint64_t position) {
    while (*mark(queue, position) != STATUS_PENDING)
        position++;
    return position;
}

/* Evenly spaced positions, so that the gaps of a missing shard go out in large orders too. */
Span queue_deal(Queue *queue, uint64_t most) {
    uint64_t last = next_pending(queue, queue->cursor);
    Span positions = {last, 1, 1};
    for (; positions.count < most; positions.count++) {
        uint64_t next = next_pending(queue, last + 1);
        if (positions.count > 1 && next - last != positions.stride)
            break;
        positions.stride = next - last;
        last = next;
    }
    for (uint64_t i = 0; i < positions.count; i++)
        *mark(queue, span_at(positions, i)) = DEALT;
    queue->cursor = last + 1;
    queue->undealt -= positions.count;
    return positions;
}

uint64_t queue_take_back(Queue *queue, Span positions) {
    uint64_t count = 0;
    for (uint64_t i = 0; i < positions.count; i++) {
        uint8_t *status = mark(queue, span_at(positions, i));
        if (*status == DEALT) {
            *status = STATUS_PENDING;
            count++;
        }
    }
    queue->cursor = smaller(queue->cursor, positions.first);
    queue->undealt += count;
    return count;
}

bool queue_finish(Queue *queue, uint64_t position) {
    uint8_t *status = mark(queue, position);
    if (*status == STATUS_DONE)
        return false;
    queue->undealt -= *status == STATUS_PENDING;
    queue->unfinished--;
    *status = STATUS_DONE;
    return true;
}
