#include "study/compile/response.h"

#include "family/table.h"
#include "formula/chance.h"

/* Where a parameter is at all likely to be. */
static Range likely_range(const Distribution *prior) {
    if (prior->kind != DISTRIBUTION_DISCRETE)
        return (Range){distribution_transform(prior, 0.001), distribution_transform(prior, 0.999)};
    Range range = {0, 0};
    distribution_support(prior, &range.least, &range.greatest);
    return range;
}

/* Holds a chance as its logit if a tail is at stake, and returns the family that then takes it. */
static const Family *keep_tails(Builder *builder, const Process *process, const Family *family, int *chance) {
    Range ranges[MAX_PARAMETERS];
    for (int p = 0; p < process->parameter_count; p++)
        ranges[p] = likely_range(&process->parameters[p].prior);
    int log_odds = chance_log_odds(builder, *chance, ranges, process->parameter_count);
    if (log_odds < 0)
        return family;
    *chance = log_odds;
    return family->by_log_odds;
}

bool response_compile(Loader *loader, Scope *scope, const Formula *formula, Place place, Process *process,
                      int *arguments) {
    Error *error = loader->error;
    const Callee *callee = formula_callee(formula, formula->root);
    const Family *const *family = families;
    while (*family && !(callee && equal(callee->name, (*family)->name)))
        family++;
    if (!*family) {
        fail_at(error, place, "y must be a distribution of responses, such as normal(mean, sd), not '%s'",
                excerpt(formula->text).text);
        for (int i = 0; families[i]; i++)
            error_append(error, "%s%s", i ? ", " : "; there are: ", families[i]->name);
        return false;
    }
    process->family = *family;
    process->response_text = formula->text;
    process->response_place = place;
    const Term *call = &formula->terms[formula->root];
    if (call->count > MAX_ARGUMENTS)
        return fail_at(error, place, "y has more categories than the limit of %d", MAX_ARGUMENTS);
    for (int i = call->first; i >= 0; i = formula->terms[i].next)
        if ((arguments[process->argument_count++] = scope_compile(scope, formula, i, error)) < 0)
            return false;
    process->written_count = call->count;
    memcpy(arguments + call->count, arguments, (size_t)call->count * sizeof *arguments);
    if (process->family->by_log_odds)
        process->family = keep_tails(&scope->builder, process, process->family, &arguments[call->count - 1]);
    return true;
}
