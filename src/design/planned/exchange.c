/* An exchange algorithm (Meyer and Nachtsheim 1995; Overstall and Woods 2017), begun with annealing.
 *
 * Information does not depend on the order of the trials, but the rules may. So the option that replaces a cohort's may
 * go in at another place: times that must rise can then pass each other. */
#include "design/planned/exchange.h"

#include <math.h>
#include <string.h>

/* The depth-first search may take back this many cohorts. */
enum { MOST_RETREATS = 2000 };
/* Of the first warm pass, as a share of the spread of the options' values. Each later one has half the last's. */
static const double FIRST_TEMPERATURE = 0.2;

static Cohort cohort_at(const Problem *problem, size_t place, size_t option) {
    size_t size = problem->setup->condition->cohort;
    return (Cohort){option, smaller(size, problem->trials - place * size), place};
}

static size_t full_length(const Problem *problem) {
    size_t size = problem->setup->condition->cohort;
    return (problem->trials + size - 1) / size;
}

/* Tries the options in rising or in falling order, and keeps any schedule that is longer than `longest`. */
static void search_depth_first(const Problem *problem, Rules *rules, bool rising, CohortSchedule *longest) {
    size_t count = problem->options.count, length = full_length(problem);
    Arena arena = {0};
    CohortSchedule path = {0, ARENA_NEW(&arena, Cohort, length)};
    size_t *stock = arena_copy(&arena, problem->stock, count, sizeof *stock),
           *tried = ARENA_NEW(&arena, size_t, length);
    bool *open = ARENA_NEW(&arena, bool, count);
    for (size_t retreats = 0; path.length < length && retreats < MOST_RETREATS;) {
        size_t *next = &tried[path.length], found = NO_CANDIDATE;
        rules_openings(rules, &path, path.length, count, open);
        for (; *next < count && found == NO_CANDIDATE; ++*next) {
            size_t option = rising ? *next : count - 1 - *next;
            found = open[option] && stock[option] > 0 ? option : found;
        }
        if (found != NO_CANDIDATE) {
            stock[found]--;
            path.cohorts[path.length] = cohort_at(problem, path.length, found);
            if (++path.length > longest->length)
                memcpy(longest->cohorts, path.cohorts, (longest->length = path.length) * sizeof(Cohort));
        } else if (path.length > 0 && rules) {
            *next = 0;
            stock[path.cohorts[--path.length].option]++;
            retreats++;
        } else {
            break;
        }
    }
    arena_free(&arena);
}

CohortSchedule exchange_start(Problem *problem, Rules *rules, Arena *arena) {
    CohortSchedule schedule = {0, ARENA_NEW(arena, Cohort, full_length(problem))};
    search_depth_first(problem, rules, true, &schedule);
    if (schedule.length < full_length(problem))
        search_depth_first(problem, rules, false, &schedule);
    for (size_t place = 0; place < schedule.length; place++)
        problem->stock[schedule.cohorts[place].option]--;
    return schedule;
}

typedef struct {
    Problem *problem;
    Rules *rules;
    Criterion *criterion;
    CohortSchedule *schedule, rest, trial;
    bool *open_at; /* for each place among the rest, and each option */
    bool *open;    /* at any of them */
    double *values;
    size_t *order;
    Stream stream;
} Exchange;

/* Do the cohorts before a place allow the option there? A last cohort that the steps cut short stays last. */
static bool may_go(const Exchange *exchange, size_t option, size_t from, size_t to) {
    return exchange->open_at[to * exchange->problem->options.count + option] &&
           exchange->schedule->cohorts[from].trials == exchange->schedule->cohorts[to].trials;
}

static void find_openings(Exchange *exchange, size_t place) {
    const CohortSchedule *schedule = exchange->schedule;
    size_t count = exchange->problem->options.count, own = schedule->cohorts[place].option;
    for (size_t option = 0; option < count; option++)
        exchange->open[option] = !exchange->rules;
    if (exchange->rules) {
        for (size_t k = 0; k < exchange->rest.length; k++)
            exchange->rest.cohorts[k] = schedule->cohorts[k + (k >= place)];
        rules_openings(exchange->rules, &exchange->rest, 0, count, exchange->open_at);
        for (size_t to = 0; to < schedule->length; to++)
            for (size_t option = 0; option < count; option++)
                exchange->open[option] |= may_go(exchange, option, place, to);
    }
    for (size_t option = 0; option < count; option++)
        exchange->open[option] = option == own || (exchange->open[option] && exchange->problem->stock[option] > 0);
}

