/* Plain C: the meaning of every kernel, and what runs where no vector set does. */
#include "kernels/arithmetic.h"
#include "kernels/levels.h"

static void add_log_logistic(size_t count, const double *z, double yes, double no, double *sums) {
    for (size_t i = 0; i < count; i++) {
        double size = fabs(z[i]) > LOGIT_LIMIT ? LOGIT_LIMIT : fabs(z[i]);
        double rounding = size > 40 ? 0 : log1p(exp(-size));
        sums[i] -= (z[i] < 0 ? yes : no) * size + (yes + no) * rounding;
    }
}

static void add_logit_likelihood(size_t count, const float *z, float yes, float no, float base, double *sums) {
    for (size_t i = 0; i < count; i++) {
        add_log_logistic(1, &(double){z[i]}, yes, no, &sums[i]);
        sums[i] += base;
    }
}

static void add_chance_likelihood(size_t count, const float *p, float yes, float no, float base, double *sums) {
    for (size_t i = 0; i < count; i++)
        sums[i] += base + (yes == 0 ? 0 : yes * logf(p[i])) + (no == 0 ? 0 : no * logf(1 - p[i]));
}

static void add_parabola_single(size_t count, const float *a, double centre, double scale, double shift, double *sums) {
    for (size_t i = 0; i < count; i++)
        sums[i] += scale * (a[i] - centre) * (a[i] - centre) + shift;
}

static Range range_single(size_t count, const float *a) {
    Range found = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        if (isnan(a[i]))
            return (Range){NAN, NAN};
        found.least = a[i] < found.least ? a[i] : found.least;
        found.greatest = a[i] > found.greatest ? a[i] : found.greatest;
    }
    return found;
}

static Range range(size_t count, const double *a) {
    Range found = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        if (isnan(a[i]))
            return (Range){NAN, NAN};
        found.least = a[i] < found.least ? a[i] : found.least;
        found.greatest = a[i] > found.greatest ? a[i] : found.greatest;
    }
    return found;
}

static double dot(size_t count, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void product(size_t rows, size_t inner, size_t columns, const double *a, const double *b, bool adding,
                    double *out) {
    for (size_t i = 0; !adding && i < rows * columns; i++)
        out[i] = 0;
    for (size_t i = 0; i < rows; i++)
        for (size_t k = 0; k < inner; k++)
            accumulate(columns, b + k * columns, a[i * inner + k], out + i * columns);
}

static void column_dots(size_t rows, size_t columns, const double *a, const double *b, double *out) {
    for (size_t j = 0; j < columns; j++)
        out[j] = 0;
    for (size_t k = 0; k < rows; k++)
        multiply_add(columns, a + k * columns, b + k * columns, out, out);
}

static double co_deviation(size_t count, const double *weights, const double *a, double a_centre, const double *b,
                           double b_centre) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += weights[i] * (a[i] - a_centre) * (b[i] - b_centre);
    return sum;
}

static size_t chunk_end(size_t start, size_t count) {
    return count - start < CHUNK ? count : start + CHUNK;
}

static void weigh(Weighing *job) {
    job->sums = (Sums){0, 0};
    job->exponents = (Range){INFINITY, -INFINITY};
    job->live.count = job->core.count = 0;
    for (size_t start = 0; start < job->count; start += CHUNK) {
        float top = -INFINITY;
        for (size_t i = start; i < chunk_end(start, job->count); i++) {
            job->new_logs[i] = job->logs[i] + job->power * job->gains[i];
            float exponent = (float)(job->new_logs[i] - job->shift);
            double weight = job->weights[i] = exponent >= job->cutoff ? expf(exponent) : 0;
            job->sums = (Sums){job->sums.values + weight, job->sums.squares + weight * weight};
            job->exponents.least = exponent < job->exponents.least ? exponent : job->exponents.least;
            top = exponent > top ? exponent : top;
        }
        job->exponents.greatest = top > job->exponents.greatest ? top : job->exponents.greatest;
        if (top >= job->cutoff)
            job->live.starts[job->live.count++] = (uint32_t)start;
        if (top >= job->heavy)
            job->core.starts[job->core.count++] = (uint32_t)start;
    }
}

