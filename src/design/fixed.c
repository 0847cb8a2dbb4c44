/* The candidates in their order, over and over. */
#include "design/design.h"

static size_t choose(void *state, const Knowledge *knowledge) {
    (void)state;
    size_t count = knowledge->setup->candidates.count, candidate = knowledge->inputs.count % count;
    while (knowledge->spent && knowledge->spent[candidate])
        candidate = (candidate + 1) % count;
    return candidate;
}

const Design fixed_design = {.choose = choose};
