#include "study/compile/censoring.h"

#include <math.h>

#include "base/text.h"
#include "family/parts.h"
#include "formula/rewrite.h"

static bool is_censored(const Process *process) {
    return process && process->family->censored;
}

/* Equal formulas get one node. A nested model has no process. */
static void import_ends(Builder *builder, const Process *process, int *ends) {
    ends[0] = builder_constant(builder, -INFINITY);
    ends[1] = builder_constant(builder, INFINITY);
    if (!is_censored(process))
        return;
    int *copies = NEW(int, process->graph.count);
    graph_copy(&process->graph, NULL, builder, copies);
    for (int end = 0; end < 2; end++)
        ends[end] = copies[process->arguments[process->argument_count - 2 + end]];
    deallocate(copies);
}

static bool same_ends(const Process *a, const Process *b) {
    if (!is_censored(a) && !is_censored(b))
        return true;
    Builder builder = {0};
    int of_a[2], of_b[2];
    import_ends(&builder, a, of_a);
    import_ends(&builder, b, of_b);
    builder_free(&builder);
    return of_a[0] == of_b[0] && of_a[1] == of_b[1];
}

static bool show_responses(const Process *a, const Process *b, Error *error) {
    error_append(error, ", but have `y: %s` and ", excerpt(a->response_text).text);
    return b ? error_append(error, "`y: %s`", excerpt(b->response_text).text)
             : error_append(error, "a nested model, which cannot be censored");
}

static bool is_bounded_throughout(const Family *family) {
    bool bounded = family->part_count > 0 || is_bounded(family);
    for (int p = 0; p < family->part_count; p++)
        bounded = bounded && is_bounded_throughout(family->parts[p].family);
    return bounded;
}

/* A model's density on the circle counts every turn again, so it cannot be scored against one on the whole line. */
static bool check_angles(const Process *model, const Process *other, Place place, Error *error) {
    if (!model || !model->family->circular || is_bounded_throughout(other->family))
        return true;
    fail_at(error, place, "'%s' and '%s' must both give angles, as von_mises() and uniform(-pi, pi) do",
            excerpt(model->name).text, excerpt(other->name).text);
    return show_responses(model, other, error);
}

bool check_members_censoring(const Model *model, const Process *first, const Process *other, Error *error) {
    if (same_ends(first, other))
        return check_angles(first, other, model->place, error) && check_angles(other, first, model->place, error);
    fail_at(error, model->place, "the members '%s' and '%s' of '%s' must be censored at the same ends",
            excerpt(first->name).text, excerpt(other->name).text, excerpt(model->name).text);
    return show_responses(first, other, error);
}

bool check_truth_censoring(const Process *truth, const Model *model, const Process *first, Place place, Error *error) {
    if (same_ends(truth, first))
        return check_angles(first, truth, place, error);
    fail_at(error, place, "the truth '%s' and the model '%s' must be censored at the same ends",
            excerpt(truth->name).text, excerpt(model->name).text);
    return show_responses(truth, first, error);
}
