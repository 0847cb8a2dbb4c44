#include "measure/best_fit/best_fit.h"

#include <math.h>
#include <stdlib.h>

#include "measure/best_fit/formula.h"
#include "measure/best_fit/nested.h"

/* A later member must beat an earlier one by more than the search's own error. */
static const double TIE = 1e-9;

struct BestFit {
    const Model *model;
    NestedFit *nested;
    int formula_count, best;
    FormulaFit **formulas;
};

BestFit *best_fit_new(const Setup *setup, const Model *model) {
    BestFit *best_fit = NEW(BestFit, 1);
    best_fit->model = model;
    if (model->kind == MODEL_NESTED) {
        best_fit->nested = nested_fit_new(setup, model->nested);
        return best_fit;
    }
    bool has_members = model->kind == MODEL_ONE_OF;
    best_fit->formula_count = has_members ? model->member_count : 1;
    best_fit->formulas = NEW(FormulaFit *, best_fit->formula_count);
    for (int m = 0; m < best_fit->formula_count; m++)
        best_fit->formulas[m] = formula_fit_new(setup, (has_members ? model->members[m] : model)->process);
    return best_fit;
}

void best_fit_free(BestFit *best_fit) {
    if (!best_fit)
        return;
    if (best_fit->nested)
        nested_fit_free(best_fit->nested);
    for (int m = 0; m < best_fit->formula_count; m++)
        formula_fit_free(best_fit->formulas[m]);
    free(best_fit->formulas);
    free(best_fit);
}

/* The best member's own entry is 1, and the others' 0. Their parameters are no part of θ*. */
static double find_in_members(BestFit *best_fit, const TestSet *test_set, const double *true_values,
                              double *quantities) {
    const Model *model = best_fit->model;
    double least = INFINITY, *entries = quantities;
    best_fit->best = 0;
    for (int m = 0; m < model->member_count; entries += 1 + model->members[m++]->quantity_count) {
        double risk =
            formula_fit_find(best_fit->formulas[m], test_set, true_values + (entries - quantities) + 1, entries + 1);
        if (risk < least - TIE) {
            least = risk;
            best_fit->best = m;
        }
    }
    entries = quantities;
    for (int m = 0; m < model->member_count; entries += 1 + model->members[m++]->quantity_count) {
        entries[0] = least < INFINITY ? (double)(m == best_fit->best) : NAN;
        for (int q = 0; m != best_fit->best && q < model->members[m]->quantity_count; q++)
            entries[1 + q] = NAN;
    }
    return least;
}

double best_fit_find(BestFit *best_fit, const TestSet *test_set, const double *true_values, double *quantities) {
    if (best_fit->nested)
        return nested_fit_find(best_fit->nested, test_set, quantities);
    if (best_fit->model->kind == MODEL_ONE_OF)
        return find_in_members(best_fit, test_set, true_values, quantities);
    return formula_fit_find(best_fit->formulas[0], test_set, true_values, quantities);
}

double best_fit_log_loss(BestFit *best_fit, const double *x, double y) {
    if (best_fit->nested)
        return nested_fit_log_loss(best_fit->nested, x, y);
    return formula_fit_log_loss(best_fit->formulas[best_fit->best], x, y);
}
