/* Evenly spaced experiment indices: all of a study's, a shard's, or a batch's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t first, stride, count;
} Span;

/* The indices below `limit` that are `index` modulo `stride`. */
static inline Span span_of_shard(uint64_t index, uint64_t stride, uint64_t limit) {
    return (Span){index, stride, limit > index ? (limit - index - 1) / stride + 1 : 0};
}

static inline uint64_t span_at(Span span, uint64_t position) {
    return span.first + position * span.stride;
}

/* The members of `span` at the given positions. */
static inline Span span_select(Span span, Span positions) {
    return (Span){span_at(span, positions.first), span.stride * positions.stride, positions.count};
}

/* The inverse: where the members of `part` stand in `span`, which must hold them. */
static inline Span span_positions(Span span, Span part) {
    if (part.count == 0)
        return (Span){0, 1, 0};
    return (Span){(part.first - span.first) / span.stride, part.count > 1 ? part.stride / span.stride : 1, part.count};
}
