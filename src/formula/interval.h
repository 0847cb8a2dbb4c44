/* Interval arithmetic: bounds on an operation, given bounds on its operands. */
#pragma once

#include "formula/graph.h"
#include "kernels/range.h"

/* `b` is ignored for an operation of one operand. Both ends are NaN unless finite bounds are known. */
Range operation_range(Operation operation, Range a, Range b);
