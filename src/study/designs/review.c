#include "study/designs/review.h"

#include <gsl/gsl_sort.h>
#include <math.h>

#include "base/nearest.h"
#include "base/number.h"

enum { MOST_LEVELS_TO_COMPARE = 1024 };

typedef struct {
    const char *design, *line;
    double least;
    bool whole;
} Limit;

static const Limit limits[] = {
    {"staircase", "down", 1, true}, {"staircase", "up", 1, true},        {"staircase", "size", 0, false},
    {"staircase", "skip", 0, true}, {"staircase", "reversals", 1, true},
};

/* NaN unless the line is in use, and constant. */
static double constant_of(const DesignCompiler *compiler, const DesignLine *line) {
    int node = compiler->line_nodes[line - compiler->design->lines];
    return node >= 0 && block_uses(&compiler->block, node) == 0 ? compiler->block.scope.builder.nodes[node].constant
                                                                : NAN;
}

static bool check_limits(DesignCompiler *compiler) {
    for (const Limit *limit = limits; limit < limits + LENGTH(limits); limit++) {
        if (!equal(limit->design, compiler->design->origin))
            continue;
        const DesignLine *line = design_line(compiler->design, limit->line);
        double value = constant_of(compiler, line);
        if (value < limit->least || (limit->whole && value > floor(value)))
            return fail_at(compiler->block.loader->error, line->place, "the %s's '%s' must be %s%g or more, not %s",
                           limit->design, limit->line, limit->whole ? "a whole number, " : "", limit->least,
                           number_text(value).text);
    }
    return true;
}

/* The rules that count 1s, or compare their rate with a target. */
static bool check_responses(DesignCompiler *compiler) {
    const DesignLines *design = compiler->design;
    const Model *model = compiler->condition->model;
    bool binary = model_process_count(model) > 0 && model_process(model, 0)->family->binary;
    if (!binary && (equal(design->origin, "staircase") || equal(design->origin, "three_plus_three")))
        loader_warn(compiler->block.loader, design->place,
                    "'%s' is a rule for answers of 0 or 1, but the model '%s' is not bernoulli", design->origin,
                    excerpt(model->name).text);
    if (!binary || !equal(design->origin, "crm"))
        return true;
    const DesignLine *line = design_line(design, "target");
    double target = constant_of(compiler, line);
    if (target <= 0 || target >= 1)
        return fail_at(compiler->block.loader->error, line->place,
                       "the crm's 'target' is a chance between 0 and 1, such as 0.25, not %s",
                       number_text(target).text);
    return true;
}

/* Between the values that a table or a short list gives an input; 0 if there is no such list. */
static double least_gap(const InputSpace *space, int input) {
    const Distribution *marginal = space->marginals ? &space->marginals[input] : NULL;
    size_t count = marginal ? marginal->count : space->rows.count;
    if ((marginal && marginal->kind != DISTRIBUTION_DISCRETE) || count > MOST_LEVELS_TO_COMPARE)
        return 0;
    double values[MOST_LEVELS_TO_COMPARE], gap = INFINITY;
    for (size_t i = 0; i < count; i++)
        values[i] = marginal ? marginal->values[i] : points_row(&space->rows, i)[input];
    gsl_sort(values, 1, count);
    for (size_t i = 1; i < count; i++)
        if (values[i] > values[i - 1])
            gap = fmin(gap, values[i] - values[i - 1]);
    return isfinite(gap) ? gap : 0;
}

static void warn_if_staircase_is_stuck(DesignCompiler *compiler) {
    const Condition *condition = compiler->condition;
    const DesignLine *line = design_line(compiler->design, "size");
    double size = constant_of(compiler, line);
    int node = size > 0 ? design_main_input(compiler) : -1;
    if (node < 0)
        return;
    double gap = least_gap(condition->candidate_space ? condition->candidate_space : condition->target,
                           compiler->block.scope.builder.nodes[node].index);
    if (size <= gap / 2)
        loader_warn(compiler->block.loader, line->place,
                    "the staircase cannot move both ways: its 'size' is %g, and its levels are %g or more apart", size,
                    gap);
}

/* A misspelt keyword, or line of a shipped design, is a new line that changes nothing. */
static void warn_if_unused(DesignCompiler *compiler, const DesignLine *line) {
    static const char *const keywords[] = {"allowed", "cohort", "stop", "abandon", "estimate", "score", "next", "like"};
    const DesignLines *design = compiler->design;
    if (line->of_shipped || line_is_keyword(line->name) || compiler->line_is_named[line - design->lines])
        return;
    Nearest nearest = nearest_to(line->name, strlen(line->name));
    for (const DesignLine *other = design->lines; other < design->lines + design->count; other++)
        if (other->of_shipped)
            nearest_consider(&nearest, other->name);
    nearest_consider_all(&nearest, keywords, LENGTH(keywords));
    if (nearest.best)
        loader_warn(compiler->block.loader, line->place, "nothing uses the line '%s'; did you mean '%s'?",
                    nearest.word.text, nearest.best);
    else if (design->takes_input)
        loader_warn(compiler->block.loader, line->place,
                    "nothing uses the line '%s'; `albatross check --design %s` prints the lines that it has",
                    nearest.word.text, design->origin);
}

bool design_review(DesignCompiler *compiler) {
    const DesignLines *design = compiler->design;
    for (size_t i = 0; i < design->count; i++)
        warn_if_unused(compiler, &design->lines[i]);
    if (design->takes_input && equal(design->origin, "staircase"))
        warn_if_staircase_is_stuck(compiler);
    return !design->takes_input || (check_limits(compiler) && check_responses(compiler));
}
