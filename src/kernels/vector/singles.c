/* The kernels that work in single precision, wholly or in part. Compiled once for each instruction set. */
#include "kernels/vector/singles.h"

#include "kernels/vector/likelihoods.h"
#include "kernels/vector/operations.h"
#include "kernels/vector/random.h"
#include "kernels/vector/rows.h"
#include "kernels/vector/weighted_sums.h"
#include "kernels/vector/weights.h"

FOR_EACH_OPERATION(DEFINE_OPERATOR)

void FILL_SINGLES(Kernels *kernels) {
    Operator **operators = kernels->singles;
    FOR_EACH_OPERATION(ENTER_OPERATOR)
    fill_likelihoods(kernels);
    fill_random(kernels);
    fill_rows(kernels);
    fill_weighted_sums(kernels);
    fill_weights(kernels);
}
