#include "study/record_list.h"

#include <stdio.h>

#include "study/compile/spec.h"

/* Enough for the report of --stress, the break-evens and the worst cases. */
#define STRESS_RECORD "best_risk, estimate, misspecification, risk, true_mean"
#define STRESS_RECORD_WITH_FOCUS "best_risk, estimate, misspecification, posterior_rank, risk, true_mean"

/* A study with no `record` keeps all, but under --stress a new file keeps only what the report needs. Either file can
 * then be extended with or without --stress. Returns whether it has filled in that short list. */
static bool list_for_stress(const Loader *loader, const char *earlier, bool *listed) {
    bool with_focus = earlier && equal(earlier, STRESS_RECORD_WITH_FOCUS);
    if (earlier ? !with_focus && !equal(earlier, STRESS_RECORD) : !loader->stress)
        return false;
    for (size_t c = 0; !earlier && c < loader->study->condition_count; c++)
        with_focus |= loader->study->conditions[c].focus >= 0;
    listed[VARIABLE_BEST_RISK] = listed[VARIABLE_ESTIMATE] = listed[VARIABLE_MISSPECIFICATION] = true;
    listed[VARIABLE_RISK] = listed[VARIABLE_TRUE_MEAN] = true;
    listed[VARIABLE_POSTERIOR_RANK] = with_focus;
    return true;
}

static bool applies_to_any(const Study *study, Variable variable) {
    for (size_t i = 0; i < study->condition_count; i++)
        if (!variables[variable].applies || variables[variable].applies(&study->conditions[i]))
            return true;
    return false;
}

/* A list of every variable of the first format means "all", since stored results took it so. */
static bool lists_all(const bool *listed) {
    for (int i = 0; i <= VARIABLE_ALB; i++)
        if (!listed[i] && !variables[i].always)
            return false;
    return true;
}

/* In alphabetical order, so that it does not depend on that of the table of variables. Stored results count
 * `unreliable` where it is listed, though it is kept anyway. Listing `misfit_evidence` may add it. */
static const char *record_meaning(Loader *loader, const bool *listed) {
    const char *names[VARIABLE_COUNT];
    size_t count = 0;
    for (int i = 0; i < VARIABLE_COUNT; i++)
        if (listed[i] && (!variables[i].always || i == VARIABLE_UNRELIABLE || i == VARIABLE_MISFIT_EVIDENCE))
            names[count++] = variables[i].name;
    Names sorted = names_union(loader, (Names){count, names}, (Names){0});
    Text meaning = {0};
    for (size_t i = 0; i < sorted.count; i++)
        text_join(&meaning, ", ", sorted.names[i]);
    return count == 0 ? "none" : intern_text(loader, &meaning);
}

bool record_list_read(Loader *loader, const Item *list, const char *earlier) {
    Study *study = loader->study;
    bool all = list && equal(list->text, "all");
    enum { STATUS = VARIABLE_COUNT, PROBE_X, NAME_COUNT };
    const char *names[NAME_COUNT] = {[STATUS] = "status", [PROBE_X] = "probe_x"};
    bool listed[NAME_COUNT] = {0};
    for (int i = 0; i < VARIABLE_COUNT; i++)
        names[i] = variables[i].name;
    for (size_t i = 0; list && !all && i < list_length(list); i++) {
        int variable = value_word(loader, list_item(list, i), "variable to record", names, LENGTH(names));
        if (variable < 0)
            return false;
        listed[variable] = true;
    }
    /* The probes are kept only beside a curve. */
    listed[VARIABLE_TRUE_MEAN] |= listed[PROBE_X] && !listed[VARIABLE_PREDICTIVE_MEAN];
    all = list ? all || lists_all(listed) : !list_for_stress(loader, earlier, listed);
    for (Variable v = 0; v < VARIABLE_COUNT; v++)
        study->recorded[v] = (all || listed[v] || variables[v].always) && applies_to_any(study, v);
    study->recorded[VARIABLE_MISFIT_EVIDENCE] |= listed[VARIABLE_MISFIT_EVIDENCE];
    (void)snprintf(loader->record_meaning, RECORD_MEANING_SIZE, "%s", all ? "all" : record_meaning(loader, listed));
    return true;
}
