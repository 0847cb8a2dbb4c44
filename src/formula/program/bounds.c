/* Bounds on a root over all the items, by interval arithmetic on the steps of its single-precision pass. */
#include <math.h>

#include "formula/program/pass.h"

static const Range unknown = {NAN, NAN};

static Range between(double a, double b) {
    return range_union((Range){a, a}, (Range){b, b});
}

static Range product_of(Range a, Range b) {
    return range_union(between(a.least * b.least, a.least * b.greatest),
                       between(a.greatest * b.least, a.greatest * b.greatest));
}

static Range sum_of(Range a, Range b) {
    return (Range){a.least + b.least, a.greatest + b.greatest};
}

static Range bound_step(const Step *step, Operation written, const Range *reads) {
    Range a = reads[0], b = reads[1];
    switch (step->kind == STEP_SCALAR ? EACH_COUNT : step->present) {
    case EACH_COPY:
        return a;
    case EACH_ADD:
        return sum_of(a, b);
    case EACH_MULTIPLY:
        return product_of(a, b);
    case EACH_MULTIPLY_ADD:
        return sum_of(product_of(a, b), reads[2]);
    case EACH_DIVIDE:
        return b.least > 0 || b.greatest < 0 ? product_of(a, (Range){1 / b.greatest, 1 / b.least}) : unknown;
    case EACH_EXP:
        return (Range){exp(a.least), exp(a.greatest)};
    /* These never fall as an operand rises, and are NaN at an end if anywhere. */
    case EACH_EXPM1:
    case EACH_LOG:
    case EACH_LOG1P:
    case EACH_LOG10:
    case EACH_SQRT:
    case EACH_SIGN:
    case EACH_MIN:
    case EACH_MAX:
    case EACH_TANH:
    case EACH_LOGISTIC:
    case EACH_PHI:
    case EACH_LOG_PHI:
        return (Range){operation_apply(written, a.least, b.least, 0),
                       operation_apply(written, a.greatest, b.greatest, 0)};
    default:
        return unknown;
    }
}

Range pass_bound(const Side *side, Pass *pass, Range *ranges, int root) {
    pass_prepare(side, pass);
    for (const Step *step = pass->steps; step < pass->steps + pass->step_count; step++) {
        Range reads[3];
        for (int k = 0; k < 3; k++) {
            Operand operand = step->operands[k];
            Range source = step->sources[k] == NONE ? (Range){1, 1} : ranges[step->sources[k]];
            reads[k] =
                between(operand.scale * source.least + operand.shift, operand.scale * source.greatest + operand.shift);
        }
        Range range = ranges[step->result] = bound_step(step, side->graph->nodes[step->result].operation, reads);
        if (!isfinite(range.least) || !isfinite(range.greatest))
            return unknown;
    }
    return ranges[root];
}