static void reweigh(Reweighing *job) {
    job->sums = (Sums){0, 0};
    job->greatest = 0;
    job->live.count = job->core.count = 0;
    for (size_t start = 0; start < job->count; start += CHUNK) {
        float top = 0;
        for (size_t i = start; i < chunk_end(start, job->count); i++) {
            double exact = (double)job->deep[i] * job->scale * job->factors[i];
            job->deep[i] = exact > TABLE_FLOOR ? (float)exact : 0;
            float weight = job->weights[i] = job->deep[i] >= job->cutoff ? job->deep[i] : 0;
            job->sums = (Sums){job->sums.values + weight, job->sums.squares + (double)weight * weight};
            top = weight > top ? weight : top;
        }
        job->greatest = top > job->greatest ? top : job->greatest;
        if (top >= job->cutoff)
            job->live.starts[job->live.count++] = (uint32_t)start;
        if (top >= job->heavy)
            job->core.starts[job->core.count++] = (uint32_t)start;
    }
}

static void find_chunks(size_t count, const float *a, float sign, float least, Chunks *found) {
    found->count = 0;
    for (size_t start = 0; start < count; start += CHUNK) {
        bool any = false;
        for (size_t i = start; i < chunk_end(start, count); i++)
            any |= sign * a[i] >= least;
        if (any)
            found->starts[found->count++] = (uint32_t)start;
    }
}

#define FOR_EACH_MASS(i, masses)                                                                                       \
    for (size_t chunk = 0; chunk < (masses).chunks.count; chunk++)                                                     \
        for (size_t i = (masses).chunks.starts[chunk], end = chunk_end(i, (masses).count); (i) < end; (i)++)

static double weighted_sum(Masses masses, const double *a) {
    double sum = 0;
    FOR_EACH_MASS (i, masses)
        sum += masses.values[i] * a[i];
    return sum;
}

static double weighted_product(Masses masses, const double *a, double a_centre, const double *b, double b_centre) {
    double sum = 0;
    FOR_EACH_MASS (i, masses)
        sum += masses.values[i] * (a[i] - a_centre) * (b[i] - b_centre);
    return sum;
}

static double mass_below(Masses masses, const double *a, double low, double high) {
    double sum = 0;
    FOR_EACH_MASS (i, masses)
        sum += (double)masses.values[i] * ((a[i] < low) + (a[i] < high));
    return sum;
}

static double weighted_single(Masses masses, const float *a) {
    double sum = 0;
    FOR_EACH_MASS (i, masses)
        sum += (double)masses.values[i] * a[i];
    return sum;
}

static Sums moments_single(Masses masses, const float *a) {
    Sums sums = {0, 0};
    FOR_EACH_MASS (i, masses) {
        sums.values += (double)masses.values[i] * a[i];
        sums.squares += (double)masses.values[i] * a[i] * a[i];
    }
    return sums;
}

static void chebyshev_moments(Masses masses, const ChebyshevAxes *axes, double *out) {
    size_t count = 1;
    for (int axis = 0; axis < axes->count; axis++)
        count *= axes->orders[axis];
    for (size_t k = 0; k < count; k++)
        out[k] = 0;
    FOR_EACH_MASS (i, masses) {
        double terms[MOST_CHEBYSHEV_MOMENTS];
        terms[0] = masses.values[i];
        for (size_t axis = 0, stride = 1; axis < (size_t)axes->count; stride *= axes->orders[axis++]) {
            double u = axes->coordinates[axis][i];
            for (size_t k = stride; k < stride * axes->orders[axis]; k++)
                terms[k] = k < 2 * stride ? u * terms[k - stride] : 2 * u * terms[k - stride] - terms[k - 2 * stride];
        }
        accumulate(count, terms, 1, out);
    }
}

static void weighted_powers(Masses masses, const float *p, const float *q, size_t n, double *out) {
    for (size_t k = 0; k <= n; k++)
        out[k] = 0;
    FOR_EACH_MASS (i, masses) {
        double falling[MOST_TRIALS + 1], rising = masses.values[i];
        falling[n] = 1;
        for (size_t k = n; k > 0; k--)
            falling[k - 1] = falling[k] * q[i];
        for (size_t k = 0; k <= n; k++) {
            out[k] += rising * falling[k];
            rising *= p[i];
        }
    }
}

static double weight_levels(Masses masses, float scale, int16_t *levels) {
    int64_t sum = 0;
    for (size_t g = 0; g < masses.chunks.count; g++)
        for (size_t i = masses.chunks.starts[g], end = i + CHUNK; i < end; i++)
            sum += levels[i] = (int16_t)(i < masses.count ? scale * masses.values[i] : 0);
    return (double)sum;
}