static bool insert_if_allowed(Exchange *exchange, Cohort cohort, size_t to) {
    for (size_t k = 0; k < exchange->trial.length; k++)
        exchange->trial.cohorts[k] = k == to ? cohort : exchange->rest.cohorts[k - (k > to)];
    if (!rules_allow(exchange->rules, &exchange->trial))
        return false;
    memcpy(exchange->schedule->cohorts, exchange->trial.cohorts, exchange->trial.length * sizeof cohort);
    return true;
}

/* Tries the cohort's own place, and the last and the first at which the cohorts before it allow the option. */
static bool put_in(Exchange *exchange, size_t place, size_t option) {
    Cohort cohort = exchange->schedule->cohorts[place];
    cohort.option = option;
    if (!exchange->rules) {
        exchange->schedule->cohorts[place] = cohort;
        return true;
    }
    size_t first = 0, last = exchange->schedule->length - 1;
    while (!may_go(exchange, option, place, first))
        first++;
    while (!may_go(exchange, option, place, last))
        last--;
    return (may_go(exchange, option, place, place) && insert_if_allowed(exchange, cohort, place)) ||
           (last != place && insert_if_allowed(exchange, cohort, last)) ||
           (first != place && first != last && insert_if_allowed(exchange, cohort, first));
}

/* With Gumbel noise added, an option comes first with a chance in proportion to exp(value / temperature). */
static void warm_up(Exchange *exchange, double temperature) {
    size_t count = exchange->problem->options.count;
    Range range = {INFINITY, -INFINITY};
    for (size_t option = 0; option < count; option++)
        if (exchange->open[option])
            range = range_union(range, (Range){exchange->values[option], exchange->values[option]});
    for (size_t option = 0; option < count; option++)
        exchange->values[option] -=
            temperature * (range.greatest - range.least) * log(-log(stream_uniform(&exchange->stream)));
}

/* Gives the cohort the best option that can be put in, and returns whether that is a new one. */
static bool visit(Exchange *exchange, size_t place, double temperature) {
    size_t count = exchange->problem->options.count, own = exchange->schedule->cohorts[place].option, better = 0;
    double *values = exchange->values;
    find_openings(exchange, place);
    exchange->criterion->values(exchange->criterion, exchange->schedule, place, exchange->open, values);
    if (temperature > 0)
        warm_up(exchange, temperature);
    for (size_t option = 0; option < count; option++)
        if (exchange->open[option] && values[option] > values[own] + LEAST_GAIN)
            exchange->order[better++] = option;
    for (; better > 0; better--) {
        size_t *best = exchange->order;
        for (size_t *other = best + 1; other < exchange->order + better; other++)
            best = values[*other] > values[*best] ? other : best;
        if (put_in(exchange, place, *best)) {
            exchange->problem->stock[own]++;
            exchange->problem->stock[*best]--;
            return true;
        }
        *best = exchange->order[better - 1];
    }
    return false;
}

static size_t place_of(const CohortSchedule *schedule, size_t number) {
    size_t place = number;
    while (schedule->cohorts[place].number != number)
        place = (place + 1) % schedule->length;
    return place;
}

void exchange_improve(Problem *problem, Rules *rules, Criterion *criterion, Effort effort, CohortSchedule *schedule) {
    size_t count = problem->options.count, length = schedule->length;
    Arena arena = {0};
    Exchange exchange = {problem,
                         rules,
                         criterion,
                         schedule,
                         {length - 1, ARENA_NEW(&arena, Cohort, length)},
                         {length, ARENA_NEW(&arena, Cohort, length)},
                         rules ? ARENA_NEW(&arena, bool, length *count) : NULL,
                         ARENA_NEW(&arena, bool, count),
                         ARENA_NEW(&arena, double, count),
                         ARENA_NEW(&arena, size_t, count),
                         problem_stream(problem, "annealing")};
    const Failure *failure = problem->setup->failure;
    for (int pass = 0; pass < effort.warm_passes; pass++)
        for (size_t number = 0; number < length && !failed(failure); number++)
            visit(&exchange, place_of(schedule, number), ldexp(FIRST_TEMPERATURE, -pass));
    /* Once a cohort has kept its option, so would the others that have it, until something changes. */
    bool *settled = ARENA_NEW(&arena, bool, count);
    for (size_t turn = 0, visits = 0, quiet = 0; quiet < length && visits < effort.most_visits && !failed(failure);
         turn++, quiet++) {
        size_t place = place_of(schedule, turn % length), option = schedule->cohorts[place].option;
        if (settled[option])
            continue;
        visits++;
        settled[option] = !rules;
        if (visit(&exchange, place, 0)) {
            memset(settled, 0, count * sizeof *settled);
            quiet = 0;
        }
    }
    arena_free(&arena);
}
