#include "formula/interval.h"

#include <math.h>

/* Is it monotone in each operand, wherever the other is held? */
static bool is_monotone(Operation operation, Range a, Range b) {
    switch (operation) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_NEGATE:
    case OP_MIN:
    case OP_MAX:
    case OP_EXP:
    case OP_EXPM1:
    case OP_LOG:
    case OP_LOG1P:
    case OP_LOG10:
    case OP_SQRT:
        return true;
    case OP_DIVIDE:
        return b.least > 0 || b.greatest < 0;
    case OP_POWER:
        return a.least > 0;
    default:
        return false;
    }
}

Range operation_range(Operation operation, Range a, Range b) {
    if (!is_monotone(operation, a, b))
        return (Range){NAN, NAN};
    Range range = {INFINITY, -INFINITY};
    for (int corner = 0; corner < (b.least == b.greatest ? 2 : 4); corner++) {
        double value =
            operation_apply(operation, corner % 2 ? a.greatest : a.least, corner / 2 ? b.greatest : b.least, 0);
        range = range_union(range, (Range){value, value});
    }
    return isfinite(range.greatest - range.least) ? range : (Range){NAN, NAN};
}
