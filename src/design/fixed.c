/* The candidates in their order, over and over. A last pass that the steps would cut short is spread over them all. */
#include "design/design.h"
#include "study/candidates.h"
#include "study/protocol.h"

typedef struct {
    size_t length;
    size_t *candidates;
} LastPass;

static void *create(const Setup *setup, Arena *arena) {
    LastPass *pass = ARENA_NEW(arena, LastPass, 1);
    pass->length = candidates_to_spread(setup->condition);
    pass->candidates = ARENA_NEW(arena, size_t, pass->length);
    if (pass->length > 0)
        candidates_spread(setup->condition, pass->length, pass->candidates);
    return pass;
}

/* The allowed candidate that lies as far through the allowed ones as this one does through them all. */
static size_t at_same_place(const Knowledge *knowledge, size_t candidate, bool passes_over) {
    size_t count = knowledge->setup->candidates.count, open = 0, found = 0;
    if (!passes_over)
        return candidate;
    for (size_t c = 0; c < count; c++)
        open += !knowledge->spent[c];
    for (size_t place = candidate * open / count; place > 0 || knowledge->spent[found]; found++)
        place -= !knowledge->spent[found];
    return found;
}

static size_t choose(void *state, const Knowledge *knowledge) {
    const LastPass *pass = state;
    const Setup *setup = knowledge->setup;
    const Condition *condition = setup->condition;
    size_t count = setup->candidates.count, trials = setup->log->count, cohorts = knowledge->cohorts;
    size_t candidate = cohorts % count;
    /* Where some are passed over, counting the cohorts would present the one after them twice. */
    bool passes_over = setup_bars_candidates(setup);
    size_t before = cohort_count(condition) - pass->length;
    if (pass->length > 0 && cohorts >= before)
        candidate = at_same_place(knowledge, pass->candidates[(cohorts - before) % pass->length], passes_over);
    else if (passes_over && trials > 0 && setup->log->candidates[trials - 1] != NO_CANDIDATE)
        candidate = (setup->log->candidates[trials - 1] + 1) % count;
    while (is_spent(knowledge, candidate))
        candidate = (candidate + 1) % count;
    return candidate;
}

const Design fixed_design = {.traits.method = PICKS_IN_ORDER, .create = create, .choose = choose};