static BinarySums weighted_pairs(Chunks chunks, const int16_t *levels, const ChunkPairs *pairs) {
    int64_t chance = 0, entropy = 0;
    for (const uint32_t *start = chunks.starts; start < chunks.starts + chunks.count; start++) {
        for (size_t k = 0; k < CHUNK; k++) {
            chance += (int64_t)levels[*start + k] * pairs[*start / CHUNK].chance[k];
            entropy += (int64_t)levels[*start + k] * pairs[*start / CHUNK].entropy[k];
        }
    }
    return (BinarySums){(double)chance, (double)entropy};
}

static Moments band_moments(size_t count, const float *weights, const float *a, float low, float high, float centre) {
    Moments sums = {0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        double weight = a[i] >= low && a[i] < high ? weights[i] : 0, offset = a[i] - centre;
        sums = (Moments){sums.zeroth + weight, sums.first + weight * offset, sums.second + weight * offset * offset};
    }
    return sums;
}

static float floored_exp(float exponent) {
    return exponent >= TABLE_LOG_FLOOR ? expf(exponent) : 0;
}

static void exp_single(size_t count, const double *a, double shift, float *out) {
    for (size_t i = 0; i < count; i++)
        out[i] = floored_exp((float)(a[i] - shift));
}

static void logistic_single(size_t count, const float *z, float sign, float shift, float scale, float *out) {
    for (size_t i = 0; i < count; i++) {
        float exponent = sign * z[i] - shift;
        float odds = floored_exp(exponent < -TABLE_LOG_FLOOR ? exponent : -TABLE_LOG_FLOOR);
        out[i] = odds / (1 + odds * scale);
    }
}

static float surprise(float p) {
    return p > (float)TABLE_FLOOR ? -p * logf(p) : 0;
}

static void add_entropy_single(size_t count, const float *p, float *sums) {
    for (size_t i = 0; i < count; i++)
        sums[i] += surprise(p[i]);
}

static void binary_entropy_single(size_t count, const float *p, float scale, float *out) {
    for (size_t i = 0; i < count; i++) {
        float chance = scale * p[i];
        out[i] = surprise(chance) + (chance < SMALL_CHANCE ? chance * (1 - chance / 2) : surprise(1 - chance));
    }
}

static double dot_single(size_t count, const float *a, const float *b) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static float uniform_of(uint32_t word) {
    return ((float)(word >> 1) + 0.5F) * 0x1p-31F;
}

/* Box and Muller's method, pairing the first half of the words with the second. */
static void normals(size_t count, const uint32_t *words, double *out) {
    for (size_t i = 0, half = count / 2; i < half; i++) {
        float radius = sqrtf(-2 * logf(uniform_of(words[i])));
        float angle = (float)(2 * M_PI) * (uniform_of(words[half + i]) - 0.5F);
        out[i] = radius * cosf(angle);
        out[half + i] = radius * sinf(angle);
    }
}

static void log_uniforms(size_t count, const uint32_t *words, double *out) {
    for (size_t i = 0; i < count; i++)
        out[i] = logf(uniform_of(words[i]));
}

void fill_plain_loops(Kernels *kernels) {
    fill_arithmetic(kernels);
    kernels->likelihoods.add_log_logistic = add_log_logistic;
    kernels->likelihoods.add_logit_likelihood = add_logit_likelihood;
    kernels->likelihoods.add_chance_likelihood = add_chance_likelihood;
    kernels->likelihoods.add_parabola_single = add_parabola_single;
    kernels->range = range;
    kernels->range_single = range_single;
    kernels->dot = dot;
    kernels->co_deviation = co_deviation;
    kernels->product = product;
    kernels->column_dots = column_dots;
    kernels->weights.weigh = weigh;
    kernels->weights.reweigh = reweigh;
    kernels->weights.find_chunks = find_chunks;
    kernels->weights.weighted_sum = weighted_sum;
    kernels->weights.weighted_product = weighted_product;
    kernels->weights.mass_below = mass_below;
    kernels->weights.weighted_single = weighted_single;
    kernels->weights.moments_single = moments_single;
    kernels->weights.chebyshev_moments = chebyshev_moments;
    kernels->weights.weighted_powers = weighted_powers;
    kernels->weights.weight_levels = weight_levels;
    kernels->weights.weighted_pairs = weighted_pairs;
    kernels->weights.band_moments = band_moments;
    kernels->rows.exp_single = exp_single;
    kernels->rows.logistic_single = logistic_single;
    kernels->rows.add_entropy_single = add_entropy_single;
    kernels->rows.binary_entropy_single = binary_entropy_single;
    kernels->dot_single = dot_single;
    kernels->random.normals = normals;
    kernels->random.log_uniforms = log_uniforms;
}
