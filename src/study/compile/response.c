#include "study/compile/response.h"

#include "family/table.h"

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
    return true;
}
