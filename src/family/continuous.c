/* What follows from the tails of a continuous family. */
#include "family/shared.h"

Outcomes log_moments(const Outcomes *outcomes) {
    Outcomes logs = {0};
    for (size_t k = 0; k < outcomes->count; k++) {
        if (outcomes->values[k] > 0)
            add_to_moments(&logs, log(outcomes->values[k]), outcomes->weights[k]);
        else if (outcomes->weights[k] > NEGLIGIBLE_NEGATIVES * outcomes->total)
            return (Outcomes){.total = outcomes->total, .mean = -INFINITY};
    }
    return logs;
}

void block_log_tail(const ResponseBlock *block, double y, bool upper, double *out) {
    const Tails *tails = block->family->tails;
    if (tails->block_log_tail) {
        tails->block_log_tail(block, y, upper, out);
        return;
    }
    double arguments[MAX_ARGUMENTS];
    for (size_t i = 0; i < block->count; i++) {
        Response response = block_item(block, i, arguments);
        out[i] = block->family->objection(response, false) ? NAN : tails->log_tail(response, y, upper);
    }
}

/* log(exp(greater) - exp(lesser)) */
static double log_difference(double greater, double lesser) {
    if (lesser == -INFINITY)
        return greater;
    return lesser < greater ? greater + log(-expm1(lesser - greater)) : -INFINITY;
}

double log_phi_between(double from, double to) {
    if (from > -to)
        return log_difference(log_phi(-from), to == INFINITY ? -INFINITY : log_phi(-to));
    return log_difference(log_phi(to), from == -INFINITY ? -INFINITY : log_phi(from));
}

double chance_between(Response response, Range ends) {
    const Tails *tails = response.family->tails;
    double below = tails->log_tail(response, ends.least, false);
    if (below < -M_LN2)
        return exp(log_difference(tails->log_tail(response, ends.greatest, false), below));
    return exp(
        log_difference(tails->log_tail(response, ends.least, true), tails->log_tail(response, ends.greatest, true)));
}

size_t score_rule(Response response, double order, double greatest_score, double *values, double *weights) {
    double spacing = M_PI / sqrt(order), total = 0;
    size_t count = 0;
    for (int k = -(int)(5.7 / spacing); k * spacing <= greatest_score && count < MAX_OUTCOMES; k++, count++) {
        values[count] = response.family->tails->at_score(response, k * spacing);
        total += weights[count] = exp(-0.5 * (k * spacing) * (k * spacing));
    }
    for (size_t k = 0; k < count; k++)
        weights[k] /= total;
    return count;
}

double entropy_by_rule(Response response) {
    double values[MAX_OUTCOMES], weights[MAX_OUTCOMES];
    Outcomes outcomes = {.values = values, .weights = weights, .total = 1};
    outcomes.count = response.family->rule(response, 32, values, weights);
    return -response_log_likelihood(response, &outcomes);
}
