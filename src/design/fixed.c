/* The candidates in their order, over and over. */
#include "design/design.h"

static size_t choose(void *state, const Situation *situation) {
    (void)state;
    size_t count = situation->scene->candidates.count, candidate = situation->inputs.count % count;
    while (situation->spent && situation->spent[candidate])
        candidate = (candidate + 1) % count;
    return candidate;
}

const Design fixed_design = {.choose = choose};
