/* The operations in single precision. Compiled once for each instruction set. */
#include "kernels/vector/interleave.h"

#include "kernels/vector/singles.h"

#include "kernels/vector/operations.h"

FOR_EACH_OPERATION(DEFINE_OPERATOR)

void FILL(Kernels *kernels) {
    Operator **operators = kernels->singles;
    FOR_EACH_OPERATION(ENTER_OPERATOR)
}
