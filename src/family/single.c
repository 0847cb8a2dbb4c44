#include "family/single.h"

#include "family/shared.h"

/* The most error allowed in an item's log likelihood of the data at one input, in nats. */
#define LIKELIHOOD_TOLERANCE 1e-2
/* For each trial, in nats. It is about what single precision loses in any case. */
#define NEGLIGIBLE_LOSS 1e-7
/* Beyond this logit the other side has a chance under 1e-9. */
enum { CERTAIN_LOGIT = 21, MOST_SINGLE_TRIALS = 100000, MOST_FACTORS = 6 };

static double greatest_size(Range range) {
    return -range.least > range.greatest ? -range.least : range.greatest;
}

static double least_size(Range range) {
    return range.least > 0 ? range.least : range.greatest < 0 ? -range.greatest : 0;
}

static bool judge_normal(SingleBlock *block, double error, double share_of_least) {
    (void)share_of_least;
    block->error = error / block->constant;
    return block->constant > 1e-15 && block->constant < 1e15 && block->error <= SINGLE_TOLERANCE;
}

static bool add_normal(const SingleBlock *block, const Outcomes *outcomes, double *sums) {
    double sd = block->constant, scale = -0.5 * outcomes->total / (sd * sd);
    double farthest =
        greatest_size((Range){block->range.least - outcomes->mean, block->range.greatest - outcomes->mean});
    if (!(outcomes->total * farthest / sd * block->error <= LIKELIHOOD_TOLERANCE))
        return false;
    block->kernels->likelihoods.add_parabola_single(
        block->count, block->values, outcomes->mean, scale,
        scale * outcomes->variance - outcomes->total * (log(sd) + LOG_ROOT_TWO_PI), sums);
    return true;
}

/* Its mean may be far from 0, and a sum in single precision would lose the spread. */
const SinglePrecision single_normal = {0, judge_normal, add_normal, NULL, NULL};

static bool is_whole_up_to(double value, double most) {
    return value >= 0 && value <= most && value == (double)(int)value;
}

static bool judge_chance(SingleBlock *block, double error, double share_of_least) {
    block->error = fmax(error / (1 - block->range.greatest), share_of_least);
    return is_whole_up_to(block->constant, MOST_SINGLE_TRIALS) && block->range.least > TABLE_FLOOR &&
           block->range.greatest < 1 && block->error <= SINGLE_TOLERANCE;
}

static bool judge_logit(SingleBlock *block, double error, double share_of_least) {
    (void)share_of_least;
    block->error = error;
    return is_whole_up_to(block->constant, MOST_SINGLE_TRIALS) &&
           error <= SINGLE_TOLERANCE * (1 + least_size(block->range));
}

typedef struct {
    double successes, failures, log_ways;
} Trials;

static bool count_trials(const SingleBlock *block, const Outcomes *outcomes, Trials *trials) {
    for (size_t k = 0; k < outcomes->count; k++) {
        double y = outcomes->values[k], weight = outcomes->weights[k];
        if (!is_whole_up_to(y, block->constant))
            return false;
        trials->successes += weight * y;
        trials->failures += weight * (block->constant - y);
        trials->log_ways += y > 0 && y < block->constant ? weight * log_choose(block->constant, y) : 0;
    }
    return true;
}

typedef void TrialKernel(size_t count, const float *values, float successes, float failures, float base, double *sums);

static bool add_trials(const SingleBlock *block, Trials trials, TrialKernel *kernel, double *sums) {
    /* Each logarithm is rounded too. A tiny weight would lose its digits. */
    double total = trials.successes + trials.failures;
    if (total * (block->error + 10 * SINGLE_ROUNDING) > LIKELIHOOD_TOLERANCE || total < 1e-20)
        return false;
    kernel(block->count, block->values, (float)trials.successes, (float)trials.failures, (float)trials.log_ways, sums);
    return true;
}

static bool add_chances(const SingleBlock *block, const Outcomes *outcomes, double *sums) {
    Trials trials = {0};
    return count_trials(block, outcomes, &trials) &&
           add_trials(block, trials, block->kernels->likelihoods.add_chance_likelihood, sums);
}

static double multiply_chances(const SingleBlock *block, const Outcomes *outcomes, float *products) {
    Trials trials = {0};
    if (outcomes->total > MOST_FACTORS || !count_trials(block, outcomes, &trials) ||
        !is_whole_up_to(trials.successes, MOST_FACTORS) || !is_whole_up_to(trials.failures, MOST_FACTORS))
        return 0;
    int successes = (int)trials.successes, count = successes + (int)trials.failures;
    double least = 1;
    for (int k = 0; k < count; k++)
        least *= k < successes ? block->range.least : 1 - block->range.greatest;
    for (int k = 0; k < count && least >= LEAST_PRODUCT; k++) {
        Operand chance = k < successes ? plain_operand(block->values) : (Operand){block->values, -1, 1};
        block->kernels->singles[EACH_MULTIPLY](block->count, (Operand[]){plain_operand(products), chance, chance},
                                               products);
    }
    return least >= LEAST_PRODUCT ? least : 0;
}

bool logits_foresee(Range logits, double successes, double failures) {
    double unexpected = logits.least > 0 ? failures : successes;
    return least_size(logits) > CERTAIN_LOGIT &&
           unexpected * greatest_size(logits) <= NEGLIGIBLE_LOSS * (successes + failures);
}

static bool add_logits(const SingleBlock *block, const Outcomes *outcomes, double *sums) {
    Trials trials = {0};
    if (!count_trials(block, outcomes, &trials))
        return false;
    if (block->constant == 1 && logits_foresee(block->range, trials.successes, trials.failures))
        return true;
    return add_trials(block, trials, block->kernels->likelihoods.add_logit_likelihood, sums);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is the descriptor's
static double mean_of_chances(const SingleBlock *block, Masses masses, float *scratch) {
    (void)scratch;
    return block->constant * block->kernels->weights.weighted_single(masses, block->values);
}

static double mean_of_logits(const SingleBlock *block, Masses masses, float *scratch) {
    /* Where every chance underflows, double precision still has its digits. */
    if (block->range.greatest < TABLE_LOG_FLOOR)
        return NAN;
    run_unary(block->kernels->singles[EACH_LOGISTIC], block->count, block->values, scratch);
    return block->constant * block->kernels->weights.weighted_single(masses, scratch);
}

const SinglePrecision single_chance = {0, judge_chance, add_chances, multiply_chances, mean_of_chances},
                      single_logit = {0, judge_logit, add_logits, NULL, mean_of_logits},
                      single_binomial_chance = {1, judge_chance, add_chances, NULL, mean_of_chances},
                      single_binomial_logit = {1, judge_logit, add_logits, NULL, mean_of_logits};
