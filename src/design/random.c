/* A draw from the target. */
#include "design/design.h"

static size_t choose(void *state, const Situation *situation) {
    (void)state;
    (void)situation;
    return NO_CANDIDATE;
}

const Design random_design = {.choose = choose};
